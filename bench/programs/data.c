/* Inputs and checksums, on all cores: one would take seconds over the larger arrays. */
#include "programs.h"

#include <inttypes.h>
#include <pthread.h>
#include <unistd.h>

enum { MOST_THREADS = 32 };

typedef struct part {
    uint32_t *words;
    uint32_t seed;
    size_t first, end;
    uint64_t sum;
} part;

/* Returns the total of the parts' sums. */
static uint64_t in_parts(void *(*work)(void *), void *words, size_t count, uint32_t seed) {
    size_t cores = (size_t)sysconf(_SC_NPROCESSORS_ONLN), used = cores < MOST_THREADS ? cores : MOST_THREADS;
    pthread_t threads[MOST_THREADS];
    part parts[MOST_THREADS];
    uint64_t sum = 0;
    for (size_t i = 0; i < used; i++) {
        parts[i] = (part){words, seed, count * i / used, count * (i + 1) / used, 0};
        require(!pthread_create(&threads[i], NULL, work, &parts[i]), "a thread could not be started");
    }
    for (size_t i = 0; i < used; i++) {
        pthread_join(threads[i], NULL);
        sum += parts[i].sum;
    }
    return sum;
}

static uint32_t mix(uint32_t x) {
    x = (x ^ x >> 16) * 0x7FEB352DU;
    x = (x ^ x >> 15) * 0x846CA68BU;
    return x ^ x >> 16;
}

static uint32_t random_word(size_t index, uint32_t seed) { return mix((uint32_t)index + (seed << 28)); }

static void *store_zeros(void *user) {
    const part *p = user;
    memset(p->words + p->first, 0, (p->end - p->first) * sizeof *p->words);
    return NULL;
}

static void *store_words(void *user) {
    const part p = *(part *)user;
    for (size_t i = p.first; i < p.end; i++) p.words[i] = random_word(i, p.seed);
    return NULL;
}

static void *store_floats(void *user) {
    const part p = *(part *)user;
    for (size_t i = p.first; i < p.end; i++) ((float *)p.words)[i] = (float)(random_word(i, p.seed) >> 8) * 0x1p-24F;
    return NULL;
}

static void *new_filled(void *(*store)(void *), size_t count, uint32_t seed) {
    void *words = malloc(count * sizeof(uint32_t));
    require(words, "the host has too little memory; try --divide");
    in_parts(store, words, count, seed);
    return words;
}

void *new_zeros(size_t bytes) { return new_filled(store_zeros, bytes / sizeof(uint32_t), 0); }
uint32_t *new_random_words(size_t count, uint32_t seed) { return new_filled(store_words, count, seed); }
float *new_random_floats(size_t count, uint32_t seed) { return new_filled(store_floats, count, seed); }
void clear(void *data, size_t bytes) { in_parts(store_zeros, data, bytes / sizeof(uint32_t), 0); }

static void *add_weighted(void *user) {
    part *p = user;
    uint64_t sum = 0;
    for (size_t i = p->first; i < p->end; i++) sum += p->words[i] * (2 * (uint64_t)i + 1);
    p->sum = sum;
    return NULL;
}

static void *add_mixed(void *user) {
    part *p = user;
    uint64_t sum = 0;
    for (size_t i = p->first; i < p->end; i++) sum += mix(p->words[i]);
    p->sum = sum;
    return NULL;
}

void print_exact_checksum(const void *data, size_t bytes) {
    printf("exact %" PRIu64 "\n", in_parts(add_weighted, (void *)data, bytes / sizeof(uint32_t), 0));
}

void print_unordered_checksum(const void *data, size_t bytes) {
    printf("exact %" PRIu64 "\n", in_parts(add_mixed, (void *)data, bytes / sizeof(uint32_t), 0));
}

void print_rounded_checksum(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += values[i] * (double)(1 + i % 7);
    printf("rounded %.17g\n", sum);
}

laplacian new_laplacian(int side) {
    int count = 0;
    size_t cells = (size_t)side * (size_t)side, entries = 5 * cells - 4 * (size_t)side;
    int *starts = new_zeros((cells + 1) * sizeof *starts), *columns = new_zeros(entries * sizeof *columns);
    double *values = new_zeros(entries * sizeof *values), *b = new_zeros(cells * sizeof *b);
    float *random = new_random_floats(cells, 1);
    for (int row = 0; row < side * side; row++) {
        const int offsets[] = {-side, -1, 0, 1, side};
        const bool is_inside[] = {row >= side, row % side > 0, true, row % side < side - 1, row / side < side - 1};
        for (int i = 0; i < 5; i++) {
            if (!is_inside[i]) continue;
            columns[count] = row + offsets[i];
            values[count++] = offsets[i] ? -1 : 4;
        }
        starts[row + 1] = count;
        b[row] = random[row];
    }
    free(random);
    return (laplacian){entries, starts, columns, values, b};
}
