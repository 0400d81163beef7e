/* From bands to the bytes of one chunk. This runs for every chunk, so it allocates nothing. */
#include "lang/footprint/footprint.h"

#include "lang/footprint/form.h"

static byte_range overlap(byte_range a, byte_range b) { return (byte_range){MAX(a.start, b.start), MIN(a.end, b.end)}; }
static int64_t end_of(const span *s) { return s->start + s->pitch * (s->rows - 1) + s->length; }

/* The run that the units touch in the band's first plane. */
static byte_range first_run(const band *b, uint64_t first, uint64_t end) {
    byte_range units = overlap(b->units, (byte_range){(int64_t)first, (int64_t)end});
    if (units.start >= units.end) return (byte_range){0, 0};
    if (b->table) {
        byte_range all = {INT64_MAX / 2, INT64_MIN / 2};
        for (const byte_range *own = b->table + units.start; own < b->table + units.end; own++)
            if (own->start < own->end) all = (byte_range){MIN(all.start, own->start), MAX(all.end, own->end)};
        return all.start < all.end ? overlap(b->plane, (byte_range){all.start + b->near.start, all.end + b->near.end})
                                   : (byte_range){0, 0};
    }
    int64_t from = b->slope * units.start, to = b->slope * (units.end - 1);
    return overlap(b->plane, (byte_range){MIN(from, to) + b->near.start, MAX(from, to) + b->near.end});
}

static bool absorb(span *into, const span *s) {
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
    if (s.rows == 1 || s.length >= s.pitch) s = (span){s.start, end_of(&s) - s.start, 0, 1};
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
        if (r->stored.items[i].start <= s->start && end_of(s) <= r->stored.items[i].end) return true;
    return false;
}

static void add_part(span_list *list, const region_footprint *skip_stored, span s) {
    if (!skip_stored || !is_stored(skip_stored, &s)) add_span(list, s);
}

static void add_run(span_list *list, const region_footprint *skip_stored, byte_range run) {
    add_part(list, skip_stored, (span){run.start, run.end - run.start, 0, 1});
}

/* At most three spans: the planes that the hull leaves whole, and one at each end that it cuts. */
static void add_spans_of(span_list *list, const region_footprint *r, const band *b, uint64_t first, uint64_t end,
                         bool skips_stored) {
    const region_footprint *skip = skips_stored ? r : NULL;
    byte_range run = first_run(b, first, end), hull = overlap(b->hull, (byte_range){0, r->size});
    int64_t length = run.end - run.start;
    if (length <= 0) return;
    if (b->planes == 1 || length >= b->period)
        return add_run(list, skip, overlap(hull, (byte_range){run.start, run.end + b->period * (b->planes - 1)}));
    int64_t low = (int64_t)-floor_quotient(run.start - hull.start, b->period),
            high = (int64_t)floor_quotient(hull.end - run.end, b->period);
    int64_t from = MAX(low, 0), to = MIN(high + 1, b->planes);
    add_part(list, skip, (span){run.start + b->period * from, length, b->period, to - from});
    const int64_t cut[] = {low - 1, high + 1};
    for (size_t i = 0; i < 2; i++)
        if (cut[i] >= 0 && cut[i] < b->planes)
            add_run(list, skip,
                    overlap(hull, (byte_range){run.start + b->period * cut[i], run.end + b->period * cut[i]}));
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
    for (size_t i = 0; i < r->reads.count + r->writes.count; i++) {
        const band *b = i < r->reads.count ? &r->reads.items[i] : &r->writes.items[i - r->reads.count];
        byte_range run = first_run(b, first, end);
        if (run.start >= run.end) continue;
        run = overlap(b->hull, (byte_range){run.start, run.end + b->period * (b->planes - 1)});
        if (run.start < run.end) all = (byte_range){MIN(all.start, run.start), MAX(all.end, run.end)};
    }
    return all.start < all.end ? all : (byte_range){0, 0};
}

int64_t bytes_in(const span_list *spans) {
    int64_t total = 0;
    for (size_t i = 0; i < spans->count; i++) total += spans->items[i].length * spans->items[i].rows;
    return total;
}
