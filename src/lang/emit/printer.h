/* What the files that print a kernel share.
 *
 * A gang is the work-items that run together, as neighbours in dimension 0. It has `parts` vectors of LANES items each,
 * and a 64-bit value takes two registers for each part. Without lanes, a gang is one item and nothing varies. */
#pragma once

#include "lang/emit/emit.h"
#include "lang/flat/flat.h"

typedef struct facts {
    bool is_known;
    bool varies; /* else lane k holds a scalar plus k times `stride`, wrapping */
    int64_t stride;
    uint32_t limit;   /* if not 0, it is below this in every lane */
    bool diverges;    /* a block whose lanes arrive at different times */
    bool is_bypassed; /* a block that some lanes leave for an outer one */
    bool is_saved;    /* it outlives a barrier, so it lives in the gang's frame */
} facts;

typedef struct printer {
    arena *arena;
    const flat_kernel *kernel;
    facts *facts; /* by id */
    bool in_lanes, is_cuda;
    int parts, depth;
    writer out, frame;
    const node *waiting; /* the innermost construct at whose end lanes may be waiting */
    uint32_t barriers;
    place at; /* in the source, of what is being printed */
} printer;

/* A 64-bit address as a sum. A term with an extension is a 32-bit value. */
typedef struct term {
    const node *value;
    int64_t scale;
    node_code extension; /* N_CONVERT, N_UCONVERT or 0 */
} term;

typedef struct address {
    term terms[8];
    int count;
} address;

#define TEXT(p, ...) arena_format((p)->arena, __VA_ARGS__)

static inline facts facts_of(const printer *p, const node *n) {
    return is_constant(n) ? (facts){.is_known = true} : p->facts[n->id];
}
static inline bool is_uniform(const printer *p, const node *n) {
    return !facts_of(p, n).varies && !facts_of(p, n).stride;
}
static inline int halves_of(const node *n) { return bytes_of(n->type) / 4; }
static inline int registers_of(const printer *p, const node *n) {
    return facts_of(p, n).varies ? p->parts * halves_of(n) : 1;
}

/* shapes.c */
void find_shapes(printer *p);
address split_address(const printer *p, const node *at);

/* saved.c */
void find_saved(printer *p);

/* emit.c */
typedef emitted (*kernel_printer)(arena *a, const unit *u, const ir_function *kernel, yoke_math math);
emitted emit_with(kernel_printer print, arena *a, const unit *u, const ir_function *kernel, yoke_math math);

/* text.c */
void print_line(printer *p, const char *format, ...) PRINTF_LIKE(2);
const char *type_name(flat_type t, bool is_vector, bool is_signed);
const char *stored_type(const node *access, const node *value);
const char *scalar_of(printer *p, const node *n);
const char *first_lane_of(printer *p, const node *n, int part); /* of a value that does not vary */
const char *vector_of(printer *p, const node *n, int reg);
const char *name_of(printer *p, const node *n, int reg);
const char *mask_for(printer *p, const node *n, int reg); /* the running lanes, as they lie in that register */
void define_variable(printer *p, const char *type, const char *name, const char *value);
void define(printer *p, const node *n, int reg, const char *value); /* zero if `value` is NULL */
void print_constants(printer *p, const char *qualifiers);

/* operations.c */
void print_operation(printer *p, const node *n);

/* accesses.c */
const char *argument_read(printer *p, const node *load,
                          const char *args);         /* NULL unless it reads a by-value argument */
const node *print_access(printer *p, const node *n); /* returns the last node that it has dealt with */

/* cuda.c */
void print_cuda_access(printer *p, const node *n);

/* control.c */
void print_block(printer *p, const node *block);
