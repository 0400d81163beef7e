/* This runs for every launch, so it allocates nothing. */
#include "lang/footprint/key.h"

/* Where the next word goes, and a hash of those before it. The compiler keeps it in registers. */
typedef struct key_writer {
    uint64_t *words;
    size_t count;
    uint64_t hash;
} key_writer;

enum { MOST_WORDS_EACH = 6 }; /* of a declared array */

/* A table takes its top bits. It need only spread the keys, which are then compared in full. */
static uint64_t mix(uint64_t hash, uint64_t word) { return ((hash << 23 | hash >> 41) ^ word) * 0x9E3779B97F4A7C15; }

static inline void add_words(key_writer *w, uint64_t a, uint64_t b, uint64_t c) {
    w->words[w->count++] = a;
    w->words[w->count++] = b;
    w->words[w->count++] = c;
    w->hash = mix(w->hash, a + (b << 21 | b >> 43) + (c << 42 | c >> 22));
}

static inline void add_digest(key_writer *w, digest d) { add_words(w, d.low, d.high, UINT64_MAX); }

static inline void add_array(key_writer *w, uint64_t param, const argument_view *arg) {
    const yoke_declaration *d = arg->declared;
    uint64_t facts = (uint64_t)arg->region << 32 | param << 3 | (d ? 2 + 4 * !!d->output_only : 0) | arg->read_only;
    add_words(w, facts, (uint64_t)arg->offset, (uint64_t)arg->bytes);
    if (d) add_words(w, d->per_item, d->halo, d->reduction);
}

static uint64_t read_scalar(const scalar *s, const argument_view *arg) {
    const char *bytes = (const char *)arg->value + s->offset;
    if (s->type->size == sizeof(int32_t)) { /* nearly all are, and a copy of known size is one instruction */
        int32_t bits;
        memcpy(&bits, bytes, sizeof bits);
        return s->type->kind == T_INT ? (uint64_t)(int64_t)bits : (uint32_t)bits;
    }
    int64_t bits = 0;
    memcpy(&bits, bytes, (size_t)s->type->size);
    return (uint64_t)wrap_integer(s->type, bits);
}

bool make_key(launch_key *key, const analysis_request *r, const scalar_list *scalars) {
    const launch_shape *shape = r->shape;
    key_writer w = {key->words, 1, shape->dimensions};
    key->words[0] = shape->dimensions;
    for (int d = 0; d < 3; d++) add_words(&w, shape->global[d], shape->offset[d], shape->local[d]);
    key->family_hash = w.hash;
    const argument_view *args = r->args;
    for (uint32_t i = 0, count = r->kernel->info.param_count; i < count; i++) {
        if (args[i].declared && args[i].declared->range) return false;
        if (w.count + MOST_WORDS_EACH > MOST_KEY_WORDS) {
            digest so_far = digest_add((digest){0}, w.words, w.count * sizeof *w.words);
            w.count = 0;
            add_digest(&w, so_far);
        }
        if (!args[i].value)
            add_array(&w, i, &args[i]);
        else if (scalars->has_unlisted && scalars->is_unlisted[i / 64] >> i % 64 & 1)
            add_digest(&w, digest_add((digest){0}, args[i].value, (size_t)args[i].bytes));
    }
    key->word_count = w.count;
    key->family_hash = w.hash;
    key->value_count = scalars->count;
    for (size_t i = 0; i < scalars->count; i++) {
        key->values[i] = read_scalar(&scalars->items[i], &args[scalars->items[i].param]);
        w.hash = mix(w.hash, key->values[i]);
    }
    key->hash = w.hash;
    return true;
}

bool extend_family(launch_key *key, digest more) {
    key_writer w = {key->words, key->word_count, key->family_hash};
    if (w.count + 3 > MOST_KEY_WORDS) return false;
    add_digest(&w, more);
    key->word_count = w.count;
    key->family_hash = w.hash;
    return true;
}
