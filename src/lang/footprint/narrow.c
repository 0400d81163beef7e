#include "lang/footprint/footprint.h"

static void narrow_bands(arena *a, band_list *bands, int64_t first, int64_t end) {
    if (bands->count) bands->items = arena_copy(a, bands->items, bands->count * sizeof(band));
    for (band *b = bands->items; b < bands->items + bands->count; b++)
        b->units = (byte_range){MAX(b->units.start, first), MIN(b->units.end, end)};
}

static bool narrow_regions(footprints *f, uint64_t first, uint64_t end) {
    jmp_buf escape;
    f->arena.escape = &escape;
    if (setjmp(escape)) return false;
    if (f->region_count) f->regions = arena_copy(&f->arena, f->regions, f->region_count * sizeof *f->regions);
    for (region_footprint *r = f->regions; r < f->regions + f->region_count; r++) {
        narrow_bands(&f->arena, &r->reads, (int64_t)first, (int64_t)end);
        narrow_bands(&f->arena, &r->writes, (int64_t)first, (int64_t)end);
        r->reach = reach_of(r, first, end);
    }
    return true;
}

footprints *narrow_footprints(const footprints *whole, uint64_t first, uint64_t end) {
    footprints *f = NEW(footprints, 1);
    if (!f) return NULL;
    *f = *whole;
    f->arena = (arena){0};
    if (narrow_regions(f, first, end)) return f;
    footprints_release(f);
    return NULL;
}
