#include "lang/footprint/contents.h"

enum {
    SHORTEST_LEAF = 64,
    MOST_LEAVES = 1 << 17, /* 2 MiB */
    MOST_COLUMNS = 16,
    MOST_PASSES = 4,
    SPARE_READS = 1 << 20
};

/* A ulong is read as a long, which is the same modulo 2^64, and that is all that a form promises. */
typedef struct extremes {
    int64_t least, greatest;
} extremes;

static const extremes none = {INT64_MAX, INT64_MIN};

static extremes join(extremes a, extremes b) { return (extremes){MIN(a.least, b.least), MAX(a.greatest, b.greatest)}; }

static int64_t value_at(const column *c, int64_t i) {
    const char *at = c->first + i * c->stride;
    int32_t word;
    int64_t bits = 0;
    if (c->type->size != sizeof word) return memcpy(&bits, at, (size_t)c->type->size), wrap_integer(c->type, bits);
    memcpy(&word, at, sizeof word);
    return c->type->kind == T_INT ? word : (int64_t)(uint32_t)word;
}

static extremes scan(const column *c, int64_t first, int64_t end, extremes wanted) {
    extremes seen = none;
    for (int64_t i = first; i < end; i++) {
        int64_t v = value_at(c, i);
        if (v >= wanted.least && v <= wanted.greatest) seen = join(seen, (extremes){v, v});
    }
    return seen;
}

/* Nearly all indices are adjacent words. A loop of fixed length over them is one that compilers vectorise. */
static extremes scan_words(const char *at, bool is_signed) {
    uint32_t flip = is_signed ? 0 : 1U << 31;
    int32_t least = INT32_MAX, greatest = INT32_MIN;
    for (size_t i = 0; i < SHORTEST_LEAF; i++) {
        uint32_t word;
        memcpy(&word, at + i * sizeof word, sizeof word);
        least = MIN(least, (int32_t)(word ^ flip));
        greatest = MAX(greatest, (int32_t)(word ^ flip));
    }
    return (extremes){least + (int64_t)flip, greatest + (int64_t)flip};
}

static extremes scan_leaf(const column *c, int64_t first, int64_t end) {
    extremes seen = none;
    for (; c->stride == 4 && c->type->size == 4 && first + SHORTEST_LEAF <= end; first += SHORTEST_LEAF)
        seen = join(seen, scan_words(c->first + 4 * first, is_signed(c->type)));
    return join(seen, scan(c, first, end, (extremes){INT64_MIN, INT64_MAX}));
}

static void sum_up(arena *a, column *c) {
    c->leaf_length = (int64_t)round_up(divide_up((uint64_t)c->count, MOST_LEAVES), SHORTEST_LEAF);
    extremes *leaves = ARENA_NEW(a, extremes, divide_up((uint64_t)c->count, (uint64_t)c->leaf_length)), all = none;
    c->leaves = leaves;
    for (int64_t first = 0; first < c->count; first += c->leaf_length)
        all = join(all, *leaves++ = scan_leaf(c, first, MIN(first + c->leaf_length, c->count)));
    c->all = (interval){all.least, all.greatest};
    c->reads_left = MOST_PASSES * c->count + SPARE_READS;
}

column *find_column(arena *a, column **list, const argument_view *arg, byte_range readable, int64_t element_size,
                    const form *offset, const type *t) {
    int64_t start = MAX(readable.start, arg->offset), bytes = MIN(readable.end, arg->offset + arg->bytes) - start;
    wide stride = MAX(element_size, t->size), within = offset->constant - start;
    for (uint32_t i = 0; i < offset->count; i++) stride = common_divisor(stride, offset->terms[i].factor);
    int64_t phase = (int64_t)(within - floor_quotient(within, stride) * stride), count = 0;
    if (stride < t->size || phase + t->size > bytes) return NULL;
    column wanted = {.next = *list,
                     .first = (const char *)arg->contents + (start - arg->offset) + phase,
                     .type = t,
                     .start = start + phase,
                     .stride = (int64_t)stride,
                     .count = (bytes - phase - t->size) / (int64_t)stride + 1};
    for (column *c = *list; c; c = c->next, count++)
        if (c->first == wanted.first && c->start == wanted.start && c->type->kind == t->kind && c->stride == stride &&
            c->count == wanted.count)
            return c;
    if (count == MOST_COLUMNS) return NULL;
    sum_up(a, &wanted);
    return *list = arena_copy(a, &wanted, sizeof wanted);
}

static int64_t index_from(const column *c, int64_t byte) {
    return CLAMP((byte - c->start + c->stride - 1) / c->stride, 0, c->count);
}

void scan_column(column *c, byte_range bytes, interval wanted, interval *seen) {
    extremes allowed = {(int64_t)MAX(wanted.low, INT64_MIN), (int64_t)MIN(wanted.high, INT64_MAX)}, found = none;
    int64_t first = index_from(c, bytes.start), end = index_from(c, bytes.end);
    for (int64_t leaf = first / c->leaf_length; first < end; leaf++) {
        if (c->reads_left-- < 0) {
            found = (extremes){(int64_t)c->all.low, (int64_t)c->all.high};
            break;
        }
        int64_t stop = MIN((leaf + 1) * c->leaf_length, end);
        extremes own = c->leaves[leaf];
        bool adds_nothing = own.least >= found.least && own.greatest <= found.greatest;
        if (!adds_nothing &&
            (stop - first < c->leaf_length || own.least < allowed.least || own.greatest > allowed.greatest)) {
            own = scan(c, first, stop, allowed);
            c->reads_left -= stop - first;
        }
        found = join(found, own);
        first = stop;
    }
    if (found.least <= found.greatest) *seen = (interval){MIN(seen->low, found.least), MAX(seen->high, found.greatest)};
}
