/* A launch's life: checked, started, settled when its last worker stops, released. */
#include "run/launch.h"

#include "base/os.h"
#include "base/sized.h"
#include "run/selector.h"

void launch_release(launch *l) {
    if (--l->references) return;
    for (share *s = l->shares; s < l->shares + l->device_count; s++) {
        failure_clear(&s->failure);
        failure_clear(&s->why_stand_in);
        failure_clear(&s->shortage);
        mem_free(s->uncommitted.items);
        mem_free(s->unprinted.items);
    }
    for (size_t r = 0; r < l->region_count; r++) kept_release(l->regions[r].kept);
    mem_free(l->followers.items);
    failure_clear(&l->failure);
    schedule_release(&l->schedule);
    footprints_release(l->narrowed);
    plan_release(l->plan);
    program_release(l->program);
    mem_free(l);
}

static void *carve(char **cursor, size_t count, size_t size) {
    *cursor += round_up(count * size, 16);
    return *cursor - round_up(count * size, 16);
}

/* One allocation holds everything, because small launches notice each one. */
static launch *new_launch(yoke_program *p, const yoke_kernel_info *kernel, const yoke_launch *options) {
    size_t params = kernel->param_count, devices = p->context->device_count, values = bytes_for_values(kernel, options);
    size_t each_param = sizeof(binding) + sizeof(argument_view) + sizeof(yoke_declaration) + sizeof(region) +
                        devices * sizeof(placement);
    char *cursor = mem_zeroed(1, sizeof(launch) + values + params * each_param +
                                     devices * (sizeof(share) + sizeof(pace)) + 16UL * 9);
    if (!cursor) return NULL;
    launch *l = carve(&cursor, 1, sizeof(launch));
    l->references = 1;
    l->program = p;
    p->references++;
    l->options = *options;
    l->device_count = (uint32_t)devices;
    l->values = carve(&cursor, l->value_bytes = values, 1);
    l->bindings = carve(&cursor, params, sizeof(binding));
    l->views = carve(&cursor, params, sizeof(argument_view));
    l->declarations = carve(&cursor, params, sizeof(yoke_declaration));
    l->regions = carve(&cursor, params, sizeof(region));
    l->shares = carve(&cursor, devices, sizeof(share));
    l->schedule = schedule_start(0, carve(&cursor, devices, sizeof(pace)), devices);
    placement *placements = carve(&cursor, devices * params, sizeof(placement));
    for (uint32_t i = 0; i < devices; i++) {
        share *s = &l->shares[i];
        s->launch = l;
        s->device = &p->context->devices[s->index = i];
        s->placements = placements + i * params;
    }
    return l;
}

static yoke_status check_count(const yoke_kernel_info *kernel, const yoke_launch *options) {
    uint32_t given = options->args ? options->arg_count : 0;
    if (given == kernel->param_count) return YOKE_OK;
    char names[1024] = "";
    size_t length = 0;
    for (uint32_t i = 0; i < kernel->param_count && length < sizeof names; i++)
        length +=
            (size_t)os_format(names + length, sizeof names - length, "%s%s", i ? ", " : "", kernel->params[i]->name);
    return fail(YOKE_ERROR_ARGUMENT, "kernel '%s' takes %u argument%s (%s), but is given %u", kernel->name,
                kernel->param_count, kernel->param_count == 1 ? "" : "s", names, given);
}

static yoke_status plan_launch(launch *l, const bool *chosen) {
    for (share *s = l->shares; s < l->shares + l->device_count; s++) {
        s->is_chosen = chosen[s->index];
        s->weight = l->options.shares ? l->options.shares[s->index] : 0;
    }
    TRY(bind_arguments(l));
    TRY(check_range(l));
    TRY(read_declarations(l));
    if (!l->items || l->options.verify) return YOKE_OK;
    l->can_cut = l->kernel->function && !l->has_images;
    TRY(find_plan(l));
    l->footprints = l->plan->footprints;
    l->units.end = l->footprints->units;
    l->schedule = schedule_start(l->footprints->units, l->schedule.devices, l->device_count);
    return YOKE_OK;
}

