/* How many steps to chain. A chain grows while its tiles fit the main device with halos that cost little, and takes the
 * length that saves most: bytes over the link of a discrete device, or bytes from memory on the CPU. */
#include "base/os.h"
#include "device/selector.h"
#include "plan/layout.h"
#include "plan/tiles.h"

typedef struct weighing {
    chain *chain;
    const chain_request *request;
    const device *main;
    bool takers[MOST_DEVICES];
    int64_t least_capacity, summed_capacity; /* of those that are discrete; the sum is 0 if none is */
    cell sample;
} weighing;

/* Sizes are parts of the whole chain. */
typedef struct estimate {
    double least, good;         /* tiles whose halos cost little, and next to nothing */
    double bytes, halo, tables; /* a tile of size f takes f * bytes + halo; a device also holds the tables */
    const chain_array *widest;  /* the written array with the most halo, or NULL */
    double widest_halo;
} estimate;

static const device *strongest_awake(const launch *l, const bool *takers) {
    const device *all = l->program->context->devices, *best = NULL;
    bool has_cpu = false;
    for (uint32_t i = 0; i < l->device_count; i++) has_cpu |= takers[i] && all[i].spec.info.kind == YOKE_CPU;
    for (const device *d = all; d < all + l->device_count; d++)
        if (takers[d - all] && !d->is_broken && (d->is_awake || !d->spec.start_seconds || !has_cpu) &&
            (!best || nominal_strength(d) > nominal_strength(best) ||
             (nominal_strength(d) == nominal_strength(best) && works_in_place(best))))
            best = d;
    return best;
}

const device *main_device(const launch *l) { return strongest_awake(l, l->chosen); }

static bool touches_much(const launch *l, const kernel_analysis *a) {
    int64_t bytes = 0, least = SMALLEST_CACHED_CHAIN;
    for (size_t r = 0; r < l->region_count; r++) bytes += length_of(a->hulls[r].touched);
    for (const device *d = l->program->context->devices; d < l->program->context->devices + l->device_count; d++)
        if (!works_in_place(d)) least = MIN(least, MIN(SMALLEST_STAGED_CHAIN, (int64_t)d->spec.info.memory / 8));
    return bytes >= least;
}

bool may_start_chain(const launch *l) { return l->analysis && touches_much(l, l->analysis); }

static int64_t room_on_gpu(const launch *l) {
    bool takers[MOST_DEVICES];
    if (l->has_host_arrays || !l->analysis) return 0;
    list_takers(l, takers);
    const yoke_context *c = l->program->context;
    const device *d = strongest_awake(l, takers);
    if (!d || !keeps_mirrors(c, (uint32_t)(d - c->devices))) return 0;
    return MIN(device_capacity(d) / UNCHAINED_PART, (int64_t)d->spec.info.largest_buffer);
}

bool all_fit_gpu(launch *const *steps, size_t count) {
    store_set used = {0};
    int64_t room = INT64_MAX;
    for (launch *const *l = steps; l < steps + count && used.bytes < room; l++) {
        int64_t own = room_on_gpu(*l);
        room = MIN(room, own);
        for (size_t i = 0; room && i < (*l)->store_count; i++)
            if (!store_set_add(&used, (*l)->stores[i])) room = 0;
    }
    mem_free(used.list.items);
    return used.bytes < room;
}

static const char *why_never(const launch *l) {
    const yoke_launch *o = &l->options;
    if (!l->items) return "it has no items";
    if (o->progress || o->chunk_done || o->time_limit || l->has_range_callback)
        return "it has a callback or a time limit";
    if (o->chunks || l->weights || l->first_choice != NO_DEVICE || l->narrowed || l->program->number)
        return "its devices are fixed";
    if (l->has_device_arrays) return "it takes device memory";
    if (!l->can_cut || l->has_images) return "only a driver can read it";
    return launch_prints(l) ? "it prints" : NULL;
}

static const char *why_not_in_tiles(const chain_step *s) {
    const footprints *f = s->analysis->footprints;
    bool reduces = false, stores = false;
    if (f->why_whole || f->units < 2) return "it runs whole";
    for (const region_footprint *r = f->regions; r < f->regions + f->region_count; r++) {
        if (r->class == CLASS_MERGED || r->class == CLASS_WHOLE || r->may_be_read_only)
            return r->why ? r->why : "Yoke cannot tell what it writes";
        *(r->class == CLASS_REDUCED ? &reduces : &stores) |= r->writes.count > 0;
    }
    return reduces && stores ? "it both reduces and stores, so none of its items could be repeated" : NULL;
}

