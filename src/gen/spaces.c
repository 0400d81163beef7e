/* Works out which memory each pointer points to. Places that one pointer may reach are united, as in Steensgaard's
 * analysis, and each call gets its callee anew, so a helper may serve several kinds of memory. */
#include "gen/gen.h"

enum { MOST_INSTANCES = 100000 };

typedef struct location {
    struct location *same;   /* towards the one that stands for the set */
    struct location *target; /* of the pointers that are stored here */
    const token *reason;     /* why its space is known; else NULL */
    address_space space;
} location;

typedef struct placed {
    const variable *variable;
    location *location;
} placed;

typedef struct walk {
    generator *g;
    instance *root, *own;
    const struct walk *caller;
    size_t *instances;
    LIST(placed) variables;
    location *result, *assigned;
} walk;

static location *set_of(location *l) {
    while (l->same) l = l->same = l->same->same ? l->same->same : l->same;
    return l;
}

address_space space_of(location *l) { return set_of(l)->space; }

static location *new_location(walk *w, address_space space, const token *reason) {
    return arena_copy(w->g->arena, &(location){.reason = reason, .space = space}, sizeof(location));
}

static location *unknown(walk *w) { return new_location(w, SPACE_PRIVATE, NULL); }

static location *target_of(walk *w, location *l) {
    l = set_of(l);
    return l->target ? l->target : (l->target = unknown(w));
}

static const char *describe(walk *w, const location *l) {
    static const char *const kinds[] = {[SPACE_PRIVATE] = "a work-item's own variable",
                                        [SPACE_GLOBAL] = "an array of the launch",
                                        [SPACE_CONSTANT] = "a constant",
                                        [SPACE_LOCAL] = "YOKE_LOCAL memory"};
    return FORMAT(w->g, "%s (line %u)", kinds[l->space], l->reason->at.line);
}

static location *unite(walk *w, location *a, location *b, const token *at) {
    if (!a || !b) return a ? a : b;
    if ((a = set_of(a)) == (b = set_of(b))) return a;
    if (a->reason && b->reason && a->space != b->space)
        error_at(w->g->arena, at->at,
                 "one pointer may point to %s or to %s, which devices keep apart. Use a pointer for each, and no "
                 "typedef for both.",
                 describe(w, a), describe(w, b));
    if (!a->reason) a->reason = b->reason, a->space = b->space;
    b->same = a;
    location *target = unite(w, a->target, b->target, at);
    set_of(a)->target = target;
    return a;
}

static bool lies_in(const token *t, const token *first, const token *last) { return t >= first && t <= last; }

static bool is_in_function(const walk *w, const token *t) {
    const token *all = w->g->device.items;
    return lies_in(t, all + w->own->section->respelled.first, all + w->own->section->respelled.end - 1);
}

static bool is_in_typedef(const generator *g, const token *t) {
    for (size_t i = 0; i < g->sections.count; i++) {
        const section *s = g->sections.items[i];
        if (s->kind == SECTION_TYPES && s->is_wanted &&
            lies_in(t, g->device.items + s->respelled.first, g->device.items + s->respelled.end))
            return true;
    }
    return false;
}

static void check_type(walk *w, const type *t, const token *at) {
    while (t->kind == T_ARRAY || is_pointer(t)) t = t->element;
    if (t->kind == T_STRUCT && holds_pointer(t))
        error_at(w->g->arena, at->at,
                 "%s holds a pointer, which means nothing on a device. Store an index, and pass the array as a "
                 "parameter of its own.",
                 t->name ? host_type_name(w->g, t) : "this struct");
}

/* Notes what each `*` of the type points to. One that a typedef spells is the same for all who use it. */
static void spell(walk *w, const type *t, location *holder, const token *at) {
    for (; t->kind == T_ARRAY || is_pointer(t); t = t->element) {
        if (!is_pointer(t)) continue;
        holder = target_of(w, holder);
        if (!t->source) continue;
        instance *owner = is_in_function(w, t->source->star) ? w->own : w->root;
        size_t i = 0;
        while (i < owner->pointers.count && owner->pointers.items[i].type != t) i++;
        if (i == owner->pointers.count) ARENA_PUSH(w->g->arena, owner->pointers, (spelled_pointer){t, holder});
        unite(w, owner->pointers.items[i].target, holder, at);
    }
}

