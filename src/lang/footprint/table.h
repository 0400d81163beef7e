/* A bounded table of analyses. It takes no lock, and allocates and frees only in entry_new() and entries_release(). */
#pragma once

#include "lang/footprint/key.h"

enum {
    MOST_ENTRIES = 1024,         /* a sort or an FFT has some hundreds of different launches */
    MOST_TABLE_BYTES = 16 << 20, /* of footprints; most take 2 KiB */
    BUCKET_BITS = 10
};

typedef struct entry {
    struct entry *next;
    kernel_analysis *analysis;
    uint64_t hash; /* the key's, or for a range its family's */
    uint64_t uses;
    bool is_ranged, is_recent;
    size_t word_count;
    uint64_t words[]; /* the family's, then each scalar's least value and how many more it may take */
} entry;

typedef struct analysis_table {
    size_t count, bytes, hand;
    entry *buckets[1 << BUCKET_BITS];
} analysis_table;

/* For the key's own values, or for `range` if that is not NULL. It holds a reference of its own. */
entry *entry_new(const launch_key *key, const box *range, kernel_analysis *a);
void entry_range(const entry *e, const scalar_list *scalars, box *out);
void entries_release(entry *list);

/* Each gives NULL if there is none. */
entry *table_find_exact(analysis_table *t, const launch_key *key);
entry *table_find_range(analysis_table *t, const launch_key *key, bool wants_tight);
const entry *table_find_id(const analysis_table *t, const launch_key *key, uint64_t id); /* among the family's ranges */

/* Returns the list of those that had to go. */
entry *table_add(analysis_table *t, entry *e);
void table_release(analysis_table *t);
