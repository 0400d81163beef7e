/* The loops around run_gang(). */
#define GANG_ITEMS (GANG_0 * GANG_1 * GANG_2)

#if HAS_GROUPS
/* Runs each gang up to its next barrier. Returns whether any has more to do. */
INLINE bit run_round(const native_range *r, const arguments *in, gang *at, frame *f, bit is_first, bit is_full) {
    bit goes_on = 0;
    at->is_full = is_full;
    for (at->local[2] = 0; at->local[2] < LOCAL_2; at->local[2] += GANG_2)
        for (at->local[1] = 0; at->local[1] < LOCAL_1; at->local[1] += GANG_1)
            for (at->local[0] = 0; at->local[0] < LOCAL_0; at->local[0] += GANG_0, f += HAS_BARRIERS) {
                u32 resume = is_first ? 0 : f->resume;
                if (resume == FINISHED) continue;
                at->global[0] = r->offset[0] + at->group[0] * LOCAL_0 + at->local[0];
                at->global[1] = r->offset[1] + at->group[1] * LOCAL_1 + at->local[1];
                at->global[2] = r->offset[2] + at->group[2] * LOCAL_2 + at->local[2];
                at->end[0] = LOCAL_0 - at->local[0], at->end[1] = LOCAL_1 - at->local[1],
                at->end[2] = LOCAL_2 - at->local[2];
                f->resume = run_gang(r, in, at, f, resume);
                goes_on |= f->resume != FINISHED;
            }
    return goes_on;
}

static void run(const native_range *range, const u64 *args, u64 step, u64 end, void *local_memory, void *frames) {
    const native_range own = *range, *r = &own;
    const arguments in = read_arguments(args);
    const u64 across = r->count[0] / LOCAL_0, down = r->count[1] / LOCAL_1;
    const bit is_full = !(LOCAL_0 % GANG_0 | LOCAL_1 % GANG_1 | LOCAL_2 % GANG_2);
    for (u64 x = step % across, row = step / across; step < end; x = 0, row++) {
        gang at = {(u64)local_memory};
        at.group[0] = (r->first[0] - r->offset[0]) / LOCAL_0 + x;
        at.group[1] = (r->first[1] - r->offset[1]) / LOCAL_1 + row % down;
        at.group[2] = (r->first[2] - r->offset[2]) / LOCAL_2 + row / down;
        for (; x < across && step < end; x++, step++, at.group[0]++)
            if (HAS_FULL_COPY && is_full)
                for (bit is_first = 1; run_round(r, &in, &at, frames, is_first, 1); is_first = 0) continue;
            else
                for (bit is_first = 1; run_round(r, &in, &at, frames, is_first, 0); is_first = 0) continue;
    }
}
#else
/* The items by which a chunk's first gang starts ahead of it. */
#define EARLY(d) (GANGS_ARE_ALIGNED ? r->first[d] % sizes[d] : 0)
#define GANGS(d) ((EARLY(d) + r->count[d] + sizes[d] - 1) / sizes[d])
#define PLACE(d, index)                                                                                                \
    (at.global[d] = r->first[d] - EARLY(d) + (index)*sizes[d], at.start[d] = (s64)(r->first[d] - at.global[d]),        \
     at.end[d] = at.start[d] + (s64)r->count[d])
#define FITS(d) (at.start[d] <= 0 && at.end[d] >= (s64)sizes[d])

static void run(const native_range *range, const u64 *args, u64 step, u64 end, void *local_memory, void *frames) {
    enum { A = ALONG, B = ALONG ? 0 : 1, C = ALONG == 2 ? 1 : 2 };
    const native_range own = *range, *r = &own;
    const arguments in = read_arguments(args);
    const u64 sizes[] = {GANG_0, GANG_1, GANG_2}, across = GANGS(A), down = GANGS(B);
    for (u64 x = step % across, row = step / across; step < end; x = 0, row++) {
        const u64 last = end - step < across - x ? x + end - step : across;
        gang at = {(u64)local_memory};
        step += last - x;
        PLACE(B, row % down), PLACE(C, row / down);
        for (; x < last; x++) {
            PLACE(A, x);
            if (GANG_ITEMS == 1 || (HAS_FULL_COPY && FITS(A) && FITS(B) && FITS(C))) {
                at.is_full = 1;
                for (u64 left = GANG_ITEMS == 1 || last - x < at.end[A] / sizes[A] ? last - x : at.end[A] / sizes[A];
                     left--; x++) {
                    run_gang(r, &in, &at, frames, 0);
                    at.global[A] += sizes[A];
                }
                x--;
            } else {
                at.is_full = 0;
                run_gang(r, &in, &at, frames, 0);
            }
        }
    }
}
#endif

const native_kernel yoke_native = {GANG_ITEMS, sizeof(frame), HAS_GROUPS, HAS_BARRIERS, run};
