#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/alloc.h"

enum { MESSAGE_BYTES = 4096 };

static _Thread_local yoke_status latest;
static _Thread_local char message[MESSAGE_BYTES];

const char *yoke_error(void) { return message; }
yoke_status yoke_error_status(void) { return latest; }
const char *yoke_version(void) { return YOKE_VERSION; }

yoke_status record_failure(yoke_status status, const char *format, ...) {
    char text[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    memcpy(message, text, strlen(text) + 1);
    return latest = status;
}

void failure_keep(failure *kept) {
    if (kept->status) return;
    kept->status = latest;
    kept->text = mem_format("%s", message);
}

const char *failure_text(const failure *kept) { return kept->text ? kept->text : "the host is out of memory"; }

yoke_status failure_raise(const failure *kept) {
    return kept->status ? fail(kept->status, "%s", failure_text(kept)) : YOKE_OK;
}

void failure_clear(failure *kept) {
    mem_free(kept->text);
    *kept = (failure){0};
}
