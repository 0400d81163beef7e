/* The public calls that run and start algorithms. One event, their join, stands for all the launches. */
#include "algorithms/algorithm.h"
#include "api/event.h"

static bool is_held(const join *all, const store *s) {
    for (size_t i = 0; i < all->count; i++)
        for (size_t k = 0; k < all->parts[i]->job.launch->store_count; k++)
            if (all->parts[i]->job.launch->stores[k] == s) return true;
    return false;
}

static void list_temporaries(const algorithm *a, join *all) {
    for (size_t i = 0, count = 0; i < a->temporaries.count && count < MOST_TEMPORARIES; i++)
        if (is_held(all, a->temporaries.items[i])) all->temporaries[count++] = a->temporaries.items[i];
}

static yoke_status add_parts(algorithm *a, join *all) {
    for (launch *l; all->count < a->launches.count; all->count++) {
        TRY(check_algorithm_launch(a, all->count, &l));
        if (a->is_indivisible) launch_in_series(l, all);
        if (!(all->parts[all->count] = launch_command(l))) return YOKE_ERROR_MEMORY;
    }
    all->cancellable = a->is_indivisible ? 1 : all->count;
    all->main = a->main;
    list_temporaries(a, all);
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
