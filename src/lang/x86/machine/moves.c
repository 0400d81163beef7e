/* Orders the moves of an edge. One may go when nothing has yet to read its destination; what then remains is cycles. */
#include "lang/x86/machine/passes.h"

enum { NO_PLACE = REGISTERS };

/* Of each register and slot. Between edges all is zero. */
typedef struct place_state {
    uint32_t readers;
    move *writer;
} place_state;

struct move_order {
    output *output;
    place_state *places;
    int32_t spare_slot;
};

move_order *start_move_order(m_builder *b) {
    b->bytes_below_frames = (int32_t)round_up((uint64_t)b->bytes_below_frames, 64) + 64;
    move_order order = {b->output, ARENA_NEW(b->arena, place_state, NO_PLACE + 1 + b->bytes_below_frames / 8),
                        -b->bytes_below_frames};
    return arena_copy(b->arena, &order, sizeof order);
}

static place_state *place_of(const move_order *order, const inst *value, int reg) {
    return &order->places[reg != AT_HOME ? reg : NO_PLACE - (value->block ? value->home / 8 : 0)];
}

static place_state *source_of(const move_order *order, const move *m) { return place_of(order, m->value, m->from); }

/* Makes each move that reading this place has held up. */
static void unblock(move_order *order, place_state *place) {
    while (!place->readers && place->writer) {
        const move *m = place->writer;
        place->writer = NULL;
        put_move(order->output, m);
        (place = source_of(order, m))->readers--;
    }
}

static void break_cycle(move_order *order, move *m, bool needs_spare_vector) {
    place_state *source = source_of(order, m);
    inst saved = {.op = I_COPY, m->value->bank, m->value->size, .block = &(block){0}, .home = order->spare_slot};
    uint8_t spare = saved.bank == MASK                            ? FIRST_MASK
                    : saved.bank == VECTOR && !needs_spare_vector ? (uint8_t)spare_vector(order->output->target)
                                                                  : AT_HOME;
    put_move(order->output, &(move){NULL, m->value, &saved, m->from, spare});
    move rest = {NULL, &saved, m->into, spare, m->to};
    place_of(order, m->into, m->to)->writer = &rest;
    source_of(order, &rest)->readers++;
    source->readers--;
    unblock(order, source);
}

void put_parallel_moves(move_order *order, move *first) {
    bool copies_slots = false;
    for (move *m = first; m; m = m->next) {
        place_state *from = source_of(order, m), *to = place_of(order, m->into, m->to);
        if (from == to) continue;
        from->readers++, to->writer = m;
        copies_slots |= m->from == AT_HOME && m->to == AT_HOME;
    }
    for (const move *m = first; m; m = m->next) unblock(order, place_of(order, m->into, m->to));
    for (move *m = first; m; m = m->next)
        if (place_of(order, m->into, m->to)->writer == m) break_cycle(order, m, copies_slots);
}
