/* A number's bin is guessed by arithmetic and then settled by the bins' edges, so rounding cannot move it. */

/* `last` is the last bin that the type reaches, and edges[last + 1] the greatest number in it. */
static int bin_of(V x, global const V *edges, GUESS scale, GUESS offset, int last) {
    int bin = min((int)fmin(fmax((GUESS)((DISTANCE)x - (DISTANCE)edges[0]) * scale + offset, (GUESS)0),
            (GUESS)0x1p30f), last);
    while (bin > 0 && x < edges[bin]) bin--;
    while (bin < last && x >= edges[bin + 1]) bin++;
    return bin;
}

#define COUNT_BLOCK(add)                                                                                               \
    long first = (long)get_group_id(0) * BLOCK;                                                                        \
    int count = (int)min(n - first, (long)BLOCK);                                                                      \
    for (int j = get_local_id(0); j < count; j += GROUP) {                                                             \
        V x = (V)numbers[first + j];                                                                                   \
        if ((x >= edges[0]) & (x <= edges[last + 1])) {                                                                \
            int bin = bin_of(x, edges, scale, offset, last);                                                           \
            add;                                                                                                       \
        }                                                                                                              \
    }

#define COUNTING global const T *numbers, long n, global const V *edges, GUESS scale, GUESS offset,                    \
    int last, global R *counts

kernel void clear_counts(global R *counts) { counts[get_global_id(0)] = 0; }

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void count_in_many_bins(COUNTING) {
    COUNT_BLOCK(ADD_TO(&counts[bin], 1))
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void count_in_few_bins(COUNTING) {
    local uint own[FEW_BINS];
    for (int bin = get_local_id(0); bin <= last; bin += GROUP) own[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    COUNT_BLOCK(atomic_inc(&own[bin]))
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = get_local_id(0); bin <= last; bin += GROUP)
        if (own[bin]) ADD_TO(&counts[bin], (R)own[bin]);
}