static location *walk_value(walk *w, const expr *e);
static void walk_statements(walk *w, const stmt *s, bool is_outermost);

static location *place_of(walk *w, const variable *v) {
    for (size_t i = w->variables.count; i-- > 0;)
        if (w->variables.items[i].variable == v) return w->variables.items[i].location;
    location *l = new_location(w, v->quals.space, v->token);
    ARENA_PUSH(w->g->arena, w->variables, (placed){v, l});
    check_constant(w->g, v);
    check_type(w, v->type, v->token);
    spell(w, v->type, l, v->token);
    for (size_t i = 0; i < v->initials.count; i++) {
        const expr *value = v->initials.items[i].value;
        location *target = walk_value(w, value);
        if (target) unite(w, target_of(w, l), target, value->first);
    }
    return l;
}

static location *walk_place(walk *w, const expr *e) {
    if (e->kind == E_VARIABLE || e->kind == E_LITERAL) return place_of(w, e->variable);
    if (e->kind == E_MEMBER) return walk_place(w, e->left);
    location *target = walk_value(w, e->kind == E_DEREF ? e->left : e);
    return e->kind == E_DEREF ? target : new_location(w, SPACE_PRIVATE, e->first);
}

static section *section_of(const generator *g, const function *f) {
    section **at = g->functions.items;
    for (size_t left = g->functions.count; left > 1; left -= left / 2)
        if (at[left / 2]->function->declarations.items->open <= f->declarations.items->open) at += left / 2;
    return *at;
}

static bool takes_pointers(const function *f) {
    for (size_t i = 0; i < f->type->params.count; i++)
        if (is_pointer(f->type->params.items[i]->type)) return true;
    return is_pointer(f->type->element);
}

static location *enter(walk *caller, section *s, const token *call, location **args);

/* The tree has no trace of a call under sizeof, typeof or _Generic, but the text still needs the function. */
static void enter_unevaluated(walk *w) {
    const token *t = w->own->section->function->body->token;
    for (; is_in_function(w, t); t++) {
        const function *f = t->word->symbol && t[1].word->code == '(' ? t->word->symbol->function : NULL;
        section *s = f && !takes_pointers(f) ? section_of(w->g, f) : NULL;
        if (!s || s == w->own->section) continue;
        check_section(w->g, s);
        enter(w, s, t, ARENA_NEW(w->g->arena, location *, f->type->params.count));
    }
}

/* `args` has what each parameter points to. Returns what the result does. */
static location *enter(walk *caller, section *s, const token *call, location **args) {
    generator *g = caller->g;
    for (const walk *w = caller; call && w; w = w->caller)
        if (w->own->section == s)
            error_at(g->arena, call->at,
                     "'%s' calls itself, and devices have no recursion. Write a loop, with an array as its stack if it "
                     "needs one.",
                     s->name->word->text);
    walk w = {g, caller->root, call ? s->only_instance : NULL, caller, caller->instances, .result = unknown(caller)};
    bool is_new = !w.own;
    if (is_new) w.own = arena_copy(g->arena, &(instance){.section = s, .is_launched = !call}, sizeof(instance));
    ARENA_PUSH(g->arena, caller->own->calls, (call_site){call, w.own});
    if (!is_new) return NULL;
    if (++*caller->instances > MOST_INSTANCES)
        error_at(g->arena, s->name->at, "the kernels make more than the limit of %d calls", MOST_INSTANCES);
    const function *f = s->function;
    for (size_t i = 0; i < f->type->params.count; i++) {
        location *param = place_of(&w, f->type->params.items[i]);
        if (args[i]) unite(&w, target_of(&w, param), args[i], call ? call : s->name);
    }
    check_type(&w, f->type->element, s->name);
    spell(&w, f->type->element, w.result, s->name);
    walk_statements(&w, f->body->body, !call);
    enter_unevaluated(&w);
    if (call && !takes_pointers(f)) s->only_instance = w.own;
    return is_pointer(f->type->element) ? target_of(&w, w.result) : NULL;
}

static location *walk_call(walk *w, const expr *e) {
    location **args = ARENA_NEW(w->g->arena, location *, e->args.count);
    for (size_t i = 0; i < e->args.count; i++) args[i] = walk_value(w, e->args.items[i]);
    if (e->kind == E_CALL) {
        const token *name = e->first;
        while (name->word != e->function->name) name++;
        check_section(w->g, section_of(w->g, e->function));
        return enter(w, section_of(w->g, e->function), name, args);
    }
    return NULL;
}

