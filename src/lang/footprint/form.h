/* The algebra that footprints are written in: affine forms over atoms, and conditions on them. All of it is exact
 * integer arithmetic, with no wrap-around. Everything is immutable and lives in one arena. */
#pragma once

#include "base/alloc.h"
#include "base/arena.h"
#include "lang/footprint/origin.h"

__extension__ typedef __int128 wide;

/* Bounds at or beyond this mean "no bound". */
#define UNBOUNDED ((wide)1 << 120)

typedef struct interval {
    wide low, high; /* inclusive */
} interval;

/* Saturated bounds are no longer exact, and the solver takes them for a path that is never taken. */
static inline bool is_vast(interval range) { return range.low < -(UNBOUNDED >> 16) || range.high > UNBOUNDED >> 16; }

typedef struct form form;
typedef struct condition condition;

typedef enum atom_kind {
    ATOM_ID,      /* a coordinate of the work-item: every value in its range occurs */
    ATOM_COUNTER, /* how many rounds a loop has made */
    ATOM_UNKNOWN,
    ATOM_QUOTIENT, /* floor(yes / divisor) */
    ATOM_CHOICE    /* test ? yes : no */
} atom_kind;

/* An atom is defined only in terms of older ones, and its range holds on every path. */
typedef struct atom {
    atom_kind kind;
    uint32_t age; /* a younger atom has a greater number */
    interval range;
    uint32_t depth; /* of definitions within each other */
    uint64_t roots; /* a bit for each atom without a definition that it is made of; many share one */
    const form *yes, *no;
    const condition *test;
    int extreme;     /* of a choice: -1 if it is the lesser arm, 1 if the greater, else 0 */
    bool sums_steps; /* of a loop, so that guards on it also bound the loop's counter */
    int64_t divisor;
    struct atom *next_alike;
    origin origin;
    const struct derivation *derivation; /* of some unknowns */
    const struct real *real;             /* that an unknown is the name of */
} atom;

typedef struct term {
    const atom *atom;
    int64_t factor;
} term;

enum { MOST_TERMS = 12 };

struct form {
    wide constant;
    uint32_t count;
    term terms[MOST_TERMS]; /* oldest atom first; a form in the arena has room only for those it uses */
};

typedef enum condition_kind { C_FALSE, C_TRUE, C_AT_LEAST_ZERO, C_AND, C_OR } condition_kind;

struct condition {
    condition_kind kind;
    uint32_t size;
    uint64_t roots;
    const form *form;
    const condition *left, *right, *opposite;
    const form *indicator; /* 1 where it holds, else 0; NULL until that is needed */
};

typedef struct algebra {
    arena *arena;
    uint32_t atom_count, root_count, data_count;
    atom *quotients[256];
    int64_t effort;    /* left for the whole analysis */
    bool has_ranges;   /* some scalars are unknown, so origins count */
    uint64_t operands; /* what a new unknown may be made of, as an origin's `maybe` */
} algebra;

wide saturating_product(wide a, wide b);
wide floor_quotient(wide a, wide b); /* b > 0 */
wide common_divisor(wide a, wide b);
static inline wide magnitude(wide x) { return x < 0 ? -x : x; }

/* a * x + b * y. False if it has too many terms or too large a factor. `y` may be NULL. */
bool combine(form *sum, wide a, const form *x, wide b, const form *y);
const form *keep_form(algebra *g, const form *f);
void copy_form(form *to, const form *from);
int64_t factor_of(const form *f, const atom *a);
void remove_term(form *f, const atom *a);
bool same_terms(const form *a, const form *b);
static inline bool same_form(const form *a, const form *b) {
    return a == b || (a->constant == b->constant && same_terms(a, b));
}
static inline const term *youngest(const form *f) { return &f->terms[f->count - 1]; }

/* Divides a form that is known to be >= 0 by its factors' common divisor. */
void tighten(form *f);

uint64_t roots_of(const form *f);

/* From the atoms' ranges alone. */
interval range_of(const form *f);

const form *constant_form(algebra *g, wide value);
const form *atom_form(algebra *g, const atom *a);
atom *new_atom(algebra *g, atom_kind kind, interval range);
const form *unknown_from(algebra *g, interval range, origin from);
const form *unknown_form(algebra *g, interval range); /* from the operands */
const form *datum_form(algebra *g, interval range);

/* These give an unknown with the right range when the result is too large to write down. */
const form *linear(algebra *g, wide a, const form *x, wide b, const form *y, wide constant);
const form *quotient(algebra *g, const form *dividend, int64_t divisor);
const form *choice(algebra *g, const condition *test, const form *yes, const form *no);

const condition *truth(bool value);
const condition *unknown_condition(algebra *g);
const condition *at_least_zero(algebra *g, const form *f);
const condition *less_than(algebra *g, const form *a, const form *b);
const condition *equal_to(algebra *g, const form *a, const form *b);
const condition *both(algebra *g, const condition *a, const condition *b);
const condition *either(algebra *g, const condition *a, const condition *b);

/* Finds two forms whose minimum is `f`, if it holds a min() or max() that allows that. `f` >= 0 just when both are. */
bool as_minimum(const form *f, form arms[2]);

/* The condition that a form is the 0 or 1 of, or NULL. */
const condition *as_condition(const form *f);
