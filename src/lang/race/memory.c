/* Loads and stores, a number at a time: private memory is followed, and what items share gets a touch. */
#include "lang/footprint/scalars.h"
#include "lang/race/item.h"

static const int64_t ANY_SIZE = (int64_t)1 << 56;

object *object_of(item *it, const variable *v) {
    void **place = map_place(it->arena, &it->objects, (uintptr_t)v);
    object own = {v, v->quals.space, -(int64_t)it->objects.count, 0, v->type->size, v->quals.space == SPACE_LOCAL, 0};
    if (!*place) *place = arena_copy(it->arena, &own, sizeof own);
    return *place;
}

/* The parameter's own variable may live in memory too, so its type stands for what it points to. */
static object *object_behind(item *it, uint32_t param) {
    const variable *v = it->function->source->type->params.items[param];
    const argument_view *arg = &it->request->args[param];
    const footprints *f = it->request->footprints;
    void **place = map_place(it->arena, &it->objects, (uintptr_t)&v->type);
    object own = {v, v->type->pointee.space, -(int64_t)it->objects.count, 0, ANY_SIZE, true, 0};
    if (own.space != SPACE_LOCAL) {
        if (arg->region < 0) return NULL;
        own = (object){v, own.space, arg->region, arg->offset, arg->offset + arg->bytes, true, 0};
        own.is_watched = f ? f->regions[arg->region].writes.count > 0 : !v->type->pointee.is_const;
    }
    if (!*place) *place = arena_copy(it->arena, &own, sizeof own);
    return *place;
}

static datum integer_at(const void *bytes, int64_t offset, const type *t) {
    int64_t bits = 0;
    memcpy(&bits, (const char *)bytes + offset, (size_t)t->size);
    return known((uint64_t)wrap_integer(t, bits));
}

static datum moved(datum pointer, int64_t bytes) {
    pointer.bits += (uint64_t)bytes;
    return pointer;
}

static bool is_inside(datum p, const type *t) {
    return p.object && is_sure(p) && (int64_t)p.bits >= p.object->start && (int64_t)p.bits <= p.object->end - t->size;
}

static bool may_be_private(datum p) { return !p.object || p.object->space == SPACE_PRIVATE; }

static bool are_alike(const type *a, const type *b) {
    return a->size == b->size && (a->kind == b->kind || (is_integer(a) && is_integer(b)));
}

static void weaken(item *it, stored *s, datum value) {
    datum before = s->value;
    s->value = joined(before, value);
    it->changes += before.knowledge != s->value.knowledge || before.object != s->value.object ||
                   before.is_supposed != s->value.is_supposed;
}

static bool may_overlap(const stored *s, datum p, int64_t bytes) {
    if (p.object != s->object || !is_sure(p)) return !p.object || p.object == s->object;
    return s->offset < (wide)(int64_t)p.bits + bytes && s->offset + s->type->size > (int64_t)p.bits;
}

/* For a write whose value or place is unknown. */
static void clobber(item *it, datum p, int64_t bytes, const stored *spared) {
    if (p.object) p.object->blind = it->stretch;
    for (stored *s = it->stored; may_be_private(p) && s < it->stored + MIN(it->stored_count, MOST_STORED); s++)
        if (s != spared && may_overlap(s, p, bytes))
            weaken(it, s, (datum){p.bits, .knowledge = UNKNOWN, .is_vague = true});
}

static stored *find_stored(item *it, datum p, const type *t) {
    for (stored *s = it->stored; s < it->stored + MIN(it->stored_count, MOST_STORED); s++)
        if (s->object == p.object && s->offset == (int64_t)p.bits && are_alike(s->type, t)) return s;
    return NULL;
}

/* When there is no room, the oldest goes. */
static void store_private(item *it, datum p, const type *t, datum value) {
    stored *s = find_stored(it, p, t);
    clobber(it, p, t->size, s);
    if (is_certain(it))
        *(s ? s : &it->stored[it->stored_count++ % MOST_STORED]) = (stored){p.object, (int64_t)p.bits, t, value};
    else if (s)
        weaken(it, s, value);
}

static datum load_private(item *it, datum p, const type *t, uint64_t hash) {
    const stored *s = find_stored(it, p, t);
    if (!s) return (datum){mixed(hash, it->number), .knowledge = UNKNOWN, .is_vague = true};
    datum value = s->value;
    if (is_known(value) && is_integer(t)) value.bits = (uint64_t)wrap_integer(t, (int64_t)value.bits);
    return value;
}

static uint32_t add_touch(item *it, const ir_op *op, datum p, const type *t, const datum *written) {
    ARENA_PUSH(it->arena, it->touches,
               (touch){p.object, (int64_t)p.bits, t, op, it->epoch, it->number, written != NULL, is_certain(it), false,
                       p.object->blind == it->stretch, written ? *written : (datum){0}});
    return (uint32_t)it->touches.count;
}

static datum load(item *it, const ir_op *op, datum p, const type *t) {
    take_step(it);
    if (op->is_volatile && !may_be_private(p)) note_listening(it);
    datum value = unknown(mixed(p.object ? (uint64_t)p.object->memory : 0, p.bits));
    value.is_vague = may_be_private(p) || p.object->space == SPACE_LOCAL;
    if (!is_inside(p, t)) return value;
    const variable *v = p.object->variable;
    if (p.object->space == SPACE_PRIVATE) return load_private(it, p, t, value.bits);
    if (p.object->space == SPACE_CONSTANT && v->bytes && !v->varies_by_driver && is_integer(t))
        return integer_at(v->bytes, (int64_t)p.bits, t);
    if (p.object->is_watched) value.read = add_touch(it, op, p, t, NULL);
    value.is_copy = value.read;
    return value;
}

