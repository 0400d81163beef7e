/* What the files that print a kernel share. For CUDA there are no lanes, and nothing varies. */
#pragma once

#include "lang/emit/emit.h"
#include "lang/lanes/lanes.h"

typedef struct printer {
    arena *arena;
    const lanes_kernel *lanes;
    const flat_kernel *kernel; /* these three are its own */
    const facts *facts;
    int parts;
    bool is_cuda;
    int depth;
    writer out, frame, shared;
    const node *waiting; /* the innermost construct at whose end lanes may be waiting */
    uint32_t barriers;
    place at; /* in the source, of what is being printed */
} printer;

#define TEXT(p, ...) arena_format((p)->arena, __VA_ARGS__)

static inline printer start_printer(const lanes_kernel *l) {
    return (printer){l->arena,
                     l,
                     &l->flat,
                     l->facts,
                     l->parts,
                     .out = {.arena = l->arena},
                     .frame = {.arena = l->arena},
                     .shared = {.arena = l->arena}};
}

/* emit.c */
typedef struct emit_job {
    arena *arena;
    const unit *unit;
    const ir_function *kernel;
    yoke_math math;
    const gang_request *request;
} emit_job;

emitted emit_with(emitted (*print)(const emit_job *job), emit_job job);

/* text.c */
void print_line(printer *p, const char *format, ...) PRINTF_LIKE(2);
const char *type_name(flat_type t, bool is_vector, bool is_signed);
const char *stored_type(const node *access, const node *value);
const char *scalar_of(printer *p, const node *n);
const char *lane_of(printer *p, const node *n, int lane); /* counted through the gang */
const char *vector_literal(printer *p, flat_type t, const int64_t *lanes);
const char *vector_of(printer *p, const node *n, int reg);
const char *name_of(printer *p, const node *n, int reg);
const char *mask_for(printer *p, const node *n, int reg); /* the running lanes, as they lie in that register */
void define_variable(printer *p, const char *type, const char *name, const char *value);
void define(printer *p, const node *n, int reg, const char *value); /* zero if `value` is NULL */
void print_constants(printer *p, const char *qualifiers);

/* operations.c */
void print_operation(printer *p, const node *n);
const char *fold_of(printer *p, const node *n);

/* accesses.c */
const char *argument_read(printer *p, const node *load,
                          const char *args);           /* NULL unless it reads a by-value argument */
const char *argument_field(printer *p, const node *n); /* that holds an argument, or such a read */
void print_access(printer *p, const node *n);

/* runs.c */
const char *address_in_lane(printer *p, const address *a, int lane, bool only_uniform);
void print_run(printer *p, const run *r);

/* atomics.c */
void print_atomic(printer *p, const node *n);
void print_own_copies(printer *p);

/* cuda.c */
void print_cuda_access(printer *p, const node *n);
const char *cuda_byte_operation(printer *p, const node *n); /* NULL unless it has a shorter form */

/* control.c */
void print_block(printer *p, const node *block);
