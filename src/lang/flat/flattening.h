/* What the files that inline a kernel share. A source value becomes an array of nodes, one for each lane. */
#pragma once

#include "lang/flat/builder.h"
#include "lang/library/library.h"

typedef struct flat_value {
    node **lanes;
    slot **slots;      /* if it is assigned more than once */
    node **factors[2]; /* if it is a product that a sum may absorb */
} flat_value;

typedef struct exit_point {
    const ir_op *source;
    node *block;
    const struct exit_point *outer;
} exit_point;

/* One inlined call. */
typedef struct frame {
    const ir_function *function;
    flat_value *values, result;
    map memory; /* each variable's storage */
    node *body;
    const exit_point *exits;
    bool is_library;
} frame;

typedef struct flattener {
    builder b;
    const unit *unit;
    flat_options options;
    flat_kernel *kernel;
    library *library;
    frame *frame;
    map statics;      /* each variable's storage */
    storage *scratch; /* for the functions of a whole group; or NULL */
    bool contracts;
} flattener;

/* flatten.c */
node **inline_function(flattener *f, const ir_function *callee, node ***args, bool is_library);

/* operators.c */
flat_type flat_type_of(flattener *f, const type *t);
node **new_lanes(flattener *f, const type *t); /* of zeros */
node *normalise(flattener *f, node *x, const type *lane);
node *convert_lane(flattener *f, node *x, const type *from, const type *to);
node *truth_lane(flattener *f, node *test, const type *result);
node *is_picked(flattener *f, node *x, const type *t);
node **flatten_arithmetic(flattener *f, const ir_op *op, node ***args);

/* half.c. `rounding` is a built-in's, and what is rounded is a float or a double. */
node *half_from_bits(flattener *f, node *bits);
node *bits_of_half(flattener *f, node *x);
node *bits_of_rounded(flattener *f, node *x, char rounding);
node *rounded_to_half(flattener *f, node *x, char rounding);

/* memory.c */
storage *temporary_storage(flattener *f, const type *t);
storage *declare_storage(flattener *f, const variable *v);
node *address_of_storage(flattener *f, storage *s);

typedef struct pointer {
    node *address;
    address_space space;
    int64_t alignment;
    bool is_volatile;
} pointer;

node *load_lane(flattener *f, pointer p, int64_t offset, const type *lane);
void store_lane(flattener *f, pointer p, int64_t offset, const type *lane, node *value);
node **load_value(flattener *f, pointer p, const type *t);
void move_bytes_of(flattener *f, pointer to, const pointer *from, const type *t); /* zeros if `from` is NULL */
node **flatten_access(flattener *f, const ir_op *op, node ***args);

/* builtins.c */
node **flatten_builtin(flattener *f, const ir_op *op, node ***args);
node **call_library(flattener *f, const char *name, const type *t, const type *result, node ***args);

/* functions.c */
node **flatten_function(flattener *f, const ir_op *op, node ***args);

/* printing.c */
node **flatten_printf(flattener *f, const ir_op *op, node ***args);
