/* The error function and the gamma function. */

/* The fits are to -ln(erfc x) / x, as far as erf is below 1. They leave it within 2^-24.4 and 2^-52.1. */
T yoke_erf(T x) {
    T a = AT_MOST(fabs(x), BY_TYPE(4.0f, 6.0));
#if T_BITS == 32
    T rate = TERMS_8(a, 3.838769e-05f, -0.00036616423f, 0.0012155906f, 0.00024813038f, -0.019346619f, 0.1028213f,
                     0.63661575f, 1.1283792f);
#else
    T rate = TERMS_12(a, -9.062245194854733e-15, 2.2119322851440616e-13, -6.62937235303897e-13, -4.395531961781763e-11,
                      8.795858085669066e-10, -9.113289948006808e-09, 6.285645587914589e-08, -3.1111677449960485e-07,
                      1.1243734321144913e-06, -2.8507428209014323e-06, 4.079323797707065e-06, 2.3039972601300646e-06);
    rate = TERMS_11(a, rate, -2.895957322763536e-05, 6.408448277103955e-05, 2.6041989671121388e-05,
                    -0.0005901734480606233, 0.0016962162407775491, -0.00020919603808500984, -0.01912844689398864,
                    0.1027726032969734, 0.6366197723676656, 1.1283791670955123);
#endif
    return TIMES_SIGN(-expm1(-a * rate), x);
}

/* The fits are to (x + c) exp(x^2) erfc x, in (x - c) / (x + c), as far as erfc is above 0. They are within 2^-24.2 and
 * 2^-54. */
T yoke_erfc(T x) {
    T a = AT_MOST(fabs(x), BY_TYPE(10.5f, 27.5)), c = BY_TYPE(2.0f, 4.0);
    T inverse = ONE / (a + c), t = (a - c) * inverse;
#if T_BITS == 32
    T fit = TERMS_9(t, -0.0004629343f, -0.00075566233f, 0.0029809352f, 0.006437921f, -0.021484768f, -0.036435306f,
                    0.27946994f, -0.68716097f, 1.0215827f);
#else
    T fit = TERMS_12(t, -2.830885743737976e-09, -1.3950471515405712e-08, 9.811161534864286e-09, 1.2475042012524038e-07,
                     -8.710789844227108e-08, -8.491444999787565e-07, 1.4326274985505274e-06, 4.697272918354933e-06,
                     -1.8864689284163652e-05, -3.636597188090027e-06, 0.0001768139168242414, -0.00045505226802463776);
    fit = TERMS_11(t, fit, -0.0002809590682463743, 0.006112055583312898, -0.026370053317281032, 0.07638151491656885,
                   -0.1740109372414145, 0.3308515878776285, -0.5408538313131901, 0.773208702265246, -0.9765487290808824,
                   1.095995661000491);
#endif
    T factor = fit * inverse, tail = exp(-(a * a)) * mad(-factor, excess(a, a, a * a), factor);
    return x < ZERO ? TWO - tail : x == ZERO ? ONE : tail;
}

#if T_BITS == 32
/* Stirling's series, six further on. It has a float's bits and some more. */
static double rough_gamma(double x) {
    double z = x + 6.0, pair = x * (x + 5.0), inverse = 1.0 / z, square = inverse * inverse;
    double series = TERMS_4(square, -5.952380952380953e-4, 7.936507936507937e-4, -2.777777777777778e-3,
                            8.333333333333333e-2);
    double logarithm = (z - 0.5) * log(z) + (inverse * series - z + 0.91893853320467274);
    return exp(logarithm) / (pair * (pair + 4.0) * (pair + 6.0));
}

T yoke_tgamma(T x) {
    T gamma = rough_gamma(x);
    if (!((x > ZERO) & (x < 36.0f))) gamma = tgamma(x);
    return gamma;
}
#endif
