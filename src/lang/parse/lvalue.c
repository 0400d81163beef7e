/* Expressions that name storage, and assignment to them. */
#include "lang/parse/parser.h"

/* The variable that an lvalue is a part of, unless it goes through a pointer. */
static variable *root_variable(const expr *e) {
    while (e->kind == E_MEMBER || e->kind == E_SWIZZLE) e = e->left;
    return e->kind == E_VARIABLE || e->kind == E_LITERAL ? e->variable : NULL;
}

expr *refer_to(parser *p, expr_kind kind, variable *v, const token *at) {
    expr *e = integer_expr(p, v->type, 0, at);
    e->kind = kind;
    e->variable = v;
    e->quals = v->quals;
    if (p->has_one_space) e->quals.space = SPACE_PRIVATE;
    e->is_lvalue = true;
    e->is_long_long = v->quals.is_long_long;
    e->wide_sources = v->wide_bit;
    /* A constant's value is evaluated through its name. */
    for (size_t i = 0; i < v->initials.count &&
                       (kind == E_LITERAL || (v->initials.count == 1 && (v->quals.is_const || v->is_static)));
         i++) {
        const expr *value = v->initials.items[i].value;
        if (kind == E_LITERAL || value->depth < 64) deepen(p, e, value->depth);
        e->varies_by_driver |= value->varies_by_driver;
    }
    return e;
}

expr *make_temporary(parser *p, expr *value) {
    variable *v = new_variable(p, &(declarator){.type = value->type, .quals.is_const = true});
    ARENA_PUSH(p->arena, v->initials, (initial){0, value});
    return refer_to(p, E_LITERAL, v, value->first);
}

expr *make_address(parser *p, expr *e) {
    if (!e->is_lvalue || e->kind == E_SWIZZLE) REJECT(p, e->first, "this has no address");
    reject_long_long(p, e->first, e->is_long_long);
    variable *root = root_variable(e);
    if (root) root->address_taken = true;
    return new_expr(p, E_ADDRESS, pointer_type(p->arena, e->type, e->quals), e, NULL);
}

expr *make_deref(parser *p, expr *pointer) {
    pointer = value_of(p, pointer);
    const type *t = pointer->type;
    if (!is_pointer(t)) MISTAKE(p, pointer->first, "%s is not a pointer", TEXT_OF(p, t));
    if (t->element->kind == T_VOID || (t->element->size < 0 && t->element->kind != T_ARRAY))
        REJECT(p, pointer->first, "the size of what this points to is not known");
    expr *e = new_expr(p, E_DEREF, t->element, pointer, NULL);
    e->quals = t->pointee;
    e->is_lvalue = true;
    return e;
}

static expr *make_swizzle(parser *p, expr *base, lanes picked) {
    bool repeats = false;
    for (int i = 0; i < picked.count; i++) repeats |= memchr(picked.index, picked.index[i], (size_t)i) != NULL;
    bool is_lvalue = base->is_lvalue && !repeats;
    if (base->kind == E_SWIZZLE) {
        for (int i = 0; i < picked.count; i++)
            picked.index[i] = base->lanes.index[MIN(picked.index[i], base->lanes.count - 1)];
        base = base->left;
    }
    expr *e = new_expr(p, E_SWIZZLE, vector_type(base->type->element, picked.count), base, NULL);
    e->lanes = picked;
    e->quals = base->quals;
    e->is_lvalue = is_lvalue;
    return e;
}

expr *make_index(parser *p, const token *at, expr *base, expr *index) {
    if (!is_vector(base->type)) {
        if (!is_pointer(value_of(p, base)->type) && !is_pointer(value_of(p, index)->type))
            MISTAKE(p, at, "%s is not an array or a pointer", TEXT_OF(p, base->type));
        return make_deref(p, make_binary(p, at, OP_ADD, base, index));
    }
    constant lane;
    if (is_integer(index->type) && !index->varies_by_driver && evaluate_constant(index, 0, &lane) &&
        lane.integer >= 0 && lane.integer < base->type->count)
        return make_swizzle(p, base, (lanes){1, {(uint8_t)lane.integer}});
    if (!base->is_lvalue || base->kind == E_SWIZZLE) base = make_temporary(p, base);
    expr *first =
        convert_explicitly(p, make_address(p, base), pointer_type(p->arena, base->type->element, base->quals));
    return make_deref(p, make_binary(p, at, OP_ADD, first, index));
}

