/* Where an atom's value comes from, in a survey for a range of scalars. That survey must tell an index that comes from
 * data, which is trusted, from one that is unknown only because a scalar is.
 *
 * A datum is an unknown that no scalars can make known, such as a number from an array. Each has a bit; sharing one
 * only loses proofs. Take the form that the survey of any one launch in the range has in the atom's place. It has no
 * datum as a term whose bit is not in `maybe`. For each bit in `sure`, it has that datum, or an unknown made of it. */
#pragma once

#include "base/common.h"

typedef struct origin {
    uint64_t maybe, sure;
    uint8_t twos; /* the factors of the sure data have at most this many trailing zero bits */
    bool is_datum;
} origin;

/* In `maybe`: the value may depend on a scalar of the range, if only through a test. */
#define BY_SCALAR ((uint64_t)1 << 63)
#define BY_ANYTHING UINT64_MAX

struct atom;
struct form;

origin datum_origin(uint32_t number);
origin origin_of(const struct form *f);
origin origin_of_definition(const struct atom *a); /* of a quotient or a choice */
