/* Calls: of the user's functions, and of built-ins, whose overloads are worked out from their signatures. */
#include "lang/format.h"
#include "lang/parse/parser.h"

static void check_count(parser *p, const token *name, size_t wanted, size_t given) {
    if (wanted != given)
        REJECT(p, name, "'%s' takes %zu argument%s, but is given %zu", name->word->text, wanted, wanted == 1 ? "" : "s",
               given);
}

static _Noreturn void reject_arguments(parser *p, const expr *call) {
    writer types = {.arena = p->arena};
    write_text(&types, "");
    for (size_t i = 0; i < call->args.count; i++)
        write_format(&types, "%s%s", i ? ", " : "", TEXT_OF(p, call->args.items[i]->type));
    REJECT(p, call->first, "'%s' cannot take (%s)", call->first->word->text, types.text);
}

static const type *pointee_of(parser *p, const expr *call, size_t index) {
    const type *t = call->args.items[index]->type;
    if (!is_pointer(t) || !is_number(lane_type(t->element))) reject_arguments(p, call);
    return t->element;
}

/* A vector argument decides, and else the best overload for the scalars. Drivers differ on what is ambiguous, so
 * without a best one the widest scalar stands in. */
static const type *generic_type(parser *p, const expr *call) {
    const builtin *b = call->builtin;
    if (b->kind == B_ATOMIC) return pointee_of(p, call, 0);
    const type *generic = NULL;
    bool is_decided = false;
    for (size_t i = 0; b->signature[i + 1] && i < call->args.count; i++) {
        char letter = b->signature[i + 1];
        if (letter != 'G' && letter != 'P') continue;
        const type *t = letter == 'P' ? pointee_of(p, call, i) : call->args.items[i]->type;
        if (!is_number(lane_type(t))) note_mistake(p, call->first), reject_arguments(p, call);
        if (is_decided) continue;
        is_decided = is_vector(t) || letter == 'P';
        generic = is_decided || !generic || generic == t ? t : common_number(generic, t);
    }
    if (!generic) return scalar_type(T_VOID);
    const type *best = is_decided ? generic : pick_generic(b, call->args);
    if (best) generic = best;
    if (!best && is_integer(generic) && !in_domain(b, generic))
        generic = scalar_type(in_domain(b, scalar_type(T_INT)) ? T_INT : T_FLOAT);
    if (!in_domain(b, lane_type(generic))) reject_arguments(p, call);
    return generic;
}

const type *type_of_letter(char letter, const type *generic) {
    const type *lane = lane_type(generic);
    int count = lanes_of(generic);
    switch (letter) {
    case 'G': return generic;
    case 'B': return lane;
    case 'I': return vector_type(scalar_type(T_INT), count);
    case 'U': return vector_type(integer_type(lane->size, false), count);
    case 'R': return truth_type(generic);
    case 'F': return vector_type(scalar_type(lane->size == 8 ? T_DOUBLE : lane->size == 2 ? T_HALF : T_FLOAT), count);
    case 'W': return vector_type(integer_type(2 * lane->size, is_signed(lane)), count);
    case 'v': return scalar_type(T_VOID);
    case 'y': return scalar_type(T_BOOL);
    case 'i': return scalar_type(T_INT);
    case 'u': return scalar_type(T_UINT);
    case 'z': return scalar_type(T_ULONG);
    case 'a': return vector_type(scalar_type(T_FLOAT), 4);
    case 'b': return vector_type(scalar_type(T_INT), 4);
    case 'c': return vector_type(scalar_type(T_UINT), 4);
    case 'h': return vector_type(scalar_type(T_HALF), 4);
    case 'd': return vector_type(scalar_type(T_INT), 2);
    default: return NULL;
    }
}

static const type *type_vector_access(parser *p, expr *call) {
    const builtin *b = call->builtin;
    const type *lane = pointee_of(p, call, call->args.count - 1);
    if (is_vector(lane) || (b->half && lane->kind != T_HALF)) return NULL;
    expr **data = &call->args.items[0];
    if (b->half)
        lane = scalar_type(b->kind == B_VSTORE && lane_type((*data)->type)->kind == T_DOUBLE ? T_DOUBLE : T_FLOAT);
    const type *t = vector_type(lane, b->lanes);
    if (b->kind == B_VLOAD || !t) return t;
    *data = convert_implicitly(p, *data, t);
    return call->type;
}

