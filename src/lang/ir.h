/* A small structured IR. Scalars, vectors and pointers live in values; structs, arrays and whatever has its address
 * taken live in memory, and a struct is passed around as its address. */
#pragma once

#include "lang/tree.h"

typedef struct ir_value {
    const type *type;
    uint32_t index;  /* within its function */
    bool is_mutable; /* else exactly one operation sets it */
    bool is_used;
} ir_value;

typedef enum ir_code {
    IR_UNDEFINED,
    IR_INTEGER,
    IR_REAL,
    IR_COPY,
    IR_CONVERT, /* lane by lane; also between pointers and integers */
    IR_OPERATE, /* `op` on one or two values of one type */
    IR_SELECT,  /* vectors: args[0]'s top bit picks args[1] over args[2] */
    IR_COMPOSE, /* a vector of its arguments' lanes; one scalar fills them all */
    IR_SWIZZLE,
    IR_INSERT,   /* args[0] with its `lanes` taken from args[1] */
    IR_ADDRESS,  /* of `variable` */
    IR_OFFSET,   /* args[0] + args[1] * `integer` bytes, or just + `integer` */
    IR_DISTANCE, /* (args[0] - args[1]) / `integer` */
    IR_LOAD,
    IR_STORE, /* args[1] to args[0]; only to `lanes` of the `accessed` vector, if there are any */
    IR_MOVE,  /* an `accessed` struct from args[1] to args[0] */
    IR_CLEAR,
    IR_CALL, /* a struct result goes to an extra last argument */
    IR_BUILTIN,
    IR_IF,
    IR_BLOCK,
    IR_LOOP,  /* repeats until something leaves it */
    IR_LEAVE, /* goes on after the enclosing block or loop `target` */
    IR_RETURN,
    IR_LABEL, /* these two are gone once a function has been lowered */
    IR_GOTO
} ir_code;

typedef struct ir_op {
    ir_code code;
    operation op;
    struct ir_op *next;
    ir_value *result, **args;
    uint32_t arg_count;
    uint32_t first_value; /* of a loop: values from this index on are declared inside it */
    place at;
    const type *accessed;
    int64_t alignment; /* that a compiler may assume of a memory access */
    bool is_volatile, varies_by_driver;
    struct ir_op *body, *otherwise;
    union {
        int64_t integer;
        double real;
        lanes lanes;
        const variable *variable;
        struct ir_function *callee;
        const builtin *builtin;
        const struct ir_op *target;
        const word *label;
    };
} ir_op;

/* What a function does, itself or through its callees. */
typedef struct traits {
    bool observes_groups, has_barrier, prints, uses_images;
    bool has_collectives, has_atomics;
    bool asks_size;           /* of the whole range, in items or groups */
    bool repeats;             /* it has a loop or a jump */
    uint32_t dimensions;      /* that it asks about by a constant */
    uint32_t dimensions_seen; /* in which it may tell items apart */
    uint32_t call_depth;
    bool may_write_const;   /* so a const parameter promises nothing */
    bool computes_doubles;  /* with a constant such as 0.1, perhaps, which is a float on a device without fp64 */
    int64_t private_bytes;  /* of its largest variable */
    const place *varies_at; /* where a value differs between drivers; or NULL */
    const char *warning;    /* or NULL */
} traits;

typedef struct ir_function {
    const function *source;
    uint32_t index;
    LIST(ir_value *) params, values;
    LIST(const variable *) memory; /* its private and local variables that live there */
    LIST(const ir_op *) calls;
    ir_op *body;
    traits traits;
    uint8_t visit;
} ir_function;

typedef struct ir_program {
    LIST(ir_function *) functions;
    const char **recursive; /* where to leave the name of a function that calls itself, before failing; or NULL */
} ir_program;

/* The kernels, and the functions that they reach. Drivers drop the rest, even if it could not be linked. */
ir_program lower(arena *a, const tree *source, const char **recursive);

/* Adds one function, and those that it reaches, unless the program has them already. */
const ir_function *lower_into(arena *a, ir_program *program, function *f);
