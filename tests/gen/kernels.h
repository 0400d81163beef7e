#pragma once

#include "shared.h"

enum { GROUP = 64, MEANINGS = 6 };

int pointers_at(const int *in, int i);
void meanings_at(int i, double *out);

enum { CORNERS = 11 };

typedef struct range { /* named like what a launch takes */
    int first;
} range;