/* A cast spells its type within itself, or by a typedef. Other conversions are to a type that is spelled elsewhere. */
static location *walk_conversion(walk *w, const expr *e) {
    location *target = e->kind == E_CONVERT ? walk_value(w, e->left) : unknown(w);
    if (!is_pointer(e->type)) return NULL;
    if (!target)
        error_at(w->g->arena, e->first->at,
                 "a device cannot tell which memory a number points to. Keep the pointer, and add an offset to it.");
    const pointer_source *source = e->type->source;
    if (source && (lies_in(source->star, e->first, e->last) || is_in_typedef(w->g, source->star))) {
        location *holder = unknown(w);
        holder->target = target;
        check_type(w, e->type, e->first);
        spell(w, e->type, holder, e->first);
    }
    return target;
}

static location *walk_assignment(walk *w, const expr *e) {
    location *place = walk_place(w, e->left), *outer = w->assigned;
    w->assigned = is_pointer(e->type) ? target_of(w, place) : NULL;
    location *target = unite(w, w->assigned, walk_value(w, e->right), e->first);
    w->assigned = outer;
    return target;
}

/* Returns what the value points to, or NULL if it is no pointer. */
static location *walk_value(walk *w, const expr *e) {
    location *left;
    if (!e) return NULL;
    suit_expression(w->g, w->own, e);
    switch (e->kind) {
    case E_REAL: return NULL;
    case E_INTEGER:
    case E_CONVERT: return e->kind == E_CONVERT || is_pointer(e->type) ? walk_conversion(w, e) : NULL;
    case E_VARIABLE:
    case E_LITERAL:
    case E_DEREF:
    case E_MEMBER: left = walk_place(w, e); return is_pointer(e->type) ? target_of(w, left) : NULL;
    case E_ADDRESS: return walk_place(w, e->left);
    case E_ASSIGN: return walk_assignment(w, e);
    case E_CURRENT: return w->assigned;
    case E_CALL:
    case E_BUILTIN: return walk_call(w, e);
    case E_BLOCK: walk_statements(w, e->block, false); return walk_value(w, e->left);
    case E_COMMA: walk_value(w, e->left); return walk_value(w, e->right);
    case E_CHOICE:
        walk_value(w, e->left);
        left = walk_value(w, e->right);
        return unite(w, left, walk_value(w, e->other), e->first);
    default:
        left = walk_value(w, e->left);
        left = unite(w, left, walk_value(w, e->right), e->first);
        return is_pointer(e->type) ? left : NULL;
    }
}

static void walk_statements(walk *w, const stmt *s, bool is_outermost) {
    for (; s; s = s->next) {
        if (s->variable && s->variable->quals.space == SPACE_LOCAL && !is_outermost)
            error_at(w->g->arena, s->token->at,
                     "YOKE_LOCAL belongs in the outermost block of a kernel that is launched. Declare it there, and "
                     "pass a pointer.");
        if (s->variable) place_of(w, s->variable);
        if (s->variable) suit_declaration(w->g, w->own, s->variable);
        location *target = walk_value(w, s->value);
        if (s->kind == S_RETURN && target) unite(w, target_of(w, w->result), target, s->token);
        walk_value(w, s->step);
        walk_statements(w, s->body, false);
        walk_statements(w, s->otherwise, false);
    }
}

instance *infer_spaces(generator *g) {
    size_t instances = 0;
    walk w = {g, .instances = &instances};
    w.root = w.own = ARENA_NEW(g->arena, instance, 1);
    for (size_t i = 0; i < g->sections.count; i++) {
        section *s = g->sections.items[i];
        if (!s->is_kernel || s->kind != SECTION_FUNCTION) continue;
        check_kernel(g, s);
        const type *signature = s->function->type;
        location **args = ARENA_NEW(g->arena, location *, signature->params.count);
        for (size_t k = 0; k < signature->params.count; k++)
            if (is_pointer(signature->params.items[k]->type))
                args[k] = new_location(&w, SPACE_GLOBAL, signature->params.items[k]->token);
        enter(&w, s, NULL, args);
    }
    return w.root;
}
