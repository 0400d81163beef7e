/* Seeded random sequences, on devices with little memory that may be lost, against one plain launch after another.
 * `test_random_chains FIRST COUNT [,DEVICES]` runs other seeds, and with more devices. */
#include <sched.h>
#include <stdatomic.h>

#include "../support/support.h"

static const char source[] = SOURCE(
    kernel void map(global const uint *a, global uint *out, int n, int p) {
        int i = get_global_id(0);
        if (i < n) out[i] = a[i] * 3 + p;
    }

    kernel void update(global const uint *a, global uint *out, int n, int p) {
        int i = get_global_id(0);
        if (i < n) out[i] = out[i] * 5 + a[i] + p;
    }

    kernel void clamped(global const uint *a, global uint *out, int n, int p) {
        int i = get_global_id(0);
        if (i < n) out[i] = a[max(i - p, 0)] + 7 * a[min(i + 2, n - 1)];
    }

    kernel void interior(global const uint *a, global uint *out, int n, int p) {
        int i = get_global_id(0);
        if (i >= p && i < n - p) out[i] = a[i - p] ^ (a[i + p] + 1);
    }

    kernel void shift(global const uint *a, global uint *out, int n, int p) {
        int i = get_global_id(0);
        if (i < n - p) out[i + p] = a[i] + 11;
    }

    kernel void odd_only(global const uint *a, global uint *out, int n, int p) {
        int i = get_global_id(0);
        if (i < n && a[i] >> 3 & 1) out[i] = a[i] + p;
    }

    kernel void every_second(global const uint *a, global uint *out, int n, int p) {
        int i = get_global_id(0);
        if (2 * i + 1 < n) out[2 * i + p % 2] = a[2 * i] - a[2 * i + 1];
    }

    kernel void both_ways(global uint *a, global uint *out, int n, int p) {
        int i = get_global_id(0);
        if (i >= n) return;
        uint own = a[i];
        a[i] = out[i] + p;
        out[i] = own;
    }

    kernel void in_fours(global const uint4 *a, global uint4 *out, int n, int p) {
        int i = get_global_id(0);
        if (i < n / 4) out[i] = a[i].wzyx + a[min(i + 1, n / 4 - 1)] + p;
    }

    kernel void rows(global const uint *a, global uint *out, int n, int p) {
        int x = get_global_id(0), y = get_global_id(1), h = n / 16;
        out[y * 16 + x] = a[max(y - 1, 0) * 16 + x] + 3 * a[min(y + 1, h - 1) * 16 + (x + p) % 16];
    }

    kernel void groups(global const uint *a, global uint *out, int n, int p) {
        local uint all[16];
        all[get_local_id(0)] = a[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = all[15 - get_local_id(0)] + get_group_id(0) + p;
    }

    kernel void halve(global const uint *a, global uint *out, int n, int p) {
        int i = get_global_id(0);
        if (i < n / 2) out[i] = a[2 * i] + a[2 * i + 1] * p;
    }

    kernel void reverse(global const uint *a, global uint *out, int n, int p) {
        int i = get_global_id(0);
        if (i < n) out[i] = a[n - 1 - i] + p;
    }

    kernel void scatter(global const uint *a, global uint *out, int n, int p) {
        int i = get_global_id(0);
        if (i < n) out[a[i] % n] = p;
    }

    kernel void look_up(global const uint *table, global uint *out, int n, int p) {
        int i = get_global_id(0);
        if (i < n) out[i] += table[out[i] % 64] + p;
    }

    kernel void count(global const uint *a, global uint *table, int n, int p) {
        int i = get_global_id(0);
        if (i < n) atomic_add(&table[a[i] % 64], p);
    }

    kernel void from_offset(global const uint *a, global uint *out, int n, int p) {
        int i = get_global_id(0);
        out[i] = a[i - get_global_offset(0)] + a[i] + get_global_size(0);
    }

    kernel void red_black(global const uint *a, global uint *out, int n, int p) {
        int i = 2 * get_global_id(0) + 1 + p % 2;
        if (i < n - 1) out[i] = out[i - 1] + 3 * out[i + 1] + a[i];
    }

    kernel void one_column(global const uint *a, global uint *out, int n, int p) {
        int i = 256 * get_global_id(0);
        if (i + 255 < n) out[i + p] = a[i + 2 * p] + out[i + p];
    }

    kernel void cube(global const uint *a, global uint *out, int n, int p) {
        int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), i = (z * 4 + y) * 4 + x;
        if (x > 0 && y < 3 && z > 0 && z < n / 16 - 1) out[i] = a[i - 1] + a[i + 4] * p + a[i - 16] - a[i + 16];
    }

    kernel void bytes(global const uchar *a, global uchar *out, int n, int p) {
        int i = get_global_id(0);
        if (i < n - 1) vstore3(vload3(0, a + 4 * i + 2) + (uchar)p, 0, out + 4 * i + 1);
    }

    kernel void astray(global const uint *a, global uint *out, int n, int p) {
        int i = get_global_id(0);
        if (i >= n) return;
        uint around = a[i - p] + a[i + p];
        out[i] = i >= p && i < n - p ? around : 1;
    }

    kernel void declared(global const uint *a, global uint *out, int n, int p) {
        int i = get_global_id(0), mixed = popcount(a[i]) % 3 - 1;
        out[i] = a[clamp(i + mixed, 0, n - 1)] + p;
    }

    kernel void picture(read_only image2d_t a, write_only image2d_t out, int n, int p) {
        const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE;
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imageui(out, at, read_imageui(a, edge, at - 1) + read_imageui(a, edge, at + 1) * p);
    }

    kernel void weigh(constant uint *table, global uint *out, int n, int p) {
        int i = get_global_id(0);
        if (i < n) out[i] ^= table[i % 64] + table[p];
    }

    kernel void planes(global const uint *a, global uint *out, int n, int p) {
        int i = get_global_id(0);
        if (i < n / 2) out[i] = a[i + n / 2] + p, out[i + n / 2] = a[i];
    }

    kernel void columns(global const uint *a, global uint *out, int n, int p) {
        int x = get_global_id(0), y = get_global_id(1);
        out[x * (n / 16) + y] = a[y * 16 + x] + p;
    }

    kernel void gate(global int *a) { *a = 1; });

