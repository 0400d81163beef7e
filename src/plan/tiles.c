/* What each cell of a chain runs, touches and delivers. Only the hulls of footprints count here. */
#include "plan/tiles.h"

#include "base/os.h"

/* Both are false up to some unit, and true from there on. */
typedef bool (*unit_test)(const step_region *r, uint64_t unit, int64_t byte);

static bool has_written_beyond(const step_region *r, uint64_t unit, int64_t byte) {
    byte_range so_far = shifted(reach_of(&r->writes, 0, unit + 1), r->offset);
    return !is_empty(so_far) && so_far.end > byte;
}

static bool writes_no_more_before(const step_region *r, uint64_t unit, int64_t byte) {
    byte_range rest = shifted(reach_of(&r->writes, unit, r->step->units), r->offset);
    return is_empty(rest) || rest.start >= byte;
}

/* The first unit that passes, or the number of units. It gallops, since the guess is seldom far off. */
static uint64_t first_unit(unit_test test, const step_region *r, int64_t byte, uint64_t guess) {
    uint64_t low = 0, high = r->step->units;
    for (uint64_t at = MIN(guess, high - 1), stride = 1; low < high; stride += MIN(stride, high - low)) {
        bool passes = test(r, at, byte);
        *(passes ? &high : &low) = at + !passes;
        at = stride > (high - low) / 2 ? low + (high - low) / 2 : passes ? high - stride : low + stride - 1;
    }
    return low;
}

static uint64_t scaled(uint64_t value, uint64_t times, uint64_t over) {
    return (uint64_t)(__extension__(unsigned __int128) value * times / over);
}

/* Where a cell's own units start. A step is cut where its consumer starts to need it, and else in proportion, between
 * two units of the coarsest step. */
static void find_boundary(const chain *c, uint64_t index, uint64_t *units) {
    for (size_t i = c->step_count; i-- > 0;) {
        const chain_step *s = &c->steps[i];
        units[i] = scaled(s->units, scaled(c->fewest_units, index, c->cells), c->fewest_units);
        if (!s->fed || !index || index == c->cells) continue;
        byte_range rest = reach_of(s->fed->all, units[s->fed->step - c->steps], s->fed->step->units);
        units[i] =
            is_empty(rest) ? s->units : first_unit(has_written_beyond, s->feeds, rest.start + s->fed->offset, units[i]);
    }
}

/* Where the results of the cell with that boundary start. */
static int64_t find_cut(const chain *c, const chain_array *a, uint64_t index, const uint64_t *boundary) {
    const step_region *r = a->last_write;
    byte_range rest = shifted(reach_of(&r->writes, boundary[r->step - c->steps], r->step->units), r->offset);
    return !index           ? a->written.start
           : is_empty(rest) ? a->written.end
                            : CLAMP(rest.start, a->written.start, a->written.end);
}

static void run_what_is_needed(const chain *c, cell *own) {
    for (size_t i = c->step_count; i-- > 0;) {
        const chain_step *s = &c->steps[i];
        const step_region *end = s->regions + s->launch->region_count;
        unit_range *run = &own->runs[i];
        *run = own->own[i];
        for (const step_region *r = s->regions; r < end; r++) {
            byte_range needed = own->windows[r->array];
            if (!r->writes.writes.count || is_empty(needed)) continue;
            unit_range writers = {first_unit(has_written_beyond, r, needed.start, run->first),
                                  first_unit(writes_no_more_before, r, needed.end, run->end)};
            if (writers.first < writers.end)
                *run = (unit_range){MIN(run->first, writers.first), MAX(run->end, writers.end)};
        }
        for (const step_region *r = s->regions; r < end; r++)
            own->windows[r->array] =
                hull_of(own->windows[r->array], shifted(reach_of(r->all, run->first, run->end), r->offset));
    }
}

/* All that those units are sure to store, if that is one range. */
static byte_range stored_by(const step_region *r, unit_range run) {
    span_list spans;
    spans_to_download(r->all, run.first, run.end, &spans);
    if (spans.count != 1 || spans.items[0].rows != 1) return (byte_range){0, 0};
    byte_range all = {spans.items[0].start, end_of_span(spans.items[0])};
    bool is_stored = r->all->is_output;
    for (size_t i = 0; i < r->all->stored.count; i++) is_stored |= encloses(r->all->stored.items[i], all);
    return is_stored ? shifted(all, r->offset) : (byte_range){0, 0};
}

