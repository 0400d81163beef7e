/* The sine, cosine and tangent of radians. Far from zero they are the C library's. */

#define FAR BY_TYPE(0x1p17f, (HAS_FMA ? 0x1p36 : 0x1p20))

/* x - n pi / 2. Without fma(), all but the last part of pi / 2 are so short that their products are exact. */
static T reduced(T x, T n) {
#if HAS_FMA
    T rough = fma(n, -NAMED(M_PI_2), x), near = fma(n, BY_TYPE(0x1.777a5cp-25f, -0x1.1a62633145c07p-54), rough);
    return fma(n, BY_TYPE(0x1.ee59dap-50f, 0x1.f1976b7ed8fbcp-110), near);
#elif T_BITS == 32
    return x - n * 0x1.921fb544p0 - n * 0x1.0b4611a626331p-34;
#else
    return x - n * 0x1.921fb544p0 - n * 0x1.0b4611a6p-34 - n * 0x1.3198a2ep-69 - n * 0x1.b839a252049c1p-104;
#endif
}

/* Of what is left of |x| after whole quarter turns, whose count is in the low bits of `quarters`. */
typedef struct turn {
    T sine, cosine;
    U quarters;
} turn;

/* Up to pi / 4, the fits are within 2^-26.1 and 2^-58. */
static turn turn_of(T x) {
    T units = BY_TYPE(0x1.8p23f, 0x1.8p52), rounded = mad(fabs(x), NAMED(M_2_PI), units);
    T r = reduced(fabs(x), rounded - units), square = r * r;
#if T_BITS == 32
    T odd = TERMS_3(square, -0.00019570286f, 0.00833266393f, -0.166666642f);
    T even = TERMS_4(square, 2.44403208e-05f, -0.00138874018f, 0.0416666471f, -0.5f);
#else
    T odd = TERMS_6(square, 1.5896701007170634e-10, -2.505075704831885e-08, 2.7557313689667784e-06,
                    -0.0001984126982981897, 0.00833333333332246, -0.16666666666666632);
    T even = TERMS_7(square, -1.1359881904570223e-11, 2.087572848357652e-09, -2.7557314396761464e-07,
                     2.4801587289662277e-05, -0.0013888888888874467, 0.0416666666666666, -0.5);
#endif
    return (turn){mad(square * r, odd, r), mad(square, even, ONE), TO_BITS(rounded)};
}

static T sine_after(turn t, U quarters) {
    return TIMES_SIGN(quarters & 1 ? t.cosine : t.sine, FROM_BITS(quarters << (T_BITS - 2)));
}

T yoke_sin(T x) {
    turn t = turn_of(x);
    T sine = TIMES_SIGN(sine_after(t, t.quarters), x);
    if (fabs(x) >= FAR) sine = sin(x);
    return sine;
}

T yoke_cos(T x) {
    turn t = turn_of(x);
    T cosine = sine_after(t, t.quarters + 1);
    if (fabs(x) >= FAR) cosine = cos(x);
    return cosine;
}

T yoke_tan(T x) {
    turn t = turn_of(x);
    T tangent = TIMES_SIGN((t.quarters & 1 ? -t.cosine : t.sine) / (t.quarters & 1 ? t.sine : t.cosine), x);
    if (fabs(x) >= FAR) tangent = tan(x);
    return tangent;
}
