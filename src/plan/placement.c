/* Where a device keeps each region, and how large its chunks may be. */
#include "lang/print.h"
#include "plan/layout.h"
#include "plan/tiles.h"

static const region_footprint *footprint_of(const layout *s, size_t r) { return &s->plan->footprints->regions[r]; }

/* The buffer starts so that the most demanding access is aligned as if its array began a buffer of its own. */
int64_t window_base(const layout *s, size_t r, byte_range reach) {
    const region_footprint *f = footprint_of(s, r);
    int64_t start = s->device->driver->rebases && !f->is_constant ? reach.start : MIN(reach.start, 0);
    return start - ((start - f->anchor) & (WIDEST_ALIGNMENT - 1));
}

bool strays(const layout *s, size_t r, chunk c) {
    const region_footprint *f = footprint_of(s, r);
    return !s->plan->launch->regions[r].is_on_device && !lies_inside(f->reach, f->size) &&
           !lies_inside(reach_of(f, c.first, c.end), f->size);
}

/* A chunk of that many units at the start, in the middle or at the end. */
static chunk sample(const layout *s, uint64_t units, uint64_t which) {
    uint64_t spare = chunk_units(s->plan->units) - units,
             first = s->plan->units.first + (which == 2 ? spare : spare / 2 * which);
    return (chunk){first, first + units, false};
}

static int64_t window_bytes(const layout *s, size_t r, uint64_t units) {
    int64_t most = 0;
    for (uint64_t which = 0; which < (units == chunk_units(s->plan->units) ? 1 : 3); which++) {
        chunk c = sample(s, units, which);
        byte_range reach = reach_of(footprint_of(s, r), c.first, c.end);
        most = MAX(most, reach.end - reach.start + (s->device->driver->rebases ? 0 : MAX(reach.start, 0)));
    }
    return most + WIDEST_ALIGNMENT;
}

static bool is_staged(const layout *s, size_t r) {
    const region_footprint *f = footprint_of(s, r);
    placement_kind kind = s->placements[r].kind;
    if (s->plan->launch->regions[r].is_on_device) return false;
    return kind == PLACE_WINDOW || kind == PLACE_COMMON || (kind == PLACE_IN_PLACE && !lies_inside(f->reach, f->size));
}

static int64_t staged_bytes(const layout *s, uint64_t units) {
    chunk c = sample(s, units, 1);
    int64_t up = 0, down = 0;
    span_list spans;
    for (size_t r = 0; r < s->plan->launch->region_count; r++) {
        if (!is_staged(s, r)) continue;
        spans_to_upload(footprint_of(s, r), c.first, c.end, &spans);
        up += bytes_in(&spans);
        spans_to_download(footprint_of(s, r), c.first, c.end, &spans);
        down += bytes_in(&spans);
    }
    return MAX(up, down);
}

/* Only atomics need alignment in Yoke's own code for the CPU, and .NET's arrays have no more than theirs. A kernel that
 * runs whole may look at its addresses, and an embedded one may be the user's own C. */
static int64_t alignment_in_place(const plan *p, const region_footprint *f, const device *d) {
    bool is_own = runs_tiles_in_cache(d) && !p->footprints->why_whole && !p->launch->program->embedded;
    return is_own ? MIN(f->alignment, (int64_t)sizeof(int64_t)) : f->alignment;
}

/* An integrated GPU's atomics are not atomic against the CPU's, and its driver takes only so much at once. */
static bool is_usable_in_place(const plan *p, size_t r, const device *d) {
    const region_footprint *f = &p->footprints->regions[r];
    if (!runs_on_cores(&d->spec) &&
        ((commits_gaps(f) && !is_alone(p)) || (uint64_t)f->size > d->spec.info.largest_buffer))
        return false;
    return !(((uintptr_t)p->launch->regions[r].host + (uintptr_t)f->anchor) &
             (uintptr_t)(alignment_in_place(p, f, d) - 1));
}

bool suits_host(const plan *p, size_t r, const device *d) {
    return is_usable_in_place(p, r, d) && lies_inside(p->footprints->regions[r].reach, p->footprints->regions[r].size);
}

bool is_locked_for(const layout *s, size_t r) {
    const region *own = &s->plan->launch->regions[r];
    return reaches_locked(s->device, own->store ? own->store->locked_for : own->locked_for);
}

/* A fetch could overwrite unclaimed results if chunks read among each other's writes, and an eviction could on the
 * host.
 */
bool claims_late(const layout *s, size_t r) {
    const region_footprint *f = footprint_of(s, r);
    return s->placements[r].kind == PLACE_MIRROR && !(f->class == CLASS_WINDOW && f->reads_others);
}

