/* The passes that put a flat kernel into the lanes of the CPU's vectors. They make every choice, so a code generator
 * only spells out what they have noted.
 *
 * A gang has `parts` vectors of `width` items each, and a 64-bit value takes two registers for each part. A gang of one
 * item may still use the lanes, for the rounds of a loop. */
#pragma once

#include "base/gang.h"
#include "lang/flat/flat.h"

/* Lane k holds its leader's value plus offset[k], wrapping. A leader is the first of the lanes that follow it. */
typedef struct pattern {
    uint8_t leader[MOST_GANG];
    int64_t offset[MOST_GANG];
} pattern;

typedef struct facts {
    bool is_known;
    bool varies;            /* else lane 0 leads all, and a scalar holds its value */
    const pattern *pattern; /* NULL: the lanes are all the same, or if it varies, nothing is known */
    uint8_t zeros;          /* low bits that are clear in each leader's value */
    uint32_t limit;         /* if not 0, it is below this in every lane */
    bool diverges;          /* a block whose lanes arrive at different times */
    bool is_bypassed;       /* a block that some lanes leave for an outer one */
    bool is_untested;       /* an `if` whose arm runs even for no lanes */
    bool is_saved;          /* it outlives a barrier, so it lives in the gang's frame */
    bool is_shared;         /* or instead, as all items have the same, in the group's */
    bool is_used;
    bool is_in_halves; /* a test of 64-bit values; its mask is also kept for each of their registers */
    struct run *run;   /* of a load or store whose address is not uniform */
    bool is_combined;  /* an atomic that the gang makes once, for all its lanes */
    uint8_t own_copy;  /* from 1: where an atomic may go instead */

    /* An operation on whole records (records.c) has a bit here for each operand that holds one value for each item. */
    uint8_t factors, field, fields;
} facts;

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

/* One side of a box of global ids: sum + constant + per_id * id >= 0, where the terms are the same throughout a launch.
 */
typedef struct bound {
    address sum;
    int64_t constant, per_id;
    uint8_t dimension;
} bound;

/* A value that is likely to follow a pattern, as a clamped index does away from the edges. */
typedef struct guess {
    const node *value;
    const pattern *pattern;
} guess;

typedef struct extended {
    term term;
    const pattern *pattern; /* of its 32 bits */
} extended;

/* A vector of words, at `start` bytes from a leader's address. */
typedef struct window {
    uint8_t leader, part;
    int64_t start;
    uint16_t words;    /* those that may be touched */
    bool may_overread; /* its last word goes past the kernel's last byte, so it must not cross into another page */
} window;

typedef struct route {
    uint8_t window, word, shift;
} route;

/* Up to 4 bytes of each lane, `offset` from its address. */
typedef struct field {
    int64_t offset;
    int bytes;
    route routes[MOST_GANG];
} field;

/* 1, 2, 4, 8 or 16 bytes that one instruction moves for one lane. */
typedef struct piece {
    int64_t offset;
    int bytes;
} piece;

typedef struct run_member {
    const node *access;
    int64_t offset;
    size_t piece;
    /* If `fields` is not 0, lane k moves element field * width + k of the part's records, whichever item owns that. */
    uint8_t field, fields;
} run_member;

/* Where such records are spread, each is still one move. */
static inline bool is_in_quad(const run_member *m) { return m->fields == 4 && m->access->access.width == 4; }

enum { LINE_BYTES = 64 };

typedef enum run_form {
    RUN_SPREAD,  /* lane by lane, in pieces */
    RUN_DENSE,   /* each member's lanes, or elements of records, are neighbours; any mask will do */
    RUN_SAME,    /* loads at one address for each part; any mask that is not empty will do */
    RUN_TABLE,   /* a load that looks up in `table_bytes`, which must lie in one page; any mask will do */
    RUN_WINDOWS, /* whole vectors, rearranged; all lanes must be running */
    RUN_TRIPLES  /* stores of three bytes each, with no gaps; likewise */
} run_form;

