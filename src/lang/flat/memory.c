/* Variables in memory, and accesses of one number at a time. */
#include "lang/flat/flattening.h"

#include "lang/source_limits.h"

/* Larger structs and arrays are copied by a loop. */
enum { MOST_UNROLLED_BYTES = 512 };

storage *declare_storage(flattener *f, const variable *v) {
    storage *s = ARENA_NEW(f->b.arena, storage, 1);
    *s = (storage){v, v->is_static ? SPACE_CONSTANT : v->quals.space, .stays = v->is_static || v->quals.space};
    if (!s->stays) append(&f->b, (node){.code = N_DECLARE, .storage = s});
    return s;
}

storage *temporary_storage(flattener *f, const type *t) {
    return declare_storage(f, arena_copy(f->b.arena, &(variable){.type = t}, sizeof(variable)));
}

node *address_of_storage(flattener *f, storage *s) {
    return share_node(&f->b, (node){.code = N_ADDRESS, .type = F_U64, .storage = s});
}

static node *address_of_variable(flattener *f, const variable *v) {
    storage *s = map_find(v->is_static ? &f->statics : &f->frame->memory, (uintptr_t)v);
    if (s) return address_of_storage(f, s);
    if (!v->bytes)
        error_at(
            f->b.arena, f->b.at,
            "a constant that is more than plain numbers, or past the limit of %d bytes for all, needs an OpenCL driver",
            MOST_CONSTANT_BYTES);
    *map_place(f->b.arena, &f->statics, (uintptr_t)v) = s = declare_storage(f, v);
    return address_of_storage(f, s);
}

static node access_at(flattener *f, pointer p, int64_t offset, const type *lane) {
    int64_t alignment = MIN(p.alignment, WIDEST_ALIGNMENT);
    while (offset % alignment) alignment /= 2;
    return (node){.args = {with_number(&f->b, N_ADD, p.address, (uint64_t)offset)},
                  .access = {p.space, (uint8_t)lane->size, (uint8_t)alignment, .is_volatile = p.is_volatile}};
}

node *load_lane(flattener *f, pointer p, int64_t offset, const type *lane) {
    if (lane->kind == T_HALF) return half_from_bits(f, load_lane(f, p, offset, scalar_type(T_USHORT)));
    node load = access_at(f, p, offset, lane);
    load.code = N_LOAD;
    load.type = flat_type_of(f, lane);
    node *bits = append(&f->b, load);
    return is_signed(lane) ? normalise(f, bits, lane) : bits;
}

void store_lane(flattener *f, pointer p, int64_t offset, const type *lane, node *value) {
    if (lane->kind == T_HALF) value = bits_of_half(f, value);
    node store = access_at(f, p, offset, lane);
    store.code = N_STORE;
    store.args[1] = value;
    append(&f->b, store);
}

/* A pixel's four bytes are one access. Private memory keeps its lanes apart, so that they can become values. */
static int lanes_in_word(pointer p, const type *t) {
    int64_t size = lane_type(t)->size;
    return size < 4 && !has_halves(t) && lanes_of(t) * size % 4 == 0 && p.space != SPACE_PRIVATE ? (int)(4 / size) : 1;
}

node **load_value(flattener *f, pointer p, const type *t) {
    const type *lane = lane_type(t);
    node **lanes = new_lanes(f, t), *word = NULL;
    for (int i = 0, each = lanes_in_word(p, t); i < lanes_of(t); i++) {
        if (i % each == 0) word = load_lane(f, p, i * lane->size, each > 1 ? scalar_type(T_UINT) : lane);
        lanes[i] =
            each > 1 ? normalise(f, with_number(&f->b, N_USHR, word, (uint64_t)(i % each * 32 / each)), lane) : word;
    }
    return lanes;
}

static void store_whole(flattener *f, pointer p, const type *t, node **lanes) {
    const type *lane = lane_type(t);
    for (int i = 0, each = lanes_in_word(p, t); i < lanes_of(t); i += each) {
        node *word = each > 1 ? number(&f->b, F_U32, 0) : lanes[i];
        for (int k = 0; each > 1 && k < each; k++) {
            node *bits = normalise(f, lanes[i + k], integer_type(lane->size, false));
            word = binary(&f->b, N_OR, word, with_number(&f->b, N_SHL, bits, (uint64_t)(k * 32 / each)));
        }
        store_lane(f, p, i * lane->size, each > 1 ? scalar_type(T_UINT) : lane, word);
    }
}

