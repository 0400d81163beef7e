/* In the style of libraries that sort, scan and hash. */

kernel void bitonic_step(global uint *x, uint run, uint apart) {
    uint t = get_global_id(0), low = 2 * t - (t & (apart - 1)), a = x[low], b = x[low + apart];
    if ((a > b) == !(low & run)) x[low] = b, x[low + apart] = a;
}

kernel void sort_in_groups(global const uint *from, global uint *to) {
    local uint x[256];
    uint own = get_local_id(0);
    x[own] = from[get_global_id(0)];
    for (uint run = 2; run <= 256; run *= 2)
        for (uint apart = run / 2; apart; apart /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint a = x[own], b = x[own ^ apart];
            barrier(CLK_LOCAL_MEM_FENCE);
            x[own] = !(own & apart) == !(own & run) ? min(a, b) : max(a, b);
        }
    to[get_global_id(0)] = x[own];
}

kernel void scan_by_tree(global const int *from, global int *to, local int *x) {
    int own = get_local_id(0), n = 2 * get_local_size(0), first = get_group_id(0) * n, apart = 1;
    x[2 * own] = from[first + 2 * own], x[2 * own + 1] = from[first + 2 * own + 1];
    for (int busy = n / 2; busy; busy /= 2, apart *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < busy) x[apart * (2 * own + 2) - 1] += x[apart * (2 * own + 1) - 1];
    }
    if (!own) x[n - 1] = 0;
    for (int busy = 1; busy < n; busy *= 2) {
        apart /= 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own >= busy) continue;
        int left = apart * (2 * own + 1) - 1, right = left + apart, before = x[left];
        x[left] = x[right], x[right] += before;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    to[first + 2 * own] = x[2 * own], to[first + 2 * own + 1] = x[2 * own + 1];
}

kernel void count_digits(global const uint *keys, global uint *counts, int each) {
    uint own[16] = {0};
    size_t i = get_global_id(0);
    for (int k = 0; k < each; k++) own[keys[i * each + k] & 15]++;
    for (int d = 0; d < 16; d++) counts[d * get_global_size(0) + i] = own[d];
}

kernel void search_sorted(global const int *sorted, global const int *wanted, global int *found, int n) {
    int low = 0, high = n, key = wanted[get_global_id(0)];
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key) low = middle + 1;
        else high = middle;
    }
    found[get_global_id(0)] = low;
}

kernel void merge_runs(global const int *from, global int *to, int run) {
    int a = get_global_id(0) * 2 * run, b = a + run, a_end = b, b_end = b + run;
    for (int at = a; at < b_end; at++) to[at] = b == b_end || (a < a_end && from[a] <= from[b]) ? from[a++] : from[b++];
}

kernel void sum_by_core(global const int *x, global int *totals, int each) {
    int sum = 0;
    for (int i = 0; i < each; i++) sum += x[get_global_id(0) * each + i] & 255;
    totals[get_global_id(0)] = sum;
}

kernel void scale_by_core(global const float *x, global float *y, int n) {
    int each = n / get_global_size(0), first = get_global_id(0) * each;
    for (int i = first; i < first + each; i++) y[i] = 2 * x[i] + 1;
}

kernel void checksums(global const uchar *text, constant uint *table, global uint *out, int each) {
    uint sum = ~0u;
    for (int i = 0; i < each; i++) sum = table[(sum ^ text[get_global_id(0) * each + i]) & 255] ^ sum >> 8;
    out[get_global_id(0)] = sum;
}

kernel void hash_and_count(global const ulong *keys, global uint *out, ulong buckets) {
    ulong x = keys[get_global_id(0)];
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    out[get_global_id(0)] = mul_hi(x, buckets) + popcount(x) + clz(x);
}
