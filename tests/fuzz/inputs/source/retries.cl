float add(volatile global float *p, float v) {
    union { uint u; float f; } a, b, c = {.f = *p};
    do { a = c; b.f = a.f + v; c.u = atomic_cmpxchg((volatile global uint *)p, a.u, b.u); } while (c.u != a.u);
    return a.f;
}
kernel void k(global float *y, global uint *z, global float *x) {
    add(y, x[get_global_id(0)]);
    float old = atomic_load(y + 1);
    while (!atomic_compare_exchange_weak(y + 1, &old, old + x[1] * 2)) continue;
    uint a = *z, b = atomic_cmpxchg(z, a, as_uint(as_float(a) - 1));
    while (a != b) { a = b; b = atomic_cmpxchg(z, a, as_uint(as_float(a) - 1)); }
}
