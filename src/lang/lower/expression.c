/* Lowers expressions and variables. */
#include "lang/lower/lowering.h"

/* Where an lvalue is: in a value or in memory, and perhaps only some lanes of it. */
typedef struct location {
    ir_value *value, *address;
    const type *type; /* of the whole, lanes aside */
    lanes lanes;
    int64_t alignment;
    bool is_volatile;
    place at;
} location;

/* As clang does, an assignment works out its right side before it finds or reads its target. */
typedef struct assignment {
    const expr *target;
    location location;
    ir_value *old;
} assignment;

static const type *pointer_to(lowering *l, const type *t, uint8_t space) {
    return pointer_type(l->arena, t, (qualifiers){.space = space});
}

static ir_value *address_of(lowering *l, const variable *v) {
    ir_op *op = emit(l, IR_ADDRESS, pointer_to(l, v->type, v->quals.space), NULL, NULL);
    op->variable = v;
    if (v->varies_by_driver) l->function->traits.varies_at = &v->token->at;
    return op->result;
}

static ir_value *offset_by(lowering *l, ir_value *address, int64_t bytes, const type *t) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a struct's location always has an address
    ir_op *op = emit(l, IR_OFFSET, pointer_to(l, t, address->type->pointee.space), address, NULL);
    op->integer = bytes;
    return op->result;
}

static ir_value *temporary(lowering *l, const type *t) {
    variable *v = arena_copy(l->arena, &(variable){.type = t}, sizeof(variable));
    ARENA_PUSH(l->arena, l->function->memory, v);
    return address_of(l, v);
}

static ir_op *emit_access(lowering *l, ir_code code, const location *where, const type *result, ir_value *second) {
    ir_op *op = emit(l, code, result, where->address, second);
    op->at = where->at;
    op->accessed = where->type;
    op->alignment = where->alignment;
    op->is_volatile = where->is_volatile;
    return op;
}

static ir_value *swizzle(lowering *l, ir_value *vector, lanes picked) {
    ir_op *op = emit(l, IR_SWIZZLE, vector_type(vector->type->element, picked.count), vector, NULL);
    op->lanes = picked;
    return op->result;
}

/* A struct's value is an address with its type's alignment, so one within a packed struct is copied out. */
static ir_value *aligned_address(lowering *l, const location *where) {
    if (where->alignment >= where->type->alignment) return where->address;
    location copy = *where;
    copy.address = temporary(l, where->type);
    emit_access(l, IR_MOVE, &copy, NULL, where->address);
    return copy.address;
}

static ir_value *read_location(lowering *l, const location *where) {
    if (is_aggregate(where->type)) return aligned_address(l, where);
    ir_value *whole = where->value ? where->value : emit_access(l, IR_LOAD, where, where->type, NULL)->result;
    return where->lanes.count ? swizzle(l, whole, where->lanes) : whole;
}

static void write_location(lowering *l, const location *where, ir_value *value) {
    if (!where->value) {
        emit_access(l, is_aggregate(where->type) ? IR_MOVE : IR_STORE, where, NULL, value)->lanes = where->lanes;
    } else if (where->lanes.count) {
        ir_op *insert = emit(l, IR_INSERT, where->type, where->value, value);
        insert->lanes = where->lanes;
        emit_copy(l, where->value, insert->result);
    } else {
        emit_copy(l, where->value, value);
    }
}

static location memory_at(lowering *l, ir_value *address, const type *t) {
    return (location){.address = address, .type = t, .alignment = t->alignment, .at = l->at};
}

void store_value(lowering *l, ir_value *address, const type *t, ir_value *value) {
    location where = memory_at(l, address, t);
    write_location(l, &where, value);
}

ir_value *load_from(lowering *l, ir_value *address, const type *t) {
    location where = memory_at(l, address, t);
    return read_location(l, &where);
}

static bool lives_in_memory(const variable *v) {
    return is_aggregate(v->type) || v->address_taken || v->quals.space != SPACE_PRIVATE || !v->name;
}

static void initialise_memory(lowering *l, const variable *v) {
    ir_value *address = address_of(l, v);
    location whole = memory_at(l, address, v->type);
    if (v->zero_filled) emit_access(l, IR_CLEAR, &whole, NULL, NULL);
    for (size_t i = 0; i < v->initials.count; i++) {
        const initial *part = &v->initials.items[i];
        ir_value *value = lower_expression(l, part->value);
        location where = memory_at(l, offset_by(l, address, part->offset, part->value->type), part->value->type);
        if (part->offset % where.alignment || v->type->alignment < where.alignment) where.alignment = 1;
        write_location(l, &where, value);
    }
}

void lower_variable(lowering *l, variable *v) {
    if (lives_in_memory(v)) {
        if (!v->is_listed) ARENA_PUSH(l->arena, l->function->memory, v);
        v->is_listed = true;
        l->function->traits.observes_groups |= v->quals.space == SPACE_LOCAL;
        if (v->initials.count || v->zero_filled) initialise_memory(l, v);
        return;
    }
    if (!v->lowered) v->lowered = new_value(l, v->type, v->is_assigned || !v->initials.count);
    if (v->initials.count)
        emit_copy(l, v->lowered, lower_expression(l, v->initials.items[0].value));
    else
        emit(l, IR_UNDEFINED, NULL, NULL, NULL)->result = v->lowered;
}

