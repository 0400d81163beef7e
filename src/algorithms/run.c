/* The public calls that run and start algorithms. One event, their join, stands for all the launches. */
#include "algorithms/algorithm.h"
#include "api/event.h"

static yoke_status add_parts(algorithm *a, join *all) {
    for (launch *l; all->count < a->launches.count; all->count++) {
        TRY(check_algorithm_launch(a, all->count, &l));
        if (!(all->parts[all->count] = launch_command(l))) return YOKE_ERROR_MEMORY;
    }
    all->cancellable = a->is_indivisible ? 1 : all->count;
    all->main = a->main;
    all->workspace = a->workspace;
    a->workspace = NULL;
    return YOKE_OK;
}

/* Every launch is checked before any starts. */
static command *command_for(yoke_context *context, const yoke_algorithm *given) {
    algorithm a;
    command *c = algorithm_make(context, given, NULL, NULL, &a) ? NULL : join_command(context, a.launches.count);
    if (c && add_parts(&a, c->join)) command_release(c), c = NULL;
    algorithm_release(&a);
    return c;
}

static void keep_parts(join *all, size_t count) {
    while (all->count > count) command_release(all->parts[--all->count]);
    all->cancellable = MIN(all->cancellable, count);
    all->main = MIN(all->main, count - 1);
}

/* A refusal of the first part is the call's. One of a later part is the event's, since others run by then. */
static yoke_status submit_parts(command *c, bool waits) {
    join *all = c->join;
    for (size_t i = 0; i < all->count; i++) {
        command *part = all->parts[i];
        part->has_event = !waits;
        yoke_status status = waits ? command_issue(part) : command_start(part);
        if (status && !i) return status;
        if (status) failure_keep(&c->late_refusal), keep_parts(all, i);
        if (!status && waits && !went_on_stream(part) && failure_of_command(part)->status) keep_parts(all, i + 1);
    }
    return YOKE_OK;
}

yoke_status yoke_algorithm_run(yoke_context *context, const yoke_algorithm *given) {
    clear_report();
    command *c = command_for(context, given);
    if (!c) return yoke_error_status();
    yoke_status status = submit_parts(c, true);
    if (!status) status = run_and_report(c);
    command_release(c);
    return status;
}

yoke_event *yoke_algorithm_start(yoke_context *context, const yoke_algorithm *given) {
    command *c = command_for(context, given);
    if (c && submit_parts(c, false)) return command_release(c), NULL;
    return start_with_event(c);
}