static yoke_status check_launch(yoke_program *p, const yoke_launch *given, const bool *allowed, launch **out) {
    yoke_launch options;
    bool chosen[MOST_DEVICES];
    if (!p) return fail_null("program");
    if (!given) return fail(YOKE_ERROR_ARGUMENT, "the launch's description is NULL");
    TRY(os_enter());
    TRY(copy_options(&options, sizeof options, given, "yoke_launch"));
    TRY(chosen_devices(p, &options, chosen));
    variant *v = variant_among(p, chosen, allowed);
    const unit_kernel *kernel = v ? find_kernel_in(v, options.kernel) : NULL;
    if (!kernel) return as_failure(yoke_error_status());
    TRY(check_count(&kernel->info, &options));
    launch *l = new_launch(p, &kernel->info, &options);
    if (!l) return YOKE_ERROR_MEMORY;
    l->variant = v;
    l->kernel = kernel;
    l->memory = &v->kernels[kernel - v->unit->kernels.items];
    yoke_status status = plan_launch(l, chosen);
    if (status)
        launch_release(l);
    else
        *out = l;
    return status;
}

void launch_fail(launch *l) {
    failure_keep(&l->failure);
    l->is_stopping = true;
}

static void count_in(share *s) {
    s->state = SHARE_PREPARING;
    s->is_dozing = false;
    s->launch->preparing++;
    s->launch->references++;
    s->launch->program->builds[s->index].waiting++;
}

void start_leader(share *s) {
    launch *l = s->launch;
    count_in(s);
    if (!pool_run(lead_share, s)) return;
    l->preparing--;
    l->references--;
    l->program->builds[s->index].waiting--;
    s->state = SHARE_OUT;
    launch_fail(l);
}

/* A device that could not even build the kernel says least about what is wrong with this launch. */
static int weight_of_failure(const share *s) { return s->is_lost ? 2 : s->failure.status != YOKE_ERROR_COMPILE; }

static void fail_for_want_of_devices(launch *l) {
    const share *first = NULL;
    uint32_t failed = 0;
    for (const share *s = l->shares; s < l->shares + l->device_count; s++) {
        if (!s->failure.status) continue;
        if (!first || weight_of_failure(s) > weight_of_failure(first)) first = s;
        failed++;
    }
    if (!first)
        fail(YOKE_ERROR_NO_DEVICE, "no device can run kernel '%s'", l->kernel->info.name);
    else if (first->failure.status == YOKE_ERROR_COMPILE)
        fail(YOKE_ERROR_COMPILE, "%s\n(on %s)", failure_text(&first->failure), first->device->spec.info.name);
    else
        fail(first->failure.status, "kernel '%s' cannot run on %s: %s%s", l->kernel->info.name,
             first->device->spec.info.name, failure_text(&first->failure),
             failed > 1 ? "\nThe other devices cannot run it either." : "");
    launch_fail(l);
}

static void unblock(launch *follower, const launch *earlier);

/* Then each work-item has run and committed, or has not run. */
static bool has_stopped_cleanly(const launch *l) {
    for (const share *s = l->shares; s < l->shares + l->device_count; s++)
        if (s->failure.status || s->rejoins) return false;
    return !l->footprints->why_whole;
}

static void end(launch *l) {
    l->seconds = l->started_at ? os_now() - l->started_at : 0;
    bool was_stopped = l->failure.status == YOKE_ERROR_CANCELLED || l->failure.status == YOKE_ERROR_TIME;
    if (l->items_committed == l->items && was_stopped) failure_clear(&l->failure);
    if (l->items && !l->failure.status && !l->is_in_convoy) learn_from(l);
    count_dozing(l);
    if (l->has_claimed && l->failure.status && !(was_stopped && has_stopped_cleanly(l))) spoil_kept(l);
    for (share *s = l->shares; s < l->shares + l->device_count; s++)
        l->program->context->devices[s->index].launches -= s->is_in_lineup;
    if (!l->is_in_convoy)
        timeline_end(l->program->context->tracks, SLICE_LAUNCH, l->kernel->info.name, l->items, l->submitted_at);
    l->has_ended = true;
    announce(&l->monitor);
    order_leave(l);
    for (size_t i = 0; i < l->followers.count; i++) unblock(l->followers.items[i], l);
}

/* A device that is still starting holds nothing up once the work is done: it finds the launch ended, and leaves. */
void launch_settle(launch *l) {
    if (l->working || l->has_ended || (l->is_waiting && !l->is_stopping)) return;
    if (!l->is_stopping && l->items_committed < l->items && !l->preparing) {
        share *next = strongest_share(l);
        l->is_cold = true;
        if (next)
            start_leader(next);
        else
            fail_for_want_of_devices(l);
    }
    if (l->is_stopping || l->items_committed == l->items) end(l);
}

