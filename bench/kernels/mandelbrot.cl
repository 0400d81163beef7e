kernel void mandelbrot(global int *steps, int w, int h, int most) {
    int x = get_global_id(0), y = get_global_id(1), n = 0;
    float cx = 3.0f * x / w - 2.1f, cy = 2.4f * y / h - 1.2f, zx = 0, zy = 0;
    for (; n < most && zx * zx + zy * zy < 4; n++) {
        float next = zx * zx - zy * zy + cx;
        zy = 2 * zx * zy + cy;
        zx = next;
    }
    steps[y * w + x] = n;
}