static void store(item *it, const ir_op *op, datum p, const type *t, datum value) {
    take_step(it);
    if (!may_be_private(p)) use(it, value);
    if (!is_inside(p, t))
        clobber(it, p, t->size, NULL);
    else if (p.object->space == SPACE_PRIVATE)
        store_private(it, p, t, value);
    else
        add_touch(it, op, p, t, &value);
}

typedef struct transfer {
    item *item;
    const ir_op *op;
    datum to, from;
    uint32_t param;
} transfer;

static bool is_scalar(const type *t) { return is_number(t) || is_pointer(t); }

static bool move_part(void *user, const type *t, int64_t offset) {
    const transfer *m = user;
    take_step(m->item);
    if (!is_scalar(t)) return true;
    datum value = m->op->code == IR_MOVE ? load(m->item, m->op, moved(m->from, offset), t) : known(0);
    store(m->item, m->op, moved(m->to, offset), t, value);
    return true;
}

void run_access(item *it, const ir_op *op, datum *result) {
    datum p = use(it, *lanes_at(it, op->args[0]));
    const type *t = lane_type(op->accessed);
    if (op->code == IR_LOAD) {
        for (int lane = 0; lane < lanes_of(op->accessed); lane++)
            result[lane] = load(it, op, moved(p, lane * t->size), t);
    } else if (op->code == IR_STORE) {
        for (int lane = 0; lane < lanes_of(op->args[1]->type); lane++)
            store(it, op, moved(p, t->size * (op->lanes.count ? op->lanes.index[lane] : lane)), t,
                  lanes_at(it, op->args[1])[lane]);
    } else {
        transfer m = {it, op, p, *lanes_at(it, op->args[op->arg_count - 1]), 0};
        if (may_be_private(p)) clobber(it, p, op->accessed->size, NULL); /* the visit leaves out most of a long array */
        visit_parts(op->accessed, 0, move_part, &m);
    }
}

static void run_vector_access(item *it, const ir_op *op, datum *result) {
    const builtin *b = op->builtin;
    const type *t = op->args[op->arg_count - 1]->type->element;
    datum p = use(it, *lanes_at(it, op->args[op->arg_count - 1])),
          index = use(it, *lanes_at(it, op->args[op->arg_count - 2]));
    p.bits += index.bits * (uint64_t)(t->size * (b->aligned && b->lanes == 3 ? 4 : b->lanes));
    p.is_supposed |= index.is_supposed;
    if (!is_known(index)) p.knowledge = UNKNOWN;
    for (int lane = 0; lane < b->lanes; lane++) {
        datum at = moved(p, lane * t->size), value = result ? load(it, op, at, t) : lanes_at(it, op->args[0])[lane];
        if (b->half && is_known(value)) value = unknown(value.bits); /* rounding may make two of them equal */
        if (result)
            result[lane] = value;
        else
            store(it, op, at, t, value);
    }
}

/* Atomics do not race. What else a built-in writes is not followed. */
bool run_builtin_access(item *it, const ir_op *op, datum *result) {
    builtin_kind kind = op->builtin->kind;
    if (kind == B_VLOAD || kind == B_VSTORE) return run_vector_access(it, op, result), true;
    if (kind == B_ATOMIC && op->result && op->result->is_used) note_listening(it);
    for (uint32_t i = 0; i < op->arg_count && kind != B_PRINTF && kind != B_PREFETCH; i++)
        if (is_pointer(op->args[i]->type))
            clobber(it, *lanes_at(it, op->args[i]), op->args[i]->type->element->size, NULL);
    return false;
}

/* A launch reuses the verdict on an earlier one, so only the scalars that its footprints depend on may count. */
static datum part_of_argument(const item *it, uint32_t param, const type *t, int64_t offset) {
    const race_request *r = it->request;
    if (!is_integer(t) || !r->args[param].value || !value_matters(r->unit, r->kernel, param))
        return unknown(mixed(param, (uint64_t)offset));
    datum value = integer_at(r->args[param].value, offset, t);
    value.is_supposed = !r->footprints;
    return value;
}

static bool pass_part(void *user, const type *t, int64_t offset) {
    const transfer *m = user;
    take_step(m->item);
    if (is_scalar(t)) store_private(m->item, moved(m->to, offset), t, part_of_argument(m->item, m->param, t, offset));
    return true;
}

void pass_parameters(item *it) {
    for (uint32_t i = 0; i < it->function->params.count; i++) {
        const variable *v = it->function->source->type->params.items[i];
        const type *t = lane_type(v->type);
        datum *lanes = lanes_at(it, it->function->params.items[i]);
        if (is_pointer(t) || is_aggregate(t)) {
            object *o = is_pointer(t) ? object_behind(it, i) : object_of(it, v);
            *lanes = (datum){o ? (uint64_t)o->start : 0, o, .knowledge = KNOWN};
            if (is_aggregate(t)) visit_parts(t, 0, pass_part, &(transfer){it, .to = *lanes, .param = i});
        } else {
            for (int lane = 0; lane < lanes_of(v->type); lane++)
                lanes[lane] = part_of_argument(it, i, t, lane * t->size);
        }
    }
}
