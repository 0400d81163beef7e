#include "base/callback.h"

enum { MOST_BLOCKED = 64 };

static _Thread_local callback_scope *innermost;
static atomic_uint blocked;

void callback_enter(callback_scope *scope) {
    assert(holds_no_lock());
    scope->outer = innermost;
    innermost = scope;
}

void callback_leave(callback_scope *scope) {
    blocked -= scope->has_blocked;
    innermost = scope->outer;
}

const callback_scope *current_callback(void) { return innermost; }

yoke_status before_blocking(bool must) {
    assert(holds_no_lock());
    callback_scope *scope = innermost;
    if (!scope || scope->has_blocked) return YOKE_OK;
    if (blocked >= MOST_BLOCKED && !must)
        return fail(YOKE_ERROR_ARGUMENT,
                    "%d callbacks are already waiting in calls to Yoke. Make this call from yoke_event_on_end instead.",
                    MOST_BLOCKED);
    TRY(task_step_aside());
    if (scope->hand_over) TRY(scope->hand_over(scope->user));
    scope->has_blocked = true;
    blocked++;
    return YOKE_OK;
}
