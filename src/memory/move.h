/* Moving bytes between the caller's arrays and a device. */
#pragma once

#include "lang/footprint/footprint.h"
#include "memory/device.h"

/* A part of a region, and the buffer that holds it on a device. */
typedef struct move {
    span span;  /* within the region */
    char *host; /* the region's start */
    buffer *buffer;
    int64_t base;   /* where in the region the buffer starts */
    bool is_locked; /* the device can reach the host's side directly */
    bool is_cold;   /* the array is too large to stay in cache */
    /* For the way back: */
    bool is_read;     /* by the kernel, so a part-done commit could not be redone */
    buffer *baseline; /* commit only the bytes that differ from this */
    reduction_op reduction;
    const type *reduced_type;
} move;

typedef LIST(move) move_list;

static inline int64_t move_bytes(const move *m) { return m->span.length * m->span.rows; }

/* The move as a back end sees it, with the host's side packed at `packed`, or in the caller's array if that is NULL. */
transfer transfer_of(const move *m, char *packed);
void pack(const device *d, const move *m, char *packed);

/* Puts downloaded bytes into the caller's array. A baseline's bytes follow the others. */
void commit(const device *d, const move *m, const char *packed);

/* For moves of any size: several threads stage them piece by piece. Both block. Unless a failed download sets *spoiled,
 * the work can be redone. */
yoke_status stream_up(device *d, const move *moves, size_t count);
yoke_status stream_down(device *d, const move *moves, size_t count, bool *spoiled);

/* The value that leaves a reduction unchanged. */
int64_t identity_of(reduction_op op, const type *t);
