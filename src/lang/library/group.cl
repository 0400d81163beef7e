/* Reductions, scans and broadcasts over a group. Drivers get this text too, so reals are added in one order everywhere.
 *
 * The items' values pass through a square of scratch memory, as many at a time as it holds. One item scans each row,
 * and then every item gathers the rows' totals. A spare word after each row keeps them in different banks. */

#define ADD 0
#define LEAST 1
#define GREATEST 2
#define CELL(row, column) ((local T *)scratch)[(row) * (SCRATCH_SIDE + 1) + (column)]
#define SQUARE (SCRATCH_SIDE * SCRATCH_SIDE)

#if T_IS_REAL
static T identity(int how) { return how == ADD ? 0 : how == LEAST ? INFINITY : -INFINITY; }
static T combined(T x, T y, int how) { return how == ADD ? x + y : how == LEAST ? fmin(x, y) : fmax(x, y); }
#else
static T identity(int how) { return how == ADD ? 0 : how == LEAST ? T_MAX : T_MIN; }
static T combined(T x, T y, int how) { return how == ADD ? (T)((U)x + (U)y) : how == LEAST ? min(x, y) : max(x, y); }
#endif

/* Of the values of the items before `end`. */
static T scan(local ulong *scratch, T x, int how, uint end) {
    uint items = GROUP_ITEMS, me = PLACE_IN_GROUP;
    T result = identity(how);
    uint first = 0;
    do { /* PoCL copies all that follows a barrier which might be skipped */
        uint count = min(items - first, (uint)SQUARE), wanted = min(sub_sat(end, first), count);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me - first < count) CELL((me - first) / SCRATCH_SIDE, (me - first) % SCRATCH_SIDE) = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = 1; (i < SCRATCH_SIDE) & (me * SCRATCH_SIDE + i < count); i++)
            CELL(me, i) = combined(CELL(me, i - 1), CELL(me, i), how);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint row = 0; row * SCRATCH_SIDE < wanted; row++)
            result = combined(result, CELL(row, min(wanted - row * SCRATCH_SIDE, (uint)SCRATCH_SIDE) - 1), how);
    } while ((first += SQUARE) < items);
    return result;
}

T yoke_work_group_reduce_add(local ulong *s, T x) { return scan(s, x, ADD, GROUP_ITEMS); }
T yoke_work_group_reduce_min(local ulong *s, T x) { return scan(s, x, LEAST, GROUP_ITEMS); }
T yoke_work_group_reduce_max(local ulong *s, T x) { return scan(s, x, GREATEST, GROUP_ITEMS); }
T yoke_work_group_scan_inclusive_add(local ulong *s, T x) { return scan(s, x, ADD, PLACE_IN_GROUP + 1); }
T yoke_work_group_scan_inclusive_min(local ulong *s, T x) { return scan(s, x, LEAST, PLACE_IN_GROUP + 1); }
T yoke_work_group_scan_inclusive_max(local ulong *s, T x) { return scan(s, x, GREATEST, PLACE_IN_GROUP + 1); }
T yoke_work_group_scan_exclusive_add(local ulong *s, T x) { return scan(s, x, ADD, PLACE_IN_GROUP); }
T yoke_work_group_scan_exclusive_min(local ulong *s, T x) { return scan(s, x, LEAST, PLACE_IN_GROUP); }
T yoke_work_group_scan_exclusive_max(local ulong *s, T x) { return scan(s, x, GREATEST, PLACE_IN_GROUP); }
T yoke_work_group_any(local ulong *s, T x) { return scan(s, x != 0, GREATEST, GROUP_ITEMS); }
T yoke_work_group_all(local ulong *s, T x) { return scan(s, x != 0, LEAST, GROUP_ITEMS); }

T yoke_work_group_broadcast(local ulong *scratch, T x, size_t i, size_t j, size_t k) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (PLACE_IN_GROUP == (k * get_local_size(1) + j) * get_local_size(0) + i) CELL(0, 0) = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    return CELL(0, 0);
}
