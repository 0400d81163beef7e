/* Inlines a kernel's calls and turns its control into blocks, then runs the passes. */
#include "lang/flat/copy.h"
#include "lang/flat/flattening.h"

static void flatten_list(flattener *f, const ir_op *first);

static void make_slots(flattener *f, flat_value *v, const type *t, node **lanes) {
    v->slots = ARENA_NEW(f->b.arena, slot *, lanes_of(t));
    for (int i = 0; i < lanes_of(t); i++) v->slots[i] = new_slot(&f->b, lanes[i]);
    v->slots[0]->is_truth = t->kind == T_BOOL;
}

static node **read_lanes(flattener *f, const flat_value *v, const type *t) {
    if (v->lanes) return v->lanes;
    node **lanes = new_lanes(f, t);
    for (int i = 0; v->slots && i < lanes_of(t); i++) lanes[i] = get(&f->b, v->slots[i]);
    return lanes;
}

static void set_lanes(flattener *f, const flat_value *v, const type *t, node **lanes) {
    for (int i = 0; i < lanes_of(t); i++) set(&f->b, v->slots[i], lanes[i]);
}

static node **lanes_in(flattener *f, const ir_value *v) { return read_lanes(f, &f->frame->values[v->index], v->type); }

static void write_value(flattener *f, const ir_value *v, node **lanes) {
    flat_value *known = &f->frame->values[v->index];
    if (known->slots)
        set_lanes(f, known, v->type, lanes);
    else if (v->is_mutable)
        make_slots(f, known, v->type, lanes);
    else
        known->lanes = lanes;
}

node **inline_function(flattener *f, const ir_function *callee, node ***args, bool is_library) {
    arena *a = f->b.arena;
    const type *result = callee->source->type->element;
    count_entries(&f->b, callee->values.count);
    frame inner = {callee, ARENA_NEW(a, flat_value, callee->values.count), .is_library = is_library}, *outer = f->frame;
    f->frame = &inner;
    if (result->kind != T_VOID && !is_aggregate(result)) make_slots(f, &inner.result, result, new_lanes(f, result));
    inner.body = enter(&f->b, N_BLOCK, NULL);
    for (size_t i = 0; i < callee->memory.count; i++) {
        const variable *v = callee->memory.items[i];
        *map_place(a, &inner.memory, (uintptr_t)v) = declare_storage(f, v);
    }
    for (size_t i = 0; i < callee->params.count; i++) write_value(f, callee->params.items[i], args[i]);
    flatten_list(f, callee->body);
    end_block(&f->b);
    f->b.is_unreachable = false; /* the caller's statement goes on; what cannot run is dropped later */
    f->frame = outer;
    return inner.result.slots ? read_lanes(f, &inner.result, result) : NULL;
}

static bool ends_by_leaving(const ir_op *op) {
    while (op && op->next) op = op->next;
    return op && (op->code == IR_LEAVE || op->code == IR_RETURN);
}

static void flatten_if(flattener *f, const ir_op *op, node *test) {
    bool swaps = !ends_by_leaving(op->body) && ends_by_leaving(op->otherwise);
    if (swaps) test = invert(&f->b, test);
    node *block = enter(&f->b, N_BLOCK, NULL);
    enter(&f->b, N_IF, test);
    flatten_list(f, swaps ? op->otherwise : op->body);
    if (!f->b.is_unreachable) leave_to(&f->b, block);
    close_construct(&f->b);
    flatten_list(f, swaps ? op->body : op->otherwise);
    end_block(&f->b);
}

static void flatten_block(flattener *f, const ir_op *op) {
    exit_point exit = {op, enter(&f->b, N_BLOCK, NULL), f->frame->exits};
    f->frame->exits = &exit;
    if (op->code == IR_LOOP) enter(&f->b, N_LOOP, NULL);
    flatten_list(f, op->body);
    if (op->code == IR_LOOP) end_block(&f->b);
    end_block(&f->b);
    f->frame->exits = exit.outer;
}