/* A struct parameter is the address of a copy that the caller has made. */
void lower_param(lowering *l, variable *v) {
    ir_value *given = new_value(l, is_aggregate(v->type) ? pointer_to(l, v->type, SPACE_PRIVATE) : v->type, false);
    ARENA_PUSH(l->arena, l->function->params, given);
    if (is_pointer(v->type) && v->type->pointee.space == SPACE_LOCAL) l->function->traits.observes_groups = true;
    if (v->type->kind == T_IMAGE) l->function->traits.uses_images = true;
    if (is_aggregate(v->type)) {
        v->lowered = given;
    } else if (lives_in_memory(v)) {
        ARENA_PUSH(l->arena, l->function->memory, v);
        store_value(l, address_of(l, v), v->type, given);
    } else {
        v->lowered = v->is_assigned ? new_value(l, v->type, true) : given;
        if (v->is_assigned) emit_copy(l, v->lowered, given);
    }
}

static location locate(lowering *l, const expr *e) {
    location where = {.type = e->type, .at = e->first->at};
    where.alignment = e->quals.alignment ? e->quals.alignment : e->type->alignment;
    switch (e->kind) {
    case E_LITERAL:
    case E_VARIABLE:
        if (e->kind == E_LITERAL) lower_variable(l, e->variable);
        if (!e->variable->lowered)
            where.address = address_of(l, e->variable);
        else
            *(is_aggregate(e->type) ? &where.address : &where.value) = e->variable->lowered;
        break;
    case E_DEREF: where.address = lower_expression(l, e->left); break;
    case E_MEMBER:
        where = locate(l, e->left);
        where.address = offset_by(l, where.address, e->integer, e->type);
        where.type = e->type;
        while (e->integer % where.alignment) where.alignment /= 2;
        break;
    case E_SWIZZLE:
        where = locate(l, e->left);
        where.lanes = e->lanes;
        break;
    default: *(is_aggregate(e->type) ? &where.address : &where.value) = lower_expression(l, e);
    }
    where.is_volatile |= e->quals.is_volatile;
    return where;
}

static ir_value *lower_current(lowering *l) {
    assignment *a = l->assignment;
    a->location = locate(l, a->target);
    ir_value *old = read_location(l, &a->location);
    return a->old = old->is_mutable ? emit(l, IR_COPY, old->type, old, NULL)->result : old;
}

static ir_value *lower_assignment(lowering *l, const expr *e) {
    assignment a = {.target = e->left}, *outer = l->assignment;
    l->assignment = &a;
    operand right = hold(l, lower_expression(l, e->right));
    l->assignment = outer;
    if (!e->updates) a.location = locate(l, e->left);
    ir_value *value = as_it_was(l, right);
    l->assignments += a.location.value != NULL;
    write_location(l, &a.location, value);
    bool yields_target = is_aggregate(e->type) && a.location.alignment >= e->type->alignment;
    return e->yields_old ? a.old : yields_target ? a.location.address : value;
}

static ir_op *lower_pair(lowering *l, ir_code code, const expr *e) {
    const expr *core = e->left;
    while (core->kind == E_CONVERT) core = core->left;
    bool is_reversed = core->kind == E_CURRENT;
    operand first = hold(l, lower_expression(l, is_reversed ? e->right : e->left));
    ir_value *second = e->right ? lower_expression(l, is_reversed ? e->left : e->right) : NULL;
    ir_value *left = is_reversed ? second : as_it_was(l, first), *right = is_reversed ? as_it_was(l, first) : second;
    l->at = e->first->at;
    ir_op *op = emit(l, code, e->type, left, right);
    op->op = e->op;
    op->integer = e->integer;
    return op;
}

static void lower_arm(lowering *l, ir_value *result, const expr *arm, int64_t otherwise) {
    ir_value *value = arm ? lower_expression(l, arm) : NULL;
    if (!result) return;
    if (!arm) value = emit_integer(l, result->type, otherwise);
    if (arm && is_aggregate(arm->type))
        store_value(l, result, arm->type, value);
    else
        emit_copy(l, result, value);
}

/* ?:, && and ||. A missing arm is the value that the test alone decides. */
static ir_value *lower_branches(lowering *l, const expr *e, const expr *yes, const expr *no) {
    ir_value *test = lower_expression(l, e->left), *result = NULL;
    if (is_aggregate(e->type))
        result = temporary(l, e->type);
    else if (e->type->kind != T_VOID)
        result = emit(l, IR_UNDEFINED, NULL, NULL, NULL)->result = new_value(l, e->type, true);
    ir_op *branch = emit(l, IR_IF, NULL, test, NULL);
    l->tail = &branch->body;
    lower_arm(l, result, yes, 1);
    l->tail = &branch->otherwise;
    lower_arm(l, result, no, 0);
    l->tail = &branch->next;
    return result;
}