static void warn_of_format(parser *p, const expr *call, const conversion *c, const char *why) {
    if (!why || !p->function || p->function->warning) return;
    p->function->warning = arena_format(p->arena, "%s:%u: printf's '%.*s' %s.", call->first->at.file,
                                        call->first->at.line, (int)MIN(c->end - c->start, 40), c->start, why);
}

/* Only %s follows a pointer, so the others become pointers to void. */
static void pass_printed(parser *p, expr **arg, bool is_followed) {
    const type *t = (*arg)->type;
    if (is_pointer(t) && !is_followed)
        *arg = convert_implicitly(p, *arg, pointer_type(p->arena, scalar_type(T_VOID), t->pointee));
    *arg = promote(p, *arg);
}

static const type *type_printf(parser *p, expr *call) {
    const char *format = constant_text(p->arena, call->args.items[0]);
    if (!format) REJECT(p, call->first, "printf's format must be a constant string");
    expr **arg = call->args.items + 1, **end = call->args.items + call->args.count;
    for (expr **each = arg; each < end; each++)
        if (!is_pointer((*each)->type) && !is_number(lane_type((*each)->type))) return NULL;
    for (conversion c; next_conversion(&format, &c);) {
        for (int stars = (c.width == FROM_ARGUMENT) + (c.precision == FROM_ARGUMENT); stars-- && arg < end;) {
            warn_of_format(p, call, &c, is_integer((*arg)->type) ? NULL : "needs an integer for its '*'");
            pass_printed(p, arg++, false);
        }
        if (c.letter == '%') continue;
        warn_of_format(p, call, &c,
                       !c.letter    ? "is not complete"
                       : arg == end ? "has no argument"
                                    : why_misfits(&c, (*arg)->type));
        if (c.letter && arg < end) pass_printed(p, arg++, c.letter == 's');
    }
    while (arg < end) pass_printed(p, arg++, false);
    return call->type;
}

/* What signatures cannot say. Returns the result's type, or NULL if the arguments do not suit. */
static const type *type_special(parser *p, expr *call, const type *generic) {
    const builtin *b = call->builtin;
    if (!call->args.count) return call->type;
    const type *first = call->args.items[0]->type, *last = call->args.items[call->args.count - 1]->type;
    switch (b->kind) {
    case B_CONVERT: return is_number(lane_type(first)) && lanes_of(first) == lanes_of(b->target) ? b->target : NULL;
    case B_AS:
        if (is_pointer(first)) call->args.items[0] = convert_implicitly(p, call->args.items[0], scalar_type(T_ULONG));
        return (is_number(lane_type(first)) || is_pointer(first)) && first->size == b->target->size ? b->target : NULL;
    case B_VLOAD:
    case B_VSTORE: return type_vector_access(p, call);
    case B_ADDRESS_SPACE: return type_space_query(p, call);
    case B_PRINTF: return type_printf(p, call);
    case B_ATOMIC: return suits_atomic(b, generic) ? call->type : NULL;
    case B_COLLECTIVE: return is_vector(generic) ? NULL : call->type;
    case B_SELECT: return is_integer(lane_type(last)) && lanes_of(last) == lanes_of(generic) ? generic : NULL;
    case B_SHUFFLE:
        return is_vector(generic) && is_vector(last) && is_integer(last->element)
                   ? vector_type(generic->element, last->count)
                   : NULL;
    case B_ASYNC_COPY: return pointee_of(p, call, 0) == pointee_of(p, call, 1) ? scalar_type(T_EVENT) : NULL;
    case B_WAIT: return is_pointer(last) ? call->type : NULL;
    case B_PREFETCH: return is_pointer(first) ? call->type : NULL;
    case B_IMAGE:
        if (first->kind != T_IMAGE) return NULL;
        return b->signature[0] == 'd' && same_text(first->name, "image3d_t") ? type_of_letter('b', generic)
                                                                             : call->type;
    default: return call->type;
    }
}

