// About as long on a server's cores as on a card's link, so neither should win alone.
kernel void multiply_adds(global const float *x, global const float *y, global float *z, float a) {
    size_t i = get_global_id(0);
    float sum = x[i], term = y[i];
    for (int k = 0; k < 64; k++) sum = sum * a + term;
    z[i] = sum;
}