static bool is_private(const layout *s, size_t r) {
    return s->plan->launch->chain && s->plan->launch->chain->arrays.items[r].is_private;
}

/* A chain writes no mirror, so that each tile is final as soon as it is back. */
static bool takes_mirror(const layout *s, size_t r) {
    return s->device == device_at(s->plan, s->index) && !(s->plan->launch->chain && footprint_of(s, r)->writes.count) &&
           suits_mirror(s->plan, r, s->index, is_alone(s->plan));
}

/* When memory is tight, anything that can be a window is one. */
static placement_kind choose_kind(const layout *s, size_t r, bool is_tight) {
    const region_footprint *f = footprint_of(s, r);
    if (s->plan->launch->regions[r].is_on_device) return PLACE_IN_PLACE;
    if (is_private(s, r)) return PLACE_WINDOW;
    if (!is_tight && takes_mirror(s, r)) return PLACE_MIRROR;
    bool has_windows = f->class == CLASS_WINDOW ||
                       (is_tight && f->class == CLASS_SHARED && !f->is_constant && s->plan->launch->can_cut);
    if (works_in_place(s->device) && is_usable_in_place(s->plan, r, s->device) &&
        (has_windows || lies_inside(f->reach, f->size)))
        return PLACE_IN_PLACE;
    /* A whole launch has one chunk in flight, so one thread would stage all its windows. */
    if (!has_windows || (s->plan->footprints->why_whole && !is_tight && lies_inside(f->reach, f->size)))
        return PLACE_RESIDENT;
    int64_t whole = f->reach.end - f->reach.start;
    bool is_spread = whole > SLOT_BYTES && !f->reads_others && window_bytes(s, r, 1) > whole / 8;
    return is_spread && !is_tight ? PLACE_COMMON : PLACE_WINDOW;
}

/* Returns the bytes that stay on the device throughout, beside its mirrors. */
static int64_t choose_kinds(layout *s, bool is_tight, int64_t *mirror_bytes) {
    size_t count = s->plan->launch->region_count;
    s->defers = s->commits_early = s->moves_windows = false;
    s->memory = (memory_need){(uint32_t)(s->device - device_at(s->plan, 0)), s->mirrored, 0, 0};
    for (size_t r = 0; r < count; r++) {
        s->placements[r].kind = choose_kind(s, r, is_tight);
        bool commits_last = s->placements[r].kind == PLACE_RESIDENT || s->placements[r].kind == PLACE_MIRROR;
        s->defers |= commits_last && footprint_of(s, r)->writes.count;
    }
    int64_t total = needs_print_buffer(s) ? block_size(s->device, PRINT_BUFFER_BYTES) : 0;
    for (size_t r = 0; r < count; r++) {
        const region_footprint *f = footprint_of(s, r);
        placement *p = &s->placements[r];
        bool updates = f->reads.count && f->writes.count;
        /* If this device's chunks may all be redone, none may have changed what it reads. */
        if (s->defers && updates && p->kind > PLACE_MIRROR && !is_tight && !is_private(s, r)) p->kind = PLACE_RESIDENT;
        s->commits_early |= updates && p->kind != PLACE_RESIDENT && !claims_late(s, r);
        s->moves_windows |= p->kind == PLACE_WINDOW || p->kind == PLACE_COMMON;
        if (p->kind == PLACE_MIRROR) *mirror_bytes += add_mirror(s, r);
        if (p->kind != PLACE_COMMON && p->kind != PLACE_RESIDENT) continue;
        p->base = window_base(s, r, f->reach);
        p->bytes = MAX(f->reach.end - p->base, 1);
        if ((uint64_t)p->bytes > s->device->spec.info.largest_buffer) return INT64_MAX / 2;
        total += block_size(s->device, p->bytes) * (1 + needs_baseline(s->plan, f));
    }
    return total;
}

/* Sizes the windows of one chunk, and returns their sum. */
static int64_t size_windows(layout *s, uint64_t units) {
    int64_t total = 0;
    for (size_t r = 0; r < s->plan->launch->region_count; r++) {
        placement *p = &s->placements[r];
        if (p->kind != PLACE_WINDOW) continue;
        p->bytes = window_bytes(s, r, units);
        if ((uint64_t)p->bytes > s->device->spec.info.largest_buffer) return INT64_MAX / 4;
        total += block_size(s->device, p->bytes);
    }
    return total;
}

