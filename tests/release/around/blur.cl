kernel void blur(global const float *in, global float *out, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int k = max(x - RADIUS, 0); k <= x; k++) sum += in[y * w + k];
    out[y * w + x] = sum / (RADIUS + 1);
}
