/* OpenCL C has constants only at file scope. This finds what must move there from a function's body, and gives it new
 * names that hold where the old ones did. */
#include "gen/gen.h"

typedef struct inner {
    section *section;
    declared_names names;
    const token *block_end;
} inner;

typedef LIST(inner) inner_list;

static bool is_static(const token *t) {
    while (is_type_word(t) || is_c_name(t) || takes_operand(t)) t = (takes_operand(t) ? closing_bracket(t + 1) : t) + 1;
    return t->word->code == K_STATIC;
}

static bool starts_statement(const token *t) {
    int code = t[-1].word->code;
    return code == '{' || code == '}' || code == ';' || code == ':';
}

/* The body's statics, which are wanted, and its types, which may become so. */
static inner_list list_declarations(generator *g, const section *s) {
    inner_list all = {0};
    LIST(const token *) blocks = {0};
    ARENA_PUSH(g->arena, blocks, s->body);
    for (const token *t = s->body + 1; t < s->end - 1; t++) {
        if (t->word->code == '{') ARENA_PUSH(g->arena, blocks, t);
        if (t->word->code == '}' && !--blocks.count) break;
        if (!starts_statement(t) || !(is_static(t) || is_tagged(t) || t->word->code == K_TYPEDEF)) continue;
        inner found = {0};
        found.section = scan_section(g, t, &found.names);
        found.section->is_wanted = is_static(t);
        if (found.section->is_wanted && found.section->kind != SECTION_CONSTANTS)
            error_at(g->arena, t->at,
                     "a static variable lives on the host. Make it const (and no pointer), or pass it to the kernel.");
        if (found.section->kind > SECTION_CONSTANTS || found.section->end >= s->end) continue;
        found.block_end = closing_bracket(blocks.items[blocks.count - 1]);
        ARENA_PUSH(g->arena, all, found);
        t = found.section->end - 1;
    }
    return all;
}

/* Wants the innermost declaration that `t` can see, if there is one. */
static bool want_declaration(inner_list visible, const token *t) {
    for (size_t i = visible.count; i-- > 0;) {
        const inner *d = &visible.items[i];
        for (size_t k = 0; t < d->block_end && k < d->names.count; k++)
            if (d->names.items[k].token->word == t->word && d->names.items[k].is_tag == is_tagged(t - 1))
                return d->section->is_wanted = true;
    }
    return false;
}

static bool is_declared_here(const token *t) {
    bool follows_type = is_c_name(t - 1) || (is_type_word(t - 1) && t[-1].word->code < K_STRUCT);
    return follows_type && !is_c_name(t + 1);
}

/* At file scope the name would mean something else. */
static void refuse_variable(generator *g, const section *s, const token *use) {
    for (const token *t = s->name + 1; t < use; t++)
        if (t->word == use->word && is_declared_here(t))
            error_at(g->arena, use->at,
                     "on a device, a static constant cannot depend on the variable '%s'. Make that static too.",
                     use->word->text);
}

static void want_dependencies(generator *g, const section *s, inner_list visible) {
    const section *own = visible.items[visible.count - 1].section;
    for (const token *t = own->first; t < own->end; t++)
        if (is_c_name(t) && !is_member_name(own, t) && !is_declared_here(t) && !want_declaration(visible, t) &&
            section_named(g, t->word, false))
            refuse_variable(g, s, t);
}

hoisting plan_hoisting(generator *g, const section *s) {
    hoisting plan = {0};
    inner_list all = list_declarations(g, s);
    for (inner_list visible = all; visible.count; visible.count--)
        if (visible.items[visible.count - 1].section->is_wanted) want_dependencies(g, s, visible);
    for (size_t i = 0; i < all.count; i++) {
        const inner *d = &all.items[i];
        if (!d->section->is_wanted) continue;
        ARENA_PUSH(g->arena, plan.declarations, d->section);
        for (size_t k = 0; k < d->names.count; k++) {
            const token *name = d->names.items[k].token;
            ARENA_PUSH(g->arena, plan.names,
                       (local_name){name, d->block_end, d->names.items[k].is_tag, fresh_name(g, name->word)});
        }
    }
    return plan;
}