typedef struct mover {
    flattener *flattener;
    pointer to;
    const pointer *from;
    int64_t done;
} mover;

static void move_number(mover *m, const type *t) {
    flattener *f = m->flattener;
    if (is_integer(t) || t->kind == T_HALF) t = integer_type(t->size, false);
    store_lane(f, m->to, m->done, t, m->from ? load_lane(f, *m->from, m->done, t) : *new_lanes(f, t));
    m->done += t->size;
}

static void move_up_to(mover *m, int64_t end) {
    while (m->done < end) move_number(m, scalar_type(m->done % 4 || end - m->done < 4 ? T_UCHAR : T_UINT));
}

/* Member by member, so that a private struct can become values of its members' types. */
static void move_members(mover *m, const type *t, int64_t offset) {
    if (!t->size) return;
    if (t->kind == T_STRUCT) {
        for (size_t i = 0; i < t->members.count && !(t->is_union && i); i++)
            move_members(m, t->members.items[i].type, offset + t->members.items[i].offset);
    } else if (t->kind == T_ARRAY || is_vector(t)) {
        for (int64_t i = 0; i < t->count; i++) move_members(m, t->element, offset + i * t->element->size);
    } else {
        move_up_to(m, offset);
        move_number(m, t);
    }
}

static void move_by_loop(mover *m, int64_t bytes) {
    builder *b = &m->flattener->b;
    const type *unit = scalar_type(bytes % 4 ? T_UCHAR : T_UINT);
    slot *counter = new_slot(b, number(b, F_U64, 0));
    node *exit = enter(b, N_BLOCK, NULL);
    enter(b, N_LOOP, NULL);
    node *offset = get(b, counter);
    enter(b, N_IF, with_number(b, N_EQ, offset, (uint64_t)bytes));
    leave_to(b, exit);
    close_construct(b);
    pointer ends[] = {m->to, m->from ? *m->from : m->to};
    for (int i = 0; i < 2; i++) {
        ends[i].address = binary(b, N_ADD, ends[i].address, offset);
        ends[i].alignment = MIN(ends[i].alignment, unit->size);
    }
    move_number(&(mover){m->flattener, ends[0], m->from ? &ends[1] : NULL, 0}, unit);
    set(b, counter, with_number(b, N_ADD, offset, (uint64_t)unit->size));
    end_block(b);
    end_block(b);
}

void move_bytes_of(flattener *f, pointer to, const pointer *from, const type *t) {
    mover m = {f, to, from, 0};
    if (t->size > MOST_UNROLLED_BYTES) return move_by_loop(&m, t->size);
    move_members(&m, t, 0);
    move_up_to(&m, t->size);
}

static void store_lanes(flattener *f, const ir_op *op, pointer p, node **values) {
    const type *lane = lane_type(op->accessed);
    if (!op->lanes.count) store_whole(f, p, op->accessed, values);
    for (int i = 0; i < op->lanes.count; i++) store_lane(f, p, op->lanes.index[i] * lane->size, lane, values[i]);
}

node **flatten_access(flattener *f, const ir_op *op, node ***args) {
    if (op->code == IR_ADDRESS) {
        node **out = new_lanes(f, op->result->type);
        *out = address_of_variable(f, op->variable);
        return out;
    }
    pointer p = {*args[0], op->args[0]->type->pointee.space, op->alignment, op->is_volatile};
    if (op->code == IR_LOAD) return load_value(f, p, op->accessed);
    if (op->code == IR_STORE) store_lanes(f, op, p, args[1]);
    if (op->code == IR_CLEAR) move_bytes_of(f, p, NULL, op->accessed);
    if (op->code != IR_MOVE) return NULL;
    pointer from = {*args[1], op->args[1]->type->pointee.space, MIN(op->alignment, op->accessed->alignment), false};
    move_bytes_of(f, p, &from, op->accessed);
    return NULL;
}
