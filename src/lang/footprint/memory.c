/* Loads and stores on the abstract machine: arrays get an access recorded, private memory is followed in slots. */
#include "lang/footprint/derivation.h"
#include "lang/footprint/machine.h"

enum { LARGEST_TABLE = 4096, LARGEST_CLEARED = 64 };

static const byte_range everywhere = {INT64_MIN, INT64_MAX};

static address_space space_of(const ir_value *pointer) { return pointer->type->pointee.space; }

/* The one variable and offset that a pointer must name, or NULL. */
static const variable *pinned(value pointer) {
    const targets *t = pointer.targets;
    bool is_near = !pointer.form->count && magnitude(pointer.form->constant) < (wide)1 << 48;
    return !t->anything && t->count == 1 && is_near ? t->items[0] : NULL;
}

static void clobber(machine *m, value pointer, int64_t size) {
    interval at = bounds_here(m, pointer.form);
    bool is_near = at.low > -((wide)1 << 48) && at.high < (wide)1 << 48;
    if (pointer.targets->anything) forget_slots(m, NULL, everywhere);
    for (uint32_t i = 0; i < pointer.targets->count; i++)
        if (pointer.targets->items[i])
            forget_slots(m, pointer.targets->items[i],
                         is_near ? (byte_range){(int64_t)at.low, (int64_t)at.high + size} : everywhere);
}

static void record(machine *m, const ir_op *op, address_space space, value pointer, access a) {
    survey *s = m->survey;
    if (space == SPACE_PRIVATE) return a.kind == ACCESS_READ ? (void)0 : clobber(m, pointer, a.size);
    if (m->probe_depth) return;
    if (pointer.targets->anything) lose_track(m, op->at, "goes through a pointer that could point into any array");
    a.offset = exact(m, pointer.form, scalar_type(T_LONG));
    a.is_certain &= pointer.targets->count == 1;
    a.is_volatile |= op->is_volatile;
    a.path = m->now.path;
    a.round = m->round;
    a.at = op->at;
    const type *signature = s->kernel->function->source->type;
    for (uint32_t i = 0; i < pointer.targets->count; i++)
        for (a.param = 0; a.param < signature->params.count; a.param++)
            if (signature->params.items[a.param] == pointer.targets->items[i]) ARENA_PUSH(m->arena, s->accesses, a);
}

static void touch(machine *m, const ir_op *op, const ir_value *pointer, access a) {
    if (space_of(pointer) != SPACE_LOCAL) record(m, op, space_of(pointer), *value_in(m, pointer), a);
}

static access access_of(access_kind kind, const type *t, int64_t alignment) {
    int64_t stored = is_vector(t) ? t->count * t->element->size : has_padding(t) ? 0 : t->size;
    return (access){
        .kind = kind, .size = t->size, .alignment = alignment, .stored = stored, .is_certain = true, .type = t};
}

/* A number from a constant table lies between the least and the greatest that it could be. */
static const form *look_up(machine *m, const variable *table, const form *offset, const type *t) {
    interval at = bounds_here(m, offset), seen = {UNBOUNDED, -UNBOUNDED};
    wide step = 0;
    for (uint32_t i = 0; i < offset->count; i++) step = common_divisor(step, offset->terms[i].factor);
    step = MAX(step, 1);
    at.low = MAX(at.low, 0);
    at.low += (offset->constant - at.low) - floor_quotient(offset->constant - at.low, step) * step;
    at.high = MIN(at.high, table->type->size - t->size);
    if (at.low > at.high || (at.high - at.low) / step > LARGEST_TABLE) return NULL;
    for (wide position = at.low; position <= at.high; position += step) {
        int64_t bits = 0;
        memcpy(&bits, table->bytes + position, (size_t)t->size);
        wide entry = t->kind == T_ULONG ? (wide)(uint64_t)bits : wrap_integer(t, bits);
        seen = (interval){MIN(seen.low, entry), MAX(seen.high, entry)};
    }
    return unknown_form(m->algebra, seen);
}

