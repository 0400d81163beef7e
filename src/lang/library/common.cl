/* OpenCL's common functions, and the other ways to pick among reals. */

/* Each choice has the form of one x86 instruction, which fmin and fmax have not. A NaN is clamped to `low`. */
T yoke_min(T x, T y) { return y < x ? y : x; }
T yoke_max(T x, T y) { return y > x ? y : x; }
T yoke_clamp(T x, T low, T high) {
    T raised = x > low ? x : low;
    return raised < high ? raised : high;
}

T yoke_maxmag(T x, T y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }
T yoke_minmag(T x, T y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }
T yoke_fdim(T x, T y) { return x <= y ? 0 : x - y; }

T yoke_mix(T x, T y, T a) { return x + (y - x) * a; }
T yoke_step(T edge, T x) { return x < edge ? REAL(0.0) : REAL(1.0); }
T yoke_smoothstep(T low, T high, T x) {
    T t = yoke_clamp((x - low) / (high - low), 0, 1);
    return t * t * (3 - 2 * t);
}

T yoke_sign(T x) { return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0; }
T yoke_degrees(T x) { return x * REAL(57.295779513082320877); }
T yoke_radians(T x) { return x * REAL(0.017453292519943295769); }
