// Both sides run this text: programs_cupy.py turns it into CUDA C. Except in the solver, no result depends on whether a
// compiler contracts a * b + c, so the sides must agree to the bit.

kernel void axpy(float a, global const float *x, global float *y) {
    int i = get_global_id(0);
    y[i] = fma(a, x[i], y[i]);
}

// ---- A picture ----

kernel void grey(global const uchar *rgb, global uchar *dst) {
    int i = get_global_id(0);
    dst[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

kernel void blur(global const uchar *src, global uchar *dst, int side) {
    int x = get_global_id(0), y = get_global_id(1), sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += src[min(max(y + dy, 0), side - 1) * side + min(max(x + dx, 0), side - 1)];
    dst[y * side + x] = sum / 25;
}

kernel void edges(global const uchar *src, global uchar *dst, int side) {
    int x = get_global_id(0), y = get_global_id(1);
    int across = src[y * side + min(x + 1, side - 1)] - src[y * side + max(x - 1, 0)];
    int down = src[min(y + 1, side - 1) * side + x] - src[max(y - 1, 0) * side + x];
    dst[y * side + x] = min((int)(abs(across) + abs(down)), 255);
}

// ---- Loops ----

kernel void jacobi(global const float *now, global float *next, int side) {
    int x = get_global_id(0), y = get_global_id(1);
    float across = now[y * side + max(x - 1, 0)] + now[y * side + min(x + 1, side - 1)];
    float down = now[max(y - 1, 0) * side + x] + now[min(y + 1, side - 1) * side + x];
    next[y * side + x] = 0.25f * (across + down);
}

// The same step in tiles of 16 x 16 that overlap by their rims. Each group takes its tile from a list, so no analysis
// can tell where it writes, and `next` is merged.
kernel void tiled(global const int *tiles, global const float *now, global float *next, int side) {
    local float tile[16][16];
    int u = get_local_id(0), v = get_local_id(1), own = tiles[get_group_id(0)], across = (side + 13) / 14;
    int x = own % across * 14 + u - 1, y = own / across * 14 + v - 1;
    int at = min(max(y, 0), side - 1) * side + min(max(x, 0), side - 1);
    tile[v][u] = now[at];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (u > 0 && u < 15 && v > 0 && v < 15 && x < side && y < side)
        next[at] = 0.25f * ((tile[v][u - 1] + tile[v][u + 1]) + (tile[v - 1][u] + tile[v + 1][u]));
}

kernel void eliminate(global float *a, int side, int pivot) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x > pivot && y > pivot)
        a[y * side + x] = fma(-a[y * side + pivot] / a[pivot * side + pivot], a[pivot * side + x], a[y * side + x]);
}

kernel void bitonic(global uint *keys, uint run, uint stride) {
    uint i = get_global_id(0), other = i ^ stride;
    if (other < i) return;
    uint low = keys[i], high = keys[other];
    if ((low > high) == ((i & run) == 0)) {
        keys[i] = high;
        keys[other] = low;
    }
}

// ---- Conjugate gradients. dots[0] and dots[1] take turns to hold r.r, and dots[2] holds p.q. ----

kernel void begin(global const double *b, global double *x, global double *r, global double *p) {
    int i = get_global_id(0);
    x[i] = 0;
    r[i] = p[i] = b[i];
}

kernel void multiply(global const int *starts, global const int *columns, global const double *values,
                     global const double *p, global double *q) {
    int row = get_global_id(0);
    double sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * p[columns[i]];
    q[row] = sum;
}

// Of a group of 256. Only its first item gets the sum.
double group_sum(local double *partial, double own) {
    int i = get_local_id(0);
    partial[i] = own;
    for (int apart = 128; apart > 0; apart /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < apart) partial[i] += partial[i + apart];
    }
    return partial[i];
}

// Each group takes 1,024 elements.
kernel void dot_groups(global const double *a, global const double *b, global double *sums) {
    local double partial[256];
    int first = get_group_id(0) * 1024 + get_local_id(0);
    double sum = 0;
    for (int i = 0; i < 1024; i += 256) sum += a[first + i] * b[first + i];
    sum = group_sum(partial, sum);
    if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
}

kernel void dot_total(global const double *sums, int count, global double *dots, int slot) {
    local double partial[256];
    double sum = 0;
    for (int i = get_local_id(0); i < count; i += 256) sum += sums[i];
    sum = group_sum(partial, sum);
    if (get_local_id(0) == 0) dots[slot] = sum;
}

kernel void advance(global const double *dots, int old, global const double *p, global const double *q,
                    global double *x, global double *r) {
    int i = get_global_id(0);
    double alpha = dots[old] / dots[2];
    x[i] += alpha * p[i];
    r[i] -= alpha * q[i];
}

kernel void turn(global const double *dots, int old, global const double *r, global double *p) {
    int i = get_global_id(0);
    p[i] = r[i] + dots[1 - old] / dots[old] * p[i];
}

// ---- Single launches ----

kernel void append(global const float *in, float threshold, global float *out, global uint *count) {
    int i = get_global_id(0);
    if (in[i] > threshold) out[atomic_inc(count)] = in[i];
}

kernel void tick(global float *y) { y[get_global_id(0)] += 1; }

// driver.c has the same in PTX.
kernel void slide(global const float *x, global float *y, int first) {
    int i = first + get_global_id(0);
    y[i] += x[i];
}

// ---- On host arrays ----

kernel void scale(global const float *x, global float *y) { y[get_global_id(0)] = 1.5f * x[get_global_id(0)]; }
kernel void lower(global const float *x, global float *y) { y[get_global_id(0)] = x[get_global_id(0)] - 0.75f; }
kernel void magnitude(global const float *x, global float *y) { y[get_global_id(0)] = fabs(x[get_global_id(0)]); }
kernel void square(global const float *x, global float *y) {
    float own = x[get_global_id(0)];
    y[get_global_id(0)] = own * own;
}
kernel void lift(global const float *x, global float *y) { y[get_global_id(0)] = fmax(x[get_global_id(0)], 0.125f); }

kernel void transpose(global const float *in, global float *out, int side) {
    local float tile[16][17];
    int u = get_local_id(0), v = get_local_id(1), x = get_group_id(0) * 16, y = get_group_id(1) * 16;
    tile[v][u] = in[(y + v) * side + x + u];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(x + v) * side + y + u] = tile[u][v];
}

kernel void scatter(global const float *in, global const uint *places, global float *out) {
    out[places[get_global_id(0)]] = in[get_global_id(0)];
}

// In both, each group takes 16,384 words.
kernel void sum(global const uint *words, global uint *total) {
    int first = get_group_id(0) * 16384 + get_local_id(0);
    uint own = 0;
    for (int i = 0; i < 16384; i += 256) own += words[first + i];
    atomic_add(total, own);
}

kernel void histogram(global const uint *words, global uint *bins) {
    local uint own[256];
    int first = get_group_id(0) * 16384 + get_local_id(0);
    own[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 16384; i += 256) atomic_inc(&own[words[first + i] >> 24]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[get_local_id(0)], own[get_local_id(0)]);
}
