/* Powers, roots and the gamma function's sign. */

#if T_BITS == 32
/* A float cannot hold every n. Squaring in double is within 4 ulp for all. */
static T any_power(T x, int n) {
    double product = 1, square = x;
    for (uint rest = n < 0 ? -(uint)n : (uint)n; rest; rest >>= 1) {
        product *= rest & 1 ? square : 1;
        square *= square;
    }
    return n < 0 ? 1 / product : product;
}
#else
static T any_power(T x, int n) { return pow(x, (T)n); }
#endif

/* Up to the seventh power, the roundings stay within the bound. */
T yoke_pown(T x, int n) {
    uint size = n < 0 ? -(uint)n : (uint)n;
    T square = x * x, product = (size & 1 ? x : 1) * (size & 2 ? square : 1) * (size & 4 ? square * square : 1);
    if ((size > 7) | ((n < 0) & !((fabs(product) >= LEAST_NORMAL) & (fabs(product) <= T_MAX)))) return any_power(x, n);
    return n < 0 ? 1 / product : product;
}

/* Defined as exp(y log x), so it has no value where that product has none. */
T yoke_powr(T x, T y) {
    T power = pow(fabs(x), y);
    int is_zero_by_infinity = (((x == 0) | (x > T_MAX)) & (y == 0)) | ((x == 1) & (fabs(y) > T_MAX));
    return !(x >= 0) | (y != y) | is_zero_by_infinity ? NAN : power;
}

/* What rounding takes from 1/n grows by log x, to hundreds of ulp. A rough logarithm is enough to put it back. */
T yoke_rootn(T x, int n) {
    T inverse = 1 / (T)n, lost = fma(-inverse, (T)n, (T)1) * inverse;
    T root = pow(fabs(x), inverse) * (1 + lost * NAMED(M_LN2) * min(max(ilogb(x), -2 * BIAS), 2 * BIAS));
    return n & 1 ? copysign(root, x) : (n == 0) | (x < 0) ? NAN : root;
}

/* Unlike C, OpenCL gives the poles no sign. */
T yoke_lgamma_r(T x, int *sign) {
    T below = floor(x);
    *sign = !(x <= 0) ? 1 : x == below ? 0 : IS_ODD(below) ? -1 : 1;
    return lgamma(x);
}
