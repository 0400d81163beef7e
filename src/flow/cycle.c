#include "flow/cycle.h"

static bool overwrites(const region *r, const region_footprint *f, const char *start, const char *end) {
    for (size_t i = 0; f->class == CLASS_WINDOW && !f->reads.count && i < f->stored.count; i++)
        if (r->host + f->stored.items[i].start <= start && end <= r->host + f->stored.items[i].end) return true;
    return false;
}

next_use find_next_use(const cycle *c, size_t ahead, const char *start, const char *end) {
    for (size_t i = ahead; i < MIN(c->left, ahead + c->count); i++) {
        const launch *l = step_ahead(c, i);
        for (size_t r = 0; l->analysis && r < l->region_count; r++) {
            byte_range touched = l->analysis->hulls[r].touched;
            const region *own = &l->regions[r];
            if (touched.start < touched.end && own->host + touched.start < end && start < own->host + touched.end)
                return (next_use){i, !overwrites(own, &l->analysis->footprints->regions[r], start, end)};
        }
    }
    return (next_use){0};
}

bool has_callbacks(const cycle *c) {
    for (size_t i = 0; i < c->count; i++) {
        const launch *l = c->steps[i];
        if (l->options.progress || l->options.chunk_done || l->has_range_callback || launch_prints(l)) return true;
    }
    return false;
}