static node **flatten_value(flattener *f, const ir_op *op) {
    node ***args = ARENA_NEW(f->b.arena, node **, op->arg_count);
    for (uint32_t i = 0; i < op->arg_count; i++) args[i] = lanes_in(f, op->args[i]);
    switch (op->code) {
    case IR_CALL: return inline_function(f, op->callee, args, f->frame->is_library);
    case IR_BUILTIN: return flatten_builtin(f, op, args);
    case IR_ADDRESS:
    case IR_LOAD:
    case IR_STORE:
    case IR_MOVE:
    case IR_CLEAR: return flatten_access(f, op, args);
    default: return flatten_arithmetic(f, op, args);
    }
}

static void flatten_op(flattener *f, const ir_op *op) {
    frame *in = f->frame;
    const exit_point *exit = in->exits;
    if (!in->is_library) f->b.at = op->at;
    switch (op->code) {
    case IR_IF: return flatten_if(f, op, with_number(&f->b, N_NE, *lanes_in(f, op->args[0]), 0));
    case IR_BLOCK:
    case IR_LOOP: return flatten_block(f, op);
    case IR_LEAVE:
        while (exit->source != op->target) exit = exit->outer;
        leave_to(&f->b, exit->block);
        return;
    case IR_RETURN:
        if (op->arg_count && in->result.slots) set_lanes(f, &in->result, op->args[0]->type, lanes_in(f, op->args[0]));
        leave_to(&f->b, in->body);
        return;
    default: break;
    }
    node **lanes = flatten_value(f, op);
    if (op->result) write_value(f, op->result, lanes);
}

static void flatten_list(flattener *f, const ir_op *first) {
    for (const ir_op *op = first; op && !f->b.is_unreachable; op = op->next) flatten_op(f, op);
}

static node **bind_param(flattener *f, const variable *v, size_t index) {
    node **given = ARENA_NEW(f->b.arena, node *, 1);
    *given = share_node(&f->b, (node){.code = N_ARGUMENT, .type = F_U64, .bits = index});
    pointer bytes = {*given, SPACE_CONSTANT, v->type->alignment, false};
    if (is_pointer(v->type)) return given;
    if (!is_aggregate(v->type)) return load_value(f, bytes, v->type);
    *given = address_of_storage(f, temporary_storage(f, v->type));
    move_bytes_of(f, (pointer){*given, SPACE_PRIVATE, v->type->alignment, false}, &bytes, v->type);
    return given;
}

/* One may be left with no variable, on a path that never runs. */
static bool has_private_access(const flat_kernel *k) {
    for (size_t i = 0; i < k->nodes.count; i++) {
        const node *n = k->nodes.items[i];
        if ((n->code == N_LOAD || n->code == N_STORE) && n->access.space == SPACE_PRIVATE) return true;
    }
    return false;
}

flat_kernel flatten_kernel(arena *a, const unit *u, const ir_function *kernel, flat_options options) {
    flat_kernel k = {kernel, .options = options};
    place at = kernel->source->token->at;
    flattener f = {start_builder(a, at),
                   u,
                   options,
                   &k,
                   library_open(a, options.has_fma),
                   .contracts = options.math != YOKE_MATH_STRICT && !u->forbids_contraction};
    node *body = enter(&f.b, N_BLOCK, NULL), ***args = ARENA_NEW(a, node **, kernel->params.count);
    for (size_t i = 0; i < kernel->params.count; i++)
        args[i] = bind_param(&f, kernel->source->type->params.items[i], i);
    inline_function(&f, kernel, args, false);
    end_block(&f.b);
    promote_variables(&f.b, body);
    finish_kernel(a, body, &k, false);
    if (!options.private_words || !(k.private_bytes || has_private_access(&k))) return k;
    k = promote_again(a, &k);
    if (!k.private_bytes) k.private_bytes = has_private_access(&k);
    return k;
}
