/* Control, as emit/control.c has it. What C keeps in variables that change is here a stack of values, which each jump
 * carries: the masks, and for each open construct whose lanes part ways, those that wait and their phis so far.
 *
 * A barrier ends the gang's turn, and the walk goes on wherever a turn can begin, skipping what nothing leads to. With
 * phases only one barrier begins a turn, so a loop around it is met in its middle, and then lowered anew from its top.
 */
#include "lang/x86/lower/lowering.h"

static void lower_list(lowering *g, const node *first);

#define EACH_PHI_REGISTER(g, construct, phi, reg)                                                                      \
    for (size_t i = 0; i < (construct)->values.count; i++)                                                             \
        for (const node *(phi) = (construct)->values.items[i]; (phi); (phi) = NULL)                                    \
            for (int(reg) = 0; (reg) < registers_of((g)->l, phi); (reg)++)

static bool has_barrier(const lowering *g, const node *n) { return g->l->facts[n->id].is_saved; }
static bool diverges(const lowering *g, const node *n) { return g->l->facts[n->id].diverges; }

static void push(lowering *g, inst *value, mode m, const node *owner) {
    ARENA_PUSH(g->b->arena, g->variables, value);
    ARENA_PUSH(g->b->arena, g->infos, (variable_info){m, owner, false});
}

static void pop_to(lowering *g, size_t count) { g->variables.count = g->infos.count = count; }

static size_t count_phi_registers(const lowering *g, const node *construct) {
    size_t count = 0;
    EACH_PHI_REGISTER(g, construct, phi, reg) count++;
    return count;
}

static inst *value_for(lowering *g, const node *phi, const node *value, int reg) {
    return facts_of(g->l, phi).varies ? in_lanes_of(g, value, reg) : held_in(g, value, 0);
}

/* The variables from outside a construct, and then its phis' values: a leave's, or those that a loop starts with. */
static inst **values_for(lowering *g, const node *construct, size_t outside, const node *leave) {
    g->passed.count = 0;
    for (size_t i = 0; i < outside; i++) ARENA_PUSH(g->b->arena, g->passed, g->variables.items[i]);
    EACH_PHI_REGISTER(g, construct, phi, reg) {
        inst *value = value_for(g, phi, leave ? leave->values.items[i] : phi->args[0], reg);
        ARENA_PUSH(g->b->arena, g->passed, value);
    }
    return g->passed.items;
}

static inst **values_of_leave(lowering *g, const node *leave) {
    const node *target = leave->target;
    return values_for(g, target, g->ends[target->id]->value_count - count_phi_registers(g, target), leave);
}

/* Takes what values_for() gave. */
static void take_values(lowering *g, const node *construct, size_t outside, inst **values) {
    memmove((void *)g->variables.items, (void *)values, outside * sizeof *values);
    EACH_PHI_REGISTER(g, construct, phi, reg) define_value(g, phi, reg, values[outside++]);
}

static inst *any_running(lowering *g) {
    return m_any(g->b, g->l->parts == 1 ? running(g, 0) : m_operate(g->b, N_OR, BOOLS, running(g, 0), running(g, 1)));
}

static bool may_find_lanes_waiting(const node *leave) {
    for (const node *c = leave->scope; c != leave->target; c = c->scope)
        if (c->code == N_LOOP) return true;
    return leave != leave->target->leaves.items[0];
}

