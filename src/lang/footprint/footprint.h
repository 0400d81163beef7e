/* Footprints: which bytes of each array a chunk of a launch touches. docs/analysis.md says why each class is sound. */
#pragma once

#include "lang/unit.h"

typedef struct launch_shape {
    uint64_t dimensions;
    uint64_t global[3], offset[3];
    uint64_t local[3]; /* all 1 when the range may be cut between any two items */
} launch_shape;

/* One argument as the analysis sees it. Arrays whose bytes overlap lie in one region. */
typedef struct argument_view {
    int64_t region;                   /* -1 for a null pointer, and for what is no array */
    int64_t offset, bytes;            /* within the region */
    const void *value;                /* of a scalar, vector or struct */
    const void *contents;             /* an array's bytes, from its own start, if they are at hand; or NULL */
    bool read_only;                   /* the caller gave a const pointer */
    bool is_supposed;                 /* there is no real array, so nothing is out of its bounds */
    const yoke_declaration *declared; /* or NULL; then the array is a region by itself */
} argument_view;

typedef enum region_class { CLASS_WINDOW, CLASS_SHARED, CLASS_MERGED, CLASS_REDUCED, CLASS_WHOLE } region_class;
typedef enum reduction_op {
    REDUCE_NONE,
    REDUCE_ADD,
    REDUCE_MIN,
    REDUCE_MAX,
    REDUCE_AND,
    REDUCE_OR,
    REDUCE_XOR
} reduction_op;

typedef struct byte_range {
    int64_t start, end;
} byte_range;

static inline byte_range shifted(byte_range r, int64_t by) { return (byte_range){r.start + by, r.end + by}; }

static inline byte_range overlap_of(byte_range a, byte_range b) {
    return (byte_range){MAX(a.start, b.start), MIN(a.end, b.end)};
}

/* If there is a pitch, each byte that unit u touches lies in drift * u + `bytes`, modulo the pitch. */
typedef struct columns {
    int64_t pitch, drift;
    byte_range bytes;
} columns;

/* Unit u of the launch, if it is among `units`, touches only bytes b + period * m, where 0 <= m < planes and b lies
 * both in slope * u + `near` and in `plane`; and none outside `hull`. */
typedef struct band {
    int64_t slope, period, planes;
    byte_range near, plane, hull, units;
    place at;
    const byte_range *table; /* if set, table[u / block] stands in for slope * u */
    int64_t block;
    columns columns;
} band;

typedef LIST(band) band_list;

typedef struct region_footprint {
    region_class class;
    int64_t size;
    band_list reads, writes;
    const band *workspace;   /* of a chain: all that a chunk touches, of which it moves only those two; or NULL */
    LIST(byte_range) stored; /* bytes that the launch stores on every path */
    byte_range reach;        /* all that is touched, with bounded strays beyond either end */
    int64_t alignment;       /* the widest that an access needs, of the address at `anchor` */
    int64_t anchor;
    bool is_constant;      /* in constant memory, so it cannot be rebased */
    bool is_output;        /* declared so: nothing of it is uploaded */
    bool may_be_read_only; /* it only counts as written, so the host may store no byte that has not changed */
    bool reads_others;     /* a unit may read bytes among another's writes */
    bool holds_indices;    /* it is only read, and with its `contents` other regions may get smaller footprints */
    reduction_op reduction;
    const type *reduced_type;
    const char *why; /* it is not a window, with file and line */
} region_footprint;

/* The launch is a row of units along one dimension. A chunk is a run of them. */
typedef struct footprints {
    arena arena;
    uint32_t dimension;
    uint64_t unit_items, units; /* items along that dimension */
    const char *why_whole, *warning;
    bool moves_with_scalars; /* they hold for a range of scalars, on which some address depends */
    int64_t steps;           /* that the longest survey took */
    size_t region_count;
    region_footprint *regions;
} footprints;

/* Fails with YOKE_ERROR_BOUNDS if some work-item certainly writes outside an array. Contents are read during the call,
 * and only the reach of regions that hold indices. The footprints are then valid only while those bytes are unchanged.
 */
footprints *find_footprints(const unit *u, const unit_kernel *kernel, const launch_shape *shape,
                            const argument_view *args, size_t region_count);

/* A copy in which only units [first, end) touch anything. It points into the original. */
footprints *narrow_footprints(const footprints *whole, uint64_t first, uint64_t end);
void footprints_release(footprints *f);

/* Whether this argument's value can change the footprints. */
bool value_matters(const unit *u, const unit_kernel *kernel, size_t param);

const char *class_name(region_class class);

/* `rows` runs of `length` bytes, `pitch` apart. */
typedef struct span {
    int64_t start, length, pitch, rows;
} span;

static inline int64_t end_of_span(span s) { return s.start + s.pitch * (s.rows - 1) + s.length; }

/* A row of a span costs about as much as moving this many bytes more. */
enum { BYTES_FOR_A_ROW = 256 };

static inline bool is_sparse(int64_t length, int64_t pitch) { return length + BYTES_FOR_A_ROW <= pitch / 2; }

enum { MOST_BANDS = 16, MOST_SPANS = 6 * MOST_BANDS };

typedef struct span_list {
    size_t count;
    span items[MOST_SPANS];
} span_list;

/* What a device needs before it runs units [first, end) of a window region, and what it gives back. */
void spans_to_upload(const region_footprint *r, uint64_t first, uint64_t end, span_list *out);
void spans_to_download(const region_footprint *r, uint64_t first, uint64_t end, span_list *out);

/* All that those units touch, strays included. Empty if they touch nothing. */
byte_range reach_of(const region_footprint *r, uint64_t first, uint64_t end);
int64_t bytes_in(const span_list *spans);
