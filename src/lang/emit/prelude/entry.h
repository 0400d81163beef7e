/* The loops around run_gang(). */
#define GANG_ITEMS (PARTS * LANES)

#if HAS_GROUPS
/* Runs each gang up to its next barrier. Returns whether any has more to do. */
INLINE bit run_round(const native_range *r, const arguments *in, gang *at, frame *f, bit is_first, bit is_full) {
    bit goes_on = 0;
    for (at->local[2] = 0; at->local[2] < r->local[2]; at->local[2]++)
        for (at->local[1] = 0; at->local[1] < r->local[1]; at->local[1]++)
            for (at->local[0] = 0; at->local[0] < r->local[0]; at->local[0] += GANG_ITEMS, f += HAS_BARRIERS) {
                u32 resume = is_first ? 0 : f->resume;
                if (resume == FINISHED) continue;
                at->global[0] = r->offset[0] + at->group[0] * r->local[0] + at->local[0];
                at->global[1] = r->offset[1] + at->group[1] * r->local[1] + at->local[1];
                at->global[2] = r->offset[2] + at->group[2] * r->local[2] + at->local[2];
                at->count = is_full ? GANG_ITEMS : (s64)(r->local[0] - at->local[0]);
                f->resume = run_gang(r, in, at, f, resume);
                goes_on |= f->resume != FINISHED;
            }
    return goes_on;
}
#endif

static void run(const native_range *range, const u64 *args, u64 step, u64 end, void *local_memory, void *frames) {
    const native_range r = *range;
    const arguments in = read_arguments(args);
    const u64 size[] = {HAS_GROUPS ? r.local[0] : GANG_ITEMS, HAS_GROUPS ? r.local[1] : 1, HAS_GROUPS ? r.local[2] : 1};
    const u64 across = (r.count[0] + size[0] - 1) / size[0], down = r.count[1] / size[1];
    for (u64 x = step % across, row = step / across; step < end; x = 0, row++) {
        gang at = {(u64)local_memory, {0, r.first[1] + row % down, r.first[2] + row / down}};
#if HAS_GROUPS
        at.group[0] = (r.first[0] - r.offset[0]) / size[0] + x;
        at.group[1] = (r.first[1] - r.offset[1]) / size[1] + row % down;
        at.group[2] = (r.first[2] - r.offset[2]) / size[2] + row / down;
        for (; x < across && step < end; x++, step++, at.group[0]++)
            if (HAS_FULL_COPY && size[0] % GANG_ITEMS == 0)
                for (bit is_first = 1; run_round(&r, &in, &at, frames, is_first, 1); is_first = 0) continue;
            else
                for (bit is_first = 1; run_round(&r, &in, &at, frames, is_first, 0); is_first = 0) continue;
#else
        const u64 last = end - step < across - x ? x + end - step : across;
        step += last - x;
        at.count = GANG_ITEMS;
        for (; HAS_FULL_COPY && x < last - (last * GANG_ITEMS > r.count[0]); x++) {
            at.global[0] = r.first[0] + x * GANG_ITEMS;
            run_gang(&r, &in, &at, frames, 0);
        }
        for (; x < last; x++) {
            at.global[0] = r.first[0] + x * GANG_ITEMS;
            at.count = (s64)(r.count[0] - x * GANG_ITEMS);
            run_gang(&r, &in, &at, frames, 0);
        }
#endif
    }
}

const native_kernel yoke_native = {GANG_ITEMS, sizeof(frame), HAS_GROUPS, HAS_BARRIERS, run};