/* Footprints for these very scalars may have narrower halos. */
static kernel_analysis *best_analysis(const launch *l) {
    plan p = {l, .footprints = l->analysis->footprints};
    if (l->analysis->seconds < LONGEST_CHAIN_ANALYSIS) tighten_plan(&p);
    if (!p.tight) (p.tight = l->analysis)->references++;
    return p.tight;
}

static const char *add_step(weighing *w, launch *l) {
    chain *c = w->chain;
    bool takers[MOST_DEVICES];
    if (why_never(l)) return why_never(l);
    list_takers(l, takers);
    if (memcmp(takers, w->takers, l->device_count) != 0) return "other devices can run it";
    if (l->options.in_order && order_of(c) && l->options.in_order != order_of(c)) return "it has another in_order";
    chain_step *s = &c->steps[c->step_count];
    *s = (chain_step){l, .regions = ARENA_NEW(&c->arena, step_region, l->region_count)};
    s->analysis = best_analysis(l);
    s->units = s->analysis->footprints->units;
    l->borrowers++;
    c->step_count++;
    for (size_t r = 0; r < l->region_count; r++) {
        const region_footprint *f = &s->analysis->footprints->regions[r];
        s->regions[r] = (step_region){s, .all = f, .writes = *f};
        s->regions[r].writes.reads.count = 0;
    }
    /* Footprints for any scalars may have made it look larger. */
    if (c->step_count == 1 && s->analysis != l->analysis && !touches_much(l, s->analysis))
        return "it touches too little";
    return why_not_in_tiles(s);
}

static const char *find_arrays(const weighing *w) {
    const char *why = join_arrays(w->chain, w->request->are_started);
    EACH_ARRAY(a, w->chain) {
        if (!a->store || !w->request->ask) continue;
        scratch_state state = w->request->ask(w->request->user, a->store, w->chain->step_count);
        a->starts_as_zeros = state.starts_as_zeros && !a->reduced;
        a->is_dead = state.is_dead && !a->reduced;
    }
    return why;
}

static estimate estimate_tiles(weighing *w) {
    chain *c = w->chain;
    estimate e = {0};
    double repeated = 0, most_repeated = 0, crossing = 1, crossing_halo = 0;
    c->cells = MIN(c->fewest_units, 1 << 20);
    sample_cell(c, c->cells / 2, &w->sample);
    for (size_t i = 0; i < c->step_count; i++) {
        unit_range own = w->sample.own[i], run = w->sample.runs[i];
        double more = (double)(run.end - run.first - (own.end - own.first)) / (double)c->steps[i].units;
        repeated += more / (double)c->step_count;
        most_repeated = MAX(most_repeated, more);
    }
    EACH_ARRAY(a, c) {
        double all = (double)length_of(a->touched);
        double halo = MAX((double)length_of(w->sample.windows[a - c->arrays.items]) - all / (double)c->cells, 0);
        a->is_table = a->reduced || (!a->is_private && !a->last_write && (a->is_constant || halo > all / 4));
        *(a->is_table ? &e.tables : &e.bytes) += all;
        if (a->is_table) continue;
        e.halo += halo;
        crossing += a->is_dead ? 0 : all;
        crossing_halo += a->is_loaded && !a->starts_as_zeros ? halo : 0;
        if (a->last_write && halo > e.widest_halo * all) e.widest = a, e.widest_halo = halo / all;
    }
    e.least = MAX(repeated, MAX(most_repeated, crossing_halo / crossing) / 2) / MOST_REPEATED;
    e.good = MAX(repeated, crossing_halo / crossing) / USUAL_REPEATED;
    return e;
}

static const char reduction_after_update[] = "after an update in place, a lost device's reduction could not be redone";

/* Its chunks commit together, so none may change what another would need to redo it. */
static bool reduces_while_updating(const chain *c) {
    bool reduces = false, updates = false;
    EACH_ARRAY(a, c) {
        reduces |= a->reduced != NULL;
        updates |= a->last_write && a->is_loaded && a->is_read && !a->is_dead && !a->starts_as_zeros;
    }
    return reduces && updates;
}

