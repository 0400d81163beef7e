/* Reductions. The order of the operations depends on the number of elements alone, so every device and split gives the
 * same bits. text.c defines the types, the inputs and the operation before this. */

#if FOLD == ADD_REALS

/* Ogita, Rump and Oishi's Sum2: `error` collects what each addition has rounded away. */
typedef struct { V sum, error; } state;
static state empty(void) { return (state){0, 0}; }

static state with(state s, V x, long i) {
    V sum = s.sum + x, part = sum - s.sum;
    return (state){sum, s.error + ((s.sum - (sum - part)) + (x - part))};
}

static state joined(state a, state b) { return with((state){a.sum, a.error + b.error}, b.sum, 0); }

/* Devices make NaNs with different bits. */
static R result_of(state s) {
    return isnan(s.sum) ? (R)as_float(0x7fc00000) : (R)(isfinite(s.error) ? s.sum + s.error : s.sum);
}

#elif FOLD == FIND_INDEX

/* The index settles ties, also between zeros of both signs. It stays LONG_MAX while every element is the identity. */
typedef struct { V value; long index; } state;
static state empty(void) { return (state){identity(), LONG_MAX}; }
static bool beats(V a, V b) { return (a BEATS b) | ((a != a) & (b == b)); }
static state with(state s, V x, long i) { return beats(x, s.value) ? (state){x, i} : s; }
static state joined(state a, state b) {
    return beats(b.value, a.value) | (!beats(a.value, b.value) & (b.index < a.index)) ? b : a;
}
static R result_of(state s) { return (R)(s.index == LONG_MAX ? 0 : s.index); }

#else

typedef V state;
static state empty(void) { return identity(); }
static state with(state s, V x, long i) { return combine(s, x); }
static state joined(state a, state b) { return combine(a, b); }
static R result_of(state s) { return (R)s; }

#endif

#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

/* Loads that are in flight together. */
#define BATCH 8

/* Only the first item gets it. */
static state fold_group(local state *each, state own) {
    int me = get_local_id(0);
    each[me] = own;
    for (int apart = GROUP / 2; apart; apart /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < apart) each[me] = own = joined(own, each[me + apart]);
    }
    return own;
}

GROUP_KERNEL fold_blocks(INPUTS, long n, global state *totals) {
    local state each[GROUP];
    long first = (long)get_group_id(0) * BLOCK;
    int me = get_local_id(0), count = (int)min(n - first, (long)BLOCK), done = 0;
    state own = empty();
    for (; done + BATCH * GROUP <= count; done += BATCH * GROUP) {
        V x[BATCH];
        for (int k = 0; k < BATCH; k++) x[k] = VALUE(first + done + k * GROUP + me);
        for (int k = 0; k < BATCH; k++) own = with(own, x[k], first + done + k * GROUP + me);
        barrier(CLK_LOCAL_MEM_FENCE); /* so that a CPU reads the block in order */
    }
    for (; done + me < count; done += GROUP) own = with(own, VALUE(first + done + me), first + done + me);
    own = fold_group(each, own);
    if (!me) totals[get_group_id(0)] = own;
}

GROUP_KERNEL fold_totals(global const state *totals, long count, global R *result) {
    local state each[GROUP];
    state own = empty();
    long i = get_local_id(0);
    for (; i + (2 * BATCH - 1) * GROUP < count; i += 2 * BATCH * GROUP) {
        state some[2 * BATCH];
        for (int k = 0; k < 2 * BATCH; k++) some[k] = totals[i + k * GROUP];
        for (int k = 0; k < 2 * BATCH; k++) own = joined(own, some[k]);
    }
    for (; i < count; i += GROUP) own = joined(own, totals[i]);
    own = fold_group(each, own);
    if (!get_local_id(0)) *result = result_of(own);
}
