kernel void own(global int *y) {
    size_t i = get_global_id(0);
    y[i < 4 ? 4 * i : 5 * i] = 1;
}