/* Loads, or stores, at one address and constants. They happen together: where the first load is, or the last store.
 * Where the conditions of another form fail, they are spread. */
typedef struct run {
    const node *base, *happens_at;
    bool stores;
    LIST(run_member) members; /* by offset */
    address address;
    LIST(piece) pieces;

    run_form form;
    const pattern *pattern;   /* of the address; NULL if there is none */
    LIST(guess) guesses;      /* that must hold */
    LIST(extended) unwrapped; /* terms that must get through their lanes without wrapping */
    bool is_unlikely;
    bool has_known_offsets; /* if all lanes run, each has lane 0's address plus its offset in the pattern */
    bool is_blended; /* dense, in memory that no other thread has: idle lanes read too, and write back what they read */
    LIST(window) windows;
    LIST(field) fields;
    int prefetched_lines, prefetched_ahead; /* the second in bytes from its first lane's address */
    const node *table_index;
    int64_t table_bytes;
    float cycles;
} run;

typedef struct lanes_kernel {
    arena *arena;
    flat_kernel flat;
    facts *facts; /* by id */
    launch_class launch;
    gang_code code;
    const char *why_scalar; /* it may not use vectors at all; else NULL */
    int width, parts;       /* without vectors, 1 and 1 */
    bool has_items_in_lanes;
    bool joins_records; /* a C compiler follows, which may make vectors of one item's fields */
    bool has_phases;    /* all gangs of a group go on from the same barrier */
    map patterns;
    const node *own_atomics[MOST_OWN_COPIES]; /* one of those that go to each copy */

    /* What full gangs run if all their ids keep the bounds; NULL if that is this kernel, for any ids. */
    const struct lanes_kernel *inner;
    const bound *bounds;
    int bound_count;
} lanes_kernel;

/* choose.c. Leaves through the arena if the kernel is beyond the lowering. */
lanes_kernel put_in_lanes(arena *a, const unit *u, const ir_function *kernel, yoke_math math, const gang_request *r);

static inline facts facts_of(const lanes_kernel *l, const node *n) {
    return is_constant(n) ? (facts){.is_known = true} : l->facts[n->id];
}
static inline bool is_uniform(const lanes_kernel *l, const node *n) {
    return !facts_of(l, n).varies && !facts_of(l, n).pattern;
}
/* A short kernel is compiled a second time, for gangs whose lanes all run. A long one inlines less. */
static inline bool is_long(const flat_kernel *k) { return k->nodes.count > 1000; }
static inline bool is_in_loop(const node *n) {
    while (n && n->code != N_LOOP) n = n->scope;
    return n;
}
static inline int halves_of(const node *n) { return bytes_of(n->type) / 4; }
static inline int registers_of(const lanes_kernel *l, const node *n) {
    return facts_of(l, n).varies ? l->parts * halves_of(n) : 1;
}
static inline const node *moved_value(const node *access) { return access->code == N_STORE ? access->args[1] : access; }

/* Lanes that index a small private array apart compare their indices with each of its words, and blend. */
static inline bool blends_words(const lanes_kernel *l, const node *n) {
    return n->access.words && n->access.words <= (n->code == N_LOAD ? 2 : 1) * l->width;
}

/* A node's arguments, of which some are NULL, and then the values that a leave carries. */
static inline size_t operand_count(const node *n) { return 3 + (n->code == N_LEAVE ? n->values.count : 0); }
static inline const node *operand_of(const node *n, size_t i) { return i < 3 ? n->args[i] : n->values.items[i - 3]; }

/* The item whose factor a lane needs. */
static inline int owner_of_lane(const lanes_kernel *l, facts f, int lane) {
    return (f.field * l->width + lane) / f.fields;
}

/* An item's place in its gang. */
static inline int place_in_gang(gang_shape g, int lane, int dimension) {
    for (int d = 0; d < dimension; d++) lane /= g.items[d];
    return lane % g.items[dimension];
}