static void find_loaded(chain *c, const cell *own) {
    byte_range fresh[MOST_CHAINED_ARRAYS];
    span_list spans;
    memset(fresh, 0, c->arrays.count * sizeof *fresh);
    for (size_t i = 0; i < c->step_count; i++) {
        const step_region *first = c->steps[i].regions, *end = first + c->steps[i].launch->region_count;
        for (const step_region *r = first; r < end; r++) {
            chain_array *a = &c->arrays.items[r->array];
            if (a->is_loaded) continue;
            spans_to_upload(r->all, own->runs[i].first, own->runs[i].end, &spans);
            for (const span *s = spans.items; s < spans.items + spans.count; s++)
                if (!encloses(fresh[r->array], shifted((byte_range){s->start, end_of_span(*s)}, r->offset)))
                    a->is_loaded = true;
        }
        for (const step_region *r = first; r < end; r++) {
            if (c->arrays.items[r->array].is_loaded) continue;
            byte_range more = stored_by(r, own->runs[i]), *so_far = &fresh[r->array];
            if (is_empty(*so_far) || (more.start <= so_far->end && so_far->start <= more.end))
                *so_far = hull_of(*so_far, more);
        }
    }
    for (size_t i = 0; i < c->arrays.count; i++)
        if (!c->arrays.items[i].is_loaded && !encloses(fresh[i], own->results[i])) c->arrays.items[i].is_loaded = true;
}

static void find_private(chain *c, const cell *own) {
    for (size_t i = 0; i < c->arrays.count; i++) {
        chain_array *a = &c->arrays.items[i];
        byte_range w = own->windows[i], written = {MAX(w.start, a->written.start), MIN(w.end, a->written.end)};
        if (!a->is_private && !a->reduced && (a->starts_as_zeros || !encloses(own->results[i], written)))
            a->is_private = true;
    }
}

static void find_cell(chain *c, uint64_t index, const uint64_t *from, const uint64_t *to, cell *out) {
    for (size_t i = 0; i < c->step_count; i++) out->own[i] = (unit_range){from[i], to[i]};
    for (size_t i = 0; i < c->arrays.count; i++) {
        const chain_array *a = &c->arrays.items[i];
        out->windows[i] = out->results[i] =
            a->last_write && !a->is_dead ? (byte_range){find_cut(c, a, index, from), find_cut(c, a, index + 1, to)}
                                         : (byte_range){0, 0};
    }
    run_what_is_needed(c, out);
    find_loaded(c, out);
    find_private(c, out);
}

void sample_cell(chain *c, uint64_t index, cell *out) {
    uint64_t from[MOST_CHAINED], to[MOST_CHAINED];
    find_boundary(c, index, from);
    find_boundary(c, index + 1, to);
    find_cell(c, index, from, to, out);
}

typedef struct tabulation {
    chain *chain;
    _Atomic uint64_t next;
} tabulation;

enum { CELLS_AT_ONCE = 128 };

static void tabulate_some(void *user) {
    tabulation *t = user;
    chain *c = t->chain;
    uint64_t boundaries[2][MOST_CHAINED];
    cell own = {0};
    for (uint64_t first; (first = atomic_fetch_add(&t->next, CELLS_AT_ONCE)) < c->cells;) {
        find_boundary(c, first, boundaries[first % 2]);
        for (uint64_t i = first; i < MIN(first + CELLS_AT_ONCE, c->cells); i++) {
            find_boundary(c, i + 1, boundaries[(i + 1) % 2]);
            find_cell(c, i, boundaries[i % 2], boundaries[(i + 1) % 2], &own);
            memcpy(c->runs + i * c->step_count, own.runs, c->step_count * sizeof *c->runs);
            for (size_t a = 0; a < c->arrays.count; a++)
                c->arrays.items[a].windows[i] = own.windows[a], c->arrays.items[a].results[i] = own.results[a];
        }
    }
}

/* Then the neighbours of a tile tell how far all the others reach. */
static void make_windows_rise(byte_range *windows, uint64_t cells) {
    int64_t end = INT64_MIN / 4, start = INT64_MAX / 4;
    for (byte_range *w = windows; w < windows + cells; w++)
        *w = (byte_range){is_empty(*w) ? start : w->start, end = is_empty(*w) ? end : MAX(end, w->end)};
    for (byte_range *w = windows + cells; w-- > windows;) w->start = start = MIN(start, w->start);
}

void tabulate_cells(chain *c) {
    c->runs = ARENA_NEW(&c->arena, unit_range, c->cells * c->step_count);
    EACH_ARRAY(a, c) {
        a->windows = ARENA_NEW(&c->arena, byte_range, c->cells);
        a->results = ARENA_NEW(&c->arena, byte_range, c->cells);
    }
    pool_fan_out(tabulate_some, &(tabulation){.chain = c}, (unsigned)MIN(c->cells / CELLS_AT_ONCE, os_cores()));
    EACH_ARRAY(a, c) {
        if (has_seams(a)) make_windows_rise(a->windows, c->cells);
    }
}

/* Each cell's run meets its neighbours', so this is their union. */
unit_range run_of_tile(const chain *c, size_t step, chunk tile) {
    unit_range all = {UINT64_MAX, 0};
    for (uint64_t i = tile.first; i < tile.end; i++) {
        unit_range own = c->runs[i * c->step_count + step];
        all = (unit_range){MIN(all.first, own.first), MAX(all.end, own.end)};
    }
    return all;
}
