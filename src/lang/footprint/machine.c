/* Runs the IR on the abstract machine: straight code, branches and calls. */
#include "lang/footprint/machine.h"

#include "lang/source_limits.h"

void keep_whole(machine *m, place at, const char *why) {
    survey *s = m->survey;
    if (!s->why_whole && !m->probe_depth)
        s->why_whole = arena_format(m->arena, "%s:%u: the kernel %s", at.file, at.line, why);
}

void lose_track(machine *m, place at, const char *why) {
    m->probe_depth = 0;
    keep_whole(m, at, why);
    m->survey->lost_track = true;
    longjmp(m->give_up, 1);
}

value unknown_value(machine *m, const type *t) {
    static const targets anything = {.anything = true};
    if (!is_pointer(t)) return (value){unknown_form(m->algebra, range_of_type(t)), NULL};
    return (value){unknown_form(m->algebra, (interval){-((wide)1 << 62), (wide)1 << 62}), &anything};
}

static const value **home_of(machine *m, const ir_value *v) {
    return v->is_mutable ? &m->now.cells[m->frame.relevance->cell[v->index]] : &m->frame.values[v->index];
}

const value *value_in(machine *m, const ir_value *v) {
    if (matters(m, v) && *home_of(m, v)) return *home_of(m, v);
    value *lanes = ARENA_NEW(m->arena, value, lanes_of(v->type));
    for (int lane = 0; lane < lanes_of(v->type); lane++) lanes[lane] = unknown_value(m, lane_type(v->type));
    return lanes;
}

static void leave(machine *m, const ir_op *target) {
    scope *s = m->scope;
    while (s->op != target) s = s->outer;
    if (s->depth >= m->probe_depth) s->left = join_states(m, m->now, s->left);
    m->farthest_left = MIN(m->farthest_left, s->depth);
    m->now = (state){0};
}

static void run_if(machine *m, const ir_op *op) {
    const condition *test =
        compare(m, OP_NE, op->args[0]->type, value_in(m, op->args[0])->form, constant_form(m->algebra, 0));
    const path *before = m->now.path, *yes = before, *no = before;
    bool may_hold = extend_path(m, &yes, test, false), may_fail = extend_path(m, &no, test->opposite, false);
    if (!may_hold || !may_fail) return run_ops(m, may_hold ? op->body : op->otherwise);

    uint32_t outer_left = m->farthest_left;
    m->farthest_left = UINT32_MAX;
    state other = copy_state(m, m->now);
    m->now.path = yes;
    run_ops(m, op->body);
    state taken = m->now;
    m->now = other;
    m->now.path = no;
    run_ops(m, op->otherwise);
    m->now = join_states(m, taken, m->now);
    if (m->farthest_left > m->scope->depth) m->now.path = before;
    m->farthest_left = MIN(m->farthest_left, outer_left);
}

/* A block, or a function's body. If nothing leaves it for a scope further out, all that enters it comes out. */
static void run_scope(machine *m, const ir_op *op, const ir_op *body) {
    scope inner = {m->scope, op, m->scope ? m->scope->depth + 1 : 1, {0}};
    const path *before = m->now.path;
    uint32_t outer_left = m->farthest_left;
    m->farthest_left = UINT32_MAX;
    m->scope = &inner;
    run_ops(m, body);
    m->scope = inner.outer;
    m->now = join_states(m, m->now, inner.left);
    if (m->farthest_left == inner.depth) m->now.path = before; /* if nothing left it at all, it added only facts */
    m->farthest_left = m->farthest_left >= inner.depth ? outer_left : MIN(m->farthest_left, outer_left);
}

static frame new_frame(machine *m, const ir_function *f) {
    m->algebra->effort -= (int64_t)f->values.count / 16;
    return (frame){&m->survey->unit->relevance->functions[f->index],
                   ARENA_NEW(m->arena, const value *, f->values.count)};
}

static const value *run_function(machine *m, const ir_function *f, frame inner) {
    frame outer = m->frame;
    const value **outer_cells = m->now.cells;
    m->frame = inner;
    m->now.cells = ARENA_NEW(m->arena, const value *, inner.relevance->cell_count);
    run_scope(m, NULL, f->body);
    m->frame = outer;
    if (!m->now.cells) return NULL;
    const value *result = m->now.cells[inner.relevance->cell_count - 1];
    m->now.cells = outer_cells;
    return result;
}

static void run_call(machine *m, const ir_op *op) {
    frame inner = new_frame(m, op->callee);
    for (uint32_t i = 0; i < op->arg_count; i++)
        if (matters(m, op->args[i])) inner.values[op->callee->params.items[i]->index] = value_in(m, op->args[i]);
    const value *result = run_function(m, op->callee, inner);
    if (m->now.cells && matters(m, op->result)) *home_of(m, op->result) = result;
}

