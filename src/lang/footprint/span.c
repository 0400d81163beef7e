/* From bands to the bytes of one chunk. This runs for every chunk, so it allocates nothing. */
#include "lang/footprint/footprint.h"

#include "lang/footprint/form.h"

/* The run that the units touch in the band's first plane. */
static byte_range first_run(const band *b, uint64_t first, uint64_t end) {
    byte_range units = overlap_of(b->units, (byte_range){(int64_t)first, (int64_t)end});
    if (units.start >= units.end) return (byte_range){0, 0};
    if (b->table) {
        byte_range all = {INT64_MAX / 2, INT64_MIN / 2};
        for (const byte_range *own = b->table + units.start / b->block; own <= b->table + (units.end - 1) / b->block;
             own++)
            if (own->start < own->end) all = (byte_range){MIN(all.start, own->start), MAX(all.end, own->end)};
        return all.start < all.end
                   ? overlap_of(b->plane, (byte_range){all.start + b->near.start, all.end + b->near.end})
                   : (byte_range){0, 0};
    }
    int64_t from = b->slope * units.start, to = b->slope * (units.end - 1);
    return overlap_of(b->plane, (byte_range){MIN(from, to) + b->near.start, MAX(from, to) + b->near.end});
}

/* The same bytes of other rows, or some of the bytes of the same ones. */
static bool absorb_rows(span *into, span s) {
    span wider = into->length > s.length || (into->length == s.length && into->rows > 1) ? *into : s;
    span other = !memcmp(&wider, into, sizeof wider) ? s : *into;
    if (wider.rows == 1) {
        if (other.start < wider.start || end_of_span(other) > end_of_span(wider)) return false;
        return *into = wider, true;
    }
    if (other.rows > 1 && other.pitch != wider.pitch) return false;
    int64_t row = (int64_t)floor_quotient(other.start - wider.start, wider.pitch);
    int64_t from = MIN(row, 0), to = MAX(row + other.rows, wider.rows);
    if (other.start - row * wider.pitch + other.length > wider.start + wider.length) return false;
    if (to - from > wider.rows + (other.length == wider.length ? other.rows : 0)) return false;
    *into = (span){wider.start + from * wider.pitch, wider.length, wider.pitch, to - from};
    return true;
}

static bool absorb(span *into, const span *s) {
    if ((into->rows > 1 || s->rows > 1) && absorb_rows(into, *s)) return true;
    if (into->rows != s->rows || into->pitch != s->pitch) return false;
    if (s->start > into->start + into->length || into->start > s->start + s->length) return false;
    int64_t start = MIN(into->start, s->start), length = MAX(into->start + into->length, s->start + s->length) - start;
    if (s->rows > 1 && length > s->pitch) return false;
    into->start = start;
    into->length = length;
    return true;
}

static void add_span(span_list *list, span s) {
    if (s.length <= 0 || s.rows <= 0) return;
    if (s.rows == 1 || s.length >= s.pitch) s = (span){s.start, end_of_span(s) - s.start, 0, 1};
    for (size_t i = 0; i < list->count;) {
        if (!absorb(&s, &list->items[i])) {
            i++;
            continue;
        }
        list->items[i] = list->items[--list->count];
        i = 0;
    }
    list->items[list->count++] = s;
}

static bool is_stored(const region_footprint *r, const span *s) {
    for (size_t i = 0; i < r->stored.count; i++)
        if (r->stored.items[i].start <= s->start && end_of_span(*s) <= r->stored.items[i].end) return true;
    return false;
}

static void add_part(span_list *list, const region_footprint *skip_stored, span s) {
    if (!skip_stored || !is_stored(skip_stored, &s)) add_span(list, s);
}

static void add_run(span_list *list, const region_footprint *skip_stored, byte_range run) {
    add_part(list, skip_stored, (span){run.start, run.end - run.start, 0, 1});
}

/* What lies in the hull of a run that repeats without end. At most three spans: the rows that the hull leaves whole,
 * and one at each end that it cuts. */
static void add_rows(span_list *list, const region_footprint *skip, byte_range run, int64_t pitch, byte_range hull) {
    if (hull.start >= hull.end) return;
    int64_t from = (int64_t)-floor_quotient(run.start - hull.start, pitch),
            to = (int64_t)floor_quotient(hull.end - run.end, pitch) + 1;
    add_part(list, skip, (span){run.start + pitch * from, run.end - run.start, pitch, to - from});
    const int64_t cut[] = {from - 1, to};
    for (size_t i = 0; i < 2; i++)
        add_run(list, skip, overlap_of(hull, (byte_range){run.start + pitch * cut[i], run.end + pitch * cut[i]}));
}

static void add_spans_of(span_list *list, const region_footprint *r, const band *b, uint64_t first, uint64_t end,
                         bool skips_stored) {
    const region_footprint *skip = skips_stored ? r : NULL;
    byte_range run = first_run(b, first, end), hull = overlap_of(b->hull, (byte_range){0, r->size});
    if (run.start >= run.end) return;
    hull = overlap_of(hull, (byte_range){run.start, run.end + b->period * (b->planes - 1)});
    if (b->planes > 1) /* and never columns, or a chunk could touch bytes that a larger one does not */
        return run.end - run.start < b->period ? add_rows(list, skip, run, b->period, hull) : add_run(list, skip, hull);
    const columns *c = &b->columns;
    int64_t from = c->drift * MAX((int64_t)first, b->units.start),
            to = c->drift * (MIN((int64_t)end, b->units.end) - 1);
    run = (byte_range){MIN(from, to) + c->bytes.start, MAX(from, to) + c->bytes.end};
    if (is_sparse(run.end - run.start, c->pitch)) return add_rows(list, skip, run, c->pitch, hull);
    add_run(list, skip, hull);
}

/* What comes back must have gone up, unless the launch certainly stores it. No other chunk writes these bytes, so it
 * is this one that does. */
void spans_to_upload(const region_footprint *r, uint64_t first, uint64_t end, span_list *out) {
    out->count = 0;
    if (r->is_output) return;
    for (size_t i = 0; i < r->reads.count; i++) add_spans_of(out, r, &r->reads.items[i], first, end, false);
    for (size_t i = 0; i < r->writes.count; i++) add_spans_of(out, r, &r->writes.items[i], first, end, true);
}

void spans_to_download(const region_footprint *r, uint64_t first, uint64_t end, span_list *out) {
    out->count = 0;
    for (size_t i = 0; i < r->writes.count; i++) add_spans_of(out, r, &r->writes.items[i], first, end, false);
}

byte_range reach_of(const region_footprint *r, uint64_t first, uint64_t end) {
    byte_range all = {INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < (r->workspace ? 1 : r->reads.count + r->writes.count); i++) {
        const band *b = r->workspace         ? r->workspace
                        : i < r->reads.count ? &r->reads.items[i]
                                             : &r->writes.items[i - r->reads.count];
        byte_range run = first_run(b, first, end);
        if (run.start >= run.end) continue;
        run = overlap_of(b->hull, (byte_range){run.start, run.end + b->period * (b->planes - 1)});
        if (run.start < run.end) all = (byte_range){MIN(all.start, run.start), MAX(all.end, run.end)};
    }
    return all.start < all.end ? all : (byte_range){0, 0};
}

int64_t bytes_in(const span_list *spans) {
    int64_t total = 0;
    for (size_t i = 0; i < spans->count; i++) total += spans->items[i].length * spans->items[i].rows;
    return total;
}
