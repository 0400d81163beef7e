/* Each thread's latest failure, and a way to carry one to another thread. */
#pragma once

#include "base/common.h"
#include "yoke.h"

typedef struct failure {
    yoke_status status;
    char *text; /* owned */
} failure;

/* Records the message and returns the status. The arguments may include yoke_error(). */
yoke_status record_failure(yoke_status status, const char *format, ...) PRINTF_LIKE(2);
#define fail(...) as_failure(record_failure(__VA_ARGS__))

/* Tells the compiler and the linter that a status is not YOKE_OK. */
static inline yoke_status as_failure(yoke_status status) {
    if (!status) __builtin_unreachable();
    return status;
}

static inline yoke_status fail_memory(void) { return fail(YOKE_ERROR_MEMORY, "the host is out of memory"); }

/* For a NULL handle: the failure that made it NULL stays, if there is one. */
static inline yoke_status fail_null(const char *what) {
    return yoke_error_status() ? as_failure(yoke_error_status()) : fail(YOKE_ERROR_ARGUMENT, "the %s is NULL", what);
}

/* Keeps this thread's latest failure, unless *kept already holds one. */
void failure_keep(failure *kept);
const char *failure_text(const failure *kept);
yoke_status failure_raise(const failure *kept);
void failure_clear(failure *kept);

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        yoke_status tried_ = (call);                                                                                   \
        if (tried_) return tried_;                                                                                     \
    } while (0)
