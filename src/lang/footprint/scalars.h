/* A kernel's scalars: the numbers in its arguments that can affect the footprints. A real counts as its bits. */
#pragma once

#include "lang/footprint/footprint.h"
#include "lang/footprint/form.h"
#include "lang/source_limits.h"

/* More than kernels have, unless they take a table by value. An argument that does not fit never gets a range. */
enum { MOST_SCALARS = 32 };

typedef struct scalar {
    uint32_t param, offset;
    const type *type;
    int64_t slope; /* if it is tied: the argument is this scalar's value, plus `slope` times the leader's */
} scalar;

/* A scalar of this parameter is the number of groups in the dimension that its offset gives. */
#define GROUP_COUNT UINT32_MAX

/* Of its values. What is left of a tied one may have any sign. */
static inline const type *type_of_values(const scalar *s) { return s->slope ? scalar_type(T_LONG) : s->type; }

typedef struct scalar_list {
    size_t count, leader;
    scalar items[MOST_SCALARS]; /* in the order of the parameters */
    bool has_unlisted;
    uint64_t is_unlisted[MOST_PARAMS / 64]; /* a bit for each argument that matters, but does not fit */
} scalar_list;

/* Values for each scalar of a list. */
typedef struct box {
    interval sides[MOST_SCALARS];
} box;

/* Asks for footprints that hold for a whole box. */
typedef struct range_proof {
    const scalar_list *scalars;
    const box *needed;  /* the least that is of use */
    box *allowed;       /* holds `needed`; the proof may narrow it as far as that */
    int64_t most_steps; /* for each survey */
} range_proof;

/* Footprints for every launch in the allowed box, of which none is refused, warned of or padded. NULL if that cannot be
 * proved, which records no failure; or if there is no memory. */
footprints *find_ranged_footprints(const unit *u, const unit_kernel *kernel, const launch_shape *shape,
                                   const argument_view *args, size_t region_count, const range_proof *proof);

/* Calls `visit` on a type and on each part of it that the survey follows, until it returns false. */
typedef bool (*part_visitor)(void *user, const type *t, int64_t offset);
bool visit_parts(const type *t, int64_t offset, part_visitor visit, void *user);

interval range_of_type(const type *t); /* of an integer */
void list_scalars(const unit *u, const unit_kernel *kernel, scalar_list *out);

/* The number that a scalar's value stands for, when it is extended to 64 bits as its type says. */
static inline wide number_in(const scalar *s, uint64_t bits) {
    return is_signed(type_of_values(s)) ? (int64_t)bits : (wide)bits;
}
