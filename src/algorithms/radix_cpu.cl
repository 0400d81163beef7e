/* One pass of a radix sort, for cores: each item takes a long run of the keys by itself. */

#define CORE_KERNEL kernel __attribute__((reqd_work_group_size(1, 1, 1))) void

/* Digits are worked out in the vector's lanes, so many at a time. */
#define BATCH 256

/* Equal digits in a row would each wait for the last one's count. */
#define TALLIES 4

CORE_KERNEL count_run(global const K *keys, long n, long run, int shift, global ulong *counts) {
    local uint own[TALLIES][DIGITS], digits[BATCH];
    long first = (long)get_group_id(0) * run, i = first, end = min(first + run, n);
    for (int d = 0; d < DIGITS; d++)
        for (int t = 0; t < TALLIES; t++) own[t][d] = 0;
    for (; i + BATCH <= end; i += BATCH) {
        for (int k = 0; k < BATCH; k++) digits[k] = digit_of(keys[i + k], shift);
        for (int k = 0; k < BATCH; k += TALLIES)
            for (int t = 0; t < TALLIES; t++) own[t][digits[k + t]]++;
    }
    for (; i < end; i++) own[0][digit_of(keys[i], shift)]++;
    for (int d = 0; d < DIGITS; d++) {
        ulong all = 0;
        for (int t = 0; t < TALLIES; t++) all += own[t][d];
        counts[get_group_id(0) * DIGITS + d] = all;
    }
}

/* Stores to 256 places in turn would each wait for memory. So a digit's keys gather in a line, which goes out whole.
 * The padding keeps the lines' ends in different sets of the cache. */
#define LINE (int)(WITH_VALUES(sizeof(value) > 64 ? 1 : sizeof(value) > 8 ? 16 : ) 128)
#define PADDING (int)(64 / sizeof(K))
#define FLUSH(d, from, end)                                                                                            \
    for (int j = from; j < end; j++) to_keys[next[d] + j] = lines[d][j];                                              \
    WITH_VALUES(for (int j = from; j < end; j++) to_values[next[d] + j] = value_lines[d][j];)

CORE_KERNEL move_run(FROM_AND_TO, long n, long run, int shift, global const ulong *counts) {
    local K lines[DIGITS][LINE + PADDING];
    WITH_VALUES(local value value_lines[DIGITS][LINE + 1];)
    local ulong next[DIGITS], all[DIGITS];
    local uint digits[BATCH], filled[DIGITS], skipped[DIGITS];
    for (int d = 0; d < DIGITS; d++) next[d] = all[d] = 0;
    for (size_t r = 0; r < get_num_groups(0); r++) {
        if (r == get_group_id(0))
            for (int d = 0; d < DIGITS; d++) next[d] = all[d];
        for (int d = 0; d < DIGITS; d++) all[d] += counts[r * DIGITS + d];
    }
    ulong before = 0;
    for (int d = 0; d < DIGITS; before += all[d++]) {
        filled[d] = skipped[d] = (uint)((next[d] + before) % LINE);
        next[d] += before - filled[d];
    }

    long first = (long)get_group_id(0) * run, end = min(first + run, n);
    for (long i = first; i < end; i += BATCH) {
        int count = (int)min(end - i, (long)BATCH);
        for (int k = 0; k < count; k++) digits[k] = digit_of(keys[i + k], shift);
        for (long k = 0; k < count; k++) {
            size_t d = digits[k], at = filled[d];
            lines[d][at] = keys[i + k];
            WITH_VALUES(value_lines[d][at] = values[i + k];)
            filled[d] = (uint)at + 1;
            if (at < LINE - 1) continue;
            FLUSH(d, (int)skipped[d], LINE)
            next[d] += LINE;
            filled[d] = skipped[d] = 0;
        }
    }
    for (int d = 0; d < DIGITS; d++) {
        int end = filled[d];
        FLUSH(d, (int)skipped[d], end)
    }
}