/* A vector of three has a fourth lane for .hi and .odd, whose value is undefined. */
static bool read_lanes(const char *text, int available, lanes *picked) {
    static const char *const halves[] = {"lo", "hi", "even", "odd"};
    for (int half = 0; half < 4; half++) {
        if (!same_text(text, halves[half])) continue;
        picked->count = (uint8_t)((available + 1) / 2);
        for (int i = 0; i < picked->count; i++)
            picked->index[i] = (uint8_t)(half < 2 ? half * picked->count + i : 2 * i + half - 2);
        return true;
    }
    bool numbered = (*text | 32) == 's';
    const char *names = numbered ? "0123456789abcdef" : strchr("xyzw", *text) ? "xyzw" : "rgba";
    for (text += numbered; *text; text++) {
        const char *found = strchr(names, numbered ? *text | 32 : *text);
        if (!found || found - names >= available || picked->count == 16) return false;
        picked->index[picked->count++] = (uint8_t)(found - names);
    }
    return true;
}

expr *make_member(parser *p, expr *base, const token *name) {
    lanes picked = {0};
    if (is_vector(base->type) && read_lanes(name->word->text, lanes_of(base->type), &picked) &&
        vector_type(base->type->element, picked.count))
        return make_swizzle(p, base, picked);
    const member *m = find_member(base->type, name->word);
    if (!m)
        MISTAKE(p, name, "%s has no member '%s'%s", TEXT_OF(p, base->type), name->word->text,
                is_pointer(base->type) ? ". Use '->'." : "");
    expr *e = new_expr(p, E_MEMBER, m->type, base, NULL);
    e->integer = m->offset;
    e->quals = m->quals;
    uint32_t around = base->quals.alignment ? base->quals.alignment : (uint32_t)base->type->alignment;
    while (e->quals.alignment > around || m->offset % MAX(e->quals.alignment, 1)) /* within something packed */
        e->quals.alignment /= 2;
    e->quals.space = base->quals.space;
    e->quals.unknown = base->quals.unknown;
    e->quals.is_const |= base->quals.is_const;
    e->quals.is_volatile |= base->quals.is_volatile;
    e->is_lvalue = base->is_lvalue;
    return e;
}

expr *make_assignment(parser *p, const token *at, operation op, expr *target, expr *value) {
    if (!target->is_lvalue || target->type->kind == T_ARRAY) MISTAKE(p, at, "this cannot be assigned to");
    if (target->quals.is_const || target->quals.space == SPACE_CONSTANT)
        MISTAKE(p, at, "this cannot be assigned to: it is %s", target->quals.is_const ? "const" : "in constant memory");
    variable *root = root_variable(target);
    if (root) root->is_assigned = true;
    bool is_stored = target->is_long_long && !is_counting(p, op, target, value);
    if (op != OP_NONE) {
        expr *current = integer_expr(p, target->type, 0, target->first);
        current->kind = E_CURRENT;
        current->is_long_long = target->is_long_long;
        current->wide_sources = target->is_long_long ? target->wide_sources : 0;
        value = make_binary(p, at, op, current, value);
    }
    expr *e = new_expr(p, E_ASSIGN, target->type, target, convert_implicitly(p, value, target->type));
    e->updates = op != OP_NONE;
    if (is_stored) store_long_long(p, target->wide_sources, e->right);
    if ((e->is_long_long = target->is_long_long)) e->wide_sources = target->wide_sources;
    return e;
}
