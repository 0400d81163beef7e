/* The index range: checking it, and choosing a local size where all devices must have the same. */
#include "api/check.h"
#include "base/os.h"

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

/* A GPU's OpenCL driver may allow a kernel less than the device, and only building tells. */
static uint64_t largest_group(const launch *l, uint32_t index) {
    const device_spec *spec = &l->program->context->devices[index].spec;
    const kernel_build *built = &l->memory->builds[index];
    kernel_limits limits = built->is_ready ? built->limits : (kernel_limits){0};
    bool may_be_less = !spec->needs_lowering && !spec->is_remote && !runs_on_cores(spec) && launch_may_use(l, index);
    if (may_be_less && !limits.group_items && program_may_build(l->program, index))
        program_build_kernel(l->program, l->kernel->info.name, &index, &limits);
    return MIN(spec->info.group_items, may_be_less && limits.group_items ? limits.group_items : UINT64_MAX);
}

/* A kernel that can see its groups gets one local size on every device. */
static void choose_common_size(launch *l) {
    const yoke_context *c = l->program->context;
    uint64_t left = USUAL_GROUP;
    for (uint32_t i = 0; i < c->device_count; i++) {
        uint64_t own = largest_group(l, i);
        left = MIN(left, own);
    }
    for (uint64_t d = 0; d < 3; d++) {
        bool more_follow = d + 1 < l->shape.dimensions && l->shape.global[d + 1] > 1;
        l->shape.local[d] = largest_divisor(l->shape.global[d], MIN(left, d == 2 ? 64 : more_follow ? 16 : left));
        left /= l->shape.local[d];
    }
}

static void note_first_launch(const launch *l) {
    expected_launch *first = &l->memory->first_launch;
    size_t arrays = 0;
    if (atomic_exchange(&l->memory->is_launched, true)) return;
    for (uint32_t i = 0; i < l->kernel->info.param_count; i++) arrays += l->views[i].region >= 0;
    *first = (expected_launch){.has_groups = l->kernel->info.observes_groups, .has_aliases = arrays > l->region_count};
    memcpy(first->global, l->shape.global, sizeof first->global);
    memcpy(first->local, l->shape.local, sizeof first->local);
    memcpy(first->offset, l->shape.offset, sizeof first->offset);
    l->memory->has_first_launch = true;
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
    if (l->items && !l->memory->is_launched) note_first_launch(l);
    return YOKE_OK;
}
