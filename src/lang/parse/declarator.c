/* Specifiers, declarators and attributes: everything that spells a type. */
#include "lang/parse/parser.h"

static bool names_type(const token *t) { return t->word->symbol && t->word->symbol->type; }

bool starts_named_type(const token *t) {
    return (t->word->code >= K_VOID && t->word->code <= K_ATTRIBUTE) || names_type(t);
}
bool starts_type(const token *t) { return starts_named_type(t) || is_generic_word(t); }

static bool parse_qualifier(parser *p, declarator *d) {
    switch (next_code(p)) {
    case K_ATTRIBUTE: parse_attributes(p, &d->attributes); return true;
    case K_ALIGNAS:
        advance(p);
        parse_alignas(p, &d->attributes);
        return true;
    case K_CONST: d->quals.is_const = true; break;
    case K_VOLATILE: d->quals.is_volatile = true; break;
    case K_GLOBAL: d->quals.space = SPACE_GLOBAL; break;
    case K_LOCAL: d->quals.space = SPACE_LOCAL; break;
    case K_CONSTANT: d->quals.space = SPACE_CONSTANT; break;
    case K_PRIVATE: d->quals.says_private = true; break;
    case K_READ_WRITE:
    case K_WRITE_ONLY: d->quals.write_only = true; break;
    case K_READ_ONLY:
    case K_RESTRICT: break;
    default:
        if (!is_generic_word(p->next)) return false;
        note_generic_word(p);
    }
    advance(p);
    return true;
}

static void adopt(declarator *d, const type *t, qualifiers quals) {
    d->type = t;
    d->quals.space = MAX(d->quals.space, quals.space);
    d->quals.is_const |= quals.is_const;
    d->quals.is_volatile |= quals.is_volatile;
    d->quals.says_private |= quals.says_private;
    d->quals.write_only |= quals.write_only;
    d->quals.is_long_long = quals.is_long_long;
    d->quals.alignment = quals.alignment;
}

static void parse_typeof(parser *p, declarator *d) {
    expect(p, '(');
    if (starts_type(p->next)) {
        declarator named = parse_type_name(p);
        adopt(d, named.type, named.quals);
    } else {
        expr *e = parse_expression(p);
        reject_long_long(p, e->first, e->is_long_long);
        ARENA_PUSH(p->arena, p->tree.unevaluated, e);
        adopt(d, e->type, e->quals);
    }
    expect(p, ')');
}

#define SEEN(keyword) (1U << ((keyword)-K_VOID))

static const type *type_of_keywords(parser *p, unsigned seen) {
    bool sign = !(seen & SEEN(K_UNSIGNED));
    switch (seen & ~(SEEN(K_SIGNED) | SEEN(K_UNSIGNED) | SEEN(K_INT))) {
    case 0: return integer_type(4, sign);
    case SEEN(K_CHAR): return integer_type(1, sign);
    case SEEN(K_SHORT): return integer_type(2, sign);
    case SEEN(K_LONG): return integer_type(8, sign);
    case SEEN(K_VOID): return scalar_type(T_VOID);
    case SEEN(K_BOOL): return scalar_type(T_BOOL);
    case SEEN(K_FLOAT): return scalar_type(T_FLOAT);
    case SEEN(K_DOUBLE): return scalar_type(T_DOUBLE);
    default: REJECT(p, p->next - 1, "these words do not make a type");
    }
}

declarator parse_specifiers(parser *p) {
    declarator d = {.source.specifiers = p->next};
    unsigned seen = 0;
    nest(p);
    for (;;) {
        int code = next_code(p);
        if (parse_qualifier(p, &d)) continue;
        if (code >= K_VOID && code <= K_TYPEOF && (d.type || (code > K_UNSIGNED && seen)))
            MISTAKE(p, p->next, "a second type in one declaration. Is a ';' missing before it?");
        if (code == K_STRUCT || code == K_UNION)
            d.type = parse_record(p);
        else if (code == K_ENUM)
            d.type = parse_enum(p);
        else if (accept(p, K_TYPEOF))
            parse_typeof(p, &d);
        else if (code == K_LONG && seen & SEEN(K_LONG) && !d.quals.is_long_long) {
            const token *second = advance(p);
            ARENA_PUSH(p->arena, p->tree.second_longs, second);
            d.quals.is_long_long = true;
        } else if (code >= K_VOID && code <= K_UNSIGNED) {
            if (seen & SEEN(code))
                REJECT(p, p->next, "OpenCL C has no '%s %s'", p->next->word->text, p->next->word->text);
            seen |= SEEN(advance(p)->word->code);
        } else if (code >= K_TYPEDEF && code <= K_KERNEL) {
            d.is_typedef |= code == K_TYPEDEF;
            d.is_extern |= code == K_EXTERN;
            d.is_kernel |= code == K_KERNEL;
            advance(p);
        } else if (!d.type && !seen && names_type(p->next)) {
            const symbol *named = use_name(p, advance(p));
            adopt(&d, named->type, named->quals);
            p->tree.computes_halves |= has_halves(d.type) && (is_vector(d.type) || next_code(p) != '*');
        } else
            break;
    }
    unnest(p);
    if (seen) d.type = type_of_keywords(p, seen);
    /* Old compilers take a declaration with no type for an int. */
    if (!d.type && is_identifier(p->next) && (is_identifier(p->next + 1) || p->next[1].word->code == '*'))
        note_mistake(p, p->next);
    if (!d.type && is_identifier(p->next)) REJECT(p, p->next, "'%s' is not a type", p->next->word->text);
    if (!d.type) reject_next(p, "a type");
    d.source.specifiers_end = d.source.declarator = p->next;
    return d;
}

