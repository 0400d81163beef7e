/* Rewrites what a named space does not settle: to_global and its like, casts that cannot hold, and tagged pointers. */
#include <stdlib.h>

#include "lang/generic/spaces.h"
#include "lang/walk.h"

/* No address has these tags, nor does one that verify mode has marked. As macros, they are blamed on the user's line.
 * Without `volatile`, Intel's vectoriser takes the address of a private variable to be the same for all items. */
const char tag_macros[] =
    "#define yoke_tag(space, tag, ...) ({ const volatile space void *volatile yoke_p = __VA_ARGS__; "
    "yoke_p ? (ulong)yoke_p + (tag << 60) : 0; })\n"
    "#define yoke_tag_local(...) yoke_tag(__local, 9UL, __VA_ARGS__)\n"
    "#define yoke_tag_private(...) yoke_tag(__private, 10UL, __VA_ARGS__)\n"
    "#define yoke_is_local(...) ((ulong)(__VA_ARGS__) >> 60 == 9)\n"
    "#define yoke_is_private(...) ((ulong)(__VA_ARGS__) >> 60 == 10)\n"
    "#define yoke_is_global(...) (((ulong)(__VA_ARGS__) >> 60) - 9 > 1)\n"
    "#define yoke_untag(...) ({ ulong yoke_bits = (ulong)(__VA_ARGS__); "
    "yoke_is_global(yoke_bits) ? yoke_bits : yoke_bits << 4 >> 4; })\n";

typedef enum use_kind { USE_READ, USE_ASSIGN, USE_BUILTIN, USE_CONVERSION } use_kind;

typedef struct use {
    const token *first, *last;
    use_kind kind;
    const void *what; /* an expression or a conversion */
} use;

typedef struct rewriter {
    solver *solver;
    arena *arena;
    const instance *in;
    const token *first;
    edit *edits;
    LIST(use) uses;
} rewriter;

#define TEXT(r, ...) arena_format((r)->arena, __VA_ARGS__)

static int space_of(const rewriter *r, qualifiers pointee) { return space_in(r->solver, r->in, pointee); }
static bool is_tagged(const rewriter *r, const type *t) {
    return is_pointer(t) && space_of(r, t->pointee) == SPACE_MIXED;
}

static const char *text_of(rewriter *r, const token *first, const token *last) {
    writer w = {.arena = r->arena};
    for (const token *t = first; t <= last; t++) {
        const edit *e = &r->edits[t - r->first];
        if (t->kind == TOKEN_PRAGMA || (e->instead && !*e->instead && !e->before && !e->after)) continue;
        write_format(&w, " %s%s%s", e->before ? e->before : "", e->instead ? e->instead : t->word->text,
                     e->after ? e->after : "");
    }
    count_work(r->solver, (size_t)(last - first) + w.length / 8, first);
    return w.text;
}

static const char *source_of(rewriter *r, const expr *e) { return text_of(r, e->first, e->last); }

static const char *spelled(rewriter *r, const type *t, const token *at);

static const char *pointer_to(rewriter *r, const type *t, qualifiers quals, int space, const token *at) {
    return TEXT(r, "%s %s%s__%s *", spelled(r, t, at), quals.is_const ? "const " : "",
                quals.is_volatile ? "volatile " : "",
                space_name(space == SPACE_MIXED ? SPACE_GLOBAL : (address_space)space));
}

static const char *spelled(rewriter *r, const type *t, const token *at) {
    if (is_pointer(t)) return pointer_to(r, t->element, t->pointee, space_of(r, t->pointee), at);
    if (t->kind == T_ARRAY) return TEXT(r, "__typeof__(%s[%" PRId64 "])", spelled(r, t->element, at), t->count);
    if (!t->name) error_at(r->arena, at->at, "a generic pointer needs this type to have a name");
    return t->name;
}

static const char *null_after(rewriter *r, const char *operand, const char *type) {
    return TEXT(r, "((void)(%s), (%s)0)", operand, type);
}

/* NULL if it can stay. */
static const char *converted(rewriter *r, const pointer_conversion *c) {
    int from = space_of(r, c->from->pointee), to = is_pointer(c->to) ? space_of(r, c->to->pointee) : -1;
    if (from == to || (to < 0 && from != SPACE_MIXED) || (from == SPACE_GLOBAL && to == SPACE_MIXED) ||
        (from == SPACE_MIXED && to == SPACE_GLOBAL))
        return NULL;
    const char *operand = text_of(r, c->first, c->last), *type = spelled(r, c->to, c->first);
    if (from == SPACE_MIXED) return TEXT(r, "((%s)yoke_untag(%s))", type, operand);
    if (to == SPACE_MIXED) return TEXT(r, "((%s)yoke_tag_%s(%s))", type, space_name((address_space)from), operand);
    /* Other calls may give the function a pointer that suits, and it may test which it has. */
    if (!c->is_cast || !r->in->family->is_generic)
        error_at(r->arena, c->first->at, "a pointer to %s memory cannot become one to %s memory",
                 space_name((address_space)from), space_name((address_space)to));
    return null_after(r, operand, type);
}