static bool is_array_pointer(const type *t) {
    return is_pointer(t) && (t->pointee.space == SPACE_GLOBAL || t->pointee.space == SPACE_CONSTANT);
}

static void run_simple_op(machine *m, const ir_op *op) {
    value *lanes = matters(m, op->result) ? ARENA_NEW(m->arena, value, lanes_of(op->result->type)) : NULL;
    bool on_pointer = op->arg_count && is_array_pointer(op->args[0]->type);
    if (op->code >= IR_LOAD && op->code <= IR_CLEAR) {
        run_memory_op(m, op, lanes);
    } else {
        if (op->code == IR_BUILTIN) run_builtin_accesses(m, op);
        if (on_pointer && op->code == IR_CONVERT && is_integer(op->result->type) && op->result->type->kind != T_BOOL)
            keep_whole(m, op->at, "casts a pointer to an integer");
        if (!lanes && on_pointer && (op->code == IR_OPERATE || op->code == IR_DISTANCE))
            evaluate(m, op, 0); /* may keep it whole */
        for (int lane = 0; lanes && lane < lanes_of(op->result->type); lane++) lanes[lane] = evaluate(m, op, lane);
    }
    if (lanes) *home_of(m, op->result) = lanes;
}

static void run_op(machine *m, const ir_op *op) {
    switch (op->code) {
    case IR_UNDEFINED:
    case IR_COPY:
        if (matters(m, op->result)) *home_of(m, op->result) = op->code == IR_COPY ? value_in(m, op->args[0]) : NULL;
        break;
    case IR_CALL: run_call(m, op); break;
    case IR_IF: run_if(m, op); break;
    case IR_BLOCK: run_scope(m, op, op->body); break;
    case IR_LOOP: run_loop(m, op); break;
    case IR_LEAVE: leave(m, op->target); break;
    case IR_RETURN:
        if (op->arg_count && matters(m, op->args[0]))
            m->now.cells[m->frame.relevance->cell_count - 1] = value_in(m, op->args[0]);
        leave(m, NULL);
        break;
    default: run_simple_op(m, op);
    }
}

void run_ops(machine *m, const ir_op *op) {
    m->nesting++;
    for (; op && m->now.cells; op = op->next) {
        if (is_spent(m) || m->nesting > MOST_NESTING) lose_track(m, op->at, "is too large to analyse");
        run_op(m, op);
    }
    m->nesting--;
}

/* Atoms are made outermost first, so that bounds come out in terms of the unit. */
static void make_ids(machine *m) {
    survey *s = m->survey;
    algebra *g = m->algebra;
    uint64_t groups[3];
    for (int d = 2; d >= 0; d--) {
        groups[d] = s->shape->global[d] / s->shape->local[d];
        s->unit_id[d] = new_atom(g, ATOM_ID, (interval){0, divide_up(groups[d], s->granule[d]) - 1});
        s->better_granule[d] = s->least_granule[d] = 1;
    }
    for (int d = 2; d >= 0; d--) {
        const form *within_unit = atom_form(g, new_atom(g, ATOM_ID, (interval){0, s->granule[d] - 1}));
        m->group_id[d] = linear(g, s->granule[d], atom_form(g, s->unit_id[d]), 1, within_unit, 0);
        m->local_id[d] = atom_form(g, new_atom(g, ATOM_ID, (interval){0, s->shape->local[d] - 1}));
        s->global_id[d] = linear(g, s->shape->local[d], m->group_id[d], 1, m->local_id[d], s->shape->offset[d]);
        extend_path(m, &m->now.path, less_than(g, m->group_id[d], constant_form(g, groups[d])), false);
        const form *fewer = groups_in_range(m, (uint32_t)d);
        if (fewer && !extend_path(m, &m->now.path, less_than(g, m->group_id[d], fewer), false)) arena_escape(m->arena);
    }
}

static void run_kernel(machine *m) {
    const ir_function *f = m->survey->kernel->function;
    make_scalars(m);
    make_ids(m);
    frame outermost = new_frame(m, f);
    for (uint32_t i = 0; i < f->params.count; i++)
        if (outermost.relevance->matters[f->params.items[i]->index])
            outermost.values[f->params.items[i]->index] = pass_argument(m, i);
    run_function(m, f, outermost);
}

void survey_kernel(survey *s) {
    machine *m = ARENA_NEW(s->algebra.arena, machine, 1);
    *m = (machine){
        .survey = s, .algebra = &s->algebra, .arena = s->algebra.arena, .farthest_left = UINT32_MAX, .unrolled = 1};
    s->algebra.effort = MOST_ANALYSIS_STEPS;
    s->algebra.has_ranges = s->proof;
    s->algebra.operands = BY_ANYTHING;
    if (s->most_steps) m->least_effort = MAX(MOST_ANALYSIS_STEPS - s->most_steps, 0);
    if (!setjmp(m->give_up)) run_kernel(m);
}
