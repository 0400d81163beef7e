/* How an unknown came about, where that gives it a smaller range in a block of units than in the whole launch. */
#pragma once

#include "lang/footprint/contents.h"
#include "lang/footprint/survey.h"

typedef struct derivation {
    const path *path;
    const form *left, *right; /* a load's offset; the factors of a product; a rising function's argument */
    column *column;           /* of a load */
    size_t param;
    double (*rises)(double); /* on fixed-point numbers */
} derivation;

/* Fixed-point numbers have this many bits of fraction. */
enum { FRACTION_BITS = 24 };

/* The range of a product, or of a rising function, under these guards. */
interval derived_range(algebra *g, const guard *guards, const derivation *d);
const form *derived_form(algebra *g, interval range, derivation d);
