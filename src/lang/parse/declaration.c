/* Declarations of variables, typedefs and functions. */
#include "lang/parse/parser.h"

variable *new_variable(parser *p, const declarator *d) {
    variable *v = ARENA_NEW(p->arena, variable, 1);
    *v = (variable){.name = d->name ? d->name->word : NULL,
                    .token = d->name ? d->name : p->next,
                    .type = d->type,
                    .quals = d->quals};
    v->quals.alignment = MAX(v->quals.alignment, d->attributes.alignment);
    return v;
}

static symbol *declared_here(parser *p, const token *name) {
    symbol *s = name->word->symbol;
    return s && s->scope == p->scope ? s : NULL;
}

static void declare_typedef(parser *p, const declarator *d) {
    const symbol *earlier = declared_here(p, d->name);
    if (earlier && earlier->type && same_type(earlier->type, d->type)) return;
    symbol *s = declare(p, d->name, false);
    s->type = d->type;
    s->quals = d->quals;
    if (d->attributes.alignment) s->quals.alignment = d->attributes.alignment;
    if (d->type->kind == T_STRUCT && !d->type->name) ((type *)d->type)->name = d->name->word->text;
}

static bool same_params(const type *a, const type *b) {
    if (a->params.count != b->params.count) return false;
    for (size_t i = 0; i < a->params.count; i++)
        if (!identical_type(a->params.items[i]->type, b->params.items[i]->type)) return false;
    return true;
}

/* A function that is declared in a block is the one that the file defines later, so its name outlives the block. */
static symbol *declare_at_file_scope(parser *p, const token *name) {
    if (!p->function) return declare(p, name, false);
    return name->word->symbol = arena_copy(p->arena, &(symbol){.name = name->word, .scope = 1}, sizeof(symbol));
}

static function *declare_function(parser *p, const declarator *d) {
    if (!d->params.open) REJECT(p, d->name, "a function cannot be declared through a typedef");
    function *known = NULL, *f = NULL;
    for (const symbol *s = d->name->word->symbol; s && !known; s = s->shadowed) known = s->function;
    for (f = known; f && !same_params(f->type, d->type);) f = f->overload;
    if (f ? !same_type(f->type->element, d->type->element) : known && !d->attributes.overloadable)
        REJECT(p, d->name, "'%s' was declared differently on line %u", d->name->word->text, known->token->at.line);
    if (!f && p->function && d->name->word->symbol)
        REJECT(p, d->name, "declare '%s' outside this function", d->name->word->text);
    if (!f) {
        f = ARENA_NEW(p->arena, function, 1);
        *f = (function){.name = d->name->word,
                        .token = d->name,
                        .type = d->type,
                        .overload = known,
                        .is_overloadable = d->attributes.overloadable};
        ARENA_PUSH(p->arena, p->tree.functions, f);
        (known ? d->name->word->symbol : declare_at_file_scope(p, d->name))->function = f;
    }
    f->is_kernel |= d->is_kernel;
    if (d->attributes.of_kernel) f->attributes = d->attributes.of_kernel;
    if (d->attributes.required_local[0])
        memcpy(f->required_local, d->attributes.required_local, sizeof f->required_local);
    ARENA_PUSH(p->arena, f->declarations, d->params);
    return f;
}

static void check_kernel(parser *p, const function *f) {
    if (f->type->element->kind != T_VOID) MISTAKE(p, f->token, "a kernel must return void");
    for (size_t i = 0; i < f->type->params.count; i++) {
        const variable *param = f->type->params.items[i];
        if (is_pointer(param->type) && param->type->pointee.space == SPACE_PRIVATE)
            REJECT(p, param->token, "a kernel's pointer parameter must be global, constant or local");
        reject_long_long(p, param->token, param->quals.is_long_long);
        if (param->type->size > MOST_VALUE_BYTES)
            REJECT(p, param->token, "this parameter is larger than the limit of %d bytes. Pass a pointer.",
                   MOST_VALUE_BYTES);
        if (param->type->kind == T_BOOL || param->type->kind == T_EVENT)
            REJECT(p, param->token, "a kernel cannot take a %s", param->type->name);
    }
}

static void define_function(parser *p, function *f, const declarator *d) {
    if (p->function) MISTAKE(p, d->name, "a function cannot be defined inside another. Is a '}' missing?");
    if (f->body) REJECT(p, d->name, "'%s' is defined twice", f->name->text);
    f->type = d->type;
    f->token = d->name;
    if (f->type->element->size < 0) REJECT(p, d->name, "the size of this function's result is not known");
    if (f->is_kernel) check_kernel(p, f);
    parse_body(p, f);
}