static const char *answered(rewriter *r, const expr *call) {
    const expr *arg = call->args.items[0];
    const char *operand = source_of(r, arg);
    int space = space_of(r, arg->type->pointee);
    if (!is_pointer(call->type)) {
        if (space != SPACE_MIXED)
            return TEXT(r, "((void)(%s), (uint)%s)", operand,
                        space == SPACE_LOCAL ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE");
        return TEXT(r, "((uint)(yoke_is_local(%s) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE))", operand);
    }
    const char *type = spelled(r, call->type, call->first);
    if (space == call->type->pointee.space) return TEXT(r, "(%s)", operand);
    if (space != SPACE_MIXED) return null_after(r, operand, type);
    return TEXT(r, "({ %syoke_at = %s; (%s)(yoke_is_%s(yoke_at) ? yoke_untag(yoke_at) : 0); })",
                spelled(r, arg->type, call->first), operand, type, space_name(call->type->pointee.space));
}

/* `before`, yoke_at as a pointer into the space where it points, and `after`. */
typedef struct dispatch {
    const type *element;
    qualifiers quals;
    const char *before, *after;
    bool is_shared; /* private memory will not do */
} dispatch;

static const char *dispatched(rewriter *r, const expr *e, const char *address, const char *values, dispatch d) {
    unsigned spaces = spaces_of(r->solver, r->in, d.quals) & ~((unsigned)d.is_shared << SPACE_PRIVATE);
    writer w = {.arena = r->arena};
    write_format(&w, "({ %syoke_at = %s; %s", pointer_to(r, d.element, d.quals, SPACE_GLOBAL, e->first), address,
                 values);
    write_format(&w, is_number(e->type) ? "(%s)(" : "(", e->type->name);
    for (address_space space = SPACE_PRIVATE; spaces; space++) {
        if (!(spaces >> space & 1)) continue;
        if ((spaces &= spaces - 1)) write_format(&w, "yoke_is_%s(yoke_at) ? ", space_name(space));
        const char *at = space == SPACE_GLOBAL ? "yoke_at"
                                               : TEXT(r, "(%s)yoke_untag(yoke_at)",
                                                      pointer_to(r, d.element, d.quals, (int)space, e->first));
        write_format(&w, "(%s%s%s)%s", d.before, at, d.after, spaces ? " : " : "); })");
    }
    return w.text;
}

static const char *accessed(rewriter *r, const expr *e, const expr *place, const char *values, const char *before,
                            const char *after) {
    if (place->quals.alignment && place->quals.alignment < place->type->alignment)
        error_at(r->arena, e->first->at, "name the address space of a pointer to something packed");
    return dispatched(r, e, TEXT(r, "&(%s)", source_of(r, place)), values,
                      (dispatch){place->type, place->quals, TEXT(r, "%s(*", before), TEXT(r, ")%s", after), false});
}

/* The operand is worked out once, and by all items together. */
static const char *assigned(rewriter *r, const expr *e) {
    assignment_text text = spell_assignment(r->arena, e);
    const char *op = text.op->word->text;
    if (!text.operand)
        return accessed(r, e, text.whole, "", e->yields_old ? "" : op,
                        TEXT(r, "%s%s", text.lanes, e->yields_old ? op : ""));
    const char *value =
        TEXT(r, "%s yoke_value = %s; ", spelled(r, text.operand->type, e->first), text_of(r, text.op + 1, text.last));
    return accessed(r, e, text.whole, value, "", TEXT(r, "%s %s yoke_value", text.lanes, op));
}

static const char *called(rewriter *r, const expr *call) {
    if (call->builtin->kind == B_ADDRESS_SPACE) return answered(r, call);
    writer values = {.arena = r->arena}, around[2] = {values, values};
    const expr *pointer = NULL;
    write_text(&values, "");
    write_format(&around[0], "%s(", call->builtin->name);
    for (size_t i = 0; i < call->args.count; i++) {
        const expr *arg = call->args.items[i];
        write_text(&around[pointer != NULL], i ? ", " : "");
        if (!is_tagged(r, arg->type)) {
            write_format(&values, "%s yoke_arg%zu = %s; ", spelled(r, arg->type, call->first), i, source_of(r, arg));
            write_format(&around[pointer != NULL], "yoke_arg%zu", i);
        } else if (pointer || observes_groups(call->builtin->kind) || call->builtin->kind == B_PRINTF) {
            error_at(r->arena, arg->first->at, "'%s' needs this pointer's address space to be named",
                     call->builtin->name);
        } else {
            pointer = arg;
        }
    }
    if (!pointer) return NULL;
    return dispatched(r, call, source_of(r, pointer), values.text,
                      (dispatch){pointer->type->element, pointer->type->pointee, around[0].text,
                                 TEXT(r, "%s)", around[1].text ? around[1].text : ""),
                                 call->builtin->kind == B_ATOMIC});
}

static bool is_tagged_place(const rewriter *r, const expr *e) {
    return e->is_lvalue && (e->kind == E_DEREF || e->kind == E_MEMBER) && space_of(r, e->quals) == SPACE_MIXED;
}

static void find_accesses(void *user, const expr *e);

/* Finding a place reads only what its address is made of. */
static void find_in_place(rewriter *r, const expr *e) {
    while (e->kind == E_MEMBER || e->kind == E_SWIZZLE) e = e->left;
    (e->is_lvalue ? walk_parts(e, find_accesses, r) : find_accesses(r, e));
}

static void find_accesses(void *user, const expr *e) {
    rewriter *r = user;
    if (e->kind == E_ADDRESS) return find_in_place(r, e->left);
    if (indexed_vector(e)) {
        find_accesses(r, indexed_vector(e));
        return find_accesses(r, e->left->right);
    }
    if (e->kind == E_ASSIGN) {
        assignment_text text = spell_assignment(r->arena, e);
        if (is_tagged_place(r, text.whole) && indexed_vector(text.whole))
            error_at(r->arena, e->first->at, "name the address space of a vector whose lane is chosen by a variable");
        if (is_tagged_place(r, text.whole)) ARENA_PUSH(r->arena, r->uses, (use){text.first, text.last, USE_ASSIGN, e});
        find_in_place(r, e->left);
        return find_accesses(r, e->right);
    }
    if (!is_tagged_place(r, e) || e->type->kind == T_ARRAY) return walk_parts(e, find_accesses, r);
    ARENA_PUSH(r->arena, r->uses, (use){e->first, e->last, USE_READ, e});
    find_in_place(r, e);
}

static bool needs_rewriting(const rewriter *r, const expr *call) {
    bool is_so = call->kind == E_BUILTIN && call->builtin->kind == B_ADDRESS_SPACE;
    for (size_t i = 0; call->kind == E_BUILTIN && i < call->args.count; i++)
        is_so |= is_tagged(r, call->args.items[i]->type);
    return is_so;
}

/* Conversions of one operand keep their order. */
static int inner_first(const void *first, const void *second) {
    const use *a = first, *b = second;
    if (a->last - a->first != b->last - b->first) return a->last - a->first < b->last - b->first ? -1 : 1;
    if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
    return ((uintptr_t)a->what > (uintptr_t)b->what) - ((uintptr_t)a->what < (uintptr_t)b->what);
}

void rewrite_uses(solver *s, const instance *in, edit *edits) {
    const declared_function *d = in->family->source;
    rewriter r = {s, s->arena, in, d->first, .edits = edits};
    for (size_t i = d->start.conversions; i < d->end.conversions; i++) {
        const pointer_conversion *c = &s->tree->conversions.items[i];
        if (c->to && is_pointer(c->from)) ARENA_PUSH(s->arena, r.uses, (use){c->first, c->last, USE_CONVERSION, c});
    }
    for (size_t i = d->start.calls; i < d->end.calls; i++) {
        const expr *call = s->tree->calls.items[i];
        if (needs_rewriting(&r, call)) ARENA_PUSH(s->arena, r.uses, (use){call->first, call->last, USE_BUILTIN, call});
    }
    walk_statements(d->function->body, find_accesses, &r);
    if (r.uses.count) qsort(r.uses.items, r.uses.count, sizeof(use), inner_first);
    for (size_t i = 0; i < r.uses.count; i++) {
        const use *u = &r.uses.items[i];
        const char *text = u->kind == USE_READ      ? accessed(&r, u->what, u->what, "", "", "")
                           : u->kind == USE_ASSIGN  ? assigned(&r, u->what)
                           : u->kind == USE_BUILTIN ? called(&r, u->what)
                                                    : converted(&r, u->what);
        for (const token *t = u->first; text && t <= u->last; t++)
            edits[t - d->first] = (edit){.instead = t == u->first ? text : ""};
    }
}
