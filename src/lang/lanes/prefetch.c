/* Where a kernel takes many instructions for each line of memory, the processor has too few lines on their way. So runs
 * that seem to walk through an array ask for theirs early. */
#include "lang/lanes/lanes.h"

/* In bytes. The processor's own prefetching stops at the end of a page. Wide elements go less far, because a short
 * launch would fetch much of the next thread's slice. */
enum { AHEAD_OF_NARROW = 8192, AHEAD_OF_WIDE = 2048, MOST_STRIDE = 16 };

static bool only_streams(const lanes_kernel *l) {
    for (size_t i = 0; i < l->flat.nodes.count; i++) {
        const node *n = l->flat.nodes.items[i];
        const run *r = l->facts[i].run;
        if (n->code == N_BARRIER || n->code == N_ATOMIC || (r && (r->form != RUN_DENSE || r->guesses.count)))
            return false;
    }
    return true;
}

static int lines_of_gang(const lanes_kernel *l, const run *r) {
    const node *n = r->happens_at;
    if (!r->pattern || r->form == RUN_TABLE || n->access.space != SPACE_GLOBAL || is_in_loop(n)) return 0;
    int64_t stride = r->pattern->offset[1];
    return stride > 0 && stride <= MOST_STRIDE && has_stride(l, r->pattern, stride)
               ? (int)divide_up((uint64_t)(stride * l->width), LINE_BYTES)
               : 0;
}

void choose_prefetches(lanes_kernel *l) {
    /* The next tile need not lie further along the row, as in a transpose. */
    bool has_tiles = runs_in_groups(&l->flat) && l->flat.source->traits.dimensions_seen > 1;
    bool helps_wide = !has_tiles && !only_streams(l);
    for (size_t i = 0; i < l->flat.nodes.count; i++) {
        run *r = l->facts[i].run;
        if (!r || r->happens_at->id != i) continue;
        bool is_narrow = r->happens_at->access.width <= 2;
        r->prefetched_lines = is_narrow || helps_wide ? lines_of_gang(l, r) : 0;
        r->prefetched_ahead = is_narrow ? AHEAD_OF_NARROW : AHEAD_OF_WIDE;
    }
}
