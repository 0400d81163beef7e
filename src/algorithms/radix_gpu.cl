/* One pass of a radix sort, for GPUs. A group takes a run of tiles. It sorts each by the digit in local memory, so that
 * neighbouring items store side by side. */

#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

/* Each item ranks a row of the tile. An odd ROW keeps rows in different banks, and under 16 a count takes four bits. */
#define TILE (GROUP * ROW)

/* Gives the sum of the items before this one. That of all is in each[GROUP - 1] afterwards. */
#define DEFINE_SCAN(name, type)                                                                                        \
    static type name(local type *each, type own) {                                                                     \
        int me = get_local_id(0);                                                                                      \
        type sum = each[me] = own;                                                                                     \
        for (int apart = 1, from = 0; apart < GROUP; apart *= 4, from ^= GROUP) {                                      \
            barrier(CLK_LOCAL_MEM_FENCE);                                                                              \
            for (int k = 1; k < 4; k++)                                                                                \
                if (me >= k * apart) sum += each[from + me - k * apart];                                               \
            each[(from ^ GROUP) + me] = sum;                                                                           \
        }                                                                                                              \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        return sum - own;                                                                                              \
    }

DEFINE_SCAN(scan_uints, uint)
DEFINE_SCAN(scan_ulongs, ulong)

GROUP_KERNEL count_tiles(global const K *keys, long n, long run, int shift, global ulong *counts) {
    local uint own[DIGITS];
    int me = get_local_id(0);
    long first = (long)get_group_id(0) * run, end = min(first + run, n);
    own[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (; first + TILE <= end; first += TILE) {
        K key[ROW];
        for (int k = 0; k < ROW; k++) key[k] = keys[first + k * GROUP + me];
        for (int k = 0; k < ROW; k++) atomic_inc(&own[digit_of(key[k], shift)]);
    }
    for (long i = first + me; i < end; i += GROUP) atomic_inc(&own[digit_of(keys[i], shift)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    counts[get_group_id(0) * DIGITS + me] = own[me];
}

/* A group for each digit. Row r of `before` gets the counts of the runs before r, and a last row those of all. */
GROUP_KERNEL add_counts(global const ulong *counts, int runs, global ulong *before) {
    local ulong each[2 * GROUP];
    int digit = get_group_id(0), rows = (runs + GROUP - 1) / GROUP, first = (int)get_local_id(0) * rows,
            end = min(first + rows, runs);
    ulong own = 0;
    for (int r = first; r < end; r++) own += counts[r * DIGITS + digit];
    own = scan_ulongs(each, own);
    for (int r = first; r < end; r++) before[r * DIGITS + digit] = own, own += counts[r * DIGITS + digit];
    if (!get_local_id(0)) before[runs * DIGITS + digit] = each[GROUP - 1];
}

/* Word d of an item holds two counts: of the half-digit d, and above it of d + 8. The words of all items are scanned in
 * the order of d, eight by each item, and a spare one in every 32 keeps those in different banks. */
#define PADDED(word) words[(uint)(word) + (uint)(word) / 32]

/* Sorts the tile by four bits, and keeps the order of equals. */
static void sort_tile(local K *tile, WITH_VALUES(local ushort *origins, ) local uint *words, local uint *each,
        int shift) {
    int me = get_local_id(0);
    K key[ROW];
    WITH_VALUES(ushort origin[ROW];)
    uint code[ROW], own[8], sum = 0; /* a code is a key's half-digit, and above it its equals earlier in the row */
    ulong seen = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < ROW; k++) {
        key[k] = tile[me * ROW + k];
        WITH_VALUES(origin[k] = origins[me * ROW + k];)
        uint d = digit_of(key[k], shift) & 15;
        code[k] = d | ((uint)(seen >> 4 * d) & 15) << 4;
        seen += (ulong)1 << 4 * d;
    }
    for (int d = 0; d < 8; d++)
        PADDED(d * GROUP + me) = ((uint)seen >> 4 * d & 15) | ((uint)(seen >> 32) >> 4 * d & 15) << 16;
    barrier(CLK_LOCAL_MEM_FENCE);
    local uint *eight = &PADDED(8 * me);
    for (int k = 0; k < 8; k++) sum += own[k] = eight[k];
    sum = scan_uints(each, sum);
    sum += each[GROUP - 1] << 16;
    for (int k = 0; k < 8; k++) eight[k] = sum, sum += own[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    local uint *column = &PADDED(me);
    uint to[ROW];
    for (int k = 0; k < ROW; k++)
        to[k] = (column[(code[k] & 7) * (GROUP + GROUP / 32)] >> 2 * (code[k] & 8) & 0xffff) + (code[k] >> 4);
    for (int k = 0; k < ROW; k++) {
        tile[to[k]] = key[k];
        WITH_VALUES(origins[to[k]] = origin[k];)
    }
}

GROUP_KERNEL move_tiles(FROM_AND_TO, long n, long run, int shift, global const ulong *before) {
    local K tile[TILE];
    WITH_VALUES(local ushort origins[TILE];)
    local uint words[8 * GROUP + GROUP / 4], each[2 * GROUP];
    local ulong bases[2 * GROUP];
    local ushort starts[DIGITS], ends[DIGITS];
    int me = get_local_id(0);
    long first = (long)get_group_id(0) * run, end = min(first + run, n);
    ulong next = scan_ulongs(bases, before[get_num_groups(0) * DIGITS + me]) + before[get_group_id(0) * DIGITS + me];
    for (; first < end; first += TILE) {
        int count = (int)min(end - first, (long)TILE);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (count == TILE)
            for (int k = 0; k < ROW; k++) tile[k * GROUP + me] = keys[first + k * GROUP + me];
        else
            for (int j = me; j < TILE; j += GROUP) tile[j] = j < count ? keys[first + j] : LAST_KEY;
        WITH_VALUES(for (int k = 0; k < ROW; k++) origins[k * GROUP + me] = (ushort)(k * GROUP + me);)
        starts[me] = ends[me] = 0;
        for (int part = 0; part < 8; part += 4) sort_tile(tile, WITH_VALUES(origins, ) words, each, shift + part);
        barrier(CLK_LOCAL_MEM_FENCE);
        uint digits[ROW + 1];
        for (int k = 0; k <= ROW; k++) digits[k] = digit_of(tile[max(me * ROW + k - 1, 0)], shift);
        for (int k = 0; k < ROW; k++)
            if (digits[k] != digits[k + 1]) ends[digits[k]] = starts[digits[k + 1]] = (ushort)(me * ROW + k);
        if (me == GROUP - 1) ends[digits[ROW]] = TILE;
        barrier(CLK_LOCAL_MEM_FENCE);
        bases[me] = next - starts[me];
        next += ends[me] - starts[me];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < ROW; k++) {
            int j = k * GROUP + me;
            K key = tile[j];
            ulong to = bases[digit_of(key, shift)] + j;
            if (j >= count) continue;
            to_keys[to] = key;
            WITH_VALUES(to_values[to] = values[first + origins[j]];)
        }
    }
}
