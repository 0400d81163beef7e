/* A search for a GPU's local size, among a few shapes, from the time that its chunks take in each launch. */
#pragma once

#include "base/common.h"

typedef struct group_shape {
    uint32_t items, width; /* at most; the width holds where more dimensions follow */
} group_shape;

enum { GROUP_SHAPES = 6 };
extern const group_shape group_shapes[GROUP_SHAPES];

/* All zeros is the start. */
typedef struct group_search {
    uint8_t best, tried; /* the challenger is the shape after `tried` */
    uint8_t samples;     /* of the best, since the challenger's last launch */
    uint8_t wins;        /* of the challenger */
    double best_cost, challenger_cost;
} group_search;

static inline bool groups_are_open(const group_search *g) { return g->best_cost && g->tried + 1 < GROUP_SHAPES; }

unsigned groups_choose(const group_search *g);
void groups_record(group_search *g, unsigned shape, double seconds_per_item);
