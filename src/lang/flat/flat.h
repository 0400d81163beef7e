/* A kernel as the emitters print it: calls inlined, vectors taken apart, each value set once.
 *
 * Control has four parts. A block or loop is entered at its top. An `if` has one arm, which never falls through. A
 * leave goes to the end of an enclosing block, or from the end of a loop back to its top, and gives values to its phis.
 * A value is used only inside the construct that holds it. */
#pragma once

#include "lang/unit.h"

/* Integers have no sign; operations do. A pointer is an F_U64. Narrow integers are held extended to 32 bits. */
typedef enum flat_type { F_VOID, F_BOOL, F_U32, F_U64, F_F32, F_F64 } flat_type;

typedef enum node_code {
    N_CONSTANT,
    N_ARGUMENT, /* a pointer parameter, or the address of any other; one past the last is printf's buffer */
    N_INDEX,
    N_ADDRESS, /* of `storage` */
    N_PHI,
    N_ADD, /* from here to N_CALL they are pure; those without a U are signed, or real */
    N_MUL,
    N_AND,
    N_OR,
    N_XOR,
    N_EQ,
    N_NE,
    N_LT,
    N_LE,
    N_ULT,
    N_ULE,
    N_SUB,
    N_DIV, /* integer division never traps */
    N_UDIV,
    N_REM,
    N_UREM,
    N_SHL, /* the count is in range */
    N_SHR,
    N_USHR,
    N_NEGATE,
    N_NOT,
    N_CONVERT,
    N_UCONVERT,
    N_BITCAST,
    N_SELECT,
    N_CALL, /* of `primitive` */
    N_FOLD, /* all the lanes of args[0] into one value, by the operation `name` */
    N_LOAD,
    N_STORE,
    N_ATOMIC, /* `name` on args[0] */
    N_FENCE,
    N_BARRIER,
    N_BLOCK,
    N_LOOP,
    N_IF,
    N_LEAVE,
    N_GET, /* these three are gone from a finished kernel */
    N_SET,
    N_DECLARE
} node_code;

/* A function that each target supplies. */
typedef struct primitive {
    const char *name;
    bool is_maths;          /* it is in C's maths library, and no instruction */
    bool is_rounded_freely; /* its forms for scalars and for vectors may differ in the last bits */
} primitive;

/* A variable that lives in memory. */
typedef struct storage {
    const variable *variable;
    address_space space;
    int64_t offset; /* within the item's private or the group's local memory */
    uint32_t index;
    struct cell *cells; /* see promote.c */
    bool stays;
} storage;

typedef struct access {
    uint8_t space, width;
    uint8_t alignment; /* that the address is known to have */
    bool is_volatile;
    uint16_t first_word, words; /* of the private variable that holds it, once that is in words; 0 if not known */
} access;

enum { LANE_NUMBER = 3 }; /* as the dimension of a local id */

typedef struct node node;
typedef LIST(node *) node_list;

struct node {
    node_code code;
    flat_type type;
    uint32_t id, last_id; /* in program order; a construct holds the ids up to its last */
    place at;
    node *next, *args[3]; /* a loop's phi starts as args[0] */
    node *scope;          /* the construct that holds it */
    access access;
    union {
        uint64_t bits; /* of a constant; an argument's number; an index's dimension */
        const primitive *primitive;
        const char *name;
        storage *storage;
        node *target; /* of a leave or phi */
        struct slot *slot;
    };
    builtin_kind index;
    node *body;
    node_list values; /* a construct's phis, or what a leave gives them; NULL where unused */
    node_list leaves; /* that lead to it */

    /* For the passes: */
    node *same_hash, *copy;
    LIST(struct slot *) slots;
    bool is_closed, is_spliced, is_live;
};

typedef struct flat_options {
    yoke_math math;
    bool private_words; /* private memory is one array of 32-bit words, and its accesses take a word's index */
    bool unrolls;       /* short loops with a known count; and addresses get their constants last */
    bool has_small_arrays;
    const uint32_t *local; /* the group's size; NULL or zeros if it may be any */
    bool inlines_maths;    /* from the library, which leaves only rare cases to the primitives */
    bool has_fma;          /* as an instruction */
    bool dissolves_groups; /* local and group ids come from the global ones; sizes are powers of two, with no offset */
} flat_options;

typedef struct flat_kernel {
    const ir_function *source;
    flat_options options;
    node *body;      /* a block */
    node_list nodes; /* by id; without constants */
    LIST(storage *) storages;
    map placed; /* the same, by variable */
    int64_t private_bytes, local_bytes;
    bool has_words;    /* its private memory is words already */
    const node *print; /* the first, if there is any */
} flat_kernel;

/* Leaves through the arena with YOKE_ERROR_COMPILE for a kernel that is beyond the lowering. */
flat_kernel flatten_kernel(arena *a, const unit *u, const ir_function *kernel, flat_options options);

static inline bool runs_in_groups(const flat_kernel *k) {
    return k->source->traits.observes_groups && !k->options.dissolves_groups;
}

bool is_never_subnormal(const node *n); /* if that is plain to see */

/* What is scaled or extended is an index. Any other 64-bit value could be a pointer, or the distance to one. */
bool is_index(const node *n);

/* The extension of 32 bits that is all that an address adds to an array, but for constants; or NULL. */
const node *lone_index(const node *address);

/* Whether it is a load of an argument that is passed by value. */
bool reads_argument(const flat_kernel *k, const node *n);

static inline bool is_extension(const node *n) {
    return (n->code == N_CONVERT || n->code == N_UCONVERT) && n->type == F_U64 && n->args[0]->type == F_U32;
}
static inline bool is_pure(const node *n) { return n->code <= N_CALL; }
static inline bool is_construct(const node *n) { return n->code >= N_BLOCK && n->code <= N_IF; }
static inline bool is_constant(const node *n) { return n->code == N_CONSTANT; }
static inline bool is_call_of(const node *n, const char *name) {
    return n->code == N_CALL && same_text(n->primitive->name, name);
}
static inline bool is_whole_number(flat_type t) { return t == F_U32 || t == F_U64; }
static inline int bytes_of(flat_type t) { return t == F_U64 || t == F_F64 ? 8 : 4; }
static inline bool encloses(const node *construct, const node *n) {
    return construct->id < n->id && n->id <= construct->last_id;
}

static inline int64_t signed_value(const node *constant) {
    return constant->type == F_U32 ? (int32_t)constant->bits : (int64_t)constant->bits;
}

/* An address as a base and a constant, which is 0 if it has none. */
static inline const node *without_offset(const node *at, int64_t *offset) {
    bool is_moved = at->code == N_ADD && is_constant(at->args[1]);
    *offset = is_moved ? signed_value(at->args[1]) : 0;
    return is_moved ? at->args[0] : at;
}
