/* A function as x86 instructions on values that are each set once, and how it is built.
 *
 * Blocks are made in one order, in which a loop's blocks are neighbours and only its edges to its header go back. A
 * pure instruction is shared with an equal one in sight, and goes before every loop that it does not depend on; so it
 * must never fault. An integer of 32 bits may have anything above them, unless an instruction of size 4 made it. A
 * narrower vector or a scalar real is the low end of a register, whose rest may be anything too. */
#pragma once

#include "lang/flat/flat.h"
#include "lang/x86/encode/encode.h"

typedef enum bank { NO_BANK, GENERAL, VECTOR, MASK, FLAGS } bank;
enum { IN_A, IN_B, IN_C, IN_MASK, IN_BASE, IN_INDEX, OPERANDS };

typedef struct inst inst;
typedef struct block block;

/* An instruction, and the value that it makes. */
struct inst {
    inst *in[OPERANDS]; /* the source that is in memory is NULL; IN_C has the flags that a condition reads */
    int64_t number;     /* a constant's bits, an immediate byte, a condition, or a phi's or a parameter's place */
    int32_t displacement;
    uint32_t epoch; /* of the memory that a load reads; 0 if that never changes */
    uint16_t op;
    uint8_t bank, size, source; /* the bytes of its result, and of its last source */
    uint8_t scale;
    bool has_memory, stores;
    const uint8_t *literal; /* all before this tells it from others. Without it, a vector constant repeats `number` */

    bool is_kept, broadcasts;
    uint32_t made_in, users; /* the first is an epoch */
    block *block;            /* NULL for a constant */
    inst *next, *same_hash;

    /* For the allocator. A value is in one register, or else at its home: a slot, or the pool of constants. */
    uint32_t position, end, use_count, cursor, *uses;
    int32_t home;
    inst *feeds;         /* a phi */
    struct move *before; /* it runs */
    uint8_t regs[OPERANDS], result, reg, usual;
    bool is_spilled, is_spilled_at_birth, has_lent_slot;
};

typedef struct edge {
    block *from, *to;
    inst **values;     /* by the places of the phis */
    struct edge *next; /* into the same block, and earlier */
    struct move *moves;
    size_t offset; /* of its moves, if they lie apart */
} edge;

struct block {
    block *next, *dominator;
    block *loop, *outer, *last; /* the header of the innermost around it; of a header, the next one and its own end */
    uint32_t order, depth, loop_depth, start, end;
    size_t value_count, offset;
    inst *first, **tail;
    edge *entries, *taken, *onward; /* the second if it ends with a branch */
    uint8_t remoteness;             /* more remote blocks lie further on in the code */
    bool is_cold, is_crowded, has_inner_loop;
    struct registers *entry, *exit;
};

/* What lies below the frames, from the top: the first slots, room to take vectors apart, and what the lowering adds. */
enum { NEAR_SLOT_BYTES = 128, WORK_ROW_BYTES = 128, WORK_ROWS = 6 };

typedef struct m_builder {
    arena *arena;
    const x86_target *target;
    struct output *output;
    int vector_bytes, lanes;
    bool has_masks; /* registers for them */
    int32_t bytes_below_frames;
    block *first, *last, *at; /* the third is NULL where control cannot get */
    block *loop;
    LIST(block *) dominators, loops; /* of `at`, outermost first; the loops that can be hoisted out of */
    size_t floor;                    /* nothing leaves the first so many */
    int coldness, remoteness;
    uint32_t epoch, positions;
    inst **table;
    size_t buckets, shared;
    LIST(inst *) values; /* in order, once they are numbered */
} m_builder;

/* A flat_type, perhaps with LANES. */
typedef unsigned mode;
enum { LANES = 8, BOOLS = F_BOOL | LANES, WORDS, PAIRS, FLOATS, DOUBLES };

