/* Host arrays that several steps of a sequence use stay on the devices meanwhile. One that is only read is adopted. One
 * that is written is copied, so that the steps can start over from the caller's memory if a device is lost. */
#include "api/check.h"
#include "flow/cycle.h"

#define EACH_COPY(h, all) for (host_copy * (h) = (all)->list.items; (h) < (all)->list.items + (all)->list.count; (h)++)

static host_copy *copy_at(const host_copies *all, const char *host, int64_t size) {
    EACH_COPY(h, all) {
        if (h->host == host || (h->host < host + size && host < h->host + h->size)) return h;
    }
    return NULL;
}

static bool add_region(host_copies *all, const region *r, region_hull hull) {
    host_copy own = {r->host, r->size, hull.touched, .written = hull.written};
    for (host_copy *h; (h = copy_at(all, own.host, own.size)); *h = all->list.items[--all->list.count]) {
        char *start = MIN(own.host, h->host), *end = MAX(own.host + own.size, h->host + h->size);
        own.touched = hull_of(shifted(own.touched, own.host - start), shifted(h->touched, h->host - start));
        own.written = hull_of(shifted(own.written, own.host - start), shifted(h->written, h->host - start));
        own.host = start;
        own.size = end - start;
    }
    return LIST_PUSH(all->list, own);
}

typedef struct survey {
    double crossing; /* in one cycle, step by step; each move counts for some more bytes */
    int64_t room;
    store_set kept;
} survey;

static bool survey_step(survey *s, host_copies *all, const launch *l, const scratch *own) {
    const device *d = main_device(l);
    if (!l->items || !d || works_in_place(d) || l->has_device_arrays || l->has_images || l->weights ||
        l->options.chunks || l->options.time_limit)
        return false;
    s->room = MIN(s->room, device_capacity(d));
    for (size_t i = 0; i < l->region_count; i++) {
        const region *r = &l->regions[i];
        region_hull hull = l->analysis->hulls[i];
        if (l->analysis->footprints->regions[i].may_be_read_only) return false;
        if (!(r->store ? store_set_add(&s->kept, r->store) : add_region(all, r, hull))) return false;
        if (r->store)
            all->can_redo &= !length_of(hull.written) || is_scratch(own, r->store);
        else
            s->crossing += (double)(length_of(hull.touched) + SMALLEST_USEFUL_BYTES);
    }
    return true;
}

/* A device holds them all with room to spare, and each would have crossed its link twice at least. */
static bool copying_pays(survey *s, host_copies *all, const cycle *c, const scratch *own) {
    int64_t bytes = 0;
    double once = 0;
    for (size_t i = 0; i < MIN(c->count, c->left); i++)
        if (!survey_step(s, all, step_ahead(c, i), own)) return false;
    for (size_t i = 0; i < s->kept.list.count; i++)
        if (copy_at(all, s->kept.list.items[i]->host, s->kept.list.items[i]->bytes)) return false;
    EACH_COPY(h, all) bytes += h->size, once += (double)(length_of(h->touched) + SMALLEST_USEFUL_BYTES);
    double saved = s->crossing * MAX((double)c->left / (double)c->count, 1) - once;
    return saved >= MAX(once / 4, SMALLEST_KEPT_SAVING) && bytes + s->kept.bytes <= s->room - s->room / 8;
}

static yoke_status make_copy(host_copy *h, const cycle *c) {
    yoke_context *context = c->steps[0]->program->context;
    char *start = h->host + h->touched.start;
    h->array = length_of(h->written) ? yoke_array_create(context, (uint64_t)h->size, YOKE_BYTES, 1)
                                     : yoke_array_adopt(context, h->host, (uint64_t)h->size, YOKE_BYTES, 1);
    if (!h->array) return yoke_error_status();
    next_use use = find_next_use(c, 0, start, start + length_of(h->touched));
    h->is_needed = length_of(h->written) && use.needs_them;
    h->first_user = use.ahead;
    return h->is_needed ? yoke_array_write(h->array, (uint64_t)h->touched.start, (uint64_t)length_of(h->touched), start)
                        : YOKE_OK;
}

yoke_status copy_host_arrays(host_copies *out, const cycle *c, const scratch *own) {
    survey s = {.room = INT64_MAX};
    out->can_redo = is_scratch_clear(own);
    bool pays = !has_callbacks(c) && copying_pays(&s, out, c, own);
    mem_free(s.kept.list.items);
    yoke_status status = YOKE_OK;
    for (size_t i = 0; pays && !status && i < out->list.count; i++) status = make_copy(&out->list.items[i], c);
    if (!pays || status) release_host_copies(out);
    return is_no_fault_of_steps(status) ? YOKE_OK : status;
}

void use_host_copies(const host_copies *all, launch *l) {
    for (size_t i = 0; all->list.count && i < l->region_count; i++) {
        const region *r = &l->regions[i];
        const host_copy *h = r->store ? NULL : copy_at(all, r->host, r->size);
        if (h) launch_copy_region(l, i, h->array->store, h->array->store->host + (r->host - h->host));
    }
}

static yoke_status read_back(const host_copy *h) {
    return yoke_array_read(h->array, (uint64_t)h->written.start, (uint64_t)length_of(h->written),
                           h->host + h->written.start);
}

/* What a redo would need is overwritten last, and only once it has all reached the host, unless it is very large.
 * After a failure, a copy that no step has filled holds nothing of the caller's. */
yoke_status return_host_copies(host_copies *all, uint64_t steps_done) {
    int64_t held = 0;
    EACH_COPY(h, all) {
        if (h->is_needed) held += length_of(h->written);
        if (!h->is_needed && length_of(h->written) && h->first_user < steps_done) TRY(read_back(h));
    }
    EACH_COPY(h, all) {
        if (h->is_needed && all->can_redo && held <= MOST_HELD_BYTES &&
            !yoke_array_view(h->array, (uint64_t)h->written.start, (uint64_t)length_of(h->written), YOKE_READ))
            return yoke_error_status();
    }
    EACH_COPY(h, all) {
        all->can_redo &= !h->is_needed;
        if (h->is_needed) TRY(read_back(h));
    }
    return YOKE_OK;
}

void release_host_copies(host_copies *all) {
    EACH_COPY(h, all) yoke_array_release(h->array);
    mem_free(all->list.items);
    *all = (host_copies){0};
}
