/* In the style of dense linear algebra and signal processing. */

kernel void product_in_place(global const float *a, global const float *b, global float *c, int n) {
    int j = get_global_id(0), i = get_global_id(1);
    c[i * n + j] = 0;
    for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

kernel void product_by_rows(global const float *a, global const float *b, global float *c, int n) {
    int i = get_global_id(0), j = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
    c[i * n + j] = sum;
}

kernel void product_in_small_tiles(global const float *a, global const float *b, global float *c, int n) {
    local float left[8][32], right[8][32];
    int x = get_local_id(0), y = get_local_id(1), own = y * 8 + x;
    int column = get_group_id(0) * 32, row = get_group_id(1) * 32;
    float sum[4][4] = {{0}};
    for (int t = 0; t < n; t += 8) {
        for (int i = own; i < 256; i += 64) {
            left[i / 32][i % 32] = a[(t + i / 32) * n + row + i % 32];
            right[i / 32][i % 32] = b[(t + i / 32) * n + column + i % 32];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 8; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sum[i][j] += left[k][4 * y + i] * right[k][4 * x + j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(row + 4 * y + i) * n + column + 4 * x + j] = sum[i][j];
}

kernel void matrix_times_vector(global const float *a, global const float *x, global float *y, int n) {
    int i = get_global_id(0);
    for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
}

kernel void transpose(global const float *from, global float *to, int n) {
    local float tile[16][17];
    int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 16, top = get_group_id(1) * 16;
    tile[y][x] = from[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    to[(left + y) * n + top + x] = tile[x][y];
}

kernel void axpy_by_sixteen(global const float16 *x, global float16 *y, float a) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}

kernel void dot_in_groups(global const double *x, global const double *y, global double *sums, local double *partial) {
    int own = get_local_id(0);
    partial[own] = x[get_global_id(0)] * y[get_global_id(0)];
    for (int apart = get_local_size(0) / 2; apart; apart /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < apart) partial[own] += partial[own + apart];
    }
    if (!own) sums[get_group_id(0)] = partial[0];
}

kernel void butterflies(global const float2 *from, global float2 *to, int span) {
    int i = get_global_id(0), k = i & (span - 1), at = 2 * i - k;
    float2 a = from[i], b = from[i + get_global_size(0)];
    float c, s = sincos(-M_PI_F * k / span, &c);
    b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
    to[at] = a + b, to[at + span] = a - b;
}

kernel void complex_product(global const double2 *a, global const double2 *b, global double2 *out) {
    double2 x = a[get_global_id(0)], y = b[get_global_id(0)];
    out[get_global_id(0)] = (double2)(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x);
}

kernel void nearest_centre(global const float *points, global const float *centres, global int *out, int features) {
    int i = get_global_id(0), best = 0;
    float least = INFINITY;
    for (int c = 0; c < 8; c++) {
        float far = 0;
        for (int f = 0; f < features; f++) far += fabs(points[i * features + f] - centres[c * features + f]);
        if (far < least) least = far, best = c;
    }
    out[i] = best;
}

kernel void heat_in_small_cubes(global const float *from, global float *to, int n) {
    int at = ((get_global_id(2) + 1) * n + get_global_id(1) + 1) * n + get_group_id(0) * 4 + get_local_id(0) + 1;
    to[at] = from[at - 1] + from[at + 1] + from[at - n] + from[at + n] + from[at - n * n] + from[at + n * n];
}
