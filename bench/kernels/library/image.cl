/* In the style of image libraries. */

kernel void grey(global const uchar *rgb, global uchar *out) {
    size_t i = get_global_id(0);
    out[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

kernel void swap_channels(global const uchar *from, global uchar *to) {
    vstore3(vload3(get_global_id(0), from).zyx, get_global_id(0), to);
}

kernel void tone_curve(global const uchar *from, global uchar *to, global const uchar *curve) {
    to[get_global_id(0)] = curve[from[get_global_id(0)]];
}

kernel void blur_bytes(global const uchar *from, global uchar *to, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1), sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++) sum += from[clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1)];
    to[y * w + x] = sum / 25;
}

kernel void sharpen_rgb(global const uchar *from, global uchar *to, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
    for (int c = 0; c < 3; c++) {
        int at = (y * w + x) * 3 + c;
        to[at] = clamp(5 * from[at] - from[at - 3] - from[at + 3] - from[at - 3 * w] - from[at + 3 * w], 0, 255);
    }
}

kernel void histogram(global const uchar *x, global uint *bins) { atomic_inc(&bins[x[get_global_id(0)]]); }

kernel void histogram_in_groups(global const uchar *x, global uint *bins, int n) {
    local uint own[256];
    own[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&own[x[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[get_local_id(0)], own[get_local_id(0)]);
}

kernel void blend_bytes(global const uchar16 *a, global const uchar16 *b, global uchar16 *out) {
    size_t i = get_global_id(0);
    out[i] = add_sat(a[i], b[i] >> (uchar)1);
}

kernel void yuv_to_rgba(global const uchar *luma, global const uchar *chroma, global uchar4 *out, int w) {
    int x = get_global_id(0), y = get_global_id(1), at = y / 2 * w + x / 2 * 2;
    float l = luma[y * w + x], u = chroma[at] - 128.0f, v = chroma[at + 1] - 128.0f;
    out[y * w + x] = convert_uchar4_sat((float4)(l + 1.375f * v, l - 0.375f * u - 0.75f * v, l + 1.75f * u, 255));
}

kernel void bilinear(global const float4 *from, global float4 *to, int w, float scale) {
    int x = get_global_id(0), y = get_global_id(1);
    float u = x * scale, v = y * scale;
    int at = (int)v * w + (int)u;
    u -= floor(u), v -= floor(v);
    to[y * get_global_size(0) + x] = mix(mix(from[at], from[at + 1], u), mix(from[at + w], from[at + w + 1], u), v);
}

kernel void blur_float4(global const float4 *from, global float4 *to, constant float *weights, int w, int radius) {
    int x = get_global_id(0), y = get_global_id(1);
    float4 sum = 0;
    for (int d = -radius; d <= radius; d++) sum += weights[d + radius] * from[y * w + clamp(x + d, 0, w - 1)];
    to[y * w + x] = sum;
}

kernel void blur_down(global const float *from, global float *to, int w, int h, local float *column) {
    int x = get_global_id(1), y = get_global_id(0), own = get_local_id(1);
    for (int r = 0; r < 5; r++) column[r * get_local_size(1) + own] = from[clamp(y + r - 2, 0, h - 1) * w + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int r = 0; r < 5; r++) sum += column[r * get_local_size(1) + max(own - 1, 0)];
    to[y * w + x] = sum;
}

kernel void rows_first(global const float *from, global float *to, int w) {
    int row = get_global_id(0) + 1, column = get_global_id(1) + 1, at = row * w + column;
    to[at] = 0.25f * (from[at - 1] + from[at + 1] + from[at - w] + from[at + w]);
}

kernel void running_sums(global const float *from, global float *to, int w) {
    float sum = 0;
    for (int x = 0, row = get_global_id(0) * w; x < w; x++) to[row + x] = sum += from[row + x];
}

kernel void median(global const ushort *from, global ushort *to, int w) {
    int at = (get_global_id(1) + 1) * w + get_global_id(0) + 1;
    ushort v[9];
    for (int i = 0; i < 9; i++) v[i] = from[at + (i / 3 - 1) * w + i % 3 - 1];
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++) {
            ushort least = min(v[i], v[j]);
            v[j] = max(v[i], v[j]), v[i] = least;
        }
    to[at] = v[4];
}

kernel void wrap_hue(global const float *hue, global float *out) {
    out[get_global_id(0)] = fmod(hue[get_global_id(0)] * 1000, 360);
}