static void lower_leave(lowering *g, const node *leave) {
    const node *target = leave->target;
    if (target->code == N_LOOP || !diverges(g, target))
        return m_jump(g->b, g->ends[target->id], values_of_leave(g, leave));
    size_t at = g->ends[target->id]->value_count - (size_t)g->l->parts - count_phi_registers(g, target);
    bool blends = may_find_lanes_waiting(leave);
    EACH_PHI_REGISTER(g, target, phi, reg) {
        inst *value = value_for(g, phi, leave->values.items[i], reg), **own = &g->variables.items[at++];
        if (phi->type == F_BOOL) /* each lane leaves once, and until then its truth is false */
            *own = m_operate(g->b, N_OR, BOOLS, *own, m_operate(g->b, N_AND, BOOLS, running(g, reg), value));
        else
            *own = blends ? m_pick(g->b, mode_of(g, phi), mask_of(g, phi, reg), value, *own) : value;
    }
    for (int part = 0; g->l->facts[target->id].is_bypassed && part < g->l->parts; part++, at++)
        g->variables.items[at] = m_operate(g->b, N_OR, BOOLS, g->variables.items[at], running(g, part));
    m_jump(g->b, g->ends[g->waiting->id], g->variables.items);
}

/* Parking no lanes does no harm, so a leave for a block that diverges needs no test first. */
static bool only_parks(const lowering *g, const node *n) { return n && n->code == N_LEAVE && diverges(g, n->target); }

/* The last variables are the lanes that wait at its end. Returns whether anything gets there. */
static bool gather_waiting(lowering *g, const node *construct) {
    const node *outer = g->waiting;
    size_t parts = (size_t)g->l->parts;
    g->waiting = construct;
    lower_list(g, construct->body);
    g->waiting = outer;
    if (!m_place(g->b, g->ends[construct->id], g->variables.items)) return false;
    memcpy((void *)g->variables.items, (void *)(g->variables.items + g->variables.count - parts),
           parts * sizeof(inst *));
    return true;
}

static void go_on_if_any(lowering *g, const node *construct) {
    if (g->waiting && !only_parks(g, construct->next))
        m_jump_if(g->b, any_running(g), false, g->ends[g->waiting->id], g->variables.items);
}

static void lower_varying_if(lowering *g, const node *n) {
    m_builder *b = g->b;
    size_t outside = g->variables.count;
    for (int part = 0; part < g->l->parts; part++) {
        inst *test = b->at ? held_in(g, n->args[0], part) : NULL, *mask = running(g, part);
        if (test) g->variables.items[part] = m_operate(b, N_AND, BOOLS, mask, test);
        push(g, test ? m_operate(b, N_AND, BOOLS, mask, m_not(b, BOOLS, test)) : NULL, BOOLS, n);
    }
    g->ends[n->id] = m_label(b, g->variables.count);
    if (b->at && !only_parks(g, n->body) && !g->l->facts[n->id].is_untested)
        m_jump_if(b, any_running(g), false, g->ends[n->id], g->variables.items);
    if (gather_waiting(g, n)) go_on_if_any(g, n);
    pop_to(g, outside);
}

static bool leaves_loop(const lowering *g, const node *n) {
    const node *last = g->l->flat.nodes.items[n->last_id];
    return g->loop && last->code == N_LEAVE && last->target->id < g->loop->id;
}

static void lower_uniform_if(lowering *g, const node *n) {
    m_builder *b = g->b;
    inst *test = b->at ? held_in(g, n->args[0], 0) : NULL;
    uint64_t truth;
    bool is_known = test && m_is_number(b, test, F_BOOL, &truth), is_exit = !is_known && leaves_loop(g, n);
    if (test && !is_known && n->body && n->body->code == N_LEAVE && !diverges(g, n->body->target))
        return m_jump_if(b, test, true, g->ends[n->body->target->id], values_of_leave(g, n->body));
    block *past = m_label(b, g->variables.count);
    if (is_known && !truth) m_jump(b, past, g->variables.items);
    if (test && !is_known) m_jump_if(b, test, false, past, g->variables.items);
    b->remoteness += is_exit;
    if (is_exit && b->at) m_split(b);
    lower_list(g, n->body);
    b->remoteness -= is_exit;
    m_place(b, past, g->variables.items);
}

