kernel void blur(global const float *src, global float *dst, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++) sum += src[min(max(y + dy, 0), h - 1) * w + min(max(x + dx, 0), w - 1)];
    dst[y * w + x] = sum * 0.04f;
}
