/* Prints control. The masks m0, m1 and so on hold the running lanes, and code is only entered with at least one, unless
 * that does no harm.
 * Lanes that leave early wait at their block's end, with their values in its phis, while the others go on. */
#include "lang/emit/printer.h"

static void print_list(printer *p, const node *first);

static const char *held_mask(printer *p, const node *construct, int part) {
    return TEXT(p, "%sheld%u_%d", p->facts[construct->id].is_saved ? "f->" : "", construct->id, part);
}

static const char *any_running(printer *p) {
    const char *masks = "m0";
    for (int part = 1; part < p->parts; part++) masks = TEXT(p, "%s | m%d", masks, part);
    return TEXT(p, "any(%s)", masks);
}

static const char *value_for(printer *p, const node *phi, const node *value, int reg) {
    return facts_of(p->lanes, phi).varies ? vector_of(p, value, reg) : scalar_of(p, value);
}

static void define_phis(printer *p, const node *construct) {
    for (size_t i = 0; i < construct->values.count; i++) {
        const node *phi = construct->values.items[i];
        for (int reg = 0; phi && reg < registers_of(p->lanes, phi); reg++)
            define(p, phi, reg, phi->args[0] ? value_for(p, phi, phi->args[0], reg) : NULL);
    }
}

/* Phis may feed each other, so all are read before any is written. */
static void print_repeat(printer *p, const node *leave) {
    for (int writes = 0; writes < 2; writes++)
        for (size_t i = 0; i < leave->values.count; i++) {
            const node *phi = leave->target->values.items[i];
            for (int reg = 0; phi && reg < registers_of(p->lanes, phi); reg++)
                if (writes)
                    print_line(p, "%s = next%u_%d;", name_of(p, phi, reg), phi->id, reg);
                else
                    print_line(p, "%s next%u_%d = %s;", type_name(phi->type, facts_of(p->lanes, phi).varies, false),
                               phi->id, reg, value_for(p, phi, leave->values.items[i], reg));
        }
}

static bool may_find_lanes_waiting(const node *leave) {
    for (const node *c = leave->scope; c != leave->target; c = c->scope)
        if (c->code == N_LOOP) return true;
    return leave != leave->target->leaves.items[0];
}

static void print_leave(printer *p, const node *leave) {
    facts block = p->facts[leave->target->id];
    bool blends = block.diverges && may_find_lanes_waiting(leave);
    for (size_t i = 0; i < leave->values.count; i++) {
        const node *phi = leave->target->values.items[i];
        for (int reg = 0; phi && reg < registers_of(p->lanes, phi); reg++) {
            const char *name = name_of(p, phi, reg), *value = value_for(p, phi, leave->values.items[i], reg);
            if (blends)
                value = TEXT(p, "pick_%s(%s, %s, %s)", type_name(phi->type, true, false), mask_for(p, phi, reg), value,
                             name);
            print_line(p, "%s = %s;", name, value);
        }
    }
    for (int part = 0; block.diverges && block.is_bypassed && part < p->parts; part++)
        print_line(p, "%s |= m%d;", held_mask(p, leave->target, part), part);
    const node *next = block.diverges ? p->waiting : leave->target;
    if (next != leave->scope) print_line(p, "goto end%u;", next->id);
}

/* Parking no lanes does no harm, so a leave for a block that diverges needs no test first. */
static bool only_parks(const printer *p, const node *n) {
    return n && n->code == N_LEAVE && p->facts[n->target->id].diverges;
}

static void resume_held(printer *p, const node *construct, bool may_be_none) {
    for (int part = 0; part < p->parts; part++) print_line(p, "m%d = %s;", part, held_mask(p, construct, part));
    if (may_be_none && p->waiting && !only_parks(p, construct->next))
        print_line(p, "if (!%s) goto end%u;", any_running(p), p->waiting->id);
}

static void print_body(printer *p, const node *construct, const char *opening, bool lanes_wait) {
    const node *outer = p->waiting;
    if (lanes_wait) p->waiting = construct;
    if (opening) print_line(p, "%s{", opening);
    p->depth += opening != NULL;
    print_list(p, construct->body);
    p->depth -= opening != NULL;
    if (opening) print_line(p, "}");
    p->waiting = outer;
}

static void print_if(printer *p, const node *n) {
    const node *test = n->args[0];
    if (!facts_of(p->lanes, test).varies) return print_body(p, n, TEXT(p, "if (%s) ", scalar_of(p, test)), false);
    for (int part = 0; part < p->parts; part++) {
        define_variable(p, "vbit", held_mask(p, n, part), TEXT(p, "m%d & ~%s", part, name_of(p, test, part)));
        print_line(p, "m%d &= %s;", part, name_of(p, test, part));
    }
    print_body(p, n, only_parks(p, n->body) || p->facts[n->id].is_untested ? NULL : TEXT(p, "if (%s) ", any_running(p)),
               true);
    print_line(p, "end%u:;", n->id);
    resume_held(p, n, true);
}

void print_block(printer *p, const node *block) {
    facts known = p->facts[block->id];
    define_phis(p, block);
    /* If no lane gets past its end, those that enter are those that come out. */
    for (int part = 0; known.diverges && part < p->parts; part++)
        define_variable(p, "vbit", held_mask(p, block, part),
                        known.is_bypassed ? "splat_vbit(0)" : TEXT(p, "m%d", part));
    print_body(p, block, p->is_cuda ? "" : NULL, known.diverges); /* C++ lets no goto cross a declaration */
    print_line(p, "end%u:;", block->id);
    if (known.diverges) resume_held(p, block, known.is_bypassed);
}

/* Outside blocks that diverge, the masks are still what the gang starts with. */
static void print_barrier(printer *p, const node *n) {
    if (p->is_cuda) return print_line(p, "__syncthreads();");
    int masks = 0;
    for (const node *c = n->scope; c; c = c->scope) masks = p->facts[c->id].diverges ? p->parts : masks;
    p->barriers++;
    for (int part = 0; part < masks; part++) print_line(p, "f->m%d = m%d;", part, part);
    print_line(p, "return %u;", p->barriers);
    print_line(p, "resume%u:;", p->barriers);
    for (int part = 0; part < masks; part++) print_line(p, "m%d = f->m%d;", part, part);
}

static void print_list(printer *p, const node *first) {
    for (const node *n = first; n; n = n->next) {
        p->at = n->at;
        switch (n->code) {
        case N_LOAD:
        case N_STORE:
        case N_ATOMIC: (p->is_cuda ? print_cuda_access : print_access)(p, n); break;
        case N_FOLD: define(p, n, 0, fold_of(p, n)); break;
        case N_FENCE: print_line(p, "%s();", n->name); break;
        case N_BARRIER: print_barrier(p, n); break;
        case N_BLOCK: print_block(p, n); break;
        case N_IF: print_if(p, n); break;
        case N_LEAVE: (n->target->code == N_LOOP ? print_repeat : print_leave)(p, n); break;
        case N_LOOP:
            define_phis(p, n);
            print_body(p, n, "for (;;) ", false);
            break;
        default: print_operation(p, n);
        }
    }
}
