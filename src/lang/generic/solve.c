/* Works out which memory each pointer points to, by uniting the unknowns of pointers that meet. */
#include "lang/generic/spaces.h"
#include "lang/source_limits.h"

static unknown *set_of(unknown *u) {
    while (u->same) u = u->same = u->same->same ? u->same->same : u->same;
    return u;
}

static void unite(unknown *a, unknown *b) {
    if ((a = set_of(a)) == (b = set_of(b))) return;
    a->spaces |= b->spaces;
    a->is_plain |= b->is_plain;
    b->same = a;
}

static unknown *unknown_in(const solver *s, const instance *in, uint32_t number) {
    const declared_function *own = in->family ? in->family->source : NULL;
    bool is_own = own && number > own->start.unknowns && number <= own->end.unknowns;
    return set_of(is_own ? &in->unknowns[number - own->start.unknowns - 1] : &s->file.unknowns[number - 1]);
}

/* One that nothing flows into is never followed, and global suits every built-in. */
unsigned spaces_of(const solver *s, const instance *in, qualifiers pointee) {
    unsigned spaces = pointee.unknown ? unknown_in(s, in, pointee.unknown)->spaces : 1U << pointee.space;
    return spaces ? spaces : 1U << SPACE_GLOBAL;
}

static bool is_mixed(unsigned spaces) { return spaces & (spaces - 1); }

int space_in(const solver *s, const instance *in, qualifiers pointee) {
    unsigned spaces = spaces_of(s, in, pointee);
    if (!is_mixed(spaces)) return __builtin_ctz(spaces);
    if (unknown_in(s, in, pointee.unknown)->is_plain)
        error_at(s->arena, s->tree->unknowns.items[pointee.unknown - 1].at->at,
                 "this pointer may point to several kinds of memory, and is also seen as another type. Name its "
                 "address space.");
    return SPACE_MIXED;
}

void count_work(solver *s, size_t amount, const token *at) {
    if ((s->work += amount) > MOST_TOKENS)
        error_at(s->arena, at->at, "with a copy of each function for each call, this is over the limit of %d tokens",
                 MOST_TOKENS);
}

/* A named space stands for itself. */
static unknown *stand_for(solver *s, const instance *in, qualifiers pointee) {
    if (pointee.unknown) return unknown_in(s, in, pointee.unknown);
    return arena_copy(s->arena, &(unknown){.spaces = 1U << pointee.space, .is_plain = true}, sizeof(unknown));
}

static const type *without_arrays(const type *t) {
    while (t->kind == T_ARRAY) t = t->element;
    return t;
}

static void loosen(solver *s, const instance *in, const type *t, map *seen) {
    for (t = without_arrays(t); is_pointer(t); t = without_arrays(t->element)) {
        unite(&s->loose, stand_for(s, in, t->pointee));
        s->has_loose |= t->pointee.unknown != 0;
    }
    if (!t->holds_pointer || map_find(seen, (uintptr_t)t)) return;
    *map_place(s->arena, seen, (uintptr_t)t) = s;
    s->work += t->members.count;
    for (size_t i = 0; i < t->members.count; i++) loosen(s, in, t->members.items[i].type, seen);
}

/* Two types that one object has. A struct that passes through `void *` comes back as itself. */
static void match(solver *s, const instance *in, const type *a, const instance *other, const type *b) {
    for (a = without_arrays(a), b = without_arrays(b); is_pointer(a) && is_pointer(b);
         a = without_arrays(a->element), b = without_arrays(b->element))
        unite(stand_for(s, in, a->pointee), stand_for(s, other, b->pointee));
    if (a == b || !(is_pointer(a) || is_pointer(b) || (holds_pointer(a) && holds_pointer(b)))) return;
    loosen(s, in, a, &(map){0});
    loosen(s, other, b, &(map){0});
}

static void follow_conversion(solver *s, const instance *in, const pointer_conversion *c) {
    if (!c->to) return loosen(s, in, c->from, &(map){0});
    if (!is_pointer(c->to)) {
        ARENA_PUSH(s->arena, s->in_integers, stand_for(s, in, c->from->pointee));
        return;
    }
    unknown *to = c->to->pointee.unknown ? unknown_in(s, in, c->to->pointee.unknown) : NULL;
    if (!is_pointer(c->from)) {
        if (to) unite(&s->loose, to), s->has_loose = true;
        return;
    }
    if (to && c->from->pointee.unknown)
        unite(to, unknown_in(s, in, c->from->pointee.unknown));
    else if (to)
        to->spaces |= 1U << c->from->pointee.space;
    match(s, in, c->from->element, in, c->to->element);
}