static void type_builtin(parser *p, expr *call) {
    const builtin *b = call->builtin;
    size_t wanted = strlen(b->signature) - 1, given = call->args.count;
    bool varies = (b->kind == B_PRINTF && given > 1) || (starts_with(b->name, "read_image") && given == 2) ||
                  (given < wanted && given + b->optional >= wanted);
    if (!varies && wanted != given && b->kind != B_IMAGE && b->kind != B_BARRIER)
        note_mistake(p, call->first); /* drivers have more forms of those two */
    if (!varies) check_count(p, call->first, wanted, given);
    const type *generic = generic_type(p, call);
    if (b->kind == B_COLLECTIVE) generic = computed_type(generic);
    for (size_t i = 0; i < MIN(wanted, given); i++) {
        char letter = b->signature[i + 1];
        const type *t = type_of_letter(letter, generic);
        expr **arg = &call->args.items[i];
        if (t && is_number((*arg)->type)) *arg = convert_implicitly(p, *arg, lane_type(t));
        if (t) *arg = convert_implicitly(p, *arg, t);
        bool is_promoted = (b->kind == B_SELECT && i == 2 && generic->size == 4) || (*arg)->type->kind == T_BOOL;
        if (is_promoted && b->kind != B_AS) *arg = promote(p, *arg);
        if (letter == 'P' && pointee_of(p, call, i) != generic) reject_arguments(p, call);
        if (letter == 'Q' && pointee_of(p, call, i) != type_of_letter('I', generic)) reject_arguments(p, call);
    }
    call->type = type_of_letter(b->signature[0], generic);
    call->type = type_special(p, call, generic);
    if (!call->type) reject_arguments(p, call);
}

/* Of the atomics on reals, OpenCL C 1.2 has only the exchange of a float. */
static bool is_beyond_drivers(const builtin *b, expr_list args) {
    if (b->is_supplied || b->kind != B_ATOMIC || !args.count || !is_pointer(args.items[0]->type)) return b->is_supplied;
    const type *t = args.items[0]->type->element;
    return is_real(t) && !(t->kind == T_FLOAT && same_text(b->name, "atomic_xchg"));
}

expr *make_call(parser *p, const token *name, expr_list args) {
    const symbol *s = name->word->symbol;
    if (s && !s->function) MISTAKE(p, name, "'%s' is not a function", name->word->text);
    const type *given = args.count ? args.items[0]->type : NULL;
    builtin b;
    bool is_builtin = (!s || s->function->is_overloadable) && builtin_named(name->word->text, &b);
    if (!s && !is_builtin) reject_unknown_function(p, name);
    expr *call = integer_expr(p, NULL, 0, name);
    call->args = args;
    call->last = last_taken(p);
    bool is_supplied = is_builtin && is_beyond_drivers(&b, args); /* then the program's own overloads come first */
    function *f = s ? pick_function(p, s->function, args, is_builtin && !is_supplied) : NULL;
    if (f) {
        if (f->type->params.count != args.count) note_mistake(p, name);
        check_count(p, name, f->type->params.count, args.count);
        call->kind = E_CALL;
        call->function = f;
        call->type = with_own_unknowns(p, f->type->element);
        if (call->type->size < 0) REJECT(p, name, "the size of this function's result is not known");
        for (size_t i = 0; i < args.count; i++) {
            args.items[i] = convert_implicitly(p, args.items[i], with_own_unknowns(p, f->type->params.items[i]->type));
            if (f->type->params.items[i]->wide_bit) store_long_long(p, SHARED_WIDE_BIT, args.items[i]);
        }
    } else if (is_builtin) {
        call->kind = E_BUILTIN;
        if (b.kind == B_PRINTF) b.print_site = p->tree.prints++;
        call->builtin = &b;
        type_builtin(p, call);
        if (b.is_supplied) b.ordering = ordering_of(call);
        b.is_supplied = is_supplied;
        call->builtin = arena_copy(p->arena, &b, sizeof b);
    } else {
        reject_arguments(p, call);
    }
    for (size_t i = 0; i < args.count; i++) inherit(p, call, args.items[i]);
    call->is_long_long = f && f->type->pointee.is_long_long;
    call->wide_sources = call->is_long_long ? SHARED_WIDE_BIT : 0;
    /* Its own copy: brackets around the call widen the node's span. */
    ARENA_PUSH(p->arena, p->tree.calls, arena_copy(p->arena, call, sizeof *call));
    bool combines_halves = !f && b.kind == B_COLLECTIVE && is_real(call->type) && given && has_halves(given);
    return combines_halves ? convert_implicitly(p, call, given) : call;
}