/* What needs no slot goes in larger pieces, because the link idles between two copies. */
static int64_t bytes_at_once(const layout *s) {
    for (size_t r = 0; r < s->plan->launch->region_count; r++) {
        const region_footprint *f = footprint_of(s, r);
        if (is_staged(s, r) && (!is_locked_for(s, r) || (f->reads.count && f->writes.count))) return SLOT_BYTES;
    }
    return 8 * SLOT_BYTES;
}

/* As many units as fill a slot; fewer in a small launch, so that several threads can share it; more if halos dominate.
 */
static uint64_t units_to_stage(const layout *s) {
    uint64_t units = chunk_units(s->plan->units), few = MAX(units / 256, 1);
    int64_t total = staged_bytes(s, units);
    if (total <= 2 * SMALLEST_USEFUL_BYTES || few == units) return units;
    double some = (double)staged_bytes(s, few),
           each = MAX(((double)staged_bytes(s, 2 * few) - some) / (double)few, 1e-3);
    double fixed = MAX(some - each * (double)few, 0), fitting = ((double)bytes_at_once(s) - fixed) / each;
    double wanted = (double)MAX(total / (2LL * s->device->shared_stagers), SMALLEST_USEFUL_BYTES) / each;
    double size = MAX(MIN(MAX(wanted, (double)s->limits.enough), fitting), 4 * fixed / each);
    return (uint64_t)CLAMP(size, 1, (double)units);
}

/* Of the strided moves of a chunk; 0 if it has none. */
static int64_t narrowest_row(const layout *s, uint64_t units) {
    chunk c = sample(s, units, 1);
    int64_t least = 0;
    span_list spans;
    for (size_t i = 0; i < 2 * s->plan->launch->region_count; i++) {
        if (!is_staged(s, i / 2)) continue;
        (i % 2 ? spans_to_download : spans_to_upload)(footprint_of(s, i / 2), c.first, c.end, &spans);
        for (const span *own = spans.items; own < spans.items + spans.count; own++)
            if (own->rows >= MANY_ROWS && (!least || own->length < least)) least = own->length;
    }
    return least;
}

/* A chunk of a transpose is a strip of columns, which must be wide even if it then exceeds a slot. */
static uint64_t widened(const layout *s, uint64_t units) {
    for (int64_t row, wider; units <= chunk_units(s->plan->units) / (2LL * LEAST_TILES); units *= 2)
        if (!(row = narrowest_row(s, units)) || row >= USEFUL_ROW_BYTES ||
            (wider = narrowest_row(s, 2 * units)) < row + row / 2 || wider > 4 * row)
            break;
    return units;
}

static uint64_t in_steps(const layout *s, uint64_t units) {
    return units < s->limits.step || units == chunk_units(s->plan->units) ? units : units - units % s->limits.step;
}

/* A core's tile stays in cache, and each core has many. One that is too large for that takes all the cores in turn. */
static void fit_to_cores(layout *s) {
    const chain *c = s->plan->launch->chain;
    uint64_t threads = s->device->spec.info.units, even = c->cells / (TILES_FOR_BALANCE * threads);
    uint64_t cells = MAX(MIN((uint64_t)(CACHED_TILE / c->cell_bytes), even), c->least_cells);
    bool is_small = (int64_t)cells * c->cell_bytes <= 2 * LARGEST_CACHED_TILE && cells * threads <= c->cells / 2;
    size_windows(s, s->most_staged = s->limits.most = cells);
    s->depth = 1;
    s->most_workers = is_small ? (unsigned)threads : 1;
    s->limits.enough = 4ULL * s->most_workers * cells;
}

/* To keep their halos narrow, a chain's tiles are large even if only a few fit at once. */
static bool is_too_large(const layout *s, uint64_t units, int64_t each, int64_t room, int64_t chunks) {
    const chain *c = s->plan->launch->chain;
    if (c && units <= c->good_cells) return each > room / TILES_IN_FLIGHT || each > MOST_HELD_BYTES;
    return each > room / 2 || (each > room / chunks && each > 4 * SMALLEST_USEFUL_BYTES);
}

/* A chunk that exceeds its slot is staged in pieces, so a worker has one at a time. The link carries nothing back
 * while the workers' first chunks go up, so each should have several. */
static void count_workers(layout *s, uint64_t units, int64_t chunks, bool is_enlarged) {
    bool is_large = is_enlarged && (chunks <= TILES_IN_FLIGHT || staged_bytes(s, units) > SLOT_BYTES);
    s->depth = chunks > 1 && !is_large ? 2 : 1;
    int64_t busy = MIN((int64_t)(chunk_units(s->plan->units) / MAX(units, 1)) / LEAST_TILES,
                       s->device->shared_stagers / STAGERS_FOR_LARGE_CHUNK);
    s->most_workers = (unsigned)(is_large ? MIN(chunks, MAX(busy, TILES_IN_FLIGHT + 1)) : MAX(chunks / 2, 1));
}

