/* The arrays of a chain, and which step feeds which. */
#include "plan/tiles.h"

#define EACH_REGION(r, s) for (step_region * (r) = (s)->regions; (r) < (s)->regions + (s)->launch->region_count; (r)++)
#define EACH_STEP(s, c) for (chain_step * (s) = (c)->steps; (s) < (c)->steps + (c)->step_count; (s)++)

static const region *given(const step_region *r) { return &r->step->launch->regions[r - r->step->regions]; }

static bool meets(const chain_array *a, const char *host, int64_t size) {
    return a->host == host || ((uintptr_t)a->host < (uintptr_t)host + (uint64_t)size &&
                               (uintptr_t)host < (uintptr_t)a->host + (uint64_t)a->size);
}

static bool add_array(chain *c, const step_region *r) {
    const region *own = given(r);
    chain_array all = {own->host, own->size, own->store, r->step->launch->kernel->info.params[own->param]->name,
                       .alignment = 1};
    for (size_t i = 0; i < c->arrays.count;) {
        chain_array *a = &c->arrays.items[i++];
        if (!meets(a, all.host, all.size)) continue;
        if (a->store != all.store) return false;
        char *end = MAX(a->host + a->size, all.host + all.size);
        all.host = MIN(a->host, all.host);
        all.size = end - all.host;
        all.name = a->name;
        *a = c->arrays.items[--c->arrays.count];
        i = 0;
    }
    ARENA_PUSH(&c->arena, c->arrays, all);
    return true;
}

static bool lie_apart(byte_range a, byte_range b) {
    return !is_empty(a) && !is_empty(b) && (a.end < b.start || b.end < a.start);
}

static const char *note_use(chain *c, step_region *r, bool forbids_gaps) {
    const region *own = given(r);
    region_hull hull = r->step->analysis->hulls[r - r->step->regions];
    chain_array *a = c->arrays.items;
    while (!meets(a, own->host, own->size)) a++;
    r->array = (size_t)(a - c->arrays.items);
    r->offset = own->host - a->host;
    if (is_empty(r->all->reach)) return NULL;
    if (a->reduced || (r->all->class == CLASS_REDUCED && (!is_empty(a->touched) || own->size != a->size)))
        return arena_format(&c->arena, "'%s' is a reduction, which is not complete until its step is", a->name);
    byte_range writes = reach_of(&r->writes, 0, r->step->units);
    if (own->size != a->size && (r->all->is_constant || writes.start < 0 || writes.end > own->size))
        return arena_format(&c->arena, "the steps take different parts of '%s'", a->name);
    if ((r->offset + r->all->anchor - a->anchor) % MIN(a->alignment, r->all->alignment))
        return arena_format(&c->arena, "the steps need '%s' aligned in different ways", a->name);
    if (r->all->alignment > a->alignment) a->alignment = r->all->alignment, a->anchor = r->offset + r->all->anchor;
    hull = (region_hull){shifted(hull.touched, r->offset), shifted(hull.written, r->offset)};
    if (forbids_gaps && (lie_apart(a->touched, hull.touched) || lie_apart(a->written, hull.written)))
        return arena_format(&c->arena, "other commands may be using '%s' between the steps' parts of it", a->name);
    a->touched = hull_of(a->touched, hull.touched);
    a->written = hull_of(a->written, hull.written);
    if (r->all->class == CLASS_REDUCED) a->reduced = r->all;
    if (!a->reduced && !is_empty(hull.written)) a->last_write = r;
    a->is_read |= r->all->reads.count > 0;
    a->is_constant |= r->all->is_constant;
    return a->is_constant && a->last_write
               ? arena_format(&c->arena, "'%s' is written, and also read as constant memory", a->name)
               : NULL;
}

/* By the first later step that touches what it writes. */
static void find_consumer(const chain *c, chain_step *s) {
    s->feeds = s->fed = NULL;
    for (chain_step *later = s + 1; later < c->steps + c->step_count; later++)
        EACH_REGION(own, s) EACH_REGION(other, later) {
            if (!own->writes.writes.count || other->array != own->array || is_empty(other->all->reach)) continue;
            s->feeds = own;
            s->fed = other;
            return;
        }
}

const char *join_arrays(chain *c, bool forbids_gaps) {
    c->arrays.count = 0;
    c->fewest_units = UINT64_MAX;
    EACH_STEP(s, c) EACH_REGION(r, s) {
        if (!add_array(c, r)) return "a host array overlaps a kept one";
    }
    if (c->arrays.count > MOST_CHAINED_ARRAYS) return "the steps have too many arrays";
    EACH_STEP(s, c) {
        c->fewest_units = MIN(c->fewest_units, s->units);
        EACH_REGION(r, s) {
            const char *why = note_use(c, r, forbids_gaps);
            if (why) return why;
        }
    }
    EACH_STEP(s, c) find_consumer(c, s);
    return NULL;
}