static instance *instantiate(solver *s, family *f, const instance *caller);

static instance *follow_call(solver *s, const instance *in, const expr *call) {
    family *f = call->kind == E_CALL ? family_of(s, call->function) : NULL;
    if (!f || !has_unknowns(f->source->type)) return NULL;
    if (!f->is_generic) error_at(s->arena, call->first->at, "name the address spaces of this function's pointers");
    unsigned depth = 0;
    const instance *callee = in;
    for (; callee && callee->family != f; callee = callee->caller) depth++;
    if (depth > MOST_CALL_DEPTH)
        error_at(s->arena, call->first->at, "calls nest deeper than the limit of %d", MOST_CALL_DEPTH);
    instance *made = callee ? NULL : instantiate(s, f, in); /* lowering refuses recursion */
    if (made) callee = made;
    const type *signature = f->source->type;
    for (size_t i = 0; i < call->args.count; i++)
        match(s, in, call->args.items[i]->type, callee, signature->params.items[i]->type);
    match(s, in, call->type, callee, signature->element);
    return made;
}

static instance *instantiate(solver *s, family *f, const instance *caller) {
    const declared_function *d = f->source;
    size_t unknowns = d->end.unknowns - d->start.unknowns, calls = d->end.calls - d->start.calls;
    count_work(s, 16 + unknowns + calls + d->end.conversions - d->start.conversions, d->name);
    instance made = {f, caller, ARENA_NEW(s->arena, unknown, unknowns),
                     .callees = ARENA_NEW(s->arena, instance *, calls)};
    instance *in = arena_copy(s->arena, &made, sizeof made);
    ARENA_PUSH(s->arena, f->instances, in);
    for (size_t i = d->start.conversions; i < d->end.conversions; i++)
        follow_conversion(s, in, &s->tree->conversions.items[i]);
    for (size_t i = 0; i < calls; i++) in->callees[i] = follow_call(s, in, s->tree->calls.items[d->start.calls + i]);
    return in;
}

static void find_families(solver *s) {
    for (size_t i = 0; i < s->tree->declared.count; i++) {
        const declared_function *d = &s->tree->declared.items[i];
        void **place = map_place(s->arena, &s->families, (uintptr_t)d->function);
        if (!*place) *place = ARENA_NEW(s->arena, family, 1);
        family *f = *place;
        if (!f->source || !is_definition(f->source)) f->source = d;
        f->is_generic = has_unknowns(f->source->type) && !d->function->is_kernel;
    }
    for (size_t i = 0; i < s->tree->functions.count; i++) {
        const function *f = s->tree->functions.items[i];
        if (has_unknowns(f->type) && f->declared_apart < f->declarations.count)
            error_at(s->arena, f->token->at,
                     "declare '%s' by itself outside functions, or name its pointers' address spaces", f->name->text);
    }
}

bool solve_spaces(solver *s) {
    const tree *t = s->tree;
    s->file.unknowns = ARENA_NEW(s->arena, unknown, t->unknowns.count);
    s->loose.is_plain = true;
    find_families(s);
    size_t next = 0;
    for (size_t i = 0; i <= t->declared.count; i++) {
        size_t end = i < t->declared.count ? t->declared.items[i].start.conversions : t->conversions.count;
        while (next < end) follow_conversion(s, &s->file, &t->conversions.items[next++]);
        if (i < t->declared.count) next = t->declared.items[i].end.conversions;
    }
    /* What no other function calls comes last, callers first. */
    for (int generic = 0; generic < 2; generic++)
        for (size_t i = t->declared.count; i--;) {
            family *f = family_of(s, t->declared.items[i].function);
            if (!f->instances.count && f->is_generic == generic) instantiate(s, f, NULL);
        }
    unknown *loose = set_of(&s->loose);
    for (size_t i = 0; s->has_loose && i < s->in_integers.count; i++)
        loose->spaces |= set_of(s->in_integers.items[i])->spaces;
    if (!t->mixes_spaces) return loose->spaces == 1U << SPACE_GLOBAL || loose->spaces == 1U << SPACE_LOCAL;
    if (s->has_loose && !loose->spaces) loose->spaces = ~0U; /* for all that is known */
    return true;
}
