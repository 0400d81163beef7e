/* The kernel's arguments, as values of the abstract machine. */
#include "lang/footprint/real.h"

typedef struct passing {
    machine *machine;
    uint32_t param;
    const variable *variable;
} passing;

/* They are the oldest atoms, so that the solver takes them last: an id's guards can then cancel them. */
void make_scalars(machine *m) {
    survey *s = m->survey;
    for (size_t i = 0; s->proof && i < s->proof->scalars->count; i++) {
        s->scalars[i] = new_atom(m->algebra, ATOM_UNKNOWN, s->proof->allowed->sides[i]);
        s->scalars[i]->origin.maybe = BY_SCALAR;
    }
}

static const form *form_of_scalar(machine *m, size_t i) {
    const survey *s = m->survey;
    const form *own = atom_form(m->algebra, s->scalars[i]);
    int64_t slope = s->proof->scalars->items[i].slope;
    return slope ? linear(m->algebra, 1, own, slope, atom_form(m->algebra, s->scalars[s->proof->scalars->leader]), 0)
                 : own;
}

const form *groups_in_range(machine *m, uint32_t dimension) {
    const range_proof *proof = m->survey->proof;
    for (size_t i = 0; proof && i < proof->scalars->count; i++)
        if (proof->scalars->items[i].param == GROUP_COUNT && proof->scalars->items[i].offset == dimension)
            return form_of_scalar(m, i);
    return NULL;
}

static value read_integer(const passing *p, const type *t, int64_t offset) {
    const survey *s = p->machine->survey;
    for (size_t i = 0; s->proof && i < s->proof->scalars->count; i++) {
        const scalar *listed = &s->proof->scalars->items[i];
        if (listed->param == p->param && listed->offset == offset && listed->type->kind == t->kind)
            return (value){form_of_scalar(p->machine, i), NULL};
    }
    int64_t bits = 0;
    memcpy(&bits, (const char *)s->args[p->param].value + offset, (size_t)t->size);
    return (value){constant_form(p->machine->algebra, wrap_integer(t, bits)), NULL};
}

/* A real is listed by its bits. In a range of them it is unknown. */
static value read_number(const passing *p, const type *t, int64_t offset) {
    if (!is_real(t)) return read_integer(p, t, offset);
    const form *bits = read_integer(p, integer_type(t->size, false), offset).form;
    const form *name = bits->count || t->kind == T_HALF ? NULL : real_argument(p->machine, t, (int64_t)bits->constant);
    return name ? (value){name, NULL} : unknown_value(p->machine, t);
}

static bool pass_part(void *user, const type *t, int64_t offset) {
    const passing *p = user;
    if (is_spent(p->machine)) return false; /* unions within unions can have any number of parts */
    if (is_integer(t)) set_slot(p->machine, p->variable, offset, t, read_integer(p, t, offset));
    return true;
}

const value *pass_argument(machine *m, uint32_t param) {
    const variable *v = m->survey->kernel->function->source->type->params.items[param];
    const argument_view *arg = &m->survey->args[param];
    passing p = {m, param, v};
    value *lanes = ARENA_NEW(m->arena, value, lanes_of(v->type));
    const type *lane = lane_type(v->type);
    if (is_pointer(lane) || is_aggregate(lane)) {
        *lanes = (value){constant_form(m->algebra, arg->offset),
                         single_target(m, is_pointer(lane) && arg->region < 0 ? NULL : v)};
        if (is_aggregate(lane)) visit_parts(lane, 0, pass_part, &p);
    } else {
        for (int i = 0; i < lanes_of(v->type); i++) lanes[i] = read_number(&p, lane, i * lane->size);
    }
    return lanes;
}
