#include "lang/footprint/loose.h"

enum {
    SAMPLE_CHUNKS = 16, /* about as fine as a launch is cut */
    SPARE_PART = 16     /* moving this part more costs a few percent at most */
};

static bool is_more(int64_t bytes, int64_t exact) { return bytes > exact + exact / SPARE_PART; }
static int64_t length_of(byte_range r) { return r.end - r.start; }

static bool moves_more(const region_footprint *ranged, const region_footprint *exact, uint64_t first, uint64_t end) {
    span_list spans;
    for (int is_down = 0; is_down < 2; is_down++) {
        (is_down ? spans_to_download : spans_to_upload)(exact, first, end, &spans);
        int64_t bytes = bytes_in(&spans);
        (is_down ? spans_to_download : spans_to_upload)(ranged, first, end, &spans);
        if (is_more(bytes_in(&spans), bytes)) return true;
    }
    return is_more(length_of(reach_of(ranged, first, end)), length_of(reach_of(exact, first, end)));
}

static bool are_alike(const region_footprint *a, const region_footprint *b) {
    if (a->class != b->class || a->reads_others != b->reads_others || a->is_output != b->is_output) return false;
    if (!a->reads.count != !b->reads.count || a->alignment != b->alignment || a->stored.count != b->stored.count)
        return false;
    return !a->stored.count || !memcmp(a->stored.items, b->stored.items, a->stored.count * sizeof(byte_range));
}

bool is_looser(const footprints *ranged, const footprints *exact) {
    if (ranged->dimension != exact->dimension || ranged->unit_items != exact->unit_items ||
        ranged->units != exact->units || ranged->region_count != exact->region_count)
        return true;
    if (!same_text(ranged->why_whole ? ranged->why_whole : "", exact->why_whole ? exact->why_whole : "")) return true;
    uint64_t chunks = MIN(exact->units, SAMPLE_CHUNKS);
    for (size_t r = 0; r < exact->region_count; r++) {
        if (!are_alike(&ranged->regions[r], &exact->regions[r])) return true;
        for (uint64_t i = 0; i < chunks; i++)
            if (moves_more(&ranged->regions[r], &exact->regions[r], exact->units * i / chunks,
                           exact->units * (i + 1) / chunks))
                return true;
    }
    return false;
}
