#include "lang/walk.h"

void walk_initials(const variable *v, visitor visit, void *user) {
    for (size_t i = 0; i < v->initials.count; i++) visit(user, v->initials.items[i].value);
}

void walk_statements(const stmt *s, visitor visit, void *user) {
    for (; s; s = s->next) {
        if (s->value) visit(user, s->value);
        if (s->step) visit(user, s->step);
        if (s->variable) walk_initials(s->variable, visit, user);
        walk_statements(s->body, visit, user);
        walk_statements(s->otherwise, visit, user);
    }
}

void walk_parts(const expr *e, visitor visit, void *user) {
    if (e->kind == E_BLOCK) walk_statements(e->block, visit, user);
    if (e->kind == E_LITERAL) walk_initials(e->variable, visit, user);
    if (e->left) visit(user, e->left);
    if (e->right) visit(user, e->right);
    if (e->other) visit(user, e->other);
    for (size_t i = 0; i < e->args.count; i++) visit(user, e->args.items[i]);
}

const expr *indexed_vector(const expr *e) {
    if (e->kind != E_DEREF || e->left->kind != E_OFFSET || e->left->left->kind != E_CONVERT) return NULL;
    const expr *address = e->left->left->left;
    return address->kind == E_ADDRESS && is_vector(address->left->type) && address->first == address->left->first
               ? address->left
               : NULL;
}

assignment_text spell_assignment(arena *a, const expr *e) {
    const expr *target = e->left, *value = e->right;
    writer lanes = {.arena = a};
    write_text(&lanes, target->kind == E_SWIZZLE ? ".s" : "");
    for (int i = 0; target->kind == E_SWIZZLE && i < target->lanes.count; i++)
        write_format(&lanes, "%x", (unsigned)target->lanes.index[i]);
    assignment_text text = {target->first, target->last + 1,
                            value->last,   target->kind == E_SWIZZLE ? target->left : target,
                            lanes.text,    .operand = value};
    if (!e->updates) return text;
    while (value->kind == E_CONVERT) value = value->left;
    text.operation = value;
    text.operand = value->right;
    if (!e->yields_old && text.operand->first > target->last) return text;
    text.op = text.operand->first;
    text.operand = NULL;
    text.first = MIN(text.op, target->first);
    text.last = MAX(text.op, target->last);
    return text;
}
