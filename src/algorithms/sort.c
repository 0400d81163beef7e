/* A radix sort, a byte at a time from the lowest. What fits no device is sorted in blocks, and neighbours are then
 * merged in as many rounds as there are blocks: only such a network keeps equal keys in order. */
#include "algorithms/algorithm.h"
#include "api/array.h"
#include "device/selector.h"
#include "plan/plan.h"

extern const char keys_kernels[], radix_cpu_kernels[], radix_gpu_kernels[], merge_kernels[];

enum { DIGITS = 256, MERGED = 16, LARGEST_VALUE = 4096 };

/* A run's counts have 32 bits. */
#define LONGEST_RUN ((uint64_t)1 << 31)

typedef struct pairs {
    yoke_arg keys, values; /* without values, their size is 0 */
} pairs;

typedef struct sorter {
    algorithm *algorithm;
    const device *device;
    bool is_on_cpu;
    uint64_t tile; /* a run is a multiple of it */
    yoke_arg counts, before;
} sorter;

static pairs new_pairs(algorithm *a, pairs like, uint64_t count) {
    like.keys = new_kept(a, count, like.keys.element_size);
    if (like.values.element_size) like.values = new_kept(a, count, like.values.element_size);
    return like;
}

static pairs part_of(algorithm *a, pairs p, uint64_t first, uint64_t count) {
    p.keys = slice_array(a, p.keys, first, count);
    if (p.values.element_size) p.values = slice_array(a, p.values, first, count);
    return p;
}

/* Its kernel takes FROM_AND_TO, and then these arguments. */
static void add_move(algorithm *a, pairs from, pairs to, algorithm_launch l) {
    yoke_arg args[8] = {from.keys, to.keys, from.values, to.values};
    uint32_t arrays = from.values.element_size ? 4 : 2;
    for (uint32_t i = 0; i < l.arg_count; i++) args[arrays + i] = l.args[i];
    add_launch(a, (algorithm_launch){l.kernel, l.items, l.group, args, arrays + l.arg_count, true});
}

static void add_copy(algorithm *a, pairs from, pairs to) {
    add_move(a, from, to, (algorithm_launch){"copy_keys", .items = from.keys.count});
}

static uint64_t most_runs(const sorter *s, uint64_t count) {
    uint64_t each = s->is_on_cpu ? SORTED_RUNS_FOR_CORE : SORTED_RUNS_FOR_UNIT;
    return MAX(MIN(each * MAX(s->device->spec.info.units, 1), divide_up(count, s->tile)), count / LONGEST_RUN + 1);
}

static void add_pass(const sorter *s, pairs from, pairs to, int shift) {
    algorithm *a = s->algorithm;
    uint64_t n = from.keys.count, run = round_up(divide_up(n, most_runs(s, n)), s->tile), runs = divide_up(n, run);
    uint64_t group = s->is_on_cpu ? 1 : GROUP;
    add_launch(a, (algorithm_launch){s->is_on_cpu ? "count_run" : "count_tiles", runs * group, group,
                                     YOKE_ARGS(from.keys, n, run, shift, s->counts), true});
    if (!s->is_on_cpu)
        add_launch(a, (algorithm_launch){"add_counts", (uint64_t)DIGITS * GROUP, GROUP,
                                         YOKE_ARGS(s->counts, runs, s->before)});
    a->main = a->launches.count;
    add_move(a, from, to,
             (algorithm_launch){s->is_on_cpu ? "move_run" : "move_tiles", runs * group, group,
                                YOKE_ARGS(n, run, shift, s->is_on_cpu ? s->counts : s->before)});
}

/* Gives the one of the two that ends up sorted. */
static pairs add_passes(const sorter *s, pairs p, pairs spare) {
    int passes = (int)p.keys.element_size;
    for (int i = 0; i < passes; i++) add_pass(s, i % 2 ? spare : p, i % 2 ? p : spare, 8 * i);
    return passes % 2 ? spare : p;
}

static void add_merges(algorithm *a, pairs all, uint64_t block) {
    uint64_t n = all.keys.count, rounds = round_up(divide_up(n, block), 2);
    pairs sides[] = {all, new_pairs(a, all, n)};
    for (uint64_t round = 0; round < rounds; round++)
        for (uint64_t first = 0, count; first < n; first += count) {
            count = MIN(round % 2 && !first ? block : 2 * block, n - first);
            add_move(
                a, part_of(a, sides[round % 2], first, count), part_of(a, sides[1 - round % 2], first, count),
                (algorithm_launch){"merge_halves", divide_up(count, MERGED), 0, YOKE_ARGS(count, MIN(block, count))});
        }
}

/* Each block crosses the link once each way. */
static void add_blocks(const sorter *s, pairs all, uint64_t block) {
    algorithm *a = s->algorithm;
    pairs own = new_pairs(a, all, block), spare = new_pairs(a, all, block);
    for (uint64_t first = 0; first < all.keys.count; first += block) {
        uint64_t count = MIN(block, all.keys.count - first);
        pairs part = part_of(a, all, first, count), copy = part_of(a, own, 0, count);
        add_copy(a, part, copy);
        add_copy(a, add_passes(s, copy, part_of(a, spare, 0, count)), part);
    }
    if (block < all.keys.count) add_merges(a, all, block);
}

