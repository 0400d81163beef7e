#pragma once

#include "shared.h"

enum { GROUP = 64, MEANINGS = 6 };

int pointers_at(const int *in, int i);
void meanings_at(int i, double *out);
