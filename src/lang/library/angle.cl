/* Trigonometry, mostly in half turns. */

T yoke_sincos(T x, T *cosine) {
    *cosine = cos(x);
    return sin(x);
}

/* Dividing, unlike multiplying by 1/pi, gives exactly 0.25, 0.5, 0.75 and 1 where OpenCL asks for them. */
T yoke_acospi(T x) { return acos(x) / NAMED(M_PI); }
T yoke_asinpi(T x) { return asin(x) / NAMED(M_PI); }
T yoke_atanpi(T x) { return atan(x) / NAMED(M_PI); }
T yoke_atan2pi(T y, T x) { return atan2(y, x) / NAMED(M_PI); }

/* Chebyshev fits in x^2, for x up to 1/4, to sin(pi x) / x - pi and to cos(pi x) - 1. The targets' own sin and cos may
 * use up the whole error bound. */
#if T_BITS == 32
static T sine_tail(T square) {
    T sum = -0.591611742f;
    sum = mad(sum, square, 2.549985f);
    sum = mad(sum, square, -5.16771216f);
    return sum * square;
}

static T cosine_tail(T square) {
    T sum = 0.232125414f;
    sum = mad(sum, square, -1.33513781f);
    sum = mad(sum, square, 4.05871057f);
    sum = mad(sum, square, -4.9348022f);
    return sum * square;
}
#else
static T sine_tail(T square) {
    T sum = 0.00046221110224187624;
    sum = mad(sum, square, -0.0073701436435937494);
    sum = mad(sum, square, 0.08214587730641625);
    sum = mad(sum, square, -0.59926452918453859);
    sum = mad(sum, square, 2.5501640398766156);
    sum = mad(sum, square, -5.1677127800499694);
    return sum * square;
}

static T cosine_tail(T square) {
    T sum = -0.00010370082971594627;
    sum = mad(sum, square, 0.001929493874894941);
    sum = mad(sum, square, -0.025806887964701876);
    sum = mad(sum, square, 0.23533063028399222);
    sum = mad(sum, square, -1.3352627688538094);
    sum = mad(sum, square, 4.0587121264167652);
    sum = mad(sum, square, -4.9348022005446793);
    return sum * square;
}
#endif

/* sin(pi x) for x from 0 to 1/2. `rest` is 1/2 - x; only the smaller of the two has to be exact. */
static T quadrant_sine(T x, T rest) {
    T sine = mad(x, sine_tail(x * x), x * NAMED(M_PI)), cosine = 1 + cosine_tail(rest * rest);
    return x <= rest ? sine : cosine;
}

T yoke_sinpi(T x) {
    T whole = rint(x), part = x - whole, sine = quadrant_sine(fabs(part), REAL(0.5) - fabs(part));
    return copysign(sine, part == 0 ? x : IS_ODD(whole) ? -part : part);
}

T yoke_cospi(T x) {
    T whole = rint(x), part = fabs(x - whole), cosine = quadrant_sine(REAL(0.5) - part, part);
    return IS_ODD(whole) & (cosine != 0) ? -cosine : cosine;
}

/* Ties go to an even `whole`, which gives each pole the sign that OpenCL asks for. */
T yoke_tanpi(T x) {
    T whole = rint(x), part = x - whole, rest = REAL(0.5) - fabs(part);
    T tangent = quadrant_sine(fabs(part), rest) / quadrant_sine(rest, fabs(part));
    return copysign(tangent, part != 0 ? part : IS_ODD(whole) ? -x : x);
}