/* Pools and pipelines would go on starting launches, on arrays that may have gone with main(). */
static atomic_bool is_exiting;

static void quiesce(void) {
    is_exiting = true;
    stop_launches(NULL);
    pool_drain(10);
    is_exiting = false;
}

/* Starts a leader for each share of the line-up, except one for the caller to lead if it means to wait anyway. The
 * caller holds the monitor. */
static share *begin(launch *l, bool caller_helps) {
    share *own = NULL;
    uint32_t count = 0;
    l->is_waiting = false;
    if (l->items && !l->is_stopping && l->has_kept && check_kept(l)) launch_fail(l);
    if (l->items && !l->is_stopping) choose_lineup(l);
    for (share *s = l->shares; s < l->shares + l->device_count; s++) {
        count += s->is_in_lineup = s->state == SHARE_PREPARING;
        s->device->launches += s->is_in_lineup;
    }
    l->is_alone = count == 1 && !l->may_wake;
    for (share *s = l->shares; caller_helps && s < l->shares + l->device_count; s++)
        if (s->is_in_lineup && (count == 1 || l->plan->devices[s->index].is_warm) &&
            (!own || s->device->spec.info.shares_host_memory))
            own = s;
    for (share *s = l->shares; s < l->shares + l->device_count; s++)
        if (s->is_in_lineup) (s == own ? count_in : start_leader)(s);
    launch_settle(l);
    return own;
}

/* Monitors are taken from earlier launches to later ones. */
static void unblock(launch *l, const launch *earlier) {
    lock(&l->monitor);
    if (!l->has_ended && earlier->failure.status && uses_results_of(l, earlier)) {
        inherit_failure(l, earlier);
        launch_fail(l);
    }
    if (!--l->blockers && !l->has_ended) begin(l, false);
    unlock(&l->monitor);
    launch_release(l);
}

static share *submit(launch *l, bool caller_helps) {
    os_on_exit(quiesce);
    l->is_waiting = true;
    l->submitted_at = os_now();
    yoke_status entered = order_enter(l);
    if (is_exiting) entered = fail(YOKE_ERROR_CANCELLED, "the process is exiting");
    lock(&l->monitor);
    if (entered) launch_fail(l);
    share *own = !--l->blockers && !l->has_ended ? begin(l, caller_helps) : NULL;
    unlock(&l->monitor);
    return own;
}

yoke_status launch_run(launch *l) {
    share *own = submit(l, true);
    if (own) lead_share(own);
    return yoke_event_wait(l);
}

yoke_status launch_narrow(launch *l, chunk units, char *const *arrays) {
    if (!(l->narrowed = narrow_footprints(l->footprints, units.first, units.end))) return YOKE_ERROR_MEMORY;
    l->footprints = l->narrowed;
    l->schedule.open = l->units = units;
    l->schedule.units = chunk_units(units);
    l->items_committed = l->items - items_in(l, units);
    for (uint32_t i = 0; i < l->kernel->info.param_count; i++) {
        if (l->views[i].region < 0) continue;
        l->bindings[i].data = arrays[i];
        l->regions[l->views[i].region].host = arrays[i] - l->views[i].offset;
    }
    return YOKE_OK;
}

void launch_start(launch *l) { submit(l, false); }

bool launch_may_use(const launch *l, uint32_t device) {
    return l->shares[device].is_chosen && l->program->builds[device].variant == l->variant;
}

yoke_status yoke_run(yoke_program *p, const yoke_launch *options) {
    launch *l = NULL;
    clear_report();
    TRY(check_launch(p, options, NULL, &l));
    yoke_status status = l->options.verify && l->items ? verify_launch(l) : launch_run(l);
    launch_release(l);
    return status;
}

yoke_status launch_check_plain(yoke_program *p, const yoke_launch *options, const bool *allowed, launch **out) {
    launch *l = NULL;
    TRY(check_launch(p, options, allowed, &l));
    if (!l->options.verify) return *out = l, YOKE_OK;
    launch_release(l);
    return fail(YOKE_ERROR_ARGUMENT, "a launch that verifies must be run with yoke_run");
}

launch *yoke_start(yoke_program *p, const yoke_launch *options) {
    launch *l = NULL;
    if (launch_check_plain(p, options, NULL, &l)) return NULL;
    l->is_unheard = true;
    launch_start(l);
    return l;
}