static const char *why_tiles_fail(const weighing *w, estimate e) {
    const device *d = w->main;
    arena *a = &w->chain->arena;
    double room = works_in_place(d) ? (double)LARGEST_CACHED_TILE
                                    : MIN(((double)device_capacity(d) - e.tables) / TILES_IN_FLIGHT, MOST_HELD_BYTES);
    double largest = 1.0 / (LEAST_TILES * (works_in_place(d) ? d->spec.info.units : 1));
    if (w->summed_capacity && reduces_while_updating(w->chain)) return reduction_after_update;
    if (e.widest && e.widest_halo > 0.25)
        return arena_format(a, "each part of it needs too much of '%s'", e.widest->name);
    if (e.least > largest) return "the halos would be too large a part of each tile";
    if (MAX(e.least, 1 / (double)w->chain->fewest_units) * e.bytes + e.halo > room)
        return arena_format(a, "a tile with its halos would not fit in %s", works_in_place(d) ? "cache" : "the device");
    return NULL;
}

static bool kept_arrays_stay(const weighing *w) {
    int64_t bytes = 0;
    EACH_ARRAY(a, w->chain) bytes += a->store ? length_of(a->touched) : 0;
    for (size_t i = 0; i < w->chain->step_count; i++)
        if (w->chain->steps[i].launch->has_kept && !kept_arrays_fit(w->chain->steps[i].launch)) return false;
    return bytes <= w->summed_capacity;
}

static double bytes_step_by_step(const weighing *w, bool kept_stay) {
    int64_t bytes = 0;
    span_list spans;
    for (const chain_step *s = w->chain->steps; s < w->chain->steps + w->chain->step_count; s++)
        for (size_t r = 0; r < s->launch->region_count; r++) {
            if (kept_stay && s->launch->regions[r].store) continue;
            spans_to_upload(s->regions[r].all, 0, s->units, &spans);
            bytes += bytes_in(&spans);
            spans_to_download(s->regions[r].all, 0, s->units, &spans);
            bytes += bytes_in(&spans);
        }
    return (double)bytes;
}

/* A chain writes kept arrays on the host, from where a device may have to fetch them again. A core copies private ones.
 * Scratch that is never stored wins a tie, since uploads and downloads then overlap. */
static double bytes_saved(const weighing *w) {
    bool is_cached = works_in_place(w->main), kept_stay = !is_cached && kept_arrays_stay(w);
    double saved = bytes_step_by_step(w, kept_stay);
    if (!saved) return 0;
    saved *= is_cached ? CACHING_MUST_LEAVE : 1;
    EACH_ARRAY(a, w->chain) {
        double in = a->is_loaded && !a->starts_as_zeros ? (double)length_of(a->touched) : 0;
        double out = a->is_dead ? 0 : (double)length_of(a->written);
        double trips = is_cached ? 1 + a->is_private : !kept_stay || !a->store ? 1 : is_empty(a->written) ? 0 : 2;
        saved -= trips * (in + out) - (a->is_dead ? (double)length_of(a->written) / 8 : 0);
    }
    return saved;
}

/* Returns how many steps, and sets *why to the reason for leaving out the next. */
static size_t choose_length(weighing *w, const char **why) {
    size_t best = 1;
    double most_saved = 0;
    const char *no_gain = "that would move no fewer bytes";
    for (size_t n = 1; n <= w->request->count && n <= best + MOST_GAINLESS_STEPS; n++) {
        const char *obstacle = add_step(w, w->request->steps[n - 1]);
        if (!obstacle) obstacle = find_arrays(w);
        if (!obstacle && n > 1) obstacle = why_tiles_fail(w, estimate_tiles(w));
        if (obstacle) return *why = n <= best + 1 ? obstacle : no_gain, n == 1 ? 0 : best;
        double saved = n > 1 ? bytes_saved(w) : 0;
        if (saved > most_saved) best = n, most_saved = saved;
    }
    *why = best < w->request->count ? no_gain : NULL;
    return best;
}

static void choose_cells(const weighing *w, estimate e) {
    chain *c = w->chain;
    double cells = MAX(e.bytes / (double)MIN(CACHED_TILE / 2, w->least_capacity / 16), FEWEST_CELLS);
    if (e.least && e.halo < (double)w->least_capacity / 4)
        cells = MIN(cells, MAX(CELLS_IN_LEAST_TILE / e.least, 4 * e.bytes / (double)w->least_capacity));
    c->cells = MIN((uint64_t)MIN(cells, (double)MOST_CELL_STEPS / (double)c->step_count), c->fewest_units);
    c->least_cells = (uint64_t)(e.least * (double)c->cells) + 1;
    c->good_cells = MAX((uint64_t)(MIN(e.good, 0.5 / LEAST_TILES) * (double)c->cells), c->least_cells);
    c->cell_bytes = (int64_t)(e.bytes / (double)c->cells) + 1;
}

