/* Arrays as NumPy sees them, of numbers or of records. */
#pragma once

#include "number.h"

enum { MOST_AXES = 32, MOST_FIELDS = 65536, PLACE_TEXT = 24 * MOST_AXES };

/* Adjacent numbers of one type within a record. */
typedef struct field {
    char *name; /* owned by its record; with the path to it, as in "ends[1].x" */
    uint64_t offset, count;
    yoke_type type; /* YOKE_BYTES for what is no number */
    bool is_big_endian, is_bool, is_complex;
    bool has_triples;  /* its last axis is 3 */
    uint32_t in_union; /* equal within one union; else 0 */
} field;

/* A file's record or a kernel's struct, with the nesting taken out. */
typedef struct record {
    LIST(field) fields;
    uint64_t size;
} record;

typedef struct array {
    char *data; /* owned; aligned for any type; in C order, and little-endian unless it holds records */
    uint64_t bytes;
    yoke_type type; /* YOKE_STRUCT for records */
    bool is_bool, is_complex;
    uint32_t axes;
    uint64_t shape[MOST_AXES];
    record record;
    char *descr; /* owned; the records' dtype, in the words of their file */
    bool is_descr_utf8;
} array;

/* Takes the field's name, which may be NULL for want of memory. */
yoke_status record_add(record *r, field f);
void record_release(record *r);
void array_release(array *a);

/* Where an item is, as "[2, 0]". */
void array_place(const array *a, uint64_t item, char text[PLACE_TEXT]);
void array_shape(const array *a, char text[PLACE_TEXT]);
