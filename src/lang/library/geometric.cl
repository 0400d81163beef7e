/* Functions of whole vectors. */

#if T_LANES == 1
T yoke_dot(T p, T q) { return p * q; }
T yoke_length(T p) { return fabs(p); }
T yoke_normalize(T p) { return p > 0 ? 1 : p < 0 ? -1 : p; }
#else

#if T_LANES == 2
T_LANE yoke_dot(T p, T q) { return p.x * q.x + p.y * q.y; }
#elif T_LANES == 3
T_LANE yoke_dot(T p, T q) { return p.x * q.x + p.y * q.y + p.z * q.z; }
T yoke_cross(T p, T q) { return p.yzx * q.zxy - p.zxy * q.yzx; }
#else
T_LANE yoke_dot(T p, T q) { return p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w; }
T yoke_cross(T p, T q) { return (T)(p.yzx * q.zxy - p.zxy * q.yzx, 0); }
#endif

/* A sum of squares below LEAST_SUM may have lost bits to underflow. GROW and SHRINK bring any vector into range. */
#if T_BITS == 32
#define LEAST_SUM 0x1p-100f
#define GROW 0x1p100f
#define SHRINK 0x1p-66f
#else
#define LEAST_SUM 0x1p-900
#define GROW 0x1p700
#define SHRINK 0x1p-514
#endif

T_LANE yoke_length(T p) {
    T_LANE sum = yoke_dot(p, p), undo = 1;
    if ((sum < LEAST_SUM) | (sum > T_MAX)) {
        T scaled = p * (sum < 1 ? GROW : SHRINK);
        undo = sum < 1 ? 1 / GROW : 1 / SHRINK;
        sum = yoke_dot(scaled, scaled);
    }
    return sqrt(sum) * undo;
}

T yoke_normalize(T p) {
    T_LANE sum = yoke_dot(p, p);
    if ((sum < LEAST_SUM) | (sum > T_MAX)) {
        p *= sum < 1 ? GROW : SHRINK;
        if (yoke_dot(p, p) > T_MAX) p = p > T_MAX ? (T)1 : p < -T_MAX ? (T)-1 : 0 * p;
        sum = yoke_dot(p, p);
        sum = sum == 0 ? 1 : sum;
    }
    return p * rsqrt(sum);
}
#endif

T_LANE yoke_distance(T p, T q) { return yoke_length(p - q); }

#if T_BITS == 32
float yoke_fast_length(T p) { return sqrt(yoke_dot(p, p)); }
float yoke_fast_distance(T p, T q) { return yoke_fast_length(p - q); }
T yoke_fast_normalize(T p) {
    float sum = yoke_dot(p, p);
    return p * rsqrt(sum < FLT_MIN ? 1 : sum);
}
#endif