/* Likewise from a private array, if every element that it could be is known. */
static value look_up_slots(machine *m, value pointer, const type *t) {
    const variable *v = pointer.targets->items[0];
    interval at = bounds_here(m, pointer.form);
    wide step = 0;
    for (uint32_t i = 0; i < pointer.form->count; i++) step = common_divisor(step, pointer.form->terms[i].factor);
    step = MAX(step, 1);
    value found = {0};
    if (at.low < 0 || at.high >= v->type->size || at.high - at.low > 32 * step ||
        (at.low - pointer.form->constant) % step)
        return found;
    for (wide position = at.low; position <= at.high; position += step) {
        const slot *s = find_slot(m->now.slots, v, (int64_t)position);
        if (!s || s->type->size != t->size || is_pointer(s->type) != is_pointer(t) ||
            s->type->pointee.space != t->pointee.space)
            return (value){0};
        if (!found.form) found = s->value;
        const condition *is_here = at_least_zero(m->algebra, linear(m->algebra, 1, pointer.form, 0, NULL, -position));
        found = (value){choice(m->algebra, is_here, s->value.form, found.form),
                        is_pointer(t) ? join_targets(m, found.targets, s->value.targets) : NULL};
    }
    return found;
}

/* Whether a load gives what the survey never knows: not a private value, nor one of the program's constants. */
static bool loads_datum(machine *m, const ir_op *op) {
    if (!is_integer(lane_type(op->accessed)) || space_of(op->args[0]) == SPACE_PRIVATE) return false;
    if (space_of(op->args[0]) == SPACE_LOCAL) return true;
    const targets *t = value_in(m, op->args[0])->targets;
    for (uint32_t i = 0; i < t->count; i++)
        if (t->items[i] && t->items[i]->bytes) return false;
    return !t->anything;
}

/* A byte's type bounds it well enough. */
static bool is_index(const machine *m, const ir_value *v) {
    return steers(m, v) && is_integer(lane_type(v->type)) && lane_type(v->type)->size > 1;
}

/* An index from an array whose contents are at hand, or NULL. */
static const form *look_up_contents(machine *m, const ir_op *op, int lane) {
    survey *s = m->survey;
    if (!s->is_informed || !is_index(m, op->result) || space_of(op->args[0]) == SPACE_LOCAL) return NULL;
    const type *t = lane_type(op->accessed), *signature = s->kernel->function->source->type;
    value pointer = *value_in(m, op->args[0]);
    size_t i = 0;
    while (i < signature->params.count && signature->params.items[i] != pointer.targets->items[0]) i++;
    if (pointer.targets->count != 1 || i == signature->params.count) return NULL;
    const argument_view *arg = &s->args[i];
    if (!arg->contents) return NULL;
    const form *offset =
        linear(m->algebra, 1, exact(m, pointer.form, scalar_type(T_LONG)), 0, NULL, (wide)lane * t->size);
    int64_t element_size = (int64_t)s->kernel->info.params[i]->element_size;
    column *c = find_column(m->arena, s->columns, arg, s->readable[arg->region], element_size, offset, t);
    return c ? derived_form(m->algebra, c->all, (derivation){m->now.path, offset, .column = c, .param = i}) : NULL;
}

static value load_lane(machine *m, const ir_op *op, int lane) {
    const type *t = lane_type(op->accessed);
    if (is_real(t)) return unknown_value(m, t);
    if (loads_datum(m, op)) {
        const form *known = look_up_contents(m, op, lane);
        return (value){known ? known : datum_form(m->algebra, range_of_type(t)), NULL};
    }
    value found = {0};
    if (space_of(op->args[0]) != SPACE_LOCAL) {
        value pointer = *value_in(m, op->args[0]);
        const variable *v =
            !pointer.targets->anything && pointer.targets->count == 1 ? pointer.targets->items[0] : NULL;
        pointer.form = linear(m->algebra, 1, pointer.form, 0, NULL, (wide)lane * t->size);
        if (v && space_of(op->args[0]) == SPACE_PRIVATE)
            found = look_up_slots(m, pointer, t);
        else if (v && v->bytes && is_integer(t))
            found.form = look_up(m, v, exact(m, pointer.form, scalar_type(T_LONG)), t);
    }
    return found.form ? found : unknown_value(m, t);
}

