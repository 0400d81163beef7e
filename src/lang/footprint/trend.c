#include "lang/footprint/trend.h"

enum { MOST_SLOPE = 1 << 30 };

static bool sees_size(const analysis_request *r) { return r->kernel->function->traits.asks_size; }

/* A launch that grows is taken to go on, so that its ranges last. */
static void follow_shape(launch_shape *largest, const analysis_request *r) {
    const launch_shape *own = r->shape;
    bool is_alike = own->dimensions == largest->dimensions && !sees_size(r);
    for (int d = 0; d < 3; d++) is_alike &= own->offset[d] == largest->offset[d] && own->local[d] == largest->local[d];
    if (!is_alike) *largest = *own;
    for (int d = 0; d < 3; d++)
        if (own->global[d] > largest->global[d])
            largest->global[d] = own->global[d] * (own->global[d] <= INT32_MAX / 4 ? 4 : 1);
}

static wide value_at(const analysis_request *r, const scalar_list *scalars, const launch_key *key, size_t i) {
    if (i < scalars->count) return number_in(&scalars->items[i], key->values[i]);
    return sees_size(r) ? 0 : r->shape->global[i - scalars->count] / r->shape->local[i - scalars->count];
}

static void tie(trend *t, size_t count) {
    size_t moving = 0;
    for (size_t i = 0; i < count; i++)
        if (t->steps[i] && (!moving++ || magnitude(t->steps[i]) < magnitude(t->steps[t->leader]))) t->leader = i;
    t->is_tied = moving > 1;
    for (size_t i = 0; i < count && t->is_tied; i++) {
        wide slope = t->steps[i] / t->steps[t->leader];
        t->is_tied = slope * t->steps[t->leader] == t->steps[i] && magnitude(slope) <= MOST_SLOPE;
        t->slopes[i] = i == t->leader ? 0 : (int64_t)slope;
    }
}

void follow_trend(trend *t, const analysis_request *r, const scalar_list *scalars, const launch_key *key) {
    size_t count = scalars->count + 3;
    bool is_steady = true;
    follow_shape(&t->largest, r);
    for (size_t i = 0; i < count; i++) {
        wide value = value_at(r, scalars, key, i);
        is_steady &= value - t->latest[i] == t->steps[i];
        t->steps[i] = value - t->latest[i];
        t->latest[i] = value;
    }
    if (is_steady) tie(t, count);
}

/* False if they do not fit the key. */
static bool add_ties(const trend *t, wider_family *f) {
    size_t own = f->scalars.count;
    for (size_t i = 0; i < own + 3; i++) {
        if (i >= own && !t->slopes[i] && i != t->leader) continue;
        size_t at = i < own ? i : f->scalars.count++;
        wide rest = t->latest[i] - t->slopes[i] * t->latest[t->leader];
        if (at == MOST_SCALARS || (t->slopes[i] && magnitude(rest) > INT64_MAX)) return false;
        if (i >= own) f->scalars.items[at] = (scalar){GROUP_COUNT, (uint32_t)(i - own), scalar_type(T_LONG), 0};
        if (i == t->leader) f->scalars.leader = at;
        f->scalars.items[at].slope = t->slopes[i];
        f->key.values[at] = (uint64_t)rest;
    }
    f->key.value_count = f->scalars.count;
    return extend_family(&f->key, digest_add((digest){t->leader, 0}, t->slopes, (own + 3) * sizeof *t->slopes));
}

bool widen_family(const trend *t, bool with_ties, const analysis_request *r, const scalar_list *scalars,
                  wider_family *out) {
    if (with_ties ? !t->is_tied : !memcmp(t->largest.global, r->shape->global, sizeof r->shape->global)) return false;
    out->shape = t->largest;
    out->request = *r;
    out->request.shape = &out->shape;
    out->scalars = *scalars;
    return make_key(&out->key, &out->request, scalars) && (!with_ties || add_ties(t, out));
}