/* Those that suit a chain come first. */
static const char *const kernels[] = {
    "map",    "update",   "clamped", "interior", "shift",       "odd_only",  "every_second", "both_ways", "in_fours",
    "rows",   "groups",   "look_up", "count",    "from_offset", "red_black", "one_column",   "cube",      "bytes",
    "astray", "declared", "picture", "weigh",    "halve",       "reverse",   "scatter",      "planes",    "columns"};
enum { CHAINING_KERNELS = 22, ARRAYS = 5, TABLE = ARRAYS - 1, MOST_STEPS = 7, MOST_ROUNDS = 9 };

typedef enum array_kind { HOST, LOCKED, SCRATCH, KEPT, ADOPTED } array_kind;

typedef struct step {
    const char *kernel;
    int arrays[2], first[2], n, p; /* it takes `n` elements from each `first` */
    uint64_t padding;
} step;

typedef struct trial {
    uint64_t random;
    int n, step_count, rounds;
    array_kind kinds[ARRAYS];
    step steps[MOST_STEPS];
    bool swaps, calls_back, is_started, loses;
    char devices[128];
    const char *only;                        /* of those. Beside a small device, the CPU chains small arrays too */
    uint32_t *memory[ARRAYS], *data[ARRAYS]; /* the second may be too little aligned for a vector */
    yoke_array *kept[ARRAYS];
} trial;

static int below(trial *t, int limit) {
    t->random = t->random * 6364136223846793005U + 1442695040888963407U;
    return (int)((t->random >> 33) % (uint64_t)limit);
}

static int length_of(const trial *t, int array) { return array == TABLE ? 64 : t->n; }

static bool is_named(const step *s, const char *kernel) { return !strcmp(s->kernel, kernel); }

static step make_step(trial *t, int latest) {
    step s = {kernels[below(t, below(t, 8) ? CHAINING_KERNELS : (int)COUNT(kernels))], .n = t->n, .p = 1 + below(t, 9)};
    s.arrays[0] = below(t, 4) && latest != TABLE ? latest : below(t, TABLE);
    s.arrays[1] = (s.arrays[0] + 1 + below(t, TABLE - 1)) % TABLE;
    s.padding = below(t, 3) ? 0 : (uint64_t)below(t, 300);
    if (!below(t, 5)) s.n -= 64, s.first[0] = 4 * below(t, 17), s.first[1] = 4 * below(t, 17);
    if (is_named(&s, "look_up") || is_named(&s, "weigh"))
        s.arrays[1] = s.arrays[0], s.arrays[0] = TABLE, s.first[0] = 0;
    if (is_named(&s, "count")) s.arrays[1] = TABLE, s.first[1] = 0;
    if ((is_named(&s, "map") || is_named(&s, "update")) && !below(t, 3))
        s.arrays[1] = s.arrays[0], s.first[1] = s.first[0];
    return s;
}

