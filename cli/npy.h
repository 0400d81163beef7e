/* Arrays, and NumPy's files of them. */
#pragma once

#include <stdio.h>

#include "private.h"

enum { MOST_AXES = 32 };

typedef struct array {
    char *data; /* owned; aligned for any type */
    uint64_t bytes;
    yoke_type type;
    char dtype[8]; /* NumPy's name, such as "<f4" */
    uint32_t axes;
    uint64_t shape[MOST_AXES];
    yoke_image image; /* if it is one */
} array;

uint64_t size_of_type(yoke_type type);

/* Sets type and dtype; a struct or untyped memory is saved as bytes. */
void array_set_type(array *a, yoke_type type);

yoke_status npy_read(FILE *file, const char *path, array *out);
yoke_status npy_write(const char *path, const array *a);
