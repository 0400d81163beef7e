/* The power of any real to any other. y magnifies the logarithm's error, so that is kept as two reals. */

typedef struct pair {
    T high, low;
} pair;

/* ln(1 + f) is 2s and this tail of s^3 (2/3 + ...), where s is f / (2 + f). For |s| up to 0.172, the fits leave the
 * logarithm within 2^-31.7 and 2^-66.3. */
static pair log_tail(T s, T s_low) {
    T square = s * s, cube = square * s;
#if T_BITS == 32
    return (pair){cube * TERMS_4(square, 0.233329128f, 0.285507308f, 0.400001226f, 0.666666666f), TWO * s_low * square};
#else
    T cube_low = mad(excess(s, s, square), s, mad(3.0 * square, s_low, excess(square, s, cube)));
    T rest = TERMS_9(square, 0.11725771221811145, 0.11705988156500907, 0.13334813971292003, 0.15384594791762352,
                     0.1818181833699257, 0.2222222222164882, 0.2857142857142938, 0.4, 0x1.5555555555555p-55);
    T factor = 0x1.5555555555555p-1 + rest, factor_low = mad(s * s_low, 0.8, rest - (factor - 0x1.5555555555555p-1));
    return (pair){cube * factor, mad(cube_low, factor, mad(cube, factor_low, excess(cube, factor, cube * factor)))};
#endif
}

static pair long_log(T x) {
    pieces p = split(x, ROOT_OF_HALF);
    T inverse = ONE / (TWO + p.f), s = p.f * inverse, s_low = excess(-s, p.f, TWO * s - p.f) * inverse;
    pair tail = log_tail(s, s_low);
    T own = TWO * s + tail.high, whole = p.power * LN2_HIGH, high = whole + own;
    T lost = tail.high - (own - TWO * s) + mad(p.power, LN2_LOW, tail.low + TWO * s_low);
    return (pair){high, own - (high - whole) + lost};
}

/* The last sum rounds only once, so that a whole power which the type can hold comes out exact. */
static T positive_power(T x, T y) {
    pair logarithm = long_log(x);
    T most = BY_TYPE(106.0f, 760.0), product = y * logarithm.high, raised = AT_LEAST(product, -most);
    T z = AT_MOST(raised, most), z_low = mad(y, logarithm.low, excess(y, logarithm.high, z));
    T rounded = mad(z, NAMED(M_LOG2E), ROUNDER), n = rounded - ROUNDER;
    T high = mad(n, -LN2_HIGH, z), low = mad(n, -LN2_LOW, z == product ? z_low : ZERO), r = high + low, first = ONE + r;
    T fraction = first + mad(exp_tail(r), r * r, mad(low - (r - high), first, r - (first - ONE)));
    return fraction * FIRST_FACTOR(rounded) * SECOND_FACTOR(rounded);
}

T yoke_pow(T x, T y) {
    T size = fabs(x), power = positive_power(size, y);
    int are_finite = (size < ENDLESS) & (fabs(y) < ENDLESS);
    if (!(are_finite & (x > ZERO))) {
        int is_whole = trunc(y) == y, is_odd = is_whole & IS_ODD(y);
        T limit = (size > ONE) ^ (y < ZERO) ? ENDLESS : ZERO;
        power = are_finite & (size > ZERO) ? power : limit;
        power = (size == ONE) | (y == ZERO) ? ONE : power;
        power = is_odd ? TIMES_SIGN(power, x) : power;
        int has_none = (are_finite & (x < ZERO) & !is_whole) | ((x != x) & (y != ZERO)) | ((y != y) & (x != ONE));
        power = has_none ? NO_NUMBER : power;
    }
    return power;
}
