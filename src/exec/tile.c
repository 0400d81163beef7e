/* A chunk of a chain: each step in turn, on the part that the tile needs of it. */
#include "exec/chunk.h"
#include "plan/tiles.h"

static plan plan_of_step(const chain_step *s) { return (plan){s->launch, .footprints = s->analysis->footprints}; }

/* The steps share buffers, so none can run on the device's stand-in. */
static yoke_status prepare_step(share *s, const chain_step *step, grid *out) {
    const launch *l = step->launch;
    device *d = s->layout.device;
    plan own = plan_of_step(step);
    module *m;
    kernel_limits limits;
    uint32_t index = s->index;
    TRY(build_for(l, &index, &m, &limits));
    if (index != s->index) return fail(YOKE_ERROR_COMPILE, "kernel '%s' needs a stand-in", l->kernel->info.name);
    TRY(check_kernel_limits(l, d, &limits));
    *out = make_grid(l, d, m, &limits, runs_on_cores(&d->spec) ? 0 : best_group_shape(&own, index));
    for (const chain_step *earlier = launch_of(s)->chain->steps; earlier < step; earlier++)
        if (earlier->launch == l) return YOKE_OK;
    return warm_up(&own, d, out);
}

yoke_status prepare_steps(share *s) {
    const chain *c = launch_of(s)->chain;
    if (!s->step_grids && !(s->step_grids = NEW(grid, c->step_count))) return YOKE_ERROR_MEMORY;
    for (size_t i = 0; i < c->step_count; i++) TRY(prepare_step(s, &c->steps[i], &s->step_grids[i]));
    return YOKE_OK;
}

size_t most_params(const launch *l) {
    size_t most = l->kernel->info.param_count;
    for (size_t i = 0; l->chain && i < l->chain->step_count; i++)
        most = MAX(most, l->chain->steps[i].launch->kernel->info.param_count);
    return most;
}

static yoke_status zero_scratch(const active_chunk *a, chunk tile) {
    const chain *c = launch_of(a->share)->chain;
    for (size_t r = 0; r < c->arrays.count; r++) {
        if (!c->arrays.items[r].starts_as_zeros || !c->arrays.items[r].is_loaded) continue;
        byte_range all = reach_of(footprint_of(a->share, r), tile.first, tile.end);
        const window *w = &a->windows[r];
        if (!is_empty(all))
            TRY(a->share->layout.device->backend->fill(a->channel->queue, w->buffer, 0, all.end - w->base, "", 1));
    }
    return YOKE_OK;
}

static void bind_step(active_chunk *a, const chain_step *s, chunk tile) {
    const launch *l = s->launch;
    for (uint32_t i = 0; i < l->kernel->info.param_count; i++) {
        a->bindings[i] = l->bindings[i];
        if (l->views[i].region < 0) continue;
        const step_region *r = &s->regions[l->views[i].region];
        bind_window(a, r->array, r->offset + l->views[i].offset, tile, &a->bindings[i]);
        a->bindings[i].is_read_only = !r->all->writes.count;
    }
}

yoke_status run_tile(active_chunk *a, chunk tile) {
    const share *s = a->share;
    const chain *c = launch_of(s)->chain;
    const device *on = s->layout.device;
    TRY(zero_scratch(a, tile));
    for (size_t i = 0; i < c->step_count; i++) {
        unit_range run = run_of_tile(c, i, tile);
        plan own = plan_of_step(&c->steps[i]);
        dispatch d;
        if (run.first == run.end) continue;
        bind_step(a, &c->steps[i], tile);
        describe_dispatch(&own, &s->step_grids[i], (chunk){run.first, run.end, false}, a->bindings, &d);
        d.cores_taken = has_tile_threads(s) ? on->spec.info.units : s->execution->cores_taken;
        TRY(on->backend->run(a->channel->queue, &d));
        a->share->has_run = true;
    }
    return YOKE_OK;
}
