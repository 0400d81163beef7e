/* OpenCL C's types, laid out for 64-bit devices. Scalars and vectors exist once each, so pointers compare them. */
#pragma once

#include "base/alloc.h"
#include "lang/map.h"

typedef enum type_kind {
    T_VOID,
    T_BOOL,
    T_CHAR,
    T_UCHAR,
    T_SHORT,
    T_USHORT,
    T_INT,
    T_UINT,
    T_LONG,
    T_ULONG,
    T_HALF,
    T_FLOAT,
    T_DOUBLE,
    T_VECTOR,
    T_POINTER,
    T_ARRAY,
    T_STRUCT, /* or union */
    T_FUNCTION,
    T_IMAGE,
    T_SAMPLER,
    T_EVENT
} type_kind;

typedef enum address_space { SPACE_PRIVATE, SPACE_GLOBAL, SPACE_CONSTANT, SPACE_LOCAL } address_space;

typedef struct qualifiers {
    uint8_t space;
    bool is_const, is_volatile, is_long_long;
    bool write_only; /* or read_write */
    bool says_private;
    uint32_t unknown;   /* of a pointee whose space is not named, and is private in OpenCL C 1.2: its number, from 1 */
    uint32_t alignment; /* from an attribute; else 0 */
} qualifiers;

typedef struct type type;

typedef struct member {
    const struct word *name; /* NULL for an anonymous struct or union */
    const type *type;
    qualifiers quals;
    int64_t offset;
    size_t index; /* among the members; for one within an anonymous member, that one's */
} member;

/* Where a declarator spells a pointer. */
typedef struct pointer_source {
    const struct token *specifiers, *specifiers_end, *declarator;
    const struct token *star; /* for a parameter that is declared as an array, its last token */
    bool is_in_list;          /* other declarators may share the specifiers */
} pointer_source;

struct type {
    type_kind kind;
    bool is_union;
    bool has_padding, holds_pointer, holds_bool; /* of an array or struct, at any depth */
    unsigned depth;
    qualifiers pointee; /* or of a function's result */
    const char *name;
    int64_t size; /* negative while the type is incomplete */
    int64_t alignment;
    int64_t count;                /* lanes, or an array's length */
    const type *element;          /* lane, array element, pointee or result */
    const pointer_source *source; /* or NULL */
    LIST(member) members;
    map named; /* the members by name, with those of anonymous ones */
    LIST(struct variable *) params;
};

const type *scalar_type(type_kind kind);
const type *vector_type(const type *lane, int64_t lanes); /* the lane itself for 1; NULL if there is no such type */
const type *pointer_type(arena *a, const type *to, qualifiers quals);
const type *array_type(arena *a, const type *of, int64_t count); /* count < 0: not given */

/* A type that OpenCL names without a keyword, such as "uint", "float4" or "image2d_t"; else NULL. */
const type *type_named(const char *name, size_t length);
const type *later_type_named(const char *name, size_t length); /* only those that OpenCL C 1.2 lacks */

static inline bool is_integer(const type *t) { return t->kind >= T_BOOL && t->kind <= T_ULONG; }
static inline bool is_real(const type *t) { return t->kind >= T_HALF && t->kind <= T_DOUBLE; }
static inline bool is_number(const type *t) { return is_integer(t) || is_real(t); }
static inline bool is_vector(const type *t) { return t->kind == T_VECTOR; }
static inline bool is_pointer(const type *t) { return t->kind == T_POINTER; }
static inline bool is_aggregate(const type *t) { return t->kind == T_ARRAY || t->kind == T_STRUCT; }
static inline bool is_signed(const type *t) { return t->kind >= T_CHAR && t->kind <= T_LONG && t->kind % 2 == 0; }
static inline const type *lane_type(const type *t) { return is_vector(t) ? t->element : t; }
static inline int lanes_of(const type *t) { return is_vector(t) ? (int)t->count : 1; }

/* Halves are computed as floats. Any other type stays. */
static inline bool has_halves(const type *t) { return lane_type(t)->kind == T_HALF; }
static inline const type *computed_type(const type *t) {
    return has_halves(t) ? vector_type(scalar_type(T_FLOAT), lanes_of(t)) : t;
}

const type *integer_type(int64_t size, bool is_signed);

/* What comparing two values of this type gives. */
const type *truth_type(const type *t);

bool same_type(const type *a, const type *b);
bool identical_type(const type *a, const type *b); /* also in const and volatile behind pointers */
static inline bool has_padding(const type *t) { return is_vector(t) ? t->count == 3 : t->has_padding; }
static inline bool holds_pointer(const type *t) { return is_pointer(t) || t->holds_pointer; }
static inline bool holds_bool(const type *t) { return t->kind == T_BOOL || t->holds_bool; }
bool has_unknowns(const type *t); /* along its pointers; for a function, along those of its signature */
void note_part(type *aggregate, const type *part);
const char *space_name(address_space space);
const char *type_text(arena *a, const type *t);