static const char *more_devices = "";

static void choose_devices(trial *t) {
    static const char *const others[] = {"", ",cpu", ",sim:mem=160K", ",sim:mem=160K,cpu", ",sim:mem=4M"};
    int other = below(t, (int)COUNT(others));
    int used =
        snprintf(t->devices, sizeof t->devices, "sim:mem=%dK", below(t, 4) ? 96 + below(t, 500) : 1000 + below(t, 900));
    t->loses = (other || *more_devices) && below(t, 2);
    if (t->loses)
        used +=
            snprintf(t->devices + used, sizeof t->devices - (size_t)used, ":lose=%d", 1 + below(t, 1 << below(t, 8)));
    t->only = strstr(others[other], "cpu") && !below(t, 3) ? "cpu" : NULL;
    snprintf(t->devices + used, sizeof t->devices - (size_t)used, "%s%s", others[other], more_devices);
}

static trial make_trial(uint64_t seed) {
    trial t = {.random = seed * 0x9E3779B97F4A7C15U};
    t.n = 16 * (1000 + below(&t, 2500));
    t.step_count = 1 + below(&t, MOST_STEPS);
    t.rounds = below(&t, 2) ? 1 : 1 + below(&t, MOST_ROUNDS);
    t.is_started = !below(&t, 5);
    t.calls_back = !t.is_started && !below(&t, 6);
    int kinds = 1 + below(&t, ADOPTED + 1);
    for (int i = 0; i < ARRAYS; i++) t.kinds[i] = (array_kind)below(&t, kinds);
    for (int i = 0; i < ARRAYS; i++) t.kinds[i] = t.kinds[i] == SCRATCH && (t.is_started || i < 2) ? HOST : t.kinds[i];
    t.swaps = t.kinds[0] >= KEPT && t.kinds[1] >= KEPT && !t.is_started;
    for (int i = 0, latest = 0; i < t.step_count; latest = t.steps[i++].arrays[1]) t.steps[i] = make_step(&t, latest);
    choose_devices(&t);
    for (int a = 0; a < ARRAYS; a++) {
        t.memory[a] = calloc((size_t)length_of(&t, a) + 1, sizeof(uint32_t));
        t.data[a] = t.memory[a] + !below(&t, 4);
        for (int i = 0; t.kinds[a] != SCRATCH && i < length_of(&t, a); i++) t.data[a][i] = (uint32_t)below(&t, 1 << 30);
    }
    return t;
}

/* A swap replaces only the very handle, so a step on a swapped array takes all of it. */
static int first_of(const trial *t, const step *s, int side) {
    return t->swaps && s->arrays[side] < 2 ? 0 : s->first[side];
}

typedef struct arguments {
    yoke_arg items[4];
    yoke_image images[2];
} arguments;

static yoke_arg as_image(yoke_arg array, int n, yoke_image *out) {
    *out = (yoke_image){sizeof *out, YOKE_U32, 1, .width = 16, .height = (uint64_t)n / 16};
    if (array.kind == YOKE_ARG_KEPT)
        out->array = (yoke_array *)array.as.data;
    else
        out->pixels = (void *)array.as.data;
    return yoke_arg_image(out);
}

static void set_range(const step *s, yoke_launch *l) {
    uint64_t n = (uint64_t)s->n;
    l->global[0] = n + s->padding;
    if (is_named(s, "rows") || is_named(s, "picture") || is_named(s, "columns"))
        l->global[0] = 16, l->global[1] = n / 16;
    if (is_named(s, "cube")) l->global[0] = l->global[1] = 4, l->global[2] = n / 16;
    if (is_named(s, "groups")) l->global[0] = n, l->local[0] = 16;
    if (is_named(s, "in_fours")) l->global[0] = n / 4 + s->padding;
    if (is_named(s, "red_black") || is_named(s, "planes")) l->global[0] = n / 2 + s->padding;
    if (is_named(s, "one_column")) l->global[0] = n / 256;
    if (is_named(s, "declared")) l->global[0] = n;
    if (is_named(s, "from_offset")) l->offset[0] = (uint64_t)s->p, l->global[0] = n - l->offset[0] - s->padding;
}

