/* A chain as a launch: its arrays are the regions, and its tables their footprints. */
#include "base/recycle.h"
#include "plan/tiles.h"

size_t steps_in(const launch *l) { return l->chain->step_count; }
const launch *last_step_of(const launch *l) { return l->chain ? l->chain->steps[steps_in(l) - 1].launch : l; }

const void *order_of(const chain *c) {
    for (const chain_step *s = c->steps; s < c->steps + c->step_count; s++)
        if (s->launch->options.in_order) return s->launch->options.in_order;
    return NULL;
}

/* From a table, or else the same bytes for every cell. */
static band *new_band(chain *c, const byte_range *table, byte_range same) {
    byte_range all = {INT64_MIN / 4, INT64_MAX / 4};
    band b = {.planes = 1,
              .near = same,
              .plane = all,
              .hull = all,
              .units = {0, (int64_t)c->cells},
              .table = table,
              .block = 1};
    return arena_copy(&c->arena, &b, sizeof b);
}

static bool moves_in(const chain_array *a) { return a->is_loaded && !a->starts_as_zeros; }

static region_footprint footprint_of_array(chain *c, const chain_array *a) {
    const byte_range none = {0, 0};
    region_footprint f = {a->reduced    ? CLASS_REDUCED
                          : a->is_table ? CLASS_SHARED
                                        : CLASS_WINDOW,
                          a->size,
                          .workspace = new_band(c, a->windows, none),
                          .alignment = a->alignment,
                          .anchor = a->anchor,
                          .is_constant = a->is_constant};
    f.reach = reach_of(&f, 0, c->cells);
    if (a->is_table) f.workspace = new_band(c, NULL, f.reach);
    if (a->reduced) {
        f.reduction = a->reduced->reduction;
        f.reduced_type = a->reduced->reduced_type;
        f.writes = (band_list){(band *)f.workspace, 1, 1};
        if (a->reduced->reads.count) f.reads = f.writes;
        return f;
    }
    if (moves_in(a) && a->is_read) f.reads = (band_list){(band *)f.workspace, 1, 1};
    if (a->last_write && !a->is_dead) f.writes = (band_list){new_band(c, a->results, none), 1, 1};
    if (!moves_in(a)) ARENA_PUSH(&c->arena, f.stored, (byte_range){0, a->size});
    return f;
}

/* Such as "grey+blur", or "heat (32 steps)". */
static const char *name_of(chain *c) {
    writer name = {.arena = &c->arena};
    size_t period = 1;
    for (size_t i = period; i < c->step_count; i++)
        if (c->steps[i].launch->kernel != c->steps[i - period].launch->kernel) i = period++;
    if (2 * period > c->step_count || c->step_count == 2) period = c->step_count;
    for (size_t i = 0; i < period; i++)
        write_format(&name, "%s%s", i ? "+" : "", c->steps[i].launch->kernel->info.name);
    if (period < c->step_count) write_format(&name, " (%zu steps)", c->step_count);
    return name.text;
}

/* It has a parameter for each array, so that messages can name them. Its function is that of a step whose time depends
 * on its arguments, if there is one. */
static const unit_kernel *kernel_of(chain *c) {
    unit_kernel *k = ARENA_NEW(&c->arena, unit_kernel, 1);
    const yoke_param_info **params = ARENA_NEW(&c->arena, const yoke_param_info *, c->arrays.count);
    for (size_t i = 0; i < c->arrays.count; i++) {
        yoke_param_info own = {c->arrays.items[i].name, .kind = YOKE_PARAM_GLOBAL};
        params[i] = arena_copy(&c->arena, &own, sizeof own);
    }
    k->info = (yoke_kernel_info){name_of(c), params, .param_count = (uint32_t)c->arrays.count};
    for (const chain_step *s = c->steps; s < c->steps + c->step_count; s++)
        if (!k->function || s->launch->kernel->function->traits.repeats) k->function = s->launch->kernel->function;
    return k;
}

