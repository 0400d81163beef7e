#include "flow/whole.h"

yoke_status check_whole(const launch *l, const char *owner) {
    if (!l->options.chunks && !l->options.shares) return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT, "a %s's launch runs whole on one device, so it takes no chunks or shares", owner);
}

static bool has_images(const device_spec *spec) { return spec && spec->has_images; }

bool can_run_on(const launch *l, uint32_t index) {
    const device *d = &l->program->context->devices[index];
    if (!launch_may_use(l, index) || d->is_broken || !program_may_build(l->program, index)) return false;
    if (l->has_images && !has_images(&d->spec) && !has_images(d->spec.stand_in)) return false;
    return !check_reach(l, d) && !check_group(l, &d->spec);
}

void confine(launch *l, uint32_t first, const bool *allowed) {
    l->first_choice = &l->shares[first];
    for (uint32_t i = 0; i < l->device_count; i++) l->shares[i].is_chosen &= allowed ? allowed[i] : i == first;
}

uint32_t device_that_ran(const launch *l) {
    const share *most = l->first_choice;
    for (const share *s = l->shares; s < l->shares + l->device_count; s++)
        if (s->items > most->items) most = s;
    return most->index;
}
