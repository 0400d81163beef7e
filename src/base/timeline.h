/* What ran when, for the whole process. Any thread adds slices, in any order, and each gets a track where it meets no
 * other. */
#pragma once

#include "base/os.h"

/* A device's tracks, or those of the launches. It lasts as long as the process. */
typedef struct track_group track_group;

typedef enum slice_kind {
    SLICE_LAUNCH,
    SLICE_CHAIN, /* weighing one; its name is the verdict */
    SLICE_TRANSFER,
    SLICE_SETUP,
    SLICE_STAGING,
    SLICE_UPLOAD,
    SLICE_KERNEL,
    SLICE_DOWNLOAD,
    SLICE_COPY,
    SLICE_KINDS
} slice_kind;

typedef struct slice {
    track_group *group;
    slice_kind kind;
    uint64_t amount;   /* items of a launch or kernel, else bytes; 0: none */
    double start, end; /* by os_now() */
    char name[160];
} slice;

/* Starts the timeline in a file, or for timeline_save() if the path is NULL. Once it is on, this changes nothing. */
yoke_status timeline_open(const char *path);
bool timeline_is_on(void);

/* The same group for the same name. NULL after a failure. */
track_group *timeline_group(const char *name);

slice slice_of(track_group *group, slice_kind kind, const char *name, uint64_t amount, double start);
void timeline_add(const slice *s);

/* Around work on this thread. With no group, they cost a test. */
static inline double timeline_begin(const track_group *group) { return group ? os_now() : 0; }

static inline void timeline_end(track_group *group, slice_kind kind, const char *name, uint64_t amount, double start) {
    if (!group) return;
    slice s = slice_of(group, kind, name, amount, start);
    timeline_add(&s);
}

/* Writes all slices so far. Blocks. The process's exit does so too. */
void timeline_flush(void);
yoke_status timeline_save(const char *path);