static inline flat_type type_in(mode m) { return (flat_type)(m % LANES); }
static inline int element_bytes(mode m) { return bytes_of(type_in(m)); }
static inline bool has_reals(mode m) { return type_in(m) >= F_F32; }
static inline mode bits_mode(mode m) { return (m & LANES) | (element_bytes(m) == 8 ? F_U64 : F_U32); }
static inline mode truth_mode(mode m) { return (m & LANES) | F_BOOL; }
static inline uint64_t sign_bit(mode m) { return (uint64_t)1 << (8 * element_bytes(m) - 1); }
static inline bank bank_for(const m_builder *b, mode m) {
    return m == BOOLS && b->has_masks ? MASK : m & LANES || has_reals(m) ? VECTOR : GENERAL;
}
static inline int bytes_for(const m_builder *b, mode m) {
    return bank_for(b, m) == MASK ? 2 : m & LANES ? b->vector_bytes : element_bytes(m);
}

/* Its member for `m`, from the first of a family. */
static inline x86_opcode opcode_for(x86_opcode first, mode m) {
    return (x86_opcode)(first + (element_bytes(m) == 8) + (has_reals(m) && m & LANES ? 2 : 0));
}

typedef struct memory {
    inst *base, *index; /* with no base, it counts from the frames */
    int32_t displacement;
    uint8_t scale;
} memory;

static inline memory moved_by(memory at, int64_t bytes) { return at.displacement += (int32_t)bytes, at; }
static inline memory work_row(int row) {
    return (memory){.displacement = -NEAR_SLOT_BYTES - (WORK_ROWS - row) * WORK_ROW_BYTES};
}

/* ---- build.c ---- */

m_builder m_start(arena *a, const x86_target *target, struct output *output);
inst m_key(x86_opcode op, bank result, int size, int source, inst *x, inst *y, int64_t number);
inst m_key_at(inst key, memory at);
inst *m_pure(m_builder *b, inst key);
inst *m_read(m_builder *b, inst key, memory at); /* shared until memory changes */
inst *m_effect(m_builder *b, inst key);
inst *m_append(m_builder *b, block *to, inst key);
inst *m_apply(m_builder *b, x86_opcode op, mode m, inst *x, inst *y, int64_t number);
bool m_is_hoisted(const m_builder *b, const inst *n);

uint64_t m_all_ones(const m_builder *b, mode m);
inst *m_number(m_builder *b, mode m, uint64_t bits);
inst *m_real(m_builder *b, mode m, double value);
inst *m_literal(m_builder *b, const void *bytes);
inst *m_numbers(m_builder *b, flat_type t, const int64_t *lanes);
bool m_is_number(const m_builder *b, const inst *n, mode m, uint64_t *bits); /* in all lanes */

memory m_memory(m_builder *b, inst *address, int64_t offset);
inst *m_address(m_builder *b, memory at);
inst m_load_key(bank into, int bytes);
inst *m_load(m_builder *b, bank into, int bytes, memory at);
void m_store(m_builder *b, int bytes, memory at, inst *value);
inst *m_load_again(m_builder *b, const inst *load, inst key); /* as `key`; NULL if that might read another value */

/* ---- blocks.c. A label is a block that has not been placed. Its edges carry `count` values, some perhaps NULL. ----
 */

block *m_label(m_builder *b, size_t count);
void m_jump(m_builder *b, block *to, inst *const *values);
void m_jump_if(m_builder *b, inst *test, bool truth, block *to, inst *const *values);
bool m_place(m_builder *b, block *label, inst **values); /* falls into it, and merges; false if nothing leads there */
block *m_split(m_builder *b);                            /* ends the block, and returns it */
void m_start_unreached(m_builder *b, block *dominator);
bool m_is_in_sight(const m_builder *b, const inst *n);

/* Values become phis, or with `changes` only those. A loop that is also entered in its middle names its dominator. */
block *m_begin_loop(m_builder *b, size_t count, inst **values, const bool *changes, block *dominator);
void m_end_loop(m_builder *b, block *header);

/* Two ways to the same values. Jumps to `other` come first, then its code if m_begin_other() agrees, then the usual. */
typedef enum likelihood { RARE, LESS_LIKELY, AS_LIKELY } likelihood;
typedef struct detour {
    block *other, *usual, *done;
    likelihood likelihood;
    size_t floor;
} detour;

detour m_detour(m_builder *b, likelihood of_other, size_t count);
bool m_begin_other(m_builder *b, detour *d);
void m_end_other(m_builder *b, detour *d, inst *const *values);
static inline void m_rejoin(m_builder *b, detour *d, inst **values) { m_place(b, d->done, values); }

/* ---- arithmetic.c ---- */