/* Constants are often built on others. Folding each once keeps a chain of them cheap to evaluate. */
static void fold_initial(parser *p, variable *v) {
    if (!is_number(lane_type(v->type)) || v->initials.count != 1 || !(v->quals.is_const || v->is_static)) return;
    expr **value = &v->initials.items[0].value;
    folded_lane *lanes = ARENA_NEW(p->arena, folded_lane, lanes_of(v->type));
    for (int i = 0; i < lanes_of(v->type); i++) lanes[i].is_known = evaluate_constant(*value, i, &lanes[i].value);
    v->folded = lanes;
    if (is_integer(v->type) && !(*value)->varies_by_driver && lanes->is_known)
        *value = integer_expr(p, v->type, lanes->value.integer, (*value)->first);
}

static stmt *declare_variable(parser *p, const declarator *d) {
    const symbol *earlier = declared_here(p, d->name), *visible = d->name->word->symbol;
    if (d->is_extern && p->function && visible && visible->variable && visible->scope == 1) return NULL;
    variable *v = new_variable(p, d);
    if (!p->function && earlier && earlier->variable && !earlier->variable->initials.count) {
        *earlier->variable = *v; /* the definition of what was declared extern */
        v = earlier->variable;
    } else if (!d->is_extern || !earlier || !earlier->variable) {
        declare(p, d->name, false)->variable = v;
    }
    if (!p->function && v->type->kind == T_SAMPLER && v->quals.space != SPACE_CONSTANT) {
        v->quals.space = SPACE_CONSTANT;
        ARENA_PUSH(p->arena, p->tree.respellings, (respelling){d->source.specifiers, NULL});
    }
    v->is_static = v->quals.space == SPACE_CONSTANT;
    if (!p->function && !v->is_static) REJECT(p, d->name, "a variable outside a function must be 'constant'");
    if (v->quals.space == SPACE_GLOBAL) REJECT(p, d->name, "only what a pointer points to can be 'global'");
    if (d->is_extern && p->function) REJECT(p, d->name, "declare '%s' outside this function", v->name->text);
    if (v->quals.space == SPACE_LOCAL && next_code(p) == '=')
        REJECT(p, d->name, "a 'local' variable cannot be initialised");
    if (v->quals.is_long_long) v->wide_bit = SHARED_WIDE_BIT; /* its initialiser may name it */
    if (accept(p, '=')) parse_initialiser(p, v);
    if (v->quals.is_long_long) declare_long_long(p, v);
    for (size_t i = 0; v->is_static && i < v->initials.count; i++)
        v->varies_by_driver |= v->initials.items[i].value->varies_by_driver;
    fold_initial(p, v);
    if ((v->type->size < 0 && !d->is_extern) || v->type->kind == T_VOID)
        REJECT(p, d->name, "the size of '%s' is not known", v->name->text);
    if (v->is_static) {
        if (v->type->size <= MOST_CONSTANT_BYTES - p->constant_bytes) v->bytes = evaluate_initials(p->arena, v);
        ARENA_PUSH(p->arena, p->tree.statics, v);
        if (v->bytes) p->constant_bytes += v->type->size;
        return NULL;
    }
    stmt *s = new_stmt(p, S_DECLARE, d->name);
    s->variable = v;
    return s;
}

static void parse_static_assert(parser *p, const token *keyword) {
    expect(p, '(');
    bool holds = parse_constant(p);
    size_t length;
    const char *text = accept(p, ',') ? parse_strings(p, &length) : "";
    if (!holds) REJECT(p, keyword, "static assertion failed: %s", text);
    expect(p, ')');
    expect(p, ';');
}

static tree_mark mark_of(const tree *t) { return (tree_mark){t->unknowns.count, t->conversions.count, t->calls.count}; }

/* Returns whether that ends the declaration. */
static bool parse_function(parser *p, const declarator *d, tree_mark start) {
    function *f = declare_function(p, d);
    if (next_code(p) == '{')
        define_function(p, f, d);
    else if (p->function || d->source.declarator != d->source.specifiers_end || !accept(p, ';'))
        return false;
    declared_function whole = {f, d->type, d->source.specifiers, d->name, last_taken(p), start, mark_of(&p->tree)};
    ARENA_PUSH(p->arena, p->tree.declared, whole);
    f->declared_apart++;
    return true;
}

stmt *parse_declaration(parser *p) {
    stmt *first = NULL, **link = &first;
    if (next_code(p) == K_STATIC_ASSERT) {
        parse_static_assert(p, advance(p));
        return NULL;
    }
    tree_mark start = mark_of(&p->tree);
    declarator specifiers = parse_specifiers(p);
    if (accept(p, ';')) return NULL;
    specifiers.source.is_in_list = true;
    do {
        specifiers.source.declarator = p->next;
        declarator d = parse_declarator(p, specifiers);
        if (!d.name) reject_next(p, "a name");
        if (d.is_typedef) {
            declare_typedef(p, &d);
        } else if (d.type->kind == T_FUNCTION) {
            if (parse_function(p, &d, start)) return NULL;
        } else if ((*link = declare_variable(p, &d))) {
            link = &(*link)->next;
        }
    } while (accept(p, ','));
    expect(p, ';');
    return first;
}
