/* A kernel may take the number of a record's fields as an argument, as with a pixel's channels. Its lanes then lie a
 * distance apart that is not known, and each goes round a loop of a few rounds. Code for one value has neither. */
#include "lang/flat/copy.h"
#include "lang/lanes/lanes.h"

/* From 1: the argument that this is, if it is an integer of 32 bits. */
static uint16_t param_of(const flat_kernel *k, const node *n) {
    if (is_extension(n)) n = n->args[0];
    bool is_whole = reads_argument(k, n) && n->args[0]->code == N_ARGUMENT && n->type == F_U32 && n->access.width == 4;
    return is_whole && n->args[0]->bits < UINT16_MAX ? (uint16_t)(n->args[0]->bits + 1) : 0;
}

uint16_t find_count_param(const lanes_kernel *l) {
    const flat_kernel *k = &l->flat;
    bool *spaces_lanes = ARENA_NEW(l->arena, bool, k->source->source->type->params.count + 1);
    for (size_t i = 0; i < k->nodes.count; i++) {
        const node *n = k->nodes.items[i];
        for (int side = 0; n->code == N_MUL && side < 2; side++)
            spaces_lanes[param_of(k, n->args[side])] |= facts_of(l, n->args[!side]).pattern != NULL;
    }
    for (size_t i = 0; i < k->nodes.count; i++) {
        const node *n = k->nodes.items[i];
        bool tests_counter = n->code >= N_LT && n->code <= N_ULE && n->args[0]->code == N_PHI;
        uint16_t param = tests_counter ? param_of(k, n->args[1]) : 0;
        if (param && spaces_lanes[param]) return param;
    }
    return 0;
}

typedef struct setter {
    copier copier;
    known_count count;
} setter;

static bool set_count(copier *c, const node *n) {
    known_count count = ((setter *)c)->count;
    if (n->code != N_LOAD || param_of(c->from, n) != count.param) return false;
    c->copies[n->id] = number(&c->b, F_U32, count.value);
    return true;
}

flat_kernel with_count(arena *a, const flat_kernel *k, known_count count) {
    setter s = {.copier.takes = set_count, count};
    return count.param ? copy_kernel(a, k, &s.copier) : *k;
}