/* Two chains that share one only mislead each other's choice of devices. */
static kernel_memory *memory_of_chain(const chain *c) {
    const launch *first = c->steps->launch;
    digest name = {0};
    for (const chain_step *s = c->steps; s < c->steps + c->step_count; s++)
        name = digest_text(name, s->launch->kernel->info.name);
    kernel_memory *_Atomic *place = &first->memory->chains[name.low % CHAINS_REMEMBERED];
    kernel_memory *own = *place ? NULL : mem_zeroed(1, sizeof *own + first->device_count * sizeof *own->builds);
    if (own) own->builds = (kernel_build *)(own + 1);
    if (own && !atomic_compare_exchange_strong(place, &(kernel_memory *){NULL}, own)) mem_free(own);
    for (uint32_t i = 0; (own = *place) && i < first->device_count; i++) {
        bool is_ready = true;
        for (const chain_step *s = c->steps; s < c->steps + c->step_count; s++)
            is_ready &= s->launch->memory->builds[i].is_ready;
        own->builds[i].is_ready = is_ready;
    }
    return own;
}

static void describe(chain *c, const bool *devices, launch *l, footprints *f) {
    const launch *first = c->steps->launch;
    size_t count = c->arrays.count;
    digest values = {0};
    uint64_t items = 0;
    for (const chain_step *s = c->steps; s < c->steps + c->step_count; s++) {
        values =
            digest_add(digest_text(values, s->launch->kernel->info.name), s->launch->values, s->launch->value_bytes);
        items += s->launch->items;
    }
    *l = (launch){sizeof *l,
                  .program = first->program,
                  .variant = first->variant,
                  .kernel = kernel_of(c),
                  .memory = memory_of_chain(c),
                  .options.in_order = order_of(c),
                  .shape = {1, {c->cells, 1, 1}, {0}, {1, 1, 1}},
                  .items = round_up(items, c->cells),
                  .can_cut = true,
                  .has_host_arrays = true,
                  .has_groups = true,
                  .values = arena_copy(&c->arena, &values, sizeof values),
                  .value_bytes = sizeof values,
                  .bindings = ARENA_NEW(&c->arena, binding, count),
                  .views = ARENA_NEW(&c->arena, argument_view, count),
                  .regions = ARENA_NEW(&c->arena, region, count),
                  .region_count = count,
                  .stores = ARENA_NEW(&c->arena, store *, count),
                  .device_count = first->device_count,
                  .chosen = arena_copy(&c->arena, devices, first->device_count),
                  .first_choice = NO_DEVICE};
    *f = (footprints){.unit_items = 1,
                      .units = c->cells,
                      .region_count = count,
                      .regions = ARENA_NEW(&c->arena, region_footprint, count)};
    for (size_t i = 0; i < count; i++) {
        const chain_array *a = &c->arrays.items[i];
        f->regions[i] = footprint_of_array(c, a);
        l->views[i].region = (int64_t)i;
        l->regions[i] =
            (region){a->host, a->size, i, a->store ? NULL : locked_for(l->program->context, a->host, a->size),
                     .store = f->regions[i].reads.count || f->regions[i].writes.count ? a->store : NULL};
    }
}

static void keep_store(launch *l, store *s) {
    for (size_t i = 0; i < l->store_count; i++)
        if (l->stores[i] == s) return;
    (l->stores[l->store_count++] = s)->references++;
    l->has_kept = true;
}

launch *launch_of_chain(chain *c, const bool *devices) {
    launch own;
    footprints described;
    describe(c, devices, &own, &described);
    footprints *f = own.memory ? NEW(footprints, 1) : NULL;
    if (f) *f = described;
    launch *l = (own.analysis = analysis_from(f)) ? recycled_take(sizeof *l) : NULL;
    if (!l) return analysis_release(own.analysis), NULL;
    *l = own;
    l->chain = c;
    l->program->references++;
    for (const region *r = l->regions; r < l->regions + l->region_count; r++)
        if (r->store) keep_store(l, r->store);
    return l;
}
