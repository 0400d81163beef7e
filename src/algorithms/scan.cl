/* Scans and selections, after fold.cl: the blocks' totals are scanned, and then each block goes on from its own. */

/* Each item takes a row of a tile. A spare element after each row keeps the rows in different banks. */
#define ROW (sizeof(V) == 8 ? 8 : 16)
#define TILE (int)(GROUP * ROW)
#define CELL(j) tile[(uint)(j) + (uint)(j) / (uint)ROW]

/* Gives the total of the items before this one. That of all is in each[GROUP - 1] afterwards. */
static state scan_group(local state *each, state own) {
    int me = get_local_id(0);
    each[me] = own;
    for (int apart = 1, from = 0; apart < GROUP; apart *= 2, from ^= GROUP) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me >= apart) own = joined(each[from + me - apart], own);
        each[(from ^ GROUP) + me] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return me ? each[me - 1] : empty();
}

static state scan_in_place(local state *each, global state *totals, long count) {
    long run = (count + GROUP - 1) / GROUP, first = (long)get_local_id(0) * run, end = min(first + run, count);
    state own = empty();
    for (long i = first; i < end; i++) own = joined(own, totals[i]);
    own = scan_group(each, own);
    for (long i = first; i < end; i++) {
        state next = joined(own, totals[i]);
        totals[i] = own;
        own = next;
    }
    return each[GROUP - 1];
}

/* Replaces a tile's values with their running totals, from `start`. Gives the next tile's start. */
static state scan_tile(local V *tile, local state *each, state start) {
    local V *row = tile + (int)get_local_id(0) * (int)(ROW + 1);
    V x[ROW];
    state own = empty();
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < (int)ROW; k++) x[k] = row[k];
    for (int k = 0; k < (int)ROW; k++) own = with(own, x[k], 0);
    own = joined(start, scan_group(each, own));
    for (int k = 0; k < (int)ROW; k++) {
        state next = with(own, x[k], 0);
        row[k] = (V)result_of(IS_INCLUSIVE ? next : own);
        own = next;
    }
    start = joined(start, each[GROUP - 1]);
    barrier(CLK_LOCAL_MEM_FENCE);
    return start;
}

/* A full tile needs no tests, so that its loads can be in flight together. */
#define EACH_OWN(j, count, statement, otherwise)                                                                       \
    if (count >= TILE) {                                                                                               \
        for (int k = 0; k < (int)ROW; k++) {                                                                           \
            int j = k * GROUP + (int)get_local_id(0);                                                                  \
            statement;                                                                                                 \
        }                                                                                                              \
    } else {                                                                                                           \
        for (int j = get_local_id(0); j < TILE; j += GROUP)                                                            \
            if (j < count) {                                                                                           \
                statement;                                                                                             \
            } else {                                                                                                   \
                otherwise;                                                                                             \
            }                                                                                                          \
    }

#define SCAN_BLOCK(deliver)                                                                                            \
    local V tile[TILE + GROUP];                                                                                        \
    local state each[2 * GROUP];                                                                                       \
    state start = starts[get_group_id(0)];                                                                             \
    long block = (long)get_group_id(0) * BLOCK;                                                                        \
    int count = (int)min(n - block, (long)BLOCK);                                                                      \
    for (int done = 0; done < count; done += TILE) {                                                                   \
        long first = block + done;                                                                                     \
        EACH_OWN(j, count - done, CELL(j) = VALUE(first + j), CELL(j) = 0)                                             \
        start = scan_tile(tile, each, start);                                                                          \
        EACH_OWN(j, count - done, deliver, )                                                                           \
    }

#ifndef SELECTED

GROUP_KERNEL scan_totals(global state *totals, long count) {
    local state each[2 * GROUP];
    scan_in_place(each, totals, count);
}

GROUP_KERNEL scan_blocks(INPUTS, long n, global const state *starts, global R *sums) {
    SCAN_BLOCK(sums[first + j] = (R)CELL(j))
}

#else

GROUP_KERNEL count_selected(global state *totals, long count, global COUNT *result) {
    local state each[2 * GROUP];
    state all = scan_in_place(each, totals, count);
    if (!get_local_id(0)) *result = (COUNT)all;
}

/* `selected` has room for so many, from the one that has `skipped` before it. */
GROUP_KERNEL select_blocks(INPUTS, long n, global const state *starts, global SELECTED *selected, ulong skipped,
        ulong room) {
    SCAN_BLOCK(if (VALUE(first + j) && CELL(j) - skipped < room) selected[CELL(j) - skipped] = input0[first + j])
}

#endif