static bool lives_on_cpu(const algorithm *a, const device *cpu) {
    const yoke_arg *keys = a->given.args;
    double weights[MOST_DEVICES];
    if (keys->kind != YOKE_ARG_KEPT) return keys->kind != YOKE_ARG_DEVICE;
    homes_of(((const yoke_array *)keys->as.data)->store, NULL, weights);
    return weights[cpu - a->context->devices] == 1;
}

/* The two want other kernels, so this is settled before any launch. Time on the CPU counts towards waking the GPU. */
static bool should_use_cpu(const algorithm *a, algorithm_devices d, uint64_t block) {
    if (!d.cpu || !d.gpu) return d.cpu;
    if (a->given.chunks || a->given.shares || !lives_on_cpu(a, d.cpu)) return block < a->count && !a->given.shares;
    double seconds = (double)(a->count * a->given.args->element_size) / (CORE_SORTING_RATE * d.cpu->spec.info.units);
    if (block < a->count || seconds < SHORTEST_SORT_ON_GPU) return true;
    device *gpu = &a->context->devices[d.gpu - a->context->devices];
    if (!gpu->is_awake) gpu->asleep_nanoseconds += (int64_t)(1e9 * seconds);
    return !gpu->is_awake && 1e-9 * (double)gpu->asleep_nanoseconds < gpu->spec.start_seconds;
}

/* Values move in the widest words that their address allows. */
static void write_values(writer *w, const yoke_arg *values) {
    uintptr_t address = (uintptr_t)address_of_arg(values);
    uint64_t word = (uint64_t)1 << __builtin_ctzll(values->element_size | address | 8);
    write_format(w, "typedef %s VALUE_WORD;\n#define VALUE_WORDS %" PRIu64 "\n", unsigned_of(word),
                 values->element_size / word);
}

static void use_sorting_program(const sorter *s, pairs all) {
    static const char *const infinities[] = {"0x7c00", "0x7f800000", "0x7ff0000000000000"};
    algorithm *a = s->algorithm;
    uint32_t type = a->given.args->type;
    uint64_t size = all.keys.element_size;
    writer w = {.arena = &a->arena};
    write_format(&w, "typedef %s K;\ntypedef %s W;\n#define IS_SIGNED %d\n#define MERGED %d\n", unsigned_of(size),
                 unsigned_of(MAX(size, 4)), is_signed_type(type), MERGED);
    if (is_real_type(type)) write_format(&w, "#define INFINITY_BITS %s\n", infinities[type - YOKE_F16]);
    if (all.values.element_size) write_values(&w, &all.values);
    if (!s->is_on_cpu) write_format(&w, "#define ROW %" PRIu64 "\n", s->tile / GROUP);
    use_program(
        a, &w,
        (const char *[]){keys_kernels, s->is_on_cpu ? radix_cpu_kernels : radix_gpu_kernels, merge_kernels, NULL});
}

/* A larger tile stores longer runs. Every GPU has 32 KiB of local memory, of which move_tiles needs 4 besides. */
static uint64_t row_for(pairs p) {
    return 27 * KIB / GROUP / (MAX(p.keys.element_size, 4) + (p.values.element_size ? sizeof(uint16_t) : 0));
}

void list_sort(algorithm *a) {
    pairs all = {a->given.args[0], a->given.arg_count > 1 ? a->given.args[1] : (yoke_arg){0}};
    all.keys.type = all.values.type = YOKE_BYTES;
    if (all.values.element_size > LARGEST_VALUE)
        REFUSE(a, "a sort moves values of up to %d bytes. Sort their indices.", LARGEST_VALUE);
    algorithm_devices d = find_algorithm_devices(a);
    if (!d.cpu && !d.gpu)
        fail(YOKE_ERROR_NO_DEVICE, "every device that could sort has been lost"), arena_escape(&a->arena);
    uint64_t block = all.keys.kind == YOKE_ARG_DEVICE
                         ? a->count
                         : CLAMP(d.room / (all.keys.element_size + all.values.element_size), 1, a->count);
    sorter s = {a, .is_on_cpu = should_use_cpu(a, d, block)};
    s.device = s.is_on_cpu ? d.cpu : d.gpu;
    s.tile = s.is_on_cpu ? SHORTEST_SORTED_RUN : GROUP * row_for(all);
    if (s.is_on_cpu && d.gpu) a->given.devices = s.device->spec.info.id, block = a->count;
    use_sorting_program(&s, all);
    a->is_indivisible = true;
    if (a->count < 2) return add_move(a, all, all, (algorithm_launch){"copy_keys", .items = 0});

    s.counts = new_kept(a, DIGITS * most_runs(&s, block), sizeof(uint64_t));
    if (!s.is_on_cpu) s.before = new_kept(a, s.counts.count + DIGITS, sizeof(uint64_t));
    if (block < a->count || (!s.is_on_cpu && all.keys.kind == YOKE_ARG_HOST)) return add_blocks(&s, all, block);
    pairs sorted = add_passes(&s, all, new_pairs(a, all, a->count));
    if (sorted.keys.as.data != all.keys.as.data) add_copy(a, sorted, all);
}
