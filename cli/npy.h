/* NumPy's files: .npy, and .npz, which is a zip archive of them. */
#pragma once

#include "array.h"

/* The Python literals in a header. */
typedef struct header_reader {
    const char *path, *at;
} header_reader;

/* dtype.c */
yoke_status fail_damaged(const char *path, const char *why);
bool skip_sign(header_reader *r, char sign);
bool read_quoted(header_reader *r, const char **text, int *length);
yoke_status read_shape(header_reader *r, uint64_t shape[MOST_AXES], uint32_t *axes, uint64_t *product);
yoke_status read_dtype(header_reader *r, record *out); /* a plain type gives one field with an empty name */
void write_dtype(const array *a, char text[8]);        /* of numbers */

/* npy.c. Release the array also after a failure. */
bool is_npy(const blob *content);
yoke_status npy_read(const blob *content, const char *path, array *out);
yoke_status npy_header(const array *a, blob *out);
yoke_status npy_write(const char *path, const array *a);

/* npz.c */
typedef struct named_array {
    const char *name;
    const array *array;
} named_array;

bool is_npz(const blob *content);

/* With no name, reads the only array, or else the one that is named as the parameter is. */
yoke_status npz_read(const blob *content, const char *path, const char *name, const char *param, array *out);
yoke_status npz_write(const char *path, const named_array *arrays, size_t count);
