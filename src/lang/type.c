#include "lang/tree.h"

#define SCALAR(kind_, name_, size_) [kind_] = {.kind = (kind_), .name = (name_), .size = (size_), .alignment = (size_)}

// clang-format off
#define NUMBERS(X) \
    X(T_CHAR, "char", 1), X(T_UCHAR, "uchar", 1), X(T_SHORT, "short", 2), X(T_USHORT, "ushort", 2), \
    X(T_INT, "int", 4), X(T_UINT, "uint", 4), X(T_LONG, "long", 8), X(T_ULONG, "ulong", 8), \
    X(T_HALF, "half", 2), X(T_FLOAT, "float", 4), X(T_DOUBLE, "double", 8)

static const type scalars[] = {
    SCALAR(T_VOID, "void", 1), SCALAR(T_BOOL, "bool", 1), NUMBERS(SCALAR),
    SCALAR(T_SAMPLER, "sampler_t", 8), SCALAR(T_EVENT, "event_t", 8)};

// NOLINTBEGIN(bugprone-macro-parentheses): name_ is a string literal that joins the next
#define VECTOR(lane, name_, bytes, lanes) \
    {.kind = T_VECTOR, .name = name_ #lanes, .size = (bytes), .alignment = (bytes), .count = (lanes), \
     .element = &scalars[lane]}
// NOLINTEND(bugprone-macro-parentheses)
#define VECTORS(lane, name, size) \
    [lane] = {VECTOR(lane, name, 2LL * (size), 2), VECTOR(lane, name, 4LL * (size), 3), VECTOR(lane, name, 4LL * (size), 4), \
              VECTOR(lane, name, 8LL * (size), 8), VECTOR(lane, name, 16LL * (size), 16)}

static const type vectors[][5] = {NUMBERS(VECTORS)};

/* An image's count is the number of its coordinates. */
#define IMAGE(name_, coordinates) {.kind = T_IMAGE, .name = (name_), .size = 8, .alignment = 8, .count = (coordinates)}
static const type images[] = {
    IMAGE("image1d_t", 1), IMAGE("image1d_buffer_t", 1), IMAGE("image1d_array_t", 2),
    IMAGE("image2d_t", 2), IMAGE("image2d_array_t", 4), IMAGE("image3d_t", 4)};
// clang-format on

const type *scalar_type(type_kind kind) { return &scalars[kind]; }

const type *vector_type(const type *lane, int64_t lanes) {
    if (lanes == 1) return lane;
    for (size_t i = 0; is_number(lane) && i < COUNT_OF(vectors[0]); i++)
        if (vectors[lane->kind][i].count == lanes && lanes) return &vectors[lane->kind][i];
    return NULL;
}

const type *pointer_type(arena *a, const type *to, qualifiers quals) {
    type made = {.kind = T_POINTER, .size = 8, .alignment = 8, .element = to, .pointee = quals};
    made.depth = 1 + (to->kind == T_STRUCT ? 0 : to->depth); /* no pass follows a pointer into a struct */
    return arena_copy(a, &made, sizeof made);
}

const type *array_type(arena *a, const type *of, int64_t count) {
    type made = {.kind = T_ARRAY,
                 .size = count < 0 ? -1 : of->size * count,
                 .alignment = of->alignment,
                 .count = count,
                 .element = of};
    note_part(&made, of);
    return arena_copy(a, &made, sizeof made);
}

static bool spells(const char *name, size_t length, const char *whole) {
    return whole && !strncmp(name, whole, length) && !whole[length];
}

typedef struct alias {
    const char *name;
    type_kind kind;
} alias;

static const type *find_alias(const alias *aliases, size_t count, const char *name, size_t length) {
    for (size_t i = 0; i < count; i++)
        if (spells(name, length, aliases[i].name)) return &scalars[aliases[i].kind];
    return NULL;
}