/* ---- patterns.c ---- */

static inline int lane_count(const lanes_kernel *l) { return l->width * l->parts; }
pattern pattern_in(const lanes_kernel *l, facts f);

/* Parts the lanes of `p` that `by` parts; with `exactly`, also those that have other offsets there. */
void part_lanes(const lanes_kernel *l, pattern *p, const pattern *by, bool exactly);

/* Adds `scale` times another's offsets, and parts the lanes as that does. */
void add_pattern(const lanes_kernel *l, pattern *p, const pattern *other, uint64_t scale);

/* `p` has any offsets that are right within each leader's lanes; to those, `zeros` are relative. */
facts facts_with(lanes_kernel *l, pattern p, flat_type t, int zeros);
const pattern *keep_pattern(lanes_kernel *l, pattern p, flat_type t);

bool has_stride(const lanes_kernel *l, const pattern *p, int64_t stride); /* within each part */

/* ---- limits.c ---- */

enum { SHORT_LIMIT = 1 << 15 };

uint32_t find_limit(const lanes_kernel *l, const node *n); /* from its operands' */
uint32_t limit_of(const lanes_kernel *l, const node *n);
bool has_short_operands(const lanes_kernel *l, const node *n); /* both are below SHORT_LIMIT */

/* ---- shapes.c ---- */

void find_shapes(lanes_kernel *l);
void find_halves(lanes_kernel *l); /* once it is known what is saved */
address split_address(const lanes_kernel *l, const node *at);

/* ---- aliases.c ---- */

const node *array_of(const node *address); /* an argument or a variable; NULL if that is not plain */

/* Whether one item's two accesses may touch the same byte. Other items' do not count: that would be a race. */
bool may_alias(const node *a, const node *b, uint32_t premises);

static inline bool is_access(const node *n) { return n->code >= N_LOAD && n->code <= N_ATOMIC; }
static inline bool orders_memory(const node *n) {
    return n->code == N_FENCE || n->code == N_BARRIER || n->code == N_ATOMIC || n->access.is_volatile;
}

/* ---- The other passes, in order ---- */

/* counts.c */
flat_kernel with_count(arena *a, const flat_kernel *k, known_count count);
uint16_t find_count_param(const lanes_kernel *l);

/* registers.c: what a loop loads and stores at one address stays in a register meanwhile. */
flat_kernel keep_in_registers(arena *a, const flat_kernel *k, uint32_t premises);

/* loops.c: how many rounds of a loop can go as one. Needs the runs. */
unsigned rounds_at_once(const lanes_kernel *l, const node *loop);
bool gives_rounds_lanes(const lanes_kernel *l, const node *loop); /* else they are unrolled */
unsigned copies_of_body(const lanes_kernel *l,
                        const node *construct); /* of a loop, or of the kernel in the loop around it */
flat_kernel join_rounds(const lanes_kernel *l);

/* inside.c: sets the bounds, if any would make the kernel simpler. */
bool find_inside(lanes_kernel *l, flat_kernel *inner);

void study_atomics(lanes_kernel *l);                                        /* atomics.c */
void find_runs(lanes_kernel *l);                                            /* runs.c */
void find_pattern(lanes_kernel *l, run *r);                                 /* forms.c */
void find_whole_records(lanes_kernel *l);                                   /* records.c */
void choose_form(lanes_kernel *l, run *r);                                  /* forms.c */
void choose_prefetches(lanes_kernel *l);                                    /* prefetch.c */
float estimate_cycles(const lanes_kernel *l, const lanes_kernel *in_lanes); /* cost.c */
void find_phases(lanes_kernel *l);                                          /* phases.c */
void find_saved(lanes_kernel *l);                                           /* saved.c */

/* atomics.c. For "add", "umin" and so on, the value that changes nothing. False if the order of those could matter. */
bool find_identity(const char *operation, flat_type t, uint64_t *bits);
