// Each group sums its items, as a tree in local memory.
kernel void reduction(global const float *x, global float *sums, local float *partial) {
    uint own = get_local_id(0);
    partial[own] = x[get_global_id(0)];
    for (uint apart = get_local_size(0) / 2; apart > 0; apart /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < apart) partial[own] += partial[own + apart];
    }
    if (own == 0) sums[get_group_id(0)] = partial[0];
}
