/* Tests of reals. */

int yoke_isequal(T x, T y) { return x == y; }
int yoke_isnotequal(T x, T y) { return x != y; }
int yoke_isgreater(T x, T y) { return x > y; }
int yoke_isgreaterequal(T x, T y) { return x >= y; }
int yoke_isless(T x, T y) { return x < y; }
int yoke_islessequal(T x, T y) { return x <= y; }
int yoke_islessgreater(T x, T y) { return (x < y) | (x > y); }
int yoke_isordered(T x, T y) { return (x == x) & (y == y); }
int yoke_isunordered(T x, T y) { return (x != x) | (y != y); }

int yoke_isnan(T x) { return x != x; }
int yoke_isinf(T x) { return fabs(x) > T_MAX; }
int yoke_isfinite(T x) { return fabs(x) <= T_MAX; }
int yoke_isnormal(T x) { return (fabs(x) >= LEAST_NORMAL) & (fabs(x) <= T_MAX); }
int yoke_signbit(T x) { return TO_BITS(x) >> (T_BITS - 1); }