void check_type_depth(parser *p, const type *t) {
    check_depth(p, last_taken(p), "this type nests", t->depth, MOST_TYPE_DEPTH);
}

static void make_pointer(parser *p, declarator *d, const type *to) {
    reject_long_long(p, last_taken(p), d->quals.is_long_long);
    type *t = (type *)pointer_type(p->arena, to, d->quals);
    check_type_depth(p, t);
    d->source.star = last_taken(p);
    t->source = arena_copy(p->arena, &d->source, sizeof d->source);
    number_unknown(p, t);
    d->type = t;
    d->quals = (qualifiers){0};
}

static variable *parse_param(parser *p) {
    const token *first = p->next;
    declarator d = parse_declarator(p, parse_specifiers(p));
    if (d.type->kind == T_ARRAY) make_pointer(p, &d, d.type->element);
    if (d.type->kind == T_VOID || d.type->kind == T_FUNCTION)
        REJECT(p, first, "a parameter cannot be a %s", TEXT_OF(p, d.type));
    if (d.type->kind == T_IMAGE) d.quals.space = SPACE_PRIVATE;
    if (d.quals.space != SPACE_PRIVATE)
        REJECT(p, first, "only what a pointer parameter points to can be %s", space_name(d.quals.space));
    variable *param = new_variable(p, &d);
    param->is_param = true;
    param->wide_bit = d.quals.is_long_long ? SHARED_WIDE_BIT : 0;
    param->first = first;
    param->last = last_taken(p);
    if (d.name) declare(p, d.name, false)->variable = param;
    return param;
}

static void parse_params(parser *p, declarator *d) {
    type *f = ARENA_NEW(p->arena, type, 1);
    *f = (type){.kind = T_FUNCTION, .size = -1, .alignment = 1, .element = d->type};
    f->pointee.is_long_long = d->quals.is_long_long;
    if (d->type->kind == T_ARRAY || d->type->kind == T_FUNCTION)
        REJECT(p, p->next, "a function cannot return this type");
    d->params.open = expect(p, '(');
    open_scope(p);
    if (next_code(p) == K_VOID && p->next[1].word->code == ')')
        advance(p);
    else if (next_code(p) != ')')
        do {
            if (f->params.count == MOST_PARAMS)
                REJECT(p, p->next, "this function has more than the limit of %d parameters", MOST_PARAMS);
            variable *param = parse_param(p);
            ARENA_PUSH(p->arena, f->params, param);
        } while (accept(p, ','));
    close_scope(p);
    d->params.close = expect(p, ')');
    d->type = f;
}

static void parse_suffixes(parser *p, declarator *d) {
    if (next_code(p) == '(') return parse_params(p, d);
    const token *open = accept(p, '[');
    if (!open) return;
    reject_long_long(p, open, d->quals.is_long_long);
    for (declarator ignored = {0}; parse_qualifier(p, &ignored) || accept(p, K_STATIC);) continue;
    int64_t count = -1;
    if (next_code(p) != ']' && (count = parse_constant(p)) < 0) REJECT(p, open, "an array's length cannot be negative");
    expect(p, ']');
    nest(p);
    parse_suffixes(p, d);
    unnest(p);
    if (d->type->size < 0 || d->type->kind == T_VOID) REJECT(p, open, "an array's elements need a known size");
    if (count > ((int64_t)1 << 40) / MAX(d->type->size, 1)) REJECT(p, open, "this array is too large");
    d->type = array_type(p->arena, d->type, count);
    check_type_depth(p, d->type);
}

declarator parse_declarator(parser *p, declarator d) {
    nest(p);
    while (next_code(p) == '*') {
        if (d.type->kind == T_FUNCTION) REJECT(p, p->next, "OpenCL C has no function pointers");
        advance(p);
        make_pointer(p, &d, d.type);
        while (parse_qualifier(p, &d)) continue;
    }
    if (next_code(p) == '(' && p->next[1].word->code != ')' && !starts_type(p->next + 1)) {
        /* What follows the brackets applies first. */
        const token *inner = p->next + 1;
        skip_brackets(p);
        parse_suffixes(p, &d);
        const token *after = p->next;
        p->next = inner;
        d = parse_declarator(p, d);
        expect(p, ')');
        p->next = after;
    } else {
        if (is_identifier(p->next)) d.name = advance(p);
        parse_suffixes(p, &d);
    }
    parse_attributes(p, &d.attributes);
    reject_long_long(p, last_taken(p), d.attributes.lanes && d.quals.is_long_long);
    if (d.attributes.lanes && !(d.is_typedef && (d.type = vector_type(d.type, d.attributes.lanes))))
        REJECT(p, last_taken(p), "OpenCL C has no such vector type");
    unnest(p);
    return d;
}

declarator parse_cast_type(parser *p) {
    declarator d = parse_declarator(p, parse_specifiers(p));
    if (d.name) REJECT(p, d.name, "expected ')' before '%s'", d.name->word->text);
    return d;
}

declarator parse_type_name(parser *p) {
    declarator d = parse_cast_type(p);
    reject_long_long(p, last_taken(p), d.quals.is_long_long);
    return d;
}
