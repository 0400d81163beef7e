/* What an algorithm knows of its devices when it lists its launches. */
#include "algorithms/algorithm.h"
#include "device/selector.h"

algorithm_devices find_algorithm_devices(algorithm *a) {
    const yoke_algorithm *g = &a->given;
    const yoke_context *c = a->context;
    yoke_launch asked = {
        .chunks = g->chunks, .devices = g->devices, .shares = g->shares, .share_count = (uint32_t)g->share_count};
    bool chosen[MOST_DEVICES];
    algorithm_devices found = {.room = UINT64_MAX};
    if (chosen_devices(c, &asked, chosen)) arena_escape(&a->arena);
    for (const device *d = c->devices; d < c->devices + c->device_count; d++) {
        const device **best = d->spec.info.kind == YOKE_CPU && works_in_place(d) ? &found.cpu : &found.gpu;
        if (!chosen[d - c->devices] || d->is_broken || d->spec.is_remote) continue;
        if (!*best || nominal_strength(d) > nominal_strength(*best) ||
            (nominal_strength(d) == nominal_strength(*best) && device_capacity(d) > device_capacity(*best)))
            *best = d;
    }
    if (found.gpu) found.room = MIN((uint64_t)device_capacity(found.gpu) / 4, found.gpu->spec.info.largest_buffer / 2);
    return found;
}
