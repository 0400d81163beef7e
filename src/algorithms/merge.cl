/* Merges the sorted keys before `middle` with those from it on. Each item finds where its outputs begin by
 * bisection. */

kernel void merge_halves(FROM_AND_TO, long n, long middle) {
    long first = (long)get_global_id(0) * MERGED, low = max(first - (n - middle), 0L), high = min(first, middle);
    while (low < high) {
        long left = (low + high) / 2;
        if (rank_of(keys[left]) <= rank_of(keys[middle + first - left - 1]))
            low = left + 1;
        else
            high = left;
    }
    long left = low, right = middle + first - low;
    for (int k = 0; k < MERGED; k++) {
        if (first + k >= n) return;
        long from = right == n || (left < middle && rank_of(keys[left]) <= rank_of(keys[right])) ? left++ : right++;
        to_keys[first + k] = keys[from];
        WITH_VALUES(to_values[first + k] = values[from];)
    }
}
