/* What a caller can do with a command that has started. */
#include "api/event.h"

#include "api/inspect.h"
#include "base/os.h"
#include "base/sized.h"
#include "device/selector.h"

yoke_event *start_with_event(command *c) {
    if (!c) return NULL;
    c->has_event = true;
    if (!command_start(c)) return c;
    command_release(c);
    return NULL;
}

yoke_status run_and_report(command *c) {
    yoke_status status = command_run(c);
    if (!c->has_ended) return clear_report(), status;
    publish_report(c, NULL);
    return failure_raise(failure_of_command(c));
}

yoke_status yoke_event_wait(command *c) {
    if (!c) return fail_null("event");
    TRY(os_enter());
    TRY(command_wait(c));
    command_forget(c, true);
    publish_report(c, NULL);
    return failure_raise(failure_of_command(c));
}

typedef struct users_callback {
    end_callback base;
    yoke_ended_fn function;
    void *user;
} users_callback;

static void call_user(command *c, end_callback *base) {
    users_callback own = *(users_callback *)base;
    mem_free(base);
    own.function(own.user, yoke_event_wait(c));
}

yoke_status yoke_event_on_end(command *c, yoke_ended_fn callback, void *user) {
    if (!c) return fail_null("event");
    TRY(os_enter());
    if (!callback) return fail(YOKE_ERROR_ARGUMENT, "the callback is NULL");
    users_callback *own = NEW(users_callback, 1);
    if (!own) return YOKE_ERROR_MEMORY;
    *own = (users_callback){{.call = call_user}, callback, user};
    yoke_status status = command_on_end(c, &own->base);
    if (status) mem_free(own);
    return status;
}

int yoke_event_done(command *c) { return !c || os_lost_threads() || command_has_ended(c); }

int yoke_event_done_within(command *c, double seconds) {
    return !c || os_lost_threads() || command_ends_within(c, seconds);
}

void yoke_event_cancel(command *c) {
    if (c && !os_lost_threads()) command_cancel(c);
}

void yoke_event_release(command *c) {
    if (!c || os_lost_threads()) return;
    command_forget(c, false);
    command_release(c);
}

double yoke_now(void) { return os_now(); }

yoke_status yoke_event_times(command *c, yoke_times *out) {
    if (!c) return fail_null("event");
    TRY(os_enter());
    TRY(check_struct_size(out, "yoke_times"));
    TRY(command_wait(c));
    const outcome *o = &c->job.outcome;
    bool has_run = !c->refusal.status && o->ran.start;
    yoke_times all = {.is_estimate = has_run && !o->is_timed, .submitted = submitted_at(c)};
    all.started = has_run ? o->ran.start : all.submitted;
    all.ended = has_run ? o->ran.end : all.submitted;
    copy_result(out, &all, sizeof all);
    return YOKE_OK;
}

void read_progress(launch_progress *out) {
    _Static_assert(COUNT_OF(out->devices) >= MOST_DEVICES, "there is room for every device");
    uint64_t items[MOST_DEVICES];
    const job *j = read_items_run(items);
    out->items = 0;
    out->count = j ? j->context->device_count : 0;
    for (uint32_t i = 0; i < out->count; i++) {
        out->devices[i].id = j->context->devices[i].spec.info.id;
        out->items += out->devices[i].items = items[i];
    }
}
