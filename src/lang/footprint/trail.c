#include "lang/footprint/trail.h"

enum {
    MOST_STRIKES = 8, /* then a search comes once in some 100,000 misses */
    /* Unknown scalars leave more branches to follow. Far beyond that, the survey is lost in them. */
    STEPS_FACTOR = 16,
    SPARE_STEPS = 20000
};

static trail *find_trail(trail_set *set, const launch_key *key) {
    for (trail *t = set->items; t < set->items + MOST_TRAILS; t++)
        if (t->family_hash == key->family_hash) return t;
    return NULL;
}

void note_miss(trail_set *set, const launch_key *key, kernel_analysis *a, kernel_analysis *dropped[SAMPLES]) {
    trail *t = find_trail(set, key);
    if (t) {
        dropped[0] = t->samples[0];
        memmove(t->samples, t->samples + 1, sizeof t->samples - sizeof *t->samples);
        memmove(t->values, t->values + 1, sizeof t->values - sizeof *t->values);
    } else {
        t = &set->items[set->next++ % MOST_TRAILS];
        memcpy(dropped, t->samples, sizeof t->samples);
        *t = (trail){.family_hash = key->family_hash};
    }
    a->references++;
    t->samples[SAMPLES - 1] = a;
    memcpy(t->values[SAMPLES - 1], key->values, key->value_count * sizeof *key->values);
    t->misses++;
}

static bool is_padded(const footprints *f) {
    for (const region_footprint *r = f->regions; r < f->regions + f->region_count; r++)
        if (r->reach.start < 0 || r->reach.end > r->size) return true;
    return f->warning;
}

/* No range holds a launch that strays. */
static bool has_samples(const trail *t) {
    for (size_t i = 0; i < SAMPLES; i++)
        if (!t->samples[i] || is_padded(t->samples[i]->footprints)) return false;
    return true;
}

static void include(box *b, const scalar_list *scalars, const uint64_t *values) {
    for (size_t i = 0; i < scalars->count; i++) {
        wide v = number_in(&scalars->items[i], values[i]);
        b->sides[i] = (interval){MIN(b->sides[i].low, v), MAX(b->sides[i].high, v)};
    }
}

/* A range that held grows. After a failure only the latest values count, so a scalar that seldom changes is known. */
static void set_goal(const trail *t, const entry *latest, const launch_key *key, range_search *s) {
    for (size_t i = 0; i < s->scalars->count; i++) s->origin.sides[i] = (interval){UNBOUNDED, -UNBOUNDED};
    if (latest)
        entry_range(latest, s->scalars, &s->origin);
    else
        include(&s->origin, s->scalars, t->values[0]);
    s->needed = s->origin;
    include(&s->needed, s->scalars, key->values);
    for (size_t i = 0; i < SAMPLES; i++) {
        include(&s->needed, s->scalars, t->values[i]);
        s->most_steps = MAX(s->most_steps, STEPS_FACTOR * t->samples[i]->footprints->steps + SPARE_STEPS);
    }
}

bool begin_search(trail_set *set, const analysis_table *table, const launch_key *key, range_search *search,
                  kernel_analysis *samples[SAMPLES]) {
    trail *t = find_trail(set, key);
    if (!t || !has_samples(t)) return false;
    const entry *latest = table_find_id(table, key, t->range_id);
    if (latest && latest->uses >= t->tries)
        t->strikes = 0;
    else if (t->misses < (uint64_t)t->tries << 2 * t->strikes)
        return false;
    else if (t->range_id)
        t->strikes = MIN(t->strikes + 1, MOST_STRIKES);
    set_goal(t, latest, key, search);
    for (size_t i = 0; i < SAMPLES; i++) (samples[i] = t->samples[i])->references++;
    t->range_id = t->misses = 0;
    t->tries = UINT16_MAX; /* so that other threads do not search meanwhile */
    return true;
}

void end_search(trail_set *set, const launch_key *key, unsigned tries, const kernel_analysis *found) {
    trail *t = find_trail(set, key);
    if (!t) return;
    t->tries = tries;
    t->range_id = found ? found->id : 0;
    if (!found) t->strikes = MIN(t->strikes + 1, MOST_STRIKES);
}