static yoke_launch describe(const trial *t, const step *s, bool is_swapped, arguments *room) {
    static const yoke_declaration declarations[] = {
        {sizeof *declarations, .param = "a", .per_item = 1, .halo = 1},
        {sizeof *declarations, .param = "out", .per_item = 1, .output_only = 1}};
    yoke_arg *args = room->items;
    for (int side = 0; side < 2; side++) {
        int a = s->arrays[side] ^ (is_swapped && s->arrays[side] < 2), first = first_of(t, s, side);
        uint64_t count = (uint64_t)(a == TABLE ? 64 : s->n);
        bool is_whole = s->n == t->n || a == TABLE || (t->swaps && a < 2);
        args[side] = !t->kept[a]
                         ? yoke_arg_host(t->data[a] + first, count, YOKE_BYTES, sizeof(uint32_t))
                         : yoke_arg_kept(is_whole ? t->kept[a] : yoke_array_slice(t->kept[a], (uint64_t)first, count));
        if (is_named(s, "picture")) args[side] = as_image(args[side], s->n, &room->images[side]);
    }
    args[2] = yoke_arg_int(s->n);
    args[3] = yoke_arg_int(s->p);
    yoke_launch l = {sizeof l, .kernel = s->kernel, .args = args, .arg_count = 4, .devices = t->only};
    set_range(s, &l);
    if (is_named(s, "declared")) l.declarations = declarations, l.declaration_count = COUNT(declarations);
    return l;
}

/* It must see the round's results, and the next round must see its own. */
static int stir(void *user, uint64_t round) {
    trial *t = user;
    for (int a = 0; a < TABLE; a++)
        if (t->kinds[a] <= LOCKED) t->data[a][round * 777] += t->data[a][t->n - 1] + t->data[a][t->n / 2];
    return 0;
}

static void run_plainly(trial *t, yoke_program *p) {
    arguments args;
    for (int round = 0; round < t->rounds; round++) {
        for (int i = 0; i < t->step_count; i++) {
            yoke_launch l = describe(t, &t->steps[i], t->swaps && round % 2, &args);
            assert_ok(yoke_run(p, &l));
        }
        if (t->calls_back) stir(t, (uint64_t)round + 1);
        for (int a = 0; t->calls_back && a < ARRAYS; a++)
            if (t->kinds[a] == SCRATCH) memset(t->data[a], 0, (size_t)length_of(t, a) * sizeof(uint32_t));
    }
}

static void wait_at_gate(void *is_open, uint64_t done, uint64_t items) {
    (void)done, (void)items;
    while (!*(atomic_bool *)is_open) sched_yield();
}

static bool says_chained(void) {
    const yoke_report *r = yoke_last_report();
    return r && r->chains && (!strncmp(r->chains, "chained: ", 9) || strstr(r->chains, "\nchained: "));
}

static yoke_status run_started(const trial *t, yoke_program *p, yoke_launch *steps, bool *is_chained) {
    yoke_event *events[MOST_ROUNDS * MOST_STEPS + 1];
    atomic_bool is_open = false;
    int count = 0, flag;
    yoke_status status = YOKE_OK;
    events[count++] = yoke_start(p, YOKE_LAUNCH(.kernel = "gate", .global = {1}, YOKE_ARGS(yoke_host(&flag, 1)),
                                                .progress = wait_at_gate, .user = &is_open, .in_order = t));
    for (int i = 0; i < t->rounds * t->step_count; i++) {
        steps[i % t->step_count].in_order = t;
        events[count++] = yoke_start(p, &steps[i % t->step_count]);
    }
    is_open = true;
    for (int i = count; i-- > 0;) {
        yoke_status own = yoke_event_wait(events[i]);
        status = own ? own : status;
        *is_chained |= says_chained();
        yoke_event_release(events[i]);
    }
    return status;
}

static void *lock_or_fail(yoke_context *c, uint64_t bytes) {
    void *memory = yoke_locked_alloc(c, bytes);
    if (!memory) abort();
    return memory;
}

