/* The loops around run_gang(). */
#define GANG_ITEMS (GANG_0 * GANG_1 * GANG_2)

#if HAS_GROUPS
#define EACH_GANG(at, f)                                                                                               \
    for (at->local[2] = 0; at->local[2] < LOCAL_2; at->local[2] += GANG_2)                                             \
        for (at->local[1] = 0; at->local[1] < LOCAL_1; at->local[1] += GANG_1)                                         \
            for (at->local[0] = 0; at->local[0] < LOCAL_0; at->local[0] += GANG_0, f += HAS_BARRIERS)

/* Runs a gang from one barrier to the next, and returns that one's number. */
INLINE u32 resume_gang(const native_range *r, const arguments *in, gang *at, frame *f, shared *g, u32 resume) {
    at->global[0] = r->offset[0] + at->group[0] * LOCAL_0 + at->local[0];
    at->global[1] = r->offset[1] + at->group[1] * LOCAL_1 + at->local[1];
    at->global[2] = r->offset[2] + at->group[2] * LOCAL_2 + at->local[2];
    at->end[0] = LOCAL_0 - at->local[0], at->end[1] = LOCAL_1 - at->local[1], at->end[2] = LOCAL_2 - at->local[2];
    return run_gang(r, in, at, f, g, resume);
}

#ifdef EACH_PHASE
/* Each gang starts with the same shared values, and ends with the same. */
INLINE u32 run_phase(const native_range *r, const arguments *in, gang *at, frame *f, shared *g, u32 phase) {
    const shared before = *g;
    u32 next;
    EACH_GANG(at, f) *g = before, next = resume_gang(r, in, at, f, g, phase);
    return next;
}

INLINE void run_group(const native_range *r, const arguments *in, gang *at, frame *frames, bit is_full) {
    shared g = {0};
    at->is_full = is_full;
#define PHASE(n)                                                                                                       \
    case n: phase = run_phase(r, in, at, frames, &g, n); break;
    for (u32 phase = 0;;) switch (phase) {
            EACH_PHASE(PHASE)
        default: return;
        }
}
#else
INLINE void run_group(const native_range *r, const arguments *in, gang *at, frame *frames, bit is_full) {
    at->is_full = is_full;
    for (bit is_first = 1, goes_on = 1; goes_on; is_first = 0) {
        frame *f = frames;
        goes_on = 0;
        EACH_GANG(at, f) {
            u32 resume = is_first ? 0 : f->resume;
            if (resume != FINISHED) goes_on |= (f->resume = resume_gang(r, in, at, f, 0, resume)) != FINISHED;
        }
    }
}
#endif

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
                run_group(r, &in, &at, frames, 1);
            else
                run_group(r, &in, &at, frames, 0);
    }
}
#else
/* The items by which a chunk's first gang starts ahead of it. */
#define EARLY(d) (GANGS_ARE_ALIGNED ? r->first[d] % sizes[d] : 0)
#define GANGS(d) ((EARLY(d) + r->count[d] + sizes[d] - 1) / sizes[d])
#define PLACE(d, index)                                                                                                \
    (at.global[d] = r->first[d] - EARLY(d) + (index)*sizes[d], at.start[d] = (s64)(r->first[d] - at.global[d]),        \
     at.end[d] = at.start[d] + (s64)r->count[d])
#define ROOM(d)                                                                                                        \
    (at.global[d] >= inside.first[d] && at.global[d] < inside.end[d] ? (inside.end[d] - at.global[d]) / sizes[d] : 0)

static void run(const native_range *range, const u64 *args, u64 step, u64 end, void *local_memory, void *frames) {
    enum { A = ALONG, B = ALONG ? 0 : 1, C = ALONG == 2 ? 1 : 2 };
    const native_range own = *range, *r = &own;
    const arguments in = read_arguments(args);
    const u64 sizes[] = {GANG_0, GANG_1, GANG_2}, across = GANGS(A), down = GANGS(B);
    box inside;
    for (int d = 0; d < 3; d++) inside.first[d] = r->first[d], inside.end[d] = r->first[d] + r->count[d];
    keep_inside(r, &in, &(gang){0}, &inside);
    for (u64 x = step % across, row = step / across; step < end; x = 0, row++) {
        const u64 last = end - step < across - x ? x + end - step : across;
        gang at = {(u64)local_memory};
        step += last - x;
        PLACE(B, row % down), PLACE(C, row / down);
        for (; x < last; x++) {
            PLACE(A, x);
            if (GANG_ITEMS == 1 || (HAS_FULL_COPY && ROOM(A) && ROOM(B) && ROOM(C))) {
                at.is_full = 1;
                const u64 count = GANG_ITEMS == 1 || last - x < ROOM(A) ? last - x : ROOM(A);
                UNROLLED for (u64 i = 0; i < count; i++) {
                    run_inner_gang(r, &in, &at, frames, 0, 0);
                    at.global[A] += sizes[A];
                }
                x += count - 1;
            } else {
                at.is_full = 0;
                run_gang(r, &in, &at, frames, 0, 0);
            }
        }
    }
}
#endif

const native_kernel yoke_native = {GANG_ITEMS, sizeof(frame), HAS_GROUPS, HAS_BARRIERS, run};
