#include "api/check.h"

#include "api/images.h"
#include "base/os.h"
#include "base/recycle.h"
#include "base/sized.h"
#include "device/selector.h"

yoke_status chosen_devices(const yoke_context *c, const yoke_launch *o, bool *chosen) {
    uint32_t count = c->device_count;
    memset(chosen, true, count);
    if (o->devices) TRY(select_within(o->devices, c, chosen));
    if (!o->shares && !o->share_count) return YOKE_OK;
    if (o->chunks) return fail(YOKE_ERROR_ARGUMENT, "a launch takes either shares or a number of chunks, not both");
    if (!o->shares || o->share_count != count)
        return fail(YOKE_ERROR_ARGUMENT, "the launch has %u shares, but the context has %u devices",
                    o->shares ? o->share_count : 0, count);
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        if (!(o->shares[i] >= 0 && o->shares[i] < 1e300))
            return fail(YOKE_ERROR_ARGUMENT, "share %u is %g; it must be zero or more", i, o->shares[i]);
        any |= chosen[i] &= o->shares[i] > 0;
    }
    return any ? YOKE_OK : fail(YOKE_ERROR_ARGUMENT, "no device has a share above zero");
}

static variant *variant_among(const yoke_program *p, const bool *chosen, const bool *allowed) {
    variant *best = NULL, *any = NULL;
    for (uint32_t i = 0; i < p->context->device_count; i++) {
        variant *v = p->builds[i].variant;
        if (!chosen[i] || (allowed && !allowed[i])) continue;
        any = v;
        if (!v->failure.status && (!best || v->strength > best->strength)) best = v;
    }
    if (!any) fail(YOKE_ERROR_NO_DEVICE, "the launch asks only for devices that its pool or stage does not have");
    if (!best && any) failure_raise(&any->failure);
    return best;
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

static void *carve(char **cursor, size_t count, size_t size) {
    char *start = *cursor;
    *cursor += round_up(count * size, 16);
    return count ? start : NULL;
}

/* One allocation holds everything, because small launches notice each one. */
static launch *new_launch(yoke_program *p, const yoke_kernel_info *kernel, const yoke_launch *options,
                          const bool *chosen) {
    size_t params = kernel->param_count, devices = p->context->device_count, values = bytes_for_values(kernel, options);
    size_t declared = options->declarations && options->declaration_count ? params : 0,
           weights = options->shares ? devices : 0;
    size_t room = MAX(params, 1),
           each_param = sizeof(binding) + sizeof(argument_view) + sizeof(region) + sizeof(store *);
    size_t bytes = sizeof(launch) + values + room * each_param + declared * sizeof(yoke_declaration) + devices +
                   weights * sizeof(double) + 16ULL * 9;
    char *cursor = recycled_take(bytes);
    if (!cursor) return NULL;
    launch *l = carve(&cursor, 1, sizeof(launch));
    l->bytes = bytes;
    l->program = p;
    p->references++;
    l->options = *options;
    l->device_count = (uint32_t)devices;
    l->first_choice = NO_DEVICE;
    l->values = carve(&cursor, MAX(l->value_bytes = values, 1), 1);
    l->bindings = carve(&cursor, room, sizeof(binding));
    l->views = carve(&cursor, room, sizeof(argument_view));
    l->regions = carve(&cursor, room, sizeof(region));
    l->stores = carve(&cursor, room, sizeof(store *));
    l->declarations = carve(&cursor, declared, sizeof(yoke_declaration));
    l->chosen = memcpy(carve(&cursor, devices, sizeof(bool)), chosen, devices);
    if (weights)
        l->weights = memcpy(carve(&cursor, weights, sizeof(double)), options->shares, weights * sizeof(double));
    return l;
}

static yoke_status check_parts(launch *l) {
    TRY(bind_arguments(l));
    TRY(check_range(l));
    TRY(read_declarations(l));
    if (!l->items || l->options.verify) return YOKE_OK;
    l->can_cut = l->kernel->function;
    /* Whoever asks for a split gets the one that these very arguments allow, and all ranks must find the same. */
    analysis_request request = request_for(l, l->weights || l->options.chunks || l->program->number);
    l->analysis = analysis_find(&l->memory->analyses, &request, &l->analysis_seconds);
    return l->analysis ? YOKE_OK : as_failure(yoke_error_status());
}

static yoke_status check_kernel(yoke_program *p, variant *v, const unit_kernel *kernel, const yoke_launch *options,
                                const bool *chosen, launch **out) {
    launch *l = new_launch(p, &kernel->info, options, chosen);
    if (!l) return YOKE_ERROR_MEMORY;
    l->variant = v;
    l->kernel = kernel;
    l->memory = memory_of(v, kernel);
    yoke_status status = check_parts(l);
    if (status)
        launch_release(l);
    else
        *out = l;
    return status;
}

/* The rewritten program has no macros left, so it would run on the devices of other variants too. */
static yoke_status check_with_images(yoke_program *p, variant *v, const unit_kernel *kernel, yoke_launch *options,
                                     bool *chosen, launch **out) {
    yoke_program *own = program_for_arguments(p, v, kernel, options);
    if (!own) return as_failure(yoke_error_status());
    for (uint32_t i = 0; i < p->context->device_count; i++) chosen[i] &= p->builds[i].variant == v;
    const unit_kernel *rewritten = unit_find_kernel(own->main->unit, kernel->info.name);
    size_t bytes = bytes_for_image_arguments(&rewritten->info);
    void *room = recycled_take(bytes);
    if (!room) return YOKE_ERROR_MEMORY;
    yoke_status status = rewrite_arguments(&kernel->info, options, room);
    if (!status) status = check_kernel(own, own->main, rewritten, options, chosen, out);
    recycled_give(room, bytes);
    return status;
}

yoke_status check_launch(yoke_program *p, const yoke_launch *given, const bool *allowed, launch **out) {
    yoke_launch options;
    bool chosen[MOST_DEVICES];
    if (!p) return fail_null("program");
    if (!given) return fail(YOKE_ERROR_ARGUMENT, "the launch's description is NULL");
    TRY(os_enter());
    TRY(copy_options(&options, sizeof options, given, "yoke_launch"));
    if (options.algorithm)
        return fail(YOKE_ERROR_ARGUMENT,
                    "only a step of a sequence can be an algorithm. Use yoke_algorithm_run or yoke_algorithm_start.");
    if (options.program && options.program->context != p->context)
        return fail(YOKE_ERROR_ARGUMENT, "the launch's program belongs to another context");
    if (options.program) p = options.program;
    TRY(chosen_devices(p->context, &options, chosen));
    p = program_for(p, options.kernel);
    variant *v = variant_among(p, chosen, allowed);
    const unit_kernel *kernel = v ? find_kernel_in(v, options.kernel) : NULL;
    if (!kernel) return as_failure(yoke_error_status());
    TRY(check_count(&kernel->info, &options));
    if (memory_of(v, kernel)->is_rewritten) return check_with_images(p, v, kernel, &options, chosen, out);
    return check_kernel(p, v, kernel, &options, chosen, out);
}

yoke_status check_plain_launch(yoke_program *p, const yoke_launch *given, const bool *allowed, launch **out) {
    launch *l = NULL;
    TRY(check_launch(p, given, allowed, &l));
    if (!l->options.verify) return *out = l, YOKE_OK;
    launch_release(l);
    return fail(YOKE_ERROR_ARGUMENT, "a launch that verifies must be run with yoke_run");
}

void launch_confine(launch *l, uint32_t first, const bool *allowed, bool writes_through) {
    l->first_choice = first;
    l->writes_through = writes_through;
    for (uint32_t i = 0; i < l->device_count; i++) l->chosen[i] &= allowed ? allowed[i] : i == first;
}

void launch_copy_region(launch *l, size_t r, store *s, char *copy) {
    for (uint32_t i = 0; i < l->kernel->info.param_count; i++)
        if (l->views[i].region == (int64_t)r) l->bindings[i].data = copy + l->views[i].offset;
    l->regions[r].host = copy;
    l->regions[r].locked_for = NULL;
    launch_keep_region(l, r, s);
    l->has_host_arrays = false;
    for (size_t i = 0; i < l->region_count; i++) l->has_host_arrays |= !l->regions[i].store;
}

void launch_in_series(launch *l, const void *series) { l->series = series; }
void launch_make_collective(launch *l) { l->is_collective = true; }

yoke_status launch_narrow(launch *l, chunk units, char *const *arrays) {
    kernel_analysis *own = l->analysis;
    if (own->race) { /* the root has not seen it, and has split the launch */
        (l->analysis = own->plain)->references++;
        analysis_release(own);
    }
    if (!(l->narrowed = narrow_footprints(l->analysis->footprints, units.first, units.end))) return YOKE_ERROR_MEMORY;
    l->units = units;
    for (uint32_t i = 0; i < l->kernel->info.param_count; i++) {
        if (l->views[i].region < 0) continue;
        l->bindings[i].data = arrays[i];
        l->regions[l->views[i].region].host = arrays[i] - l->views[i].offset;
    }
    return YOKE_OK;
}
