#include "lang/footprint/form.h"

origin datum_origin(uint32_t number) {
    uint64_t bit = (uint64_t)1 << number % 63;
    return (origin){bit, bit, .is_datum = true};
}

/* Two terms that may hold the same datum may cancel it, as d - d * k does where k is 1. */
origin origin_of(const form *f) {
    origin all = {0};
    uint64_t repeated = 0;
    for (const term *t = f->terms; t < f->terms + f->count; t++) {
        const origin *own = &t->atom->origin;
        int twos = own->twos + __builtin_ctzll((uint64_t)t->factor);
        repeated |= all.maybe & own->maybe;
        all.maybe |= own->maybe;
        if (!own->sure || twos >= 64) continue;
        all.sure |= own->sure;
        all.twos = (uint8_t)MAX(all.twos, twos);
    }
    all.sure &= ~repeated;
    return all;
}

static bool depends_on_scalar(const condition *c) {
    if (c->kind == C_AT_LEAST_ZERO) return origin_of(c->form).maybe & BY_SCALAR;
    return c->kind > C_TRUE && (depends_on_scalar(c->left) || depends_on_scalar(c->right));
}

/* Neither is sure of anything: one launch's guards may pick an arm, or leave a quotient only one value. A datum that
 * is itself a term of the dividend stays inside the quotient, so d % 16 still holds d. */
origin origin_of_definition(const atom *a) {
    if (a->kind == ATOM_CHOICE)
        return (origin){.maybe = origin_of(a->yes).maybe | origin_of(a->no).maybe |
                                 (depends_on_scalar(a->test) ? BY_SCALAR : 0)};
    origin all = {0};
    for (const term *t = a->yes->terms; t < a->yes->terms + a->yes->count; t++)
        if (!t->atom->origin.is_datum) all.maybe |= t->atom->origin.maybe;
    return all;
}
