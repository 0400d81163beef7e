/* The index range: checking it, choosing local sizes, and turning units into work-items. */
#include "base/os.h"
#include "run/launch.h"

#define MOST_ITEMS ((uint64_t)1 << 56)

static uint64_t largest_divisor(uint64_t n, uint64_t most) {
    while (most > 1 && n % most) most--;
    return MAX(most, 1);
}

static yoke_status fail_local(const launch *l, int d) {
    uint64_t global = l->shape.global[d];
    char fitting[160] = "";
    size_t length = 0, count = 0;
    for (uint64_t size = MIN(global, USUAL_GROUP); size && count < 10; size--)
        if (global % size == 0)
            length +=
                (size_t)os_format(fitting + length, sizeof fitting - length, "%s%" PRIu64, count++ ? ", " : "", size);
    return fail(YOKE_ERROR_ARGUMENT,
                "the local size %" PRIu64 " does not divide the global size %" PRIu64
                " in dimension %d.\nLocal sizes that fit: %s. "
                "Or launch %" PRIu64 " items and guard the kernel, or give no local size.",
                l->shape.local[d], global, d, fitting, round_up(global, l->shape.local[d]));
}

static yoke_status read_dimensions(launch *l) {
    const yoke_launch *o = &l->options;
    uint32_t dimensions = o->dimensions ? o->dimensions : o->global[2] ? 3 : o->global[1] ? 2 : 1;
    if (dimensions > 3) return fail(YOKE_ERROR_ARGUMENT, "a range has 1 to 3 dimensions, not %u", dimensions);
    /* {width, 0} could be an empty image or one row, and a guess would be a wrong answer half of the time. */
    if (!o->dimensions && o->global[0] && l->kernel->function && l->kernel->function->traits.dimensions > dimensions)
        return fail(
            YOKE_ERROR_ARGUMENT,
            "kernel '%s' uses %u dimensions, but only %u global size%s not zero. Set .dimensions to say what is meant.",
            l->kernel->info.name, l->kernel->function->traits.dimensions, dimensions,
            dimensions == 1 ? " is" : "s are");
    l->shape.dimensions = dimensions;
    l->items = 1;
    bool overflows = false;
    for (uint32_t d = 0; d < 3; d++) {
        if (d >= dimensions && (o->global[d] > 1 || o->local[d] > 1 || o->offset[d]))
            return fail(YOKE_ERROR_ARGUMENT, "the range has %u dimension%s, but a size or offset for dimension %u",
                        dimensions, dimensions > 1 ? "s" : "", d);
        l->shape.global[d] = d < dimensions ? o->global[d] : 1;
        l->shape.offset[d] = o->offset[d];
        overflows |= __builtin_mul_overflow(l->items, l->shape.global[d], &l->items) || o->offset[d] > MOST_ITEMS;
    }
    if (overflows || l->items > MOST_ITEMS)
        return fail(YOKE_ERROR_ARGUMENT, "the range has more than 2^56 items. Is a size or offset negative?");
    return YOKE_OK;
}

/* A kernel that can see its groups gets one local size on every device. */
static void choose_common_size(launch *l) {
    const yoke_context *c = l->program->context;
    uint64_t left = USUAL_GROUP;
    for (uint32_t i = 0; i < c->device_count; i++) left = MIN(left, c->devices[i].spec.group_items);
    for (uint64_t d = 0; d < 3; d++) {
        bool more_follow = d + 1 < l->shape.dimensions && l->shape.global[d + 1] > 1;
        l->shape.local[d] = largest_divisor(l->shape.global[d], MIN(left, d == 2 ? 64 : more_follow ? 16 : left));
        left /= l->shape.local[d];
    }
}

