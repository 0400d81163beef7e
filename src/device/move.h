/* Moving bytes between the caller's arrays and a device. */
#pragma once

#include "device/device.h"
#include "lang/footprint/footprint.h"

/* Rows between host memory and a buffer. */
typedef struct move {
    transfer where;
    bool is_locked; /* the device can reach the host's side directly */
    bool is_cold;   /* the array is too large to stay in cache */
    /* For the way back: */
    bool is_read;     /* by the kernel, so a part-done commit could not be redone */
    bool is_guarded;  /* the host's pages may be read-only, so store only where the bytes differ */
    buffer *baseline; /* commit only the bytes that differ from this */
    reduction_op reduction;
    const type *reduced_type;
} move;

typedef LIST(move) move_list;

static inline int64_t move_bytes(const move *m) { return m->where.length * m->where.rows; }

/* The move as a back end sees it, with the host's side packed at `packed`, or where it is if that is NULL. */
transfer transfer_of(const move *m, char *packed);
void pack(const device *d, const move *m, char *packed);

/* Puts downloaded bytes into the caller's array. A baseline's bytes follow the others. */
void commit(const device *d, const move *m, const char *packed);

/* One of so many callers that stage for a device at once. It may lend an idle channel, as there are only enough slots
 * for two on each thread. */
typedef struct stager {
    device *device;
    unsigned callers;
    channel *channel;
} stager;

static inline stager alone_on(device *d) { return (stager){d, 1, NULL}; }

/* For moves of any size: several threads stage them piece by piece. Both block. Unless a failed download sets *spoiled,
 * the work can be redone. */
yoke_status stage_up(stager who, const move *moves, size_t count);
yoke_status stage_down(stager who, const move *moves, size_t count, bool *spoiled);

/* host_copy.c: on as many threads as it is worth. A copy's rows do not overlap those that they are copied to. */
void copy_on_host(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int64_t length, int64_t rows);
void fill_on_host(char *to, int64_t pitch, int64_t length, int64_t rows, const void *element, int64_t element_size);

/* On this thread. */
void copy_here(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int64_t length, int64_t rows,
               bool is_cold);

/* The value that leaves a reduction unchanged. */
int64_t identity_of(reduction_op op, const type *t);
