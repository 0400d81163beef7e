/* The process's one file of Chrome trace events. It is whole JSON after each commit. One thread at a time. */
#pragma once

#include "base/status.h"

typedef struct trace_event {
    const char *name, *category;
    uint32_t group, track;
    int64_t start, length; /* nanoseconds */
    const char *unit;      /* of the amount; NULL: there is none */
    uint64_t amount;
} trace_event;

/* NULL: a file with no name, for trace_file_save(). */
yoke_status trace_file_open(const char *path);

/* Groups, and the tracks of a group, are shown in rising order. Track 0 names the group itself. */
void trace_file_name(uint32_t group, uint32_t track, uint32_t order, const char *name);
void trace_file_add(const trace_event *e);

/* After a failure to write, the file keeps what it held at the latest commit, and grows no more. */
void trace_file_commit(void);
void trace_file_roll_back(void); /* to the latest commit */

/* Copies the file, just after a commit. */
yoke_status trace_file_save(const char *path);

/* Where this process of an MPI job writes: "t.json" on rank 0, "t.rank1.json" on rank 1. The caller frees it. */
char *trace_path_of_rank(const char *path);
