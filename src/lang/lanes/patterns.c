#include "lang/lanes/lanes.h"

pattern pattern_in(const lanes_kernel *l, facts f) {
    pattern p = f.pattern ? *f.pattern : (pattern){0};
    for (int k = 0; f.varies && !f.pattern && k < lane_count(l); k++) p.leader[k] = (uint8_t)k;
    return p;
}

void part_lanes(const lanes_kernel *l, pattern *p, const pattern *by, bool exactly) {
    uint8_t before[MOST_GANG];
    memcpy(before, p->leader, sizeof before);
    for (int k = 0; k < lane_count(l); k++) {
        int j = before[k];
        while (before[j] != before[k] || by->leader[j] != by->leader[k] || (exactly && by->offset[j] != by->offset[k]))
            j++;
        p->leader[k] = (uint8_t)j;
    }
}

void add_pattern(const lanes_kernel *l, pattern *p, const pattern *other, uint64_t scale) {
    part_lanes(l, p, other, false);
    for (int k = 0; k < lane_count(l); k++)
        p->offset[k] = (int64_t)((uint64_t)p->offset[k] + scale * (uint64_t)other->offset[k]);
}

/* Equal patterns are one object. */
const pattern *keep_pattern(lanes_kernel *l, pattern p, flat_type t) {
    for (int k = lane_count(l); k--;) {
        uint64_t offset = (uint64_t)p.offset[k] - (uint64_t)p.offset[p.leader[k]];
        p.offset[k] = t == F_U32 ? (int32_t)offset : (int64_t)offset;
    }
    for (uintptr_t key = hash_bytes(&p, sizeof p) | 1;; key += 2) {
        void **place = map_place(l->arena, &l->patterns, key);
        if (!*place) *place = arena_copy(l->arena, &p, sizeof p);
        if (!memcmp(*place, &p, sizeof p)) return *place;
    }
}

facts facts_with(lanes_kernel *l, pattern p, flat_type t, int zeros) {
    int leaders = 0;
    bool differs = false;
    for (int k = 0; k < lane_count(l); k++) {
        uint64_t offset = (uint64_t)p.offset[k] - (uint64_t)p.offset[p.leader[k]];
        leaders += p.leader[k] == k;
        differs |= t == F_U32 ? (uint32_t)offset : offset;
        if (p.leader[k] == k && p.offset[k]) zeros = MIN(zeros, __builtin_ctzll((uint64_t)p.offset[k]));
    }
    bool is_plain = leaders == 1 ? !differs : leaders == lane_count(l);
    return (facts){true, leaders > 1, is_plain ? NULL : keep_pattern(l, p, t), .zeros = (uint8_t)MIN(zeros, 31)};
}

bool has_stride(const lanes_kernel *l, const pattern *p, int64_t stride) {
    for (int k = 0; k < lane_count(l); k++) {
        int first = k - k % l->width;
        if (p->leader[k] != p->leader[first] || p->offset[k] - p->offset[first] != stride * (k - first)) return false;
    }
    return true;
}
