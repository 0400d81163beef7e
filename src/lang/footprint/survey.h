/* The survey runs a kernel once on symbols, with the launch's real scalars, and lists each access to an array. */
#pragma once

#include "lang/footprint/scalars.h"
#include "lang/footprint/solve.h"

/* The conditions under which a point is reached, latest first. NULL is the kernel's entry. */
typedef struct path {
    const struct path *before;
    const condition *condition;
    bool is_fact; /* it holds whenever what came before does */
    uint32_t length;
    const guard *guards; /* all that is known here */
} path;

static inline const guard *guards_of(const path *p) { return p ? p->guards : NULL; }

/* A loop around an access. */
typedef struct loop_round {
    const struct loop_round *outer;
    const atom *counter;
    const path *entry, *again; /* where the loop starts, and where it goes round */
    bool repeats;
} loop_round;

typedef enum access_kind { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC } access_kind;

typedef struct access {
    access_kind kind;
    size_t param;
    const form *offset; /* bytes from the region's start */
    int64_t size, alignment;
    int64_t stored;  /* how many of those bytes a write is sure to set */
    bool is_certain; /* it happens whenever its path is taken */
    bool is_volatile;
    bool loads_index;       /* the value reaches an address or a loop's bound */
    reduction_op reduction; /* of an atomic that commutes, and whose result is unused */
    const type *type;
    const path *path;
    const loop_round *round;
    place at;
} access;

typedef struct survey {
    algebra algebra;
    const unit *unit;
    const unit_kernel *kernel;
    const launch_shape *shape;
    const argument_view *args;
    const range_proof *proof; /* or NULL, for one launch */
    uint64_t granule[3];      /* groups in a unit */
    int64_t most_steps;       /* or 0, for the usual limit */

    /* A second survey also follows reals and contents, and unrolls longer loops. It only makes footprints smaller: the
     * first alone decides what is refused, warned of or padded. */
    bool is_informed;
    const byte_range *readable; /* of each region: the contents that it may read */
    struct column **columns;    /* of those, as far as they have been read */

    atom *scalars[MOST_SCALARS]; /* one for each of the proof's */
    const atom *unit_id[3];
    const form *global_id[3];
    LIST(access) accesses;
    uint64_t better_granule[3];           /* one that would make the kernel's divisions exact */
    uint64_t least_granule[3];            /* or at least one of them */
    bool has_real_index, has_longer_loop; /* so a second survey would know more */
    const char *why_whole;
    bool lost_track; /* so the accesses are not all known */
} survey;

void survey_kernel(survey *s);

/* band.c: false if the access never happens. `hull` holds its bounds, strays included. */
bool add_access(survey *s, const access *a, uint32_t dimension, byte_range hull, region_footprint *r);

static inline band still_band(byte_range hull, byte_range units, place at) {
    return (band){.planes = 1, .near = hull, .plane = hull, .hull = hull, .units = units, .at = at};
}

/* band_list.c */
void add_band(arena *a, band_list *bands, band b, bool is_write);

/* disjoint.c: the band whose bytes another unit may also touch, or NULL. */
const band *find_conflict(const band_list *writes, const band_list *others);

/* stored.c */
void find_stored(survey *s, int64_t region, region_footprint *r);

/* witness.c */
typedef struct witness {
    uint64_t item[3];
    int64_t offset;
} witness;

/* Whether a test that holds in one round held in all before it. */
bool shrinks_with(const condition *c, const atom *counter);
bool find_witness(survey *s, const access *a, const condition *wanted, witness *found);