static void lower_block(lowering *g, const node *n) {
    m_builder *b = g->b;
    facts known = g->l->facts[n->id];
    size_t outside = g->variables.count;
    if (!known.diverges) {
        block *end = g->ends[n->id] = m_label(b, outside + count_phi_registers(g, n));
        lower_list(g, n->body);
        inst **values = ARENA_NEW(b->arena, inst *, end->value_count);
        if (m_place(b, end, values)) take_values(g, n, outside, values);
        return;
    }
    EACH_PHI_REGISTER(g, n, phi, reg) push(g, m_number(b, mode_of(g, phi), 0), mode_of(g, phi), n);
    /* If no lane gets past its end, those that enter are those that come out. */
    for (int part = 0; part < g->l->parts; part++) {
        push(g, known.is_bypassed ? m_number(b, BOOLS, 0) : running(g, part), BOOLS, n);
        g->infos.items[g->infos.count - 1].is_fixed = !known.is_bypassed;
    }
    g->ends[n->id] = m_label(b, g->variables.count);
    if (gather_waiting(g, n)) {
        take_values(g, n, outside, g->variables.items);
        if (known.is_bypassed) go_on_if_any(g, n);
    }
    pop_to(g, outside);
}

/* ---- Loops ---- */

static bool is_left_from(const node *block, const node *loop) {
    size_t low = 0, high = block->leaves.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (block->leaves.items[middle]->id < loop->id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < block->leaves.count && encloses(loop, block->leaves.items[low]);
}

/* After a barrier all variables are new, so none may go round its loop as it came in. */
static bool *find_changes(const lowering *g, const node *loop, size_t count) {
    bool *changes = ARENA_NEW(g->b->arena, bool, count);
    size_t parts = (size_t)g->l->parts;
    for (size_t i = parts; i < count; i++) {
        const variable_info *own = i < g->infos.count ? &g->infos.items[i] : NULL;
        bool loses_lanes = own && (has_barrier(g, loop) || is_left_from(own->owner, loop));
        changes[i] = !own || has_barrier(g, loop) || (loses_lanes && !own->is_fixed);
        for (size_t part = 0; loses_lanes && part < parts; part++) changes[part] = true;
    }
    return changes;
}

static bool stops_each_round(const node *loop) {
    for (const node *n = loop->body; n; n = n->next)
        if (n->code == N_BARRIER) return !loop->leaves.count || loop->leaves.items[0]->id > n->id;
    return false;
}

static void lower_from_top(lowering *g, const node *n, inst **values, size_t count) {
    m_builder *b = g->b;
    bool is_straight = g->place->before_phase && stops_each_round(n), is_whole = !has_barrier(g, n);
    block *before = g->before_loops, *header = NULL;
    if (is_whole && !before) g->before_loops = b->at;
    /* With no other variables the masks equal the gang's first ones, and only those are there after a barrier. */
    for (int part = 0; !is_whole && g->variables.count == (size_t)g->l->parts && part < g->l->parts; part++)
        values[part] = g->place->masks[part];
    if (!is_straight)
        header = g->ends[n->id] =
            m_begin_loop(b, count, values, find_changes(g, n, count), is_whole ? NULL : g->dispatch);
    take_values(g, n, g->variables.count, values);
    lower_list(g, n->body);
    if (header) m_end_loop(b, header);
    g->before_loops = before;
}

static void lower_loop(lowering *g, const node *n) {
    const node *outer = g->loop;
    size_t count = g->variables.count + count_phi_registers(g, n);
    g->loop = n;
    if (g->b->at) {
        lower_from_top(g, n, values_for(g, n, g->variables.count, NULL), count);
    } else {
        block *top = g->ends[n->id] = m_label(g->b, count);
        inst **values = ARENA_NEW(g->b->arena, inst *, count);
        lower_list(g, n->body);
        if (m_place(g->b, top, values)) lower_from_top(g, n, values, count);
    }
    g->loop = outer;
}

/* ---- Barriers ---- */

static memory where_kept(const lowering *g, size_t variable) {
    return (memory){g->place->frame,
                    .displacement = g->place->layout->variables_at + (int32_t)variable * g->b->vector_bytes};
}

/* Outside blocks that diverge, the masks are still what the gang starts with. */
static void lower_barrier(lowering *g, const node *n) {
    m_builder *b = g->b;
    int32_t number = g->place->layout->at[n->id];
    size_t kept = g->variables.count > (size_t)g->l->parts ? g->variables.count : 0;
    for (size_t i = 0; b->at && i < kept; i++)
        m_store(b, bytes_for(b, g->infos.items[i].mode), where_kept(g, i), g->variables.items[i]);
    m_jump(b, g->stop, &(inst *){m_number(b, F_U32, (uint64_t)number)});
    block *resume = g->resumes[number];
    g->resumes[number] = NULL;
    if (!resume || !m_place(b, resume, NULL)) return;
    for (int part = 0; part < g->l->parts; part++) g->variables.items[part] = g->place->masks[part];
    for (size_t i = 0; i < kept; i++) {
        mode m = g->infos.items[i].mode;
        g->variables.items[i] = m_load(b, bank_for(b, m), bytes_for(b, m), where_kept(g, i));
    }
}

static void lower_fence(m_builder *b, const node *n) {
    if (same_text(n->name, "full_fence")) m_effect(b, (inst){.op = I_mfence});
    b->epoch++;
}

static void lower_list(lowering *g, const node *first) {
    for (const node *n = first; n; n = n->next) {
        if (!g->b->at && n->code != N_BARRIER && !(is_construct(n) && has_barrier(g, n))) continue;
        switch (n->code) {
        case N_LOAD:
        case N_STORE: lower_access(g, n); break;
        case N_ATOMIC: lower_atomic(g, n); break;
        case N_FENCE: lower_fence(g->b, n); break;
        case N_BARRIER: lower_barrier(g, n); break;
        case N_BLOCK: lower_block(g, n); break;
        case N_IF: (facts_of(g->l, n->args[0]).varies ? lower_varying_if : lower_uniform_if)(g, n); break;
        case N_LEAVE: lower_leave(g, n); break;
        case N_LOOP: lower_loop(g, n); break;
        default:
            if (g->is_needed[n->id]) lower_operation(g, n);
        }
    }
}

static void jump_by_number(lowering *g, inst *resume, uint32_t first, uint32_t last) {
    m_builder *b = g->b;
    if (first == last) return m_jump(b, g->resumes[first] = m_label(b, 0), NULL);
    uint32_t middle = first + (last - first) / 2;
    block *later = m_label(b, 0);
    m_jump_if(b, m_compare(b, N_ULE, F_U32, resume, m_number(b, F_U32, middle)), false, later, NULL);
    jump_by_number(g, resume, first, middle);
    m_place(b, later, NULL);
    jump_by_number(g, resume, middle + 1, last);
}

inst *lower_gang(const gang_place *place, const lanes_kernel *l, inst *resume) {
    m_builder *b = place->b;
    lowering g = start_lowering(place, l);
    block *start = b->at;
    uint64_t known;
    g.ends = ARENA_NEW(b->arena, block *, l->flat.nodes.count);
    g.resumes = ARENA_NEW(b->arena, block *, place->layout->barriers + 1);
    g.stop = m_label(b, 1);
    for (int part = 0; part < l->parts; part++) push(&g, place->masks[part], BOOLS, NULL);
    if (!m_is_number(b, resume, F_U32, &known))
        g.dispatch = start, jump_by_number(&g, resume, 0, place->layout->barriers);
    else if (known)
        jump_by_number(&g, resume, (uint32_t)known, (uint32_t)known);
    if (g.resumes[0]) m_place(b, g.resumes[0], NULL);
    lower_block(&g, l->flat.body);
    inst *next = m_number(b, F_U32, FINISHED);
    if (!m_place(b, g.stop, &next)) m_start_unreached(b, start);
    return next;
}
