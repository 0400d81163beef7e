/* Functions that may be rough. The half_ ones still have a bound, which a target's native_ ones need not keep. */

T yoke_native_recip(T x) { return native_divide(1.0f, x); }

T yoke_native_cos(T x) { return cos(x); }
T yoke_native_exp(T x) { return exp(x); }
T yoke_native_exp2(T x) { return exp2(x); }
T yoke_native_exp10(T x) { return exp10(x); }
T yoke_native_log(T x) { return log(x); }
T yoke_native_log2(T x) { return log2(x); }
T yoke_native_log10(T x) { return log10(x); }
T yoke_native_powr(T x, T y) { return pow(x, y); }
T yoke_native_sin(T x) { return sin(x); }
T yoke_native_tan(T x) { return tan(x); }

T yoke_half_cos(T x) { return cos(x); }
T yoke_half_divide(T x, T y) { return x / y; }
T yoke_half_exp(T x) { return exp(x); }
T yoke_half_exp2(T x) { return exp2(x); }
T yoke_half_exp10(T x) { return exp10(x); }
T yoke_half_log(T x) { return log(x); }
T yoke_half_log2(T x) { return log2(x); }
T yoke_half_log10(T x) { return log10(x); }
T yoke_half_powr(T x, T y) { return powr(x, y); }
T yoke_half_recip(T x) { return 1 / x; }
T yoke_half_rsqrt(T x) { return rsqrt(x); }
T yoke_half_sin(T x) { return sin(x); }
T yoke_half_sqrt(T x) { return sqrt(x); }
T yoke_half_tan(T x) { return tan(x); }
