/* A sequence's scratch arrays. They are kept arrays that get their zeros only when a step is about to store them, and a
 * chain after which nothing needs them never does. */
#include "flow/cycle.h"

#define EACH_SCRATCH(a, all) for (scratch_array * (a) = (all)->items; (a) < (all)->items + (all)->count; (a)++)

static scratch_array *find(const scratch *all, const store *s) {
    EACH_SCRATCH(a, all) {
        if (a->array->store == s) return a;
    }
    return NULL;
}

yoke_status scratch_start(scratch *all, const yoke_sequence *s, const yoke_context *context, const cycle *c) {
    all->cycle = c;
    if (s->scratch_count && !(all->items = NEW(scratch_array, s->scratch_count))) return YOKE_ERROR_MEMORY;
    for (uint32_t i = 0; i < s->scratch_count; i++) {
        yoke_array *a = s->scratch ? s->scratch[i] : NULL;
        if (!a) return fail(YOKE_ERROR_ARGUMENT, "scratch array %u of the sequence is NULL", i);
        if (a->store->context != context)
            return fail(YOKE_ERROR_ARGUMENT, "scratch array %u of the sequence belongs to another context", i);
        if (a->count * a->element_size != (uint64_t)a->store->bytes)
            return fail(YOKE_ERROR_ARGUMENT, "scratch array %u of the sequence is a slice. Give the whole array.", i);
        if (!find(all, a->store)) all->items[all->count++] = (scratch_array){a, true};
    }
    return YOKE_OK;
}

void scratch_clear(scratch *all) { EACH_SCRATCH(a, all) a->counts_as_zeros = true; }
bool is_scratch(const scratch *all, const store *s) { return find(all, s); }

bool is_scratch_clear(const scratch *all) {
    bool is_clear = true;
    EACH_SCRATCH(a, all) is_clear &= a->counts_as_zeros;
    return is_clear;
}

/* Only what some step touches can be needed. */
static bool is_needed(const cycle *c, const store *s, size_t ahead) {
    byte_range all = {0, 0};
    for (size_t i = 0; i < c->count; i++)
        for (size_t r = 0; c->steps[i]->analysis && r < c->steps[i]->region_count; r++) {
            const region *own = &c->steps[i]->regions[r];
            if (own->store == s)
                all = hull_of(all, shifted(c->steps[i]->analysis->hulls[r].touched, base_in_store(own)));
        }
    return all.start < all.end && find_next_use(c, ahead, s->host + all.start, s->host + all.end).needs_them;
}

scratch_state ask_scratch(const void *user, const store *s, size_t steps) {
    const scratch *all = user;
    const scratch_array *a = find(all, s);
    return a ? (scratch_state){a->counts_as_zeros, !is_needed(all->cycle, s, steps)} : (scratch_state){0};
}

yoke_status scratch_prepare(scratch *all, const launch *l) {
    for (size_t i = 0; all->count && i < l->store_count; i++) {
        scratch_array *a = find(all, l->stores[i]);
        if (!a || !a->counts_as_zeros) continue;
        yoke_array bytes = {.store = a->array->store, .count = (uint64_t)a->array->store->bytes, .element_size = 1};
        if (!all->cycle->steps || is_needed(all->cycle, bytes.store, 0))
            TRY(yoke_array_fill(&bytes, 0, bytes.count, ""));
        a->counts_as_zeros = false;
    }
    return YOKE_OK;
}

/* What it has left unstored may as well be zeros. */
void scratch_note_chain(scratch *all, size_t steps) {
    EACH_SCRATCH(a, all) a->counts_as_zeros |= !is_needed(all->cycle, a->array->store, steps);
}