static yoke_status run_at_once(trial *t, yoke_context *c, bool *is_chained) {
    yoke_program *p = compile_or_fail(c, source, NULL);
    yoke_launch steps[MOST_STEPS];
    arguments args[MOST_STEPS];
    yoke_array *scratch[ARRAYS];
    uint32_t scratch_count = 0;
    for (int a = 0; a < ARRAYS; a++) {
        uint64_t n = (uint64_t)length_of(t, a);
        if (t->kinds[a] == LOCKED) t->data[a] = memcpy(lock_or_fail(c, 4 * n), t->data[a], 4 * n);
        if (t->kinds[a] <= LOCKED) continue;
        t->kept[a] = t->kinds[a] == ADOPTED ? yoke_array_adopt(c, t->data[a], n, YOKE_BYTES, 4)
                                            : yoke_array_create(c, n, YOKE_BYTES, 4);
        if (t->kinds[a] == KEPT) assert_ok(yoke_array_write(t->kept[a], 0, n, t->data[a]));
        if (t->kinds[a] == SCRATCH) scratch[scratch_count++] = t->kept[a];
        if (t->kinds[a] == SCRATCH && below(t, 2)) assert_ok(yoke_array_fill(t->kept[a], 0, n, &(uint32_t){77}));
    }
    for (int i = 0; i < t->step_count; i++) steps[i] = describe(t, &t->steps[i], false, &args[i]);
    uint64_t done = (uint64_t)t->rounds;
    yoke_status status =
        t->is_started
            ? run_started(t, p, steps, is_chained)
            : yoke_sequence_run(p,
                                YOKE_SEQUENCE(.steps = steps, .step_count = (uint32_t)t->step_count,
                                              .rounds = (uint64_t)t->rounds, .swaps = t->kept, .swap_count = t->swaps,
                                              .after_round = t->calls_back ? stir : NULL, .user = t, .scratch = scratch,
                                              .scratch_count = scratch_count),
                                &done);
    *is_chained |= says_chained();
    if (!status) assert_int_equal(done, t->rounds);
    for (int a = 0; a < ARRAYS && !status; a++)
        if (t->kinds[a] >= KEPT)
            status = t->kinds[a] == KEPT ? yoke_array_read(t->kept[a], 0, (uint64_t)length_of(t, a), t->data[a])
                     : !yoke_array_view(t->kept[a], 0, (uint64_t)length_of(t, a), YOKE_READ) ? yoke_error_status()
                                                                                             : YOKE_OK;
    return status;
}

/* docs/failures.md: a lost device takes kept arrays with it, and what a step needs at once may fit none of those that
 * are left. */
static bool may_fail(const trial *t, yoke_status status) {
    bool has_kept = false, needs_much = false;
    for (int a = 0; a < ARRAYS; a++) has_kept |= t->kinds[a] > LOCKED;
    for (int i = 0; i < t->step_count; i++)
        needs_much |=
            is_named(&t->steps[i], "scatter") || is_named(&t->steps[i], "planes") || is_named(&t->steps[i], "columns");
    return (t->loses && has_kept && status == YOKE_ERROR_DEVICE) || (needs_much && !strstr(t->devices, "cpu"));
}

static uint64_t first_seed = 1, seed_count = 300;

static void random_sequences_give_the_plain_result(void **state) {
    (void)state;
    yoke_context *plain = open_or_fail("cpu");
    yoke_program *p = compile_or_fail(plain, source, NULL);
    uint64_t chained = 0, chained_with_loss = 0, failed = 0;
    for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed++) {
        trial expected = make_trial(seed), t = make_trial(seed);
        bool is_chained = false;
        run_plainly(&expected, p);
        yoke_context *c = open_or_fail(t.devices);
        yoke_status status = run_at_once(&t, c, &is_chained);
        if (status && !may_fail(&t, status)) fail_msg("seed %d on %s: %s", (int)seed, t.devices, yoke_error());
        for (int a = 0; a < ARRAYS && !status; a++)
            for (int i = 0; t.kinds[a] != SCRATCH && i < length_of(&t, a); i++)
                if (t.data[a][i] != expected.data[a][i])
                    fail_msg("seed %d on %s: element %d of array %d differs", (int)seed, t.devices, i, a);
        failed += status != YOKE_OK;
        chained += !status && is_chained;
        chained_with_loss += !status && is_chained && t.loses && !t.only;
        yoke_close(c);
        for (int a = 0; a < ARRAYS; a++) free(t.memory[a]), free(expected.memory[a]);
    }
    yoke_close(plain);
    print_message("%d right with a chain, %d of those on a device that was to be lost; %d ended in an allowed error\n",
                  (int)chained, (int)chained_with_loss, (int)failed);
    assert_true(chained >= seed_count / 3);
}

int main(int argc, char **argv) {
    if (argc > 3) more_devices = argv[3];
    if (argc > 2) first_seed = strtoull(argv[1], NULL, 10), seed_count = strtoull(argv[2], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_sequences_give_the_plain_result)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
