/* One pass of a radix sort, for GPUs. A group takes a run of tiles. It sorts each by the digit in local memory, so that
 * neighbouring items store side by side. */

#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

/* Each item holds ROW keys of a tile. */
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

/* A team of items takes a run of the tile, TEAM keys at a time, and has a cell for each digit. A cell's upper half counts
 * the keys so far, and its lower half has a bit for each item that has just brought one. */
#define TEAM 16
#define TEAMS (GROUP / TEAM)

/* How many of the team's keys before this one have its digit. Sums commute, so the next call's add may overtake this
 * one's subtraction. */
static uint rank_in_team(local uint *cell) {
    uint lane = get_local_id(0) % TEAM;
    atomic_add(cell, (1 << TEAM) + (1 << lane));
    barrier(CLK_LOCAL_MEM_FENCE);
    uint seen = *cell;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_sub(cell, 1 << lane);
    return (seen >> TEAM) - popcount((seen & ((1 << TEAM) - 1)) >> lane);
}

/* Each item takes a digit, and turns its cells into places in the sorted tile. Gives the first, and the count. */
static uint2 place_digit(local uint *cells, local uint *each) {
    local uint *own = cells + get_local_id(0);
    uint count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int t = 0; t < TEAMS; t++) count += own[t * DIGITS] >> TEAM;
    uint start = scan_uints(each, count);
    for (uint t = 0, at = start; t < TEAMS; t++) {
        uint keys = own[t * DIGITS] >> TEAM;
        own[t * DIGITS] = at;
        at += keys;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return (uint2)(start, count);
}

#define CELL_BYTES (4 * TEAMS * DIGITS)
#define TILE_BYTES (TILE * (sizeof(K) WITH_VALUES(+sizeof(ushort))))

GROUP_KERNEL move_tiles(FROM_AND_TO, long n, long run, int shift, global const ulong *before) {
    local ulong memory[(CELL_BYTES > TILE_BYTES ? CELL_BYTES : TILE_BYTES) / 8], bases[DIGITS];
    local uint each[2 * GROUP];
    local uint *cells = (local uint *)memory; /* and afterwards the tile */
    local K *tile = (local K *)memory;
    WITH_VALUES(local ushort *origins = (local ushort *)(tile + TILE);)
    uint me = get_local_id(0), own = me / TEAM * TEAM * ROW + me % TEAM;
    local uint *teams_cells = cells + me / TEAM * DIGITS;
    long first = (long)get_group_id(0) * run, end = min(first + run, n);
    ulong next = scan_ulongs(memory, before[get_num_groups(0) * DIGITS + me]) + before[get_group_id(0) * DIGITS + me];
    for (; first < end; first += TILE) {
        uint count = (uint)min(end - first, (long)TILE), place[ROW];
        K key[ROW];
        for (int k = 0; k < ROW; k++) key[k] = own + k * TEAM < count ? keys[first + own + k * TEAM] : LAST_KEY;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int t = 0; t < TEAMS; t++) cells[t * DIGITS + me] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < ROW; k++) place[k] = rank_in_team(teams_cells + digit_of(key[k], shift));
        uint2 digit = place_digit(cells, each);
        bases[me] = next - digit.x;
        next += digit.y;
        for (int k = 0; k < ROW; k++) place[k] += teams_cells[digit_of(key[k], shift)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < ROW; k++) {
            tile[place[k]] = key[k];
            WITH_VALUES(origins[place[k]] = (ushort)(own + k * TEAM);)
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < ROW; k++) {
            uint j = k * GROUP + me;
            K sorted = tile[j];
            ulong to = bases[digit_of(sorted, shift)] + j;
            if (j >= count) continue;
            to_keys[to] = sorted;
            WITH_VALUES(to_values[to] = values[first + origins[j]];)
        }
    }
}