/* Neither a test nor an integer division. */
inst *m_operate(m_builder *b, node_code code, mode m, inst *x, inst *y) __attribute__((nonnull));
inst *m_with(m_builder *b, node_code code, mode m, inst *x, uint64_t bits);
inst *m_not(m_builder *b, mode m, inst *x);
inst *m_inverted(const m_builder *b, mode m, const inst *x); /* what it is the inverse of; or NULL */
inst *m_negate(m_builder *b, mode m, inst *x);
inst *m_fused(m_builder *b, mode m, inst *x, inst *y, inst *z);
inst *m_low_product(m_builder *b, inst *x, inst *y); /* of each 64-bit lane's low words */

/* ---- masks.c ---- */

inst *m_compare(m_builder *b, node_code code, mode m, inst *x, inst *y);
inst *m_flags(m_builder *b, inst *test, x86_condition *condition);
inst *m_pick(m_builder *b, mode m, inst *test, inst *yes, inst *no);
inst *m_lanes_in(m_builder *b, unsigned bits);
inst *m_bits_of(m_builder *b, inst *mask);
bool m_is_full(const m_builder *b, const inst *mask);
inst *m_any(m_builder *b, inst *mask);
inst *m_all(m_builder *b, mode of, inst *mask);
inst *m_half_mask(m_builder *b, inst *mask, int half); /* for one register of 64-bit lanes */
inst *m_join_masks(m_builder *b, inst *low, inst *high);

/* ---- shuffles.c ---- */

typedef struct word_source {
    inst *vector; /* NULL: any word will do */
    int word;
} word_source;

inst *m_splat(m_builder *b, flat_type t, inst *x);
inst *m_shuffle(m_builder *b, const word_source *from); /* one for each lane */
inst *m_permute_two(m_builder *b, inst *x, inst *y, inst *indices);
inst *m_part(m_builder *b, inst *x, int bytes, int which);        /* of 16 or 32 bytes */
inst *m_concatenate(m_builder *b, inst *x, inst *y, int bytes);   /* each of so many */
inst *m_from_quads(m_builder *b, inst *const *quads);             /* of 16 bytes */
inst m_insert_key(inst *quad, inst *x, int bytes, int at_byte);   /* `x` is general, or NULL for memory */
inst *m_lane(m_builder *b, flat_type t, inst *x, int lane);       /* as a scalar */
inst *m_from_lanes(m_builder *b, flat_type t, inst *const *each); /* from scalars */
inst *m_words_of(m_builder *b, inst *x, inst *y, int half);       /* of two registers of 64-bit lanes */
inst *m_pair_words(m_builder *b, inst *low, inst *high, int half);
inst *m_low_bytes(m_builder *b, inst *x, int bytes); /* so many of each word, without gaps */
void m_transpose_quads(m_builder *b, inst **w);

/* ---- convert.c ---- */

inst *m_bitcast(m_builder *b, mode to, mode from, inst *x);
inst *m_convert(m_builder *b, bool by_sign, flat_type to, flat_type from, inst *x);

/* Narrowing takes two registers. Widening gives that `half` of the lanes. */
inst *m_convert_lanes(m_builder *b, bool by_sign, flat_type to, flat_type from, inst *const *x, int half);

/* ---- divide.c. What would trap gives what the C prelude's functions do. ---- */

inst *m_high_product(m_builder *b, mode m, inst *x, inst *y);
inst *m_quotient(m_builder *b, bool by_sign, mode m, inst *x, inst *y, uint32_t limit_of_x);
inst *m_divide_by_scalar(m_builder *b, node_code code, inst *words, inst *y); /* a quotient or a remainder */

/* ---- primitives.c and library.c ---- */

inst *m_primitive(m_builder *b, const char *name, mode m, inst *x, inst *y, inst *z);
inst *m_call_library(m_builder *b, const char *name, mode m, inst *x, inst *y, inst *z); /* once for each lane */

/* ---- output.c and assemble.c ---- */

struct output *m_open_output(arena *a, const x86_target *target);
int32_t m_add_data(struct output *o, const void *bytes, size_t size, size_t alignment); /* for I_DATA */

/* Allocates registers, and appends the function. Returns where its code starts. */
size_t m_finish(m_builder *b, int frames_parameter);
void m_close_output(struct output *o, machine_code *code);
