typedef struct { int *at; short2 v; } cursor;
int *after(int p[], int by);
int kind(int *p) { return to_global(p) ? *(global int *)p : get_fence(p); }
kernel void k(global int *y, local int *tile) {
    int own[2] = {1}, *p = get_global_id(0) & 1 ? y : after(tile, 1), **q = &p;
    cursor c = {own}, *d = &c;
    d->v.x += kind(d->at) + kind(y) + (*q)[0]++;
    *p = atomic_fetch_add(p, p - y) + vload2(0, p).y;
}
int *after(int p[], int by) { return p + by; }
