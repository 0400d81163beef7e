/* What a caller can do with a launch that has started. */
#include "run/launch.h"

#include "base/os.h"

void await_end(launch *l) {
    lock(&l->monitor);
    while (!l->has_ended) await_change(&l->monitor);
    unlock(&l->monitor);
}

yoke_status yoke_event_wait(launch *l) {
    if (!l) return fail_null("event");
    TRY(os_enter());
    await_end(l);
    order_forget(l);
    publish_report(l);
    return failure_raise(&l->failure);
}

typedef struct watcher {
    launch *launch;
    yoke_ended_fn callback;
    void *user;
} watcher;

static void watch(void *user) {
    watcher *w = user;
    w->callback(w->user, yoke_event_wait(w->launch));
    launch_release(w->launch);
    mem_free(w);
}

yoke_status yoke_event_on_end(launch *l, yoke_ended_fn callback, void *user) {
    if (!l) return fail_null("event");
    TRY(os_enter());
    if (!callback) return fail(YOKE_ERROR_ARGUMENT, "the callback is NULL");
    watcher *w = NEW(watcher, 1);
    if (!w) return YOKE_ERROR_MEMORY;
    *w = (watcher){l, callback, user};
    l->references++;
    if (!pool_run(watch, w)) return YOKE_OK;
    l->references--;
    mem_free(w);
    return yoke_error_status();
}

int yoke_event_done(launch *l) {
    if (!l || os_forked()) return true;
    lock(&l->monitor);
    bool has_ended = l->has_ended;
    unlock(&l->monitor);
    return has_ended;
}

void yoke_event_cancel(launch *l) {
    if (!l || os_forked()) return;
    lock(&l->monitor);
    if (!l->has_ended && !l->failure.status)
        l->failure = (failure){YOKE_ERROR_CANCELLED, mem_format("the launch was cancelled")};
    l->is_stopping = true;
    announce(&l->monitor);
    launch_settle(l);
    unlock(&l->monitor);
}

void yoke_event_release(launch *l) {
    if (!l || os_forked()) return;
    order_forget(l);
    launch_release(l);
}
