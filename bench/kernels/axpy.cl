kernel void axpy(global const float *x, global const float *y, global float *z, float a) {
    size_t i = get_global_id(0);
    z[i] = a * x[i] + y[i];
}
