typedef struct {} none;
typedef union { int a[3]; struct { char b; bool c; }; none n[1000]; } inner;
typedef struct { union { inner x, y; }; long z; } outer;
kernel void k(global outer *a, outer v) {
    outer w = {.y.c = 1, .z = __builtin_offsetof(outer, x.a[2])};
    a[get_global_id(0) + v.x.a[1]] = w;
}
