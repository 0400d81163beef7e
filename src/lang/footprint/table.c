#include "lang/footprint/table.h"

static size_t bucket_of(uint64_t hash) { return hash >> (64 - BUCKET_BITS); }
static size_t bytes_of(const entry *e) { return e->analysis->footprints->arena.bytes; }

entry *entry_new(const launch_key *key, const box *range, kernel_analysis *a) {
    entry *e = mem_zeroed(1, sizeof *e + (key->word_count + 2 * key->value_count) * sizeof *e->words);
    if (!e) return NULL;
    *e = (entry){.analysis = a,
                 .hash = range ? key->family_hash : key->hash,
                 .is_ranged = range,
                 .is_recent = true,
                 .word_count = key->word_count};
    memcpy(e->words, key->words, key->word_count * sizeof *e->words);
    uint64_t *side = e->words + e->word_count;
    for (size_t i = 0; i < key->value_count; i++, side += 2) {
        side[0] = range ? (uint64_t)range->sides[i].low : key->values[i];
        side[1] = range ? (uint64_t)(range->sides[i].high - range->sides[i].low) : 0;
    }
    a->references++;
    return e;
}

void entry_range(const entry *e, const scalar_list *scalars, box *out) {
    const uint64_t *side = e->words + e->word_count;
    for (size_t i = 0; i < scalars->count; i++, side += 2) {
        wide low = number_in(&scalars->items[i], side[0]);
        out->sides[i] = (interval){low, low + side[1]};
    }
}

void entries_release(entry *list) {
    while (list) {
        entry *next = list->next;
        analysis_release(list->analysis);
        mem_free(list);
        list = next;
    }
}

static bool covers(const entry *e, const launch_key *key) {
    const uint64_t *side = e->words + e->word_count;
    for (size_t i = 0; i < key->value_count; i++, side += 2)
        if (key->values[i] - side[0] > side[1]) return false;
    return e->word_count == key->word_count && !memcmp(e->words, key->words, e->word_count * sizeof *e->words);
}

/* A range that is found moves to the front, since a family's ranges all share one bucket. */
static entry *find(analysis_table *t, const launch_key *key, bool is_ranged, bool wants_tight) {
    uint64_t hash = is_ranged ? key->family_hash : key->hash;
    entry **first = &t->buckets[bucket_of(hash)];
    for (entry **link = first; *link; link = &(*link)->next) {
        entry *e = *link;
        if (e->hash != hash || e->is_ranged != is_ranged || (wants_tight && e->analysis->is_loose) || !covers(e, key))
            continue;
        if (is_ranged && link != first) {
            *link = e->next;
            e->next = *first;
            *first = e;
        }
        e->is_recent = true;
        e->uses++;
        return e;
    }
    return NULL;
}

entry *table_find_exact(analysis_table *t, const launch_key *key) { return find(t, key, false, false); }

entry *table_find_range(analysis_table *t, const launch_key *key, bool wants_tight) {
    return find(t, key, true, wants_tight);
}

const entry *table_find_id(const analysis_table *t, const launch_key *key, uint64_t id) {
    const entry *e = t->buckets[bucket_of(key->family_hash)];
    while (e && e->analysis->id != id) e = e->next;
    return e;
}

/* A hand goes round the buckets, and takes an entry that has not been used since it last came by. Unlike taking the
 * oldest, that leaves some hits to a cycle of launches that is a little longer than the table. */
static entry *take_idle(analysis_table *t) {
    for (;; t->hand = (t->hand + 1) % COUNT_OF(t->buckets)) {
        entry **idle = NULL;
        for (entry **link = &t->buckets[t->hand]; *link; link = &(*link)->next) {
            if (!(*link)->is_recent) idle = link;
            (*link)->is_recent = false;
        }
        if (!idle) continue;
        entry *e = *idle;
        *idle = e->next;
        t->hand = (t->hand + 1) % COUNT_OF(t->buckets);
        t->count--;
        t->bytes -= bytes_of(e);
        return e;
    }
}

entry *table_add(analysis_table *t, entry *e) {
    entry *gone = NULL;
    while (t->count == MOST_ENTRIES || (t->count && t->bytes + bytes_of(e) > MOST_TABLE_BYTES)) {
        entry *idle = take_idle(t);
        idle->next = gone;
        gone = idle;
    }
    e->next = t->buckets[bucket_of(e->hash)];
    t->buckets[bucket_of(e->hash)] = e;
    t->count++;
    t->bytes += bytes_of(e);
    return gone;
}

void table_release(analysis_table *t) {
    for (size_t i = 0; i < COUNT_OF(t->buckets); i++) entries_release(t->buckets[i]);
}