/* With room for one more. */
static ir_value **lower_args(lowering *l, expr_list args) {
    ir_value **values = ARENA_NEW(l->arena, ir_value *, args.count + 1);
    operand *held = ARENA_NEW(l->arena, operand, args.count);
    for (size_t i = 0; i < args.count; i++) {
        const type *t = args.items[i]->type;
        held[i] = hold(l, lower_expression(l, args.items[i]));
        if (!is_aggregate(t)) continue;
        ir_value *copy = temporary(l, t);
        store_value(l, copy, t, held[i].value);
        held[i].value = copy;
    }
    for (size_t i = 0; i < args.count; i++) values[i] = as_it_was(l, held[i]);
    return values;
}

static ir_op *lower_with_args(lowering *l, ir_code code, const expr *e, expr_list args) {
    bool returns_struct = is_aggregate(e->type);
    ir_value **values = lower_args(l, args);
    if (returns_struct) values[args.count] = temporary(l, e->type);
    l->at = e->first->at;
    ir_op *op = emit(l, code, returns_struct ? NULL : e->type, NULL, NULL);
    op->args = values;
    op->arg_count = (uint32_t)args.count + returns_struct;
    return op;
}

static ir_value *lower_call(lowering *l, const expr *e) {
    if (!e->function->body)
        error_at(l->arena, e->first->at, "'%s' is declared but never defined", e->function->name->text);
    ir_op *op = lower_with_args(l, IR_CALL, e, e->args);
    op->callee = reach(l->arena, l->program, e->function);
    ARENA_PUSH(l->arena, l->function->calls, op);
    return is_aggregate(e->type) ? op->args[e->args.count] : op->result;
}

static ir_value *lower_builtin(lowering *l, const expr *e) {
    if (e->builtin->is_supplied) return lower_supplied(l, e, lower_args(l, e->args));
    ir_op *op = lower_with_args(l, IR_BUILTIN, e, e->args);
    op->builtin = e->builtin;
    return op->result;
}

static ir_value *lower_conversion(lowering *l, const expr *e) {
    ir_value *from = lower_expression(l, e->left);
    if (e->type->kind == T_VOID) return NULL;
    if (is_aggregate(e->type) || from->type == e->type) return from;
    l->at = e->first->at;
    return emit(l, is_vector(e->type) && !is_vector(from->type) ? IR_COMPOSE : IR_CONVERT, e->type, from, NULL)->result;
}

static ir_value *lower_binary(lowering *l, const expr *e) {
    if (e->op != OP_LOGICAL_AND && e->op != OP_LOGICAL_OR) return lower_pair(l, IR_OPERATE, e)->result;
    if (!is_vector(e->type))
        return e->op == OP_LOGICAL_AND ? lower_branches(l, e, e->right, NULL) : lower_branches(l, e, NULL, e->right);
    ir_op *op = lower_pair(l, IR_OPERATE, e);
    op->op = e->op == OP_LOGICAL_AND ? OP_AND : OP_OR;
    return op->result;
}

static ir_value *lower_number(lowering *l, const expr *e) {
    ir_op *op = emit(l, e->kind == E_REAL ? IR_REAL : IR_INTEGER, e->type, NULL, NULL);
    if (e->kind == E_REAL)
        op->real = e->real;
    else
        op->integer = e->integer;
    op->varies_by_driver = e->varies_by_driver;
    return op->result;
}

ir_value *lower_expression(lowering *l, const expr *e) {
    location where;
    note_traits(&l->function->traits, e);
    switch (e->kind) {
    case E_INTEGER:
    case E_REAL: return lower_number(l, e);
    case E_VARIABLE:
    case E_LITERAL:
    case E_DEREF:
    case E_MEMBER:
    case E_SWIZZLE: where = locate(l, e); return read_location(l, &where);
    case E_ADDRESS: where = locate(l, e->left); return emit(l, IR_CONVERT, e->type, where.address, NULL)->result;
    case E_CONVERT: return lower_conversion(l, e);
    case E_UNARY: return lower_pair(l, IR_OPERATE, e)->result;
    case E_BINARY: return lower_binary(l, e);
    case E_OFFSET: return lower_pair(l, IR_OFFSET, e)->result;
    case E_DISTANCE: return lower_pair(l, IR_DISTANCE, e)->result;
    case E_CHOICE:
        if (!is_vector(e->left->type)) return lower_branches(l, e, e->right, e->other);
        return lower_with_args(l, IR_SELECT, e, (expr_list){(expr *[]){e->left, e->right, e->other}, 3, 3})->result;
    case E_ASSIGN: return lower_assignment(l, e);
    case E_CURRENT: return lower_current(l);
    case E_COMMA: lower_expression(l, e->left); return lower_expression(l, e->right);
    case E_CALL: return lower_call(l, e);
    case E_BUILTIN: return lower_builtin(l, e);
    case E_VECTOR: return lower_with_args(l, IR_COMPOSE, e, e->args)->result;
    case E_BLOCK: lower_statement(l, e->block); return e->left ? lower_expression(l, e->left) : NULL;
    }
    return NULL;
}
