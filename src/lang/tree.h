/* The typed tree. Every conversion is explicit, and nodes remember their tokens so that the text can be patched. */
#pragma once

#include "lang/builtin.h"
#include "lang/operator.h"
#include "lang/token.h"

/* On source that the front end has failed on. A driver could overflow its stack on what is too deep. */
typedef enum verdict { MAY_SUIT_DRIVER, IS_INVALID, IS_TOO_DEEP } verdict;

typedef struct expr expr;
typedef struct stmt stmt;
typedef LIST(expr *) expr_list;

typedef struct initial {
    int64_t offset;
    expr *value;
} initial;

typedef struct constant {
    int64_t integer;
    double real;
} constant;

typedef struct folded_lane {
    bool is_known;
    constant value;
} folded_lane;

typedef struct variable {
    const word *name; /* NULL for unnamed storage */
    const token *token;
    const type *type;
    qualifiers quals;
    bool is_param, is_assigned, address_taken;
    bool is_static;   /* outlives calls: at program scope, or constant */
    bool zero_filled; /* what `initials` leaves out is zero */
    LIST(initial) initials;
    const folded_lane *folded; /* the value of a constant number or vector */
    const uint8_t *bytes;      /* of a static variable, where they could be worked out */
    const token *first, *last; /* a parameter's declaration */
    struct ir_value *lowered;  /* its value, unless it lives in memory */
    uint64_t wide_bit;         /* of a long long */
    bool varies_by_driver;
    bool is_listed; /* among its function's memory */
} variable;

typedef struct lanes {
    uint8_t count, index[16];
} lanes;

typedef enum expr_kind {
    E_INTEGER, /* also a null pointer */
    E_REAL,
    E_VARIABLE,
    E_LITERAL, /* a compound literal: `variable`, initialised here */
    E_DEREF,
    E_MEMBER, /* `integer` is the offset */
    E_SWIZZLE,
    E_ADDRESS,
    E_CONVERT, /* between scalars or pointers, to void, or from a vector's lane type to the vector */
    E_UNARY,
    E_BINARY,   /* both operands have one type */
    E_OFFSET,   /* a pointer plus a long times `integer` bytes */
    E_DISTANCE, /* between two pointers, in units of `integer` bytes */
    E_CHOICE,   /* left ? right : other */
    E_ASSIGN,
    E_CURRENT, /* the value that the enclosing compound assignment replaces */
    E_COMMA,
    E_CALL,
    E_BUILTIN,
    E_VECTOR,
    E_BLOCK /* ({ ... }); `left` is its value */
} expr_kind;

struct expr {
    expr_kind kind;
    operation op;
    const type *type;
    qualifiers quals; /* of an lvalue */
    bool is_lvalue;
    bool updates, yields_old; /* an assignment that reads its target; a postfix one */
    bool varies_by_driver;
    bool is_long_long;     /* typed as a long here, but some drivers give it 128 bits */
    bool may_exceed;       /* and then it may have another value */
    uint64_t wide_sources; /* unless one of these variables does (parse/wide.c) */
    unsigned depth;
    const token *first, *last;
    expr *left, *right, *other;
    expr_list args;
    union {
        int64_t integer;
        double real;
        variable *variable;
        struct function *function;
        const builtin *builtin;
        lanes lanes;
        stmt *block;
    };
};

typedef enum stmt_kind {
    S_BLOCK,
    S_EXPR,
    S_DECLARE,
    S_IF,
    S_LOOP, /* for and while */
    S_DO,
    S_SWITCH,
    S_CASE, /* default has no `value`; a range ends at `step` */
    S_BREAK,
    S_CONTINUE,
    S_RETURN,
    S_LABEL,
    S_GOTO
} stmt_kind;

struct stmt {
    stmt_kind kind;
    const token *token;
    stmt *next; /* in its block */
    stmt *body, *otherwise;
    expr *value, *step;
    variable *variable;
    const word *label;
    stmt *next_case; /* chains a switch to all its cases */
};

typedef struct bracket {
    const token *open, *close;
} bracket;

typedef struct function {
    const word *name;
    const token *token;
    const type *type; /* as its definition has it */
    bool is_kernel, is_overloadable;
    uint64_t required_local[3];
    const char *attributes; /* those that OpenCL defines for kernels; or NULL */
    const char *warning;    /* the first about its own body; or NULL */
    stmt *body;
    LIST(bracket) declarations; /* each parameter list */
    size_t declared_apart;      /* how many of those the tree lists as `declared` */
    struct function *overload;
    struct ir_function *lowered;
} function;

/* A name that drivers may lack, with what stands for it in OpenCL C 1.2. */
typedef struct respelling {
    const token *token;
    const char *text; /* or NULL, where it lacks `constant` */
} respelling;

/* A pointer whose address space is not named. */
typedef struct unnamed_space {
    const token *at;
    const type *spelled; /* NULL if no space is to be written, as for a call's own copy of a parameter's type */
} unnamed_space;

/* Of a pointer, or of an integer to one. With no `to`, `from` is a union that holds a pointer. */
typedef struct pointer_conversion {
    const type *from, *to;
    const token *first, *last; /* the operand */
    bool is_cast;
} pointer_conversion;

/* How long the tree's lists were. */
typedef struct tree_mark {
    size_t unknowns, conversions, calls;
} tree_mark;

/* A definition, or a prototype that stands alone outside functions. */
typedef struct declared_function {
    function *function;
    const type *type;
    const token *first, *name, *last;
    tree_mark start, end;
} declared_function;

static inline bool is_definition(const declared_function *d) { return d->last->word->code == '}'; }

typedef struct tree {
    token_list tokens;
    LIST(function *) functions;
    LIST(const token *) second_longs; /* of each long long */
    LIST(respelling) respellings;
    size_t prints;         /* calls of printf */
    expr_list calls;       /* of functions and built-ins */
    expr_list unevaluated; /* under sizeof and typeof */
    LIST(variable *) statics;
    LIST(declared_function) declared;
    bool computes_halves;

    /* For generic/: */
    LIST(unnamed_space) unknowns;
    LIST(pointer_conversion) conversions;
    map generic_words;   /* by token */
    bool mixes_spaces;   /* as OpenCL C 1.2 cannot */
    bool makes_pointers; /* from integers, with no space named */
} tree;

/* False unless the expression is a constant. A vector is asked one lane at a time. */
bool evaluate_constant(const expr *e, int lane, constant *value);

double rounded_real(const type *real, double x);
uint16_t half_bits(double x); /* of one that has been rounded */

/* The string that a pointer is known to point to, or NULL. */
const char *constant_text(arena *a, const expr *e);

/* The bytes of a variable's initial value, or NULL if it is not all constant numbers. */
const uint8_t *evaluate_initials(arena *a, const variable *v);