yoke_status check_range(launch *l) {
    TRY(read_dimensions(l));
    if (!(l->options.time_limit >= 0))
        return fail(YOKE_ERROR_ARGUMENT, "the time limit cannot be %g seconds", l->options.time_limit);
    if (l->options.shared_bytes > (l->program->settings.format >= YOKE_FORMAT_PTX ? UINT32_MAX : 0))
        return fail(YOKE_ERROR_ARGUMENT,
                    "only a kernel in PTX, CUBIN or CUDA C takes shared bytes, and fewer than 2^32");
    const uint64_t *given = l->options.local, *required = l->kernel->info.required_local;
    bool is_given = given[0] || given[1] || given[2];
    l->has_groups = is_given || l->kernel->info.observes_groups;
    for (uint32_t d = 0; d < 3; d++) {
        l->shape.local[d] = is_given && d < l->shape.dimensions ? given[d] : is_given ? 1 : MAX(required[d], 1);
        if (!l->shape.local[d] || l->shape.local[d] > INT32_MAX >> 11)
            return fail(YOKE_ERROR_ARGUMENT, "the local size in dimension %u cannot be %" PRIu64, d, l->shape.local[d]);
        if (required[0] && required[d] != l->shape.local[d])
            return fail(YOKE_ERROR_ARGUMENT, "kernel '%s' requires the local size %" PRIu64 ",%" PRIu64 ",%" PRIu64,
                        l->kernel->info.name, required[0], required[1], required[2]);
        if (l->items && l->shape.global[d] % l->shape.local[d]) return fail_local(l, (int)d);
    }
    if (l->items && l->has_groups && !is_given && !required[0]) choose_common_size(l);
    return YOKE_OK;
}

yoke_status check_group(const launch *l, const device_spec *spec) {
    const uint64_t *local = l->shape.local;
    if (local[0] * local[1] * local[2] > spec->group_items)
        return fail(YOKE_ERROR_ARGUMENT,
                    "the local size makes groups of %" PRIu64 " items, but at most %" PRIu64 " fit",
                    local[0] * local[1] * local[2], spec->group_items);
    for (int d = 0; d < 3; d++)
        if (local[d] > spec->group_extent[d])
            return fail(YOKE_ERROR_ARGUMENT,
                        "the local size in dimension %d is %" PRIu64 ", but at most %" PRIu64 " fits", d, local[d],
                        spec->group_extent[d]);
    return YOKE_OK;
}

/* A CPU runtime compiles anew for each local size, so there are few; the small ones keep all cores busy on few items.
 */
void choose_local_size(share *s, const kernel_limits *limits) {
    const launch *l = s->launch;
    const device_spec *spec = s->device->spec.real ? s->device->spec.real : &s->device->spec;
    memcpy(s->local, l->shape.local, sizeof s->local);
    if (l->has_groups) return;
    bool is_cpu = spec->info.kind == YOKE_CPU;
    group_shape shape = group_shapes[s->group_shape = choose_group_shape(s)];
    uint64_t each = l->items / MAX(spec->info.units, 1);
    uint64_t left = !is_cpu ? shape.items : each >= 4096 ? USUAL_GROUP : each >= 32 ? 16 : 1;
    if (is_cpu && spec->needs_lowering) left = MAX(left, limits->multiple);
    while (left > MAX(limits->group_items, 1)) left /= 2;
    uint64_t padded = l->kernel->function ? MAX(l->kernel->function->traits.dimensions, 1) : 3;
    for (uint64_t d = 0; d < MIN(padded, 3); d++) {
        bool more_follow = d + 1 < l->shape.dimensions && l->shape.global[d + 1] >= 8;
        uint64_t most = MIN(MIN(left, spec->group_extent[d]), more_follow && !is_cpu ? shape.width : left),
                 global = l->shape.global[d];
        while (s->local[d] * 2 <= most && s->local[d] < global &&
               round_up(global, s->local[d] * 2) <= global + global / 4 + (is_cpu ? 15 : 31))
            s->local[d] *= 2;
        left /= s->local[d];
    }
}

uint64_t items_in(const launch *l, chunk c) {
    uint64_t along = l->shape.global[l->footprints->dimension], unit = l->footprints->unit_items;
    return (MIN(c.end * unit, along) - c.first * unit) * (l->items / along);
}

dispatch dispatch_for(const share *s, chunk c, const binding *bindings) {
    const launch *l = s->launch;
    const ir_function *f = l->kernel->function;
    dispatch d = {s->module,
                  l->kernel->info.name,
                  bindings,
                  l->kernel->info.param_count,
                  (uint32_t)l->shape.dimensions,
                  .may_pad = l->can_cut && !f->traits.has_barrier,
                  .shared_bytes = l->options.shared_bytes,
                  .cores_taken = l->cores_taken};
    for (uint32_t i = 0; i < 3; i++) {
        d.first[i] = d.offset[i] = l->shape.offset[i];
        d.count[i] = d.global[i] = l->shape.global[i];
        d.local[i] = s->local[i];
    }
    uint64_t along = l->footprints->dimension, unit = l->footprints->unit_items;
    d.first[along] += c.first * unit;
    d.count[along] = MIN(c.end * unit, d.global[along]) - c.first * unit;
    return d;
}