const type *later_type_named(const char *name, size_t length) {
    // clang-format off
    static const alias aliases[] = {
        {"atomic_int", T_INT}, {"atomic_uint", T_UINT}, {"atomic_long", T_LONG}, {"atomic_ulong", T_ULONG},
        {"atomic_float", T_FLOAT}, {"atomic_double", T_DOUBLE}, {"atomic_flag", T_INT}, {"atomic_size_t", T_ULONG},
        {"atomic_uintptr_t", T_ULONG}, {"atomic_intptr_t", T_LONG}, {"atomic_ptrdiff_t", T_LONG},
        {"memory_order", T_INT}, {"memory_scope", T_INT}};
    // clang-format on
    return find_alias(aliases, COUNT_OF(aliases), name, length);
}

const type *type_named(const char *name, size_t length) {
    static const alias aliases[] = {{"size_t", T_ULONG},
                                    {"uintptr_t", T_ULONG},
                                    {"ptrdiff_t", T_LONG},
                                    {"intptr_t", T_LONG},
                                    {"cl_mem_fence_flags", T_UINT}};
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (spells(name, length, scalars[i].name)) return &scalars[i];
    for (size_t lane = T_CHAR; lane < COUNT_OF(vectors); lane++)
        for (size_t i = 0; *name == *scalars[lane].name && i < COUNT_OF(vectors[0]); i++)
            if (spells(name, length, vectors[lane][i].name)) return &vectors[lane][i];
    for (size_t i = 0; i < COUNT_OF(images); i++)
        if (spells(name, length, images[i].name)) return &images[i];
    const type *t = find_alias(aliases, COUNT_OF(aliases), name, length);
    return t ? t : later_type_named(name, length);
}

const type *integer_type(int64_t size, bool is_signed) {
    return &scalars[(size == 1 ? T_CHAR : size == 2 ? T_SHORT : size == 4 ? T_INT : T_LONG) + !is_signed];
}

const type *truth_type(const type *t) {
    return is_vector(t) ? vector_type(integer_type(t->element->size, true), t->count) : &scalars[T_INT];
}

bool same_type(const type *a, const type *b) {
    if (a == b) return true;
    if (a->kind != b->kind) return false;
    if (is_pointer(a)) return a->pointee.space == b->pointee.space && same_type(a->element, b->element);
    return a->kind == T_ARRAY && a->count == b->count && same_type(a->element, b->element);
}

bool identical_type(const type *a, const type *b) {
    if (!same_type(a, b)) return false;
    for (; a != b; a = a->element, b = b->element)
        if (a->pointee.is_const != b->pointee.is_const || a->pointee.is_volatile != b->pointee.is_volatile)
            return false;
    return true;
}

bool has_unknowns(const type *t) {
    for (size_t i = 0; i < t->params.count; i++)
        if (has_unknowns(t->params.items[i]->type)) return true;
    return t->pointee.unknown || (t->element && has_unknowns(t->element));
}

void note_part(type *aggregate, const type *part) {
    aggregate->has_padding |= has_padding(part);
    aggregate->holds_pointer |= holds_pointer(part);
    aggregate->holds_bool |= holds_bool(part);
    aggregate->depth = MAX(aggregate->depth, part->depth + 1);
}

const char *space_name(address_space space) {
    return (const char *[]){"private", "global", "constant", "local"}[space];
}

static void write_type(writer *w, const type *t) {
    if (is_pointer(t)) {
        write_format(w, "%s ", space_name(t->pointee.space));
        write_type(w, t->element);
        write_text(w, " *");
    } else if (t->kind == T_ARRAY) {
        write_type(w, t->element);
        write_format(w, "[%" PRId64 "]", MAX(t->count, 0));
    } else {
        write_text(w, t->name ? t->name : t->kind == T_FUNCTION ? "function" : t->is_union ? "union" : "struct");
    }
}

const char *type_text(arena *a, const type *t) {
    if (t->name) return t->name;
    writer text = {.arena = a};
    write_type(&text, t);
    return text.text;
}