static void store_private(machine *m, const ir_op *op, value pointer) {
    const type *t = lane_type(op->accessed);
    const variable *v = pinned(pointer);
    if (!v || !is_tracked(t) || !op->lanes.count) clobber(m, pointer, op->accessed->size);
    if (!v || !is_tracked(t)) return;
    const value *lanes = value_in(m, op->args[1]);
    for (int lane = 0; lane < lanes_of(op->args[1]->type); lane++)
        set_slot(m, v, (int64_t)pointer.form->constant + t->size * (op->lanes.count ? op->lanes.index[lane] : lane), t,
                 lanes[lane]);
}

static void clear_slots(machine *m, const variable *v, const type *t, int64_t offset) {
    if (is_integer(t)) set_slot(m, v, offset, t, (value){constant_form(m->algebra, 0), NULL});
    for (size_t i = 0; i < t->members.count; i++)
        clear_slots(m, v, t->members.items[i].type, offset + t->members.items[i].offset);
    for (int64_t i = 0; (is_vector(t) || t->kind == T_ARRAY) && i < t->count; i++)
        clear_slots(m, v, t->element, offset + i * t->element->size);
}

static void move_private(machine *m, const ir_op *op, value to) {
    const slot *before = m->now.slots;
    clobber(m, to, op->accessed->size);
    if (op->code == IR_CLEAR && pinned(to) && op->accessed->size <= LARGEST_CLEARED)
        clear_slots(m, pinned(to), op->accessed, (int64_t)to.form->constant);
    if (op->code != IR_MOVE || space_of(op->args[1]) != SPACE_PRIVATE) return;
    value from = *value_in(m, op->args[1]);
    for (const slot *s = before; pinned(to) && s; s = s->next) {
        int64_t within = s->offset - (int64_t)from.form->constant;
        if (s->variable == pinned(from) && within >= 0 && within + s->type->size <= op->accessed->size)
            set_slot(m, pinned(to), (int64_t)to.form->constant + within, s->type, s->value);
    }
}

void run_memory_op(machine *m, const ir_op *op, value *result) {
    access read = access_of(ACCESS_READ, op->accessed, op->alignment),
           write = access_of(ACCESS_WRITE, op->accessed, op->alignment);
    read.loads_index = op->code == IR_LOAD && is_index(m, op->result);
    if (op->code == IR_LOAD || op->code == IR_MOVE) touch(m, op, op->args[op->code == IR_MOVE], read);
    for (int lane = 0; result && lane < lanes_of(op->accessed); lane++) result[lane] = load_lane(m, op, lane);
    if (op->code == IR_LOAD) return;
    if (space_of(op->args[0]) == SPACE_PRIVATE)
        return (op->code == IR_STORE ? store_private : move_private)(m, op, *value_in(m, op->args[0]));
    if (space_of(op->args[0]) == SPACE_GLOBAL && holds_pointer(op->accessed))
        keep_whole(m, op->at, "stores a pointer in an array");
    if (op->code == IR_STORE && op->lanes.count) { /* drivers load the whole vector, change it and store it back */
        touch(m, op, op->args[0], read);
        write.stored = 0;
    }
    touch(m, op, op->args[0], write);
}

static value advanced(machine *m, const ir_value *pointer, const form *count, const form *bytes_each) {
    const type *t = scalar_type(T_LONG);
    value v = *value_in(m, pointer);
    v.form = operate(m, OP_ADD, t, v.form, operate(m, OP_MUL, t, count, bytes_each));
    return v;
}

