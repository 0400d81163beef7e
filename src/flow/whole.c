#include "flow/whole.h"

yoke_status check_whole(const launch *l, const char *owner) {
    if (!l->options.chunks && !l->options.shares) return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT, "a %s's launch runs whole on one device, so it takes no chunks or shares", owner);
}

bool can_run_on(const launch *l, uint32_t index) {
    const share *s = &l->shares[index];
    return launch_may_use(l, index) && !s->device->spec.is_remote && program_may_build(l->program, index) &&
           !check_device(s);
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
