#include "lang/footprint/scalars.h"

enum {
    MOST_ELEMENTS = 32, /* of an array in an argument: a longer one is a table, which is read at an unknown index */
    MOST_PARTS = 4096   /* unions within unions can have any number */
};

interval range_of_type(const type *t) {
    wide count = t->kind == T_BOOL ? 2 : (wide)1 << (8 * t->size);
    return is_signed(t) ? (interval){-count / 2, count / 2 - 1} : (interval){0, count - 1};
}

bool visit_parts(const type *t, int64_t offset, part_visitor visit, void *user) {
    if (!t->size) return true;
    bool goes_on = visit(user, t, offset);
    for (size_t i = 0; goes_on && i < t->members.count; i++)
        goes_on = visit_parts(t->members.items[i].type, offset + t->members.items[i].offset, visit, user);
    for (int64_t i = 0; goes_on && (is_vector(t) || t->kind == T_ARRAY) && i < MIN(t->count, MOST_ELEMENTS); i++)
        goes_on = visit_parts(t->element, offset + i * t->element->size, visit, user);
    return goes_on;
}

typedef struct listing {
    scalar_list *list;
    uint32_t param, parts;
    bool has_reals; /* the survey follows none inside a struct */
} listing;

static bool list_part(void *user, const type *t, int64_t offset) {
    listing *l = user;
    if (is_real(t) && l->has_reals) t = integer_type(t->size, false);
    if (!is_integer(t)) return ++l->parts < MOST_PARTS;
    if (l->list->count == MOST_SCALARS) return false;
    l->list->items[l->list->count++] = (scalar){l->param, (uint32_t)offset, t, 0};
    return true;
}

/* An argument has all of its integers in the list, or none. */
void list_scalars(const unit *u, const unit_kernel *kernel, scalar_list *out) {
    *out = (scalar_list){0};
    for (uint32_t i = 0; u->followed && i < kernel->info.param_count; i++) {
        const type *t = kernel->function->source->type->params.items[i]->type;
        size_t before = out->count;
        if (!value_matters(u, kernel, i) || visit_parts(t, 0, list_part, &(listing){out, i, 0, is_real(lane_type(t))}))
            continue;
        out->count = before;
        out->has_unlisted = true;
        out->is_unlisted[i / 64] |= (uint64_t)1 << i % 64;
    }
}