static void run_vector_access(machine *m, const ir_op *op) {
    const builtin *b = op->builtin;
    const ir_value *pointer = op->args[op->arg_count - 1];
    if (space_of(pointer) == SPACE_LOCAL) return;
    int64_t each = pointer->type->element->size, stride = each * (b->aligned && b->lanes == 3 ? 4 : b->lanes);
    access a = {.kind = b->kind == B_VLOAD ? ACCESS_READ : ACCESS_WRITE,
                .size = stride,
                .stored = each * b->lanes,
                .alignment = b->aligned ? stride : each,
                .is_certain = true};
    value at = advanced(m, pointer, value_in(m, op->args[op->arg_count - 2])->form, constant_form(m->algebra, stride));
    record(m, op, space_of(pointer), at, a);
}

/* Like a loop over the elements, on whichever side is global. */
static void run_async_copy(machine *m, const ir_op *op) {
    algebra *g = m->algebra;
    bool writes = space_of(op->args[0]) != SPACE_LOCAL;
    const ir_value *pointer = op->args[!writes];
    const type *element = pointer->type->element, *size = scalar_type(T_ULONG);
    const form *count = exact(m, value_in(m, op->args[2])->form, size), *stride = constant_form(g, element->size);
    if (op->arg_count == 5) stride = operate(m, OP_MUL, size, value_in(m, op->args[3])->form, stride);
    wide most = bounds_here(m, count).high;
    if (most < 1 || space_of(pointer) == SPACE_LOCAL) return;
    const path *before = m->now.path;
    loop_round *r = arena_copy(m->arena,
                               &(loop_round){.outer = m->round,
                                             .counter = new_atom(g, ATOM_COUNTER, (interval){0, most - 1}),
                                             .entry = before},
                               sizeof(loop_round));
    if (extend_path(m, &m->now.path, less_than(g, atom_form(g, r->counter), count), false)) {
        r->again = m->now.path;
        r->repeats = true;
        m->round = r;
        record(m, op, space_of(pointer), advanced(m, pointer, atom_form(g, r->counter), stride),
               access_of(writes ? ACCESS_WRITE : ACCESS_READ, element, element->alignment));
        m->round = r->outer;
    }
    m->now.path = before;
}

static reduction_op reduction_of(const ir_op *op) {
    static const struct {
        const char *name;
        reduction_op op;
    } commuting[] = {{"add", REDUCE_ADD}, {"sub", REDUCE_ADD}, {"inc", REDUCE_ADD},
                     {"dec", REDUCE_ADD}, {"min", REDUCE_MIN}, {"max", REDUCE_MAX},
                     {"and", REDUCE_AND}, {"or", REDUCE_OR},   {"xor", REDUCE_XOR}};
    const type *t = op->args[0]->type->element;
    if (!op->result || op->result->is_used || !is_number(t) || t->kind == T_HALF) return REDUCE_NONE;
    for (size_t i = 0; i < COUNT_OF(commuting); i++)
        if (same_text(atomic_operation(op->builtin), commuting[i].name)) return commuting[i].op;
    return REDUCE_NONE;
}

void run_builtin_accesses(machine *m, const ir_op *op) {
    builtin_kind kind = op->builtin->kind;
    if (kind == B_VLOAD || kind == B_VSTORE) return run_vector_access(m, op);
    if (kind == B_ASYNC_COPY) return run_async_copy(m, op);
    for (uint32_t i = 0; i < op->arg_count && kind != B_PREFETCH && kind != B_WAIT; i++) {
        const type *t = op->args[i]->type;
        if (!is_pointer(t) || !is_tracked(t)) continue;
        access a = access_of(kind == B_PRINTF   ? ACCESS_READ
                             : kind == B_ATOMIC ? ACCESS_ATOMIC
                                                : ACCESS_WRITE,
                             t->element, t->element->alignment);
        value pointer = *value_in(m, op->args[i]);
        if (kind == B_ATOMIC) a.reduction = reduction_of(op);
        if (kind == B_PRINTF) { /* a string of any length */
            pointer.form = unknown_value(m, t).form;
            a.size = 1;
        }
        record(m, op, t->pointee.space, pointer, a);
    }
}
