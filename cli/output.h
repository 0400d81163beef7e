/* Files that appear whole and together, or not at all, also when a signal stops the command. */
#pragma once

#include <stdio.h>

#include "private.h"

/* From here on, a signal that ends the process first removes its drafts and the compilers' temporary files. Call it
 * before any other thread starts. */
yoke_status guard_outputs(void);

/* Does not return if such a signal has come, which may be the true cause of a failure. */
void stop_if_signalled(void);

/* Before the launch, so that a slip in a path does not cost its result. */
yoke_status check_writable(const char *path);

/* Whether two paths lead to one file, which need not exist yet. Never for pipes and terminals. */
bool is_same_target(const char *a, const char *b);

/* For an output's writer. `write` returns false after a failure. */
yoke_status write_stream(const char *path, bool (*write)(FILE *file, void *content), void *content);

typedef struct output {
    const char *path;
    yoke_status (*write)(const char *path, const void *content);
    const void *content;
} output;

/* Replaces no file until all are written. */
yoke_status write_outputs(const output *outputs, size_t count);