/* The estimate came from one cell. Every device must be able to take over any. */
static const char *why_cells_fail(const weighing *w, estimate e) {
    const chain *c = w->chain;
    double repeated = 0, largest = 0;
    for (uint64_t i = 0; i < c->cells; i++) {
        int64_t bytes = 0;
        EACH_ARRAY(a, c) bytes += a->is_table ? 0 : length_of(a->windows[i]) + 2LL * WIDEST_ALIGNMENT;
        largest = MAX(largest, (double)bytes);
    }
    if (1.25 * (largest + e.tables) > (double)w->least_capacity) return "a tile would not fit every device";
    for (size_t s = 0; s < c->step_count; s++)
        for (uint64_t i = 0; i < c->cells; i += c->least_cells) {
            unit_range run = run_of_tile(c, s, (chunk){i, MIN(i + c->least_cells, c->cells), false});
            repeated += (double)(run.end - run.first) / (double)c->steps[s].units / (double)c->step_count;
        }
    if (repeated > 1 + 4 * MOST_REPEATED || largest > 4 * ((double)c->cell_bytes + e.halo) + (double)CACHED_TILE)
        return "some parts of it need far more than others";
    return w->summed_capacity && reduces_while_updating(c) ? reduction_after_update : NULL;
}

static void drop_steps(chain *c, size_t from) {
    for (chain_step *s = c->steps + from; s < c->steps + c->step_count; s++) {
        analysis_release(s->analysis);
        launch_release(s->launch);
    }
    c->step_count = from;
}

static void list_devices(weighing *w) {
    const launch *first = w->request->steps[0];
    const device *all = first->program->context->devices;
    w->least_capacity = INT64_MAX / 4;
    list_takers(first, w->takers);
    w->main = strongest_awake(first, w->takers);
    for (const device *d = all; d < all + first->device_count; d++) {
        if (!w->takers[d - all] || works_in_place(d)) continue;
        w->least_capacity = MIN(w->least_capacity, device_capacity(d));
        w->summed_capacity += device_capacity(d);
    }
}

static void explain(const weighing *w, size_t steps, const char *why, chain_note *out) {
    launch *const *all = w->request->steps;
    if (!why) return;
    if (steps)
        os_format(out->text, sizeof out->text, "'%.48s' is not chained to '%.48s': %s", all[steps]->kernel->info.name,
                  all[steps - 1]->kernel->info.name, why);
    else
        os_format(out->text, sizeof out->text, "'%.48s' is not chained: %s", all[0]->kernel->info.name, why);
}

static launch *weigh(weighing *w, chain_note *note) {
    chain *c = w->chain;
    const char *why = why_never(w->request->steps[0]);
    if (!why) list_devices(w);
    if (!why && (!w->main || (works_in_place(w->main) && !runs_tiles_in_cache(w->main))))
        why = "its device would gain nothing by that";
    c->steps = ARENA_NEW(&c->arena, chain_step, w->request->count);
    size_t steps = why ? 0 : choose_length(w, &why);
    explain(w, steps, why, note);
    if (steps < 2) return NULL;
    drop_steps(c, steps);
    find_arrays(w);
    estimate e = estimate_tiles(w);
    choose_cells(w, e);
    tabulate_cells(c);
    explain(w, 1, why = why_cells_fail(w, e), note);
    return why ? NULL : launch_of_chain(c, w->takers);
}

launch *chain_launch(const chain_request *request, chain_note *why_no_more) {
    double start = os_now();
    jmp_buf escape;
    chain *c = NEW(chain, 1);
    *why_no_more->text = 0;
    if (!c) return NULL;
    c->arena.escape = &escape;
    launch *l = NULL;
    if (!setjmp(escape)) l = weigh(&(weighing){c, .request = request}, why_no_more);
    track_group *tracks = request->steps[0]->program->context->tracks;
    if (l) timeline_end(tracks, SLICE_CHAIN, l->kernel->info.name, steps_in(l), start);
    if (*why_no_more->text) timeline_end(tracks, SLICE_CHAIN, why_no_more->text, 0, l ? os_now() : start);
    if (!l) return chain_release(c), NULL;
    l->analysis_seconds = os_now() - start;
    return l;
}

void chain_release(chain *c) {
    if (!c) return;
    drop_steps(c, 0);
    arena_release(&c->arena);
    mem_free(c);
}
