/* The thread that polls a context's streams while nobody else does. It runs none of the user's code. */
#include "exec/stream.h"

#include "base/os.h"

static bool is_hurried(const streams *all) { return all->wanted > all->completed; }

void streams_hurry(yoke_context *c) {
    streams *all = c->streams;
    lock(&all->alarm);
    all->wanted = all->position;
    announce(&all->alarm);
    unlock(&all->alarm);
}

/* It lingers, so that a program that waits after each launch does not start it each time. */
static bool may_leave(yoke_context *c, double idle_seconds) {
    streams *all = c->streams;
    if (all->completed < all->position || (idle_seconds < WATCH_IDLE_SECONDS && !c->is_closed)) return false;
    lock(&all->monitor);
    bool leaves = !all->jobs.first;
    if (leaves) all->has_watcher = false, announce(&all->monitor);
    unlock(&all->monitor);
    return leaves;
}

static void watch(void *user) {
    yoke_context *c = user;
    streams *all = c->streams;
    uint64_t seen = 0;
    for (double changed_at = os_now(); !may_leave(c, os_now() - changed_at);) {
        lock(&all->alarm);
        bool sleeps = !is_hurried(all) && !c->is_closed;
        if (sleeps) await_change_for(&all->alarm, WATCH_SECONDS);
        unlock(&all->alarm);
        if (sleeps ? is_hurried(all) || seen != all->completed : seen != all->completed) changed_at = os_now();
        seen = all->completed;
        if (!sleeps) os_pause_polling(changed_at, 0);
        if (seen < all->position && (is_hurried(all) || os_now() - all->polled_at > WATCH_SECONDS / 2))
            streams_poll(c, true);
    }
}

yoke_status start_watcher(yoke_context *c) {
    assert(holds_lock(&c->streams->monitor));
    if (!c->streams->has_watcher) TRY(pool_run(watch, c));
    c->streams->has_watcher = true;
    return YOKE_OK;
}

void streams_close(yoke_context *c) {
    streams *all = c->streams;
    streams_hurry(c);
    lock(&all->monitor);
    while (all->has_watcher) await_change(&all->monitor);
    for (uint32_t i = 0; i < c->device_count; i++) {
        stream *s = &all->devices[i];
        device *d = &c->devices[i];
        if (s->ring) d->backend->release_locked(d->driver, s->ring, s->ring_handle);
        if (s->side) channel_finish(d, s->side, YOKE_OK);
        if (s->channel) channel_finish(d, s->channel, YOKE_OK);
        mem_free(s->fences.items);
        *s = (stream){0};
    }
    unlock(&all->monitor);
}