static bool fit(layout *s, bool is_tight) {
    const launch *l = s->plan->launch;
    s->capacity = works_in_place(s->device) ? INT64_MAX / 8 : device_capacity(s->device);
    int64_t mirrors = 0, lasting = choose_kinds(s, is_tight, &mirrors), room = s->capacity - lasting - mirrors;
    if (room < 0) return false;
    if (l->chain && runs_tiles_in_cache(s->device)) return fit_to_cores(s), true;
    bool is_serial = s->plan->footprints->why_whole || launch_prints(l) || s->device->driver->blocks;
    int64_t chunks = is_serial ? 1 : s->moves_windows ? 2LL * s->device->shared_stagers : 2;
    uint64_t units = in_steps(s, l->can_cut ? units_to_stage(s) : chunk_units(s->plan->units));
    uint64_t usual = units;
    if (l->can_cut && !works_in_place(s->device)) units = widened(s, units);
    if (l->chain) units = MAX(MIN(units, chunk_units(s->plan->units) / LEAST_TILES), l->chain->good_cells);
    int64_t each = size_windows(s, units);
    while (units > 1 && l->can_cut && is_too_large(s, units, each, room, chunks)) {
        uint64_t fewer = in_steps(s, units - MAX(units / 4, 1));
        int64_t smaller = size_windows(s, fewer);
        if (each <= room && smaller > each - each / 16) break; /* the windows are not what is large */
        units = fewer;
        each = smaller;
    }
    each = size_windows(s, units);
    if (each > room) return false;
    if (each) chunks = MIN(chunks, MIN(room / each, MAX(MOST_WINDOW_BYTES / each, 2)));
    count_workers(s, units, chunks, l->chain || units > usual);
    if (units > usual) s->limits.enough = MAX(s->limits.enough, units / 2);
    s->most_staged = units;
    s->limits.most = s->moves_windows ? units : chunk_units(s->plan->units);
    s->memory.scratch_bytes =
        works_in_place(s->device) ? 0 : lasting + MIN(chunks, (int64_t)chunk_units(s->plan->units)) * each;
    return true;
}

static yoke_status fail_to_fit(layout *s) {
    const launch *l = s->plan->launch;
    size_t largest = 0;
    int64_t most = 0, total = 0;
    for (size_t r = 0; r < l->region_count; r++) {
        const region_footprint *f = footprint_of(s, r);
        bool is_window = choose_kind(s, r, true) == PLACE_WINDOW;
        int64_t bytes = is_window ? window_bytes(s, r, 1) - WIDEST_ALIGNMENT : f->reach.end - f->reach.start;
        total += bytes * (1 + needs_baseline(s->plan, f));
        if (bytes > most) largest = r;
        most = MAX(most, bytes);
    }
    if (!l->region_count || (needs_print_buffer(s) && most < PRINT_BUFFER_BYTES))
        return fail(YOKE_ERROR_MEMORY,
                    "its printf needs %d bytes on the device, beside %" PRId64
                    " for arrays, but the device has %" PRId64 " bytes",
                    PRINT_BUFFER_BYTES, total, device_capacity(s->device));
    total += needs_print_buffer(s) ? PRINT_BUFFER_BYTES : 0;
    const region_footprint *f = footprint_of(s, largest);
    bool is_one_buffer = (uint64_t)most > s->device->spec.info.largest_buffer && most <= device_capacity(s->device);
    return fail(YOKE_ERROR_MEMORY,
                "'%s' (%s) needs %" PRId64 " bytes on the device at once, and the launch %" PRId64
                " in all, but the device has %" PRId64 " bytes%s",
                l->kernel->info.params[l->regions[largest].param]->name, class_name(f->class), most, total,
                is_one_buffer ? (int64_t)s->device->spec.info.largest_buffer : device_capacity(s->device),
                is_one_buffer ? " for one buffer" : "");
}

yoke_status place_regions(layout *s) {
    const launch *l = s->plan->launch;
    for (size_t r = 0; r < l->region_count && l->kernel->function; r++)
        if (l->regions[r].is_on_device && !is_usable_in_place(s->plan, r, s->device) && !s->plan->footprints->why_whole)
            return fail(YOKE_ERROR_ARGUMENT, "'%s' is in device memory, where it must be aligned to %" PRId64 " bytes",
                        l->kernel->info.params[l->regions[r].param]->name, footprint_of(s, r)->alignment);
    set_limits(s);
    return fit(s, false) || fit(s, true) ? YOKE_OK : fail_to_fit(s);
}
