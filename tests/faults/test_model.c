/* Threads play random commands against a model on the host. Each owns a stretch of every array, so they share stores,
 * mirrors and streams, and yet each knows what its own elements must hold. A read that succeeds must match the model,
 * whatever was cancelled or lost before it. $SEEDS asks for a longer run, and $MODEL_DEVICES for other devices. */
#include "../support/support.h"

#include <pthread.h>

static const char source[] = SOURCE(
    kernel void smooth(global const uint *in, global uint *out, int n) {
        int i = get_global_id(0);
        out[i] = in[max(i - 1, 0)] + 2 * in[i] + in[min(i + 1, n - 1)];
    } kernel void bump(global const uint *in, global uint *out, int n) {
        out[get_global_id(0)] = 3 * out[get_global_id(0)] + 1;
    } kernel void every_third(global const uint *in, global uint *out, int n) {
        if (get_global_id(0) % 3 == 0) out[get_global_id(0)] = in[n - 1 - get_global_id(0)];
    } kernel void tally(global const uint *in, global uint *out, int n) {
        atomic_add(&out[in[get_global_id(0)] % n], 5);
    } kernel void scatter(global const uint *in, global uint *out, int n) { out[in[get_global_id(0)] % n] = 7; });

enum { SMOOTH, BUMP, EVERY_THIRD, TALLY, SCATTER, KERNELS };
static const char *const names[] = {"smooth", "bump", "every_third", "tally", "scatter"};

static void run_serially(int kernel, const uint32_t *in, uint32_t *out, int n) {
    for (int i = 0; i < n; i++) {
        if (kernel == SMOOTH) out[i] = in[i ? i - 1 : 0] + 2 * in[i] + in[i + 1 < n ? i + 1 : i];
        if (kernel == BUMP) out[i] = 3 * out[i] + 1;
        if (kernel == EVERY_THIRD && i % 3 == 0) out[i] = in[n - 1 - i];
        if (kernel == TALLY) out[in[i] % (uint32_t)n] += 5;
        if (kernel == SCATTER) out[in[i] % (uint32_t)n] = 7;
    }
}

enum { PLAYERS = 3, ARRAYS = 5, LENGTH = 1000, MOST_PENDING = 24, MOST_DEVICES = 8, ACTS = 500 };

typedef struct pending {
    yoke_event *event;
    bool is_read;
    uint32_t data[LENGTH], expected[LENGTH];
} pending;

typedef struct player {
    pthread_t thread;
    unsigned short seed[3];
    yoke_array *arrays[ARRAYS];
    uint32_t model[ARRAYS][LENGTH];
    pending pending[MOST_PENDING];
    int pending_count, reads_checked;
    bool has_cancelled, has_failed;
    char error[512];
} player;

static yoke_program *program;
static uint32_t device_count;
static bool loses_devices;

static int below(player *p, int limit) { return (int)(nrand48(p->seed) % limit); }

static void complain(player *p, const char *what) {
    if (!*p->error) snprintf(p->error, sizeof p->error, "%s", what);
}

/* A cancel can spoil what a kernel that runs whole has written, and that is the device's kind of error. */
static bool succeeded(player *p, yoke_status status) {
    bool is_due = (p->has_cancelled && (status == YOKE_ERROR_CANCELLED || status == YOKE_ERROR_DEVICE)) ||
                  (loses_devices && (status == YOKE_ERROR_DEVICE || status == YOKE_ERROR_NO_DEVICE));
    if (status && !is_due) complain(p, yoke_error());
    p->has_failed |= status != YOKE_OK;
    return !status;
}

static void compare(player *p, const uint32_t *got, const uint32_t *expected, size_t count) {
    if (memcmp(got, expected, count * sizeof *got) != 0) complain(p, "a read differs from the model");
    p->reads_checked++;
}

/* The latest first: a failure that has been waited for reaches no further. Then what may be stale is written anew. */
static void settle(player *p) {
    for (pending *own; p->pending_count; yoke_event_release(own->event)) {
        own = &p->pending[--p->pending_count];
        if (succeeded(p, yoke_event_wait(own->event)) && own->is_read) compare(p, own->data, own->expected, LENGTH);
    }
    for (int i = 0; i < ARRAYS && p->has_failed; i++)
        if (yoke_array_write(p->arrays[i], 0, LENGTH, p->model[i])) complain(p, yoke_error());
    p->has_failed = p->has_cancelled = false;
}

static void add_pending(player *p, yoke_event *event, bool is_read) {
    if (!succeeded(p, event ? YOKE_OK : yoke_error_status())) return;
    p->pending[p->pending_count].is_read = is_read;
    p->pending[p->pending_count++].event = event;
}

static void launch(player *p, int from, int to) {
    int kernel = below(p, KERNELS), n = below(p, 2) ? 1 + below(p, LENGTH) : LENGTH;
    int from_first = below(p, LENGTH - n + 1), to_first = below(p, LENGTH - n + 1);
    char one[16];
    snprintf(one, sizeof one, "all:%d", below(p, (int)device_count));
    yoke_array *in = yoke_array_slice(p->arrays[from], (uint64_t)from_first, (uint64_t)n);
    yoke_array *out = yoke_array_slice(p->arrays[to], (uint64_t)to_first, (uint64_t)n);
    bool is_narrowed = !below(p, 5) && (kernel < EVERY_THIRD || device_count < 5);
    double shares[MOST_DEVICES] = {1 + below(p, 4), below(p, 4), below(p, 4)};
    bool has_shares = !is_narrowed && !below(p, 5);
    const yoke_launch *l =
        YOKE_LAUNCH(.kernel = names[kernel], .global = {(uint64_t)n}, YOKE_ARGS(yoke_kept(in), yoke_kept(out), n),
                    .shares = has_shares ? shares : NULL, .share_count = has_shares ? device_count : 0,
                    .chunks = has_shares || below(p, 4) ? 0 : (uint32_t)below(p, 6),
                    .devices = is_narrowed ? one : NULL);
    if (below(p, 6))
        add_pending(p, yoke_start(program, l), false);
    else
        succeeded(p, yoke_run(program, l));
    if (yoke_array_release(in) || yoke_array_release(out)) complain(p, yoke_error());
    run_serially(kernel, p->model[from] + from_first, p->model[to] + to_first, n);
}

/* Some are long enough to be replayed in batches. */
static void repeat(player *p, int from, int to) {
    int kernels[] = {below(p, KERNELS), below(p, 3)}, count = 1 + below(p, 2), n = LENGTH;
    int rounds = below(p, below(p, 4) ? 12 : 50);
    yoke_array *pair[] = {p->arrays[from], p->arrays[to]};
    const yoke_launch *both = YOKE_LAUNCH(.global = {LENGTH}, YOKE_ARGS(yoke_kept(pair[0]), yoke_kept(pair[1]), n));
    yoke_launch steps[] = {*both, *both};
    double shares[2][MOST_DEVICES] = {{1, below(p, 3), below(p, 3)}, {1 + below(p, 3), 1, below(p, 3)}};
    for (int i = 0; i < count; i++) {
        steps[i].kernel = names[kernels[i]];
        steps[i].shares = rounds < 12 && below(p, 3) ? shares[i] : NULL;
        steps[i].share_count = steps[i].shares ? device_count : 0;
    }
    succeeded(p, yoke_sequence_run(program,
                                   YOKE_SEQUENCE(.steps = steps, .step_count = (uint32_t)count,
                                                 .rounds = (uint64_t)rounds, .swaps = pair, .swap_count = 1),
                                   NULL));
    for (int i = 0; i < rounds * count; i++)
        run_serially(kernels[i % count], p->model[i / count % 2 ? to : from], p->model[i / count % 2 ? from : to], n);
}

static yoke_rect_side side_for(player *p, const uint64_t count[3]) {
    uint64_t row = count[0] + (uint64_t)below(p, 3), slice = row * (count[1] + (uint64_t)below(p, 2));
    uint64_t spanned = slice * (count[2] - 1) + row * (count[1] - 1) + count[0];
    return (yoke_rect_side){(uint64_t)below(p, (int)(LENGTH - spanned + 1)), row, slice};
}

static yoke_rect any_rect(player *p) {
    yoke_rect r = {sizeof r, .count = {1 + (uint64_t)below(p, LENGTH), 1, 1}};
    if (below(p, 2)) r.count[0] = r.count[0] % 20 + 1, r.count[1] += (uint64_t)below(p, 10);
    if (r.count[1] > 1) r.count[2] += (uint64_t)below(p, 4);
    r.to = side_for(p, r.count);
    r.from = side_for(p, r.count);
    return r;
}

static void copy_rect(uint32_t *to, const uint32_t *from, const yoke_rect *r) {
    uint32_t before[LENGTH];
    memcpy(before, from, sizeof before);
    for (uint64_t z = 0; z < r->count[2]; z++)
        for (uint64_t y = 0; y < r->count[1]; y++)
            memcpy(to + r->to.first + z * r->to.slice_pitch + y * r->to.row_pitch,
                   before + r->from.first + z * r->from.slice_pitch + y * r->from.row_pitch, r->count[0] * sizeof *to);
}

static void start_transfer(player *p, int from, int to) {
    pending *own = &p->pending[p->pending_count];
    yoke_rect r = any_rect(p);
    int kind = below(p, 5);
    uint32_t value = (uint32_t)nrand48(p->seed);
    for (uint32_t i = 0; i < LENGTH; i++) own->expected[i] = own->data[i] = kind == 1 ? value : value * i;
    if (kind < 2) copy_rect(p->model[to], own->data, &r);
    if (kind == 0) add_pending(p, yoke_start_write_rect(p->arrays[to], &r, own->data), false);
    if (kind == 1) add_pending(p, yoke_start_fill_rect(p->arrays[to], &r, &value), false);
    if (kind == 2) {
        from = below(p, 3) ? from : to;
        copy_rect(p->model[to], p->model[from], &r);
        add_pending(p, yoke_start_copy_rect(p->arrays[to], p->arrays[from], &r), false);
    } else if (kind > 2) {
        copy_rect(own->expected, p->model[from], &r);
        add_pending(p, yoke_start_read_rect(p->arrays[from], &r, own->data), true);
    }
}

static void transfer(player *p, int from, int to) {
    size_t count = 1 + (size_t)below(p, LENGTH), first = (size_t)below(p, (int)(LENGTH - count + 1));
    uint32_t values[LENGTH], *model = p->model[to] + first, *view;
    switch (below(p, 6)) {
    case 0:
        for (size_t i = 0; i < count; i++) model[i] = (uint32_t)nrand48(p->seed);
        succeeded(p, yoke_array_write(p->arrays[to], first, count, model));
        break;
    case 1:
        for (size_t i = 0; i < count; i++) model[i] = (uint32_t)count % 2;
        succeeded(p, yoke_array_fill(p->arrays[to], first, count, model));
        break;
    case 2:
        memcpy(model, p->model[from], count * sizeof *model);
        succeeded(p, yoke_array_copy(p->arrays[to], first, p->arrays[from], 0, count));
        break;
    case 3:
        view = yoke_array_view(p->arrays[to], first, count, YOKE_READ | YOKE_WRITE);
        if (!succeeded(p, view ? YOKE_OK : yoke_error_status()) || !view) break;
        compare(p, view, model, count);
        *view = ++*model;
        break;
    default:
        if (succeeded(p, yoke_array_read(p->arrays[to], first, count, values))) compare(p, values, model, count);
    }
}

static void *play(void *user) {
    player *p = user;
    for (int i = 0; i < ACTS && !*p->error; i++) {
        int from = below(p, ARRAYS), to = (from + 1 + below(p, ARRAYS - 1)) % ARRAYS, choice = below(p, 40);
        if (choice == 0 && p->pending_count) {
            p->has_cancelled = true;
            yoke_event_cancel(p->pending[p->pending_count - 1 - below(p, p->pending_count) % 3].event);
        }
        (choice < 2 ? repeat : choice < 8 ? transfer : choice < 20 ? start_transfer : launch)(p, from, to);
        if (p->has_failed || p->pending_count == MOST_PENDING) settle(p);
    }
    for (int i = 0; i < ARRAYS; i++) {
        settle(p);
        memcpy(p->pending->expected, p->model[i], sizeof p->model[i]);
        add_pending(p, yoke_start_read(p->arrays[i], 0, LENGTH, p->pending->data), true);
    }
    settle(p);
    return NULL;
}

static void play_on(const char *selector, long seed) {
    static player players[PLAYERS];
    static uint32_t adopted[PLAYERS][LENGTH];
    print_message("seed %ld on %s\n", seed, selector);
    yoke_context *c = open_or_fail(selector);
    assert_ok(yoke_program_build(program = compile_or_fail(c, source, NULL)));
    assert_in_range(device_count = yoke_device_count(c), 1, MOST_DEVICES);
    loses_devices = strstr(selector, "lose");
    memset(adopted, 0, sizeof adopted);
    for (int i = 0; i < PLAYERS; i++) players[i] = (player){.seed = {(unsigned short)seed, (unsigned short)i}};
    for (int a = 0; a < ARRAYS; a++) {
        yoke_array *whole = a ? yoke_array_create(c, (uint64_t)PLAYERS * LENGTH, YOKE_U32, 4)
                              : yoke_array_adopt(c, adopted, (uint64_t)PLAYERS * LENGTH, YOKE_U32, 4);
        for (uint64_t i = 0; i < PLAYERS; i++) players[i].arrays[a] = yoke_array_slice(whole, i * LENGTH, LENGTH);
    }
    for (int i = 0; i < PLAYERS; i++) assert_int_equal(pthread_create(&players[i].thread, NULL, play, &players[i]), 0);
    for (int i = 0; i < PLAYERS; i++) pthread_join(players[i].thread, NULL);
    yoke_close(c);
    for (int i = 0; i < PLAYERS; i++) {
        assert_string_equal(players[i].error, "");
        assert_true(players[i].reads_checked > ACTS / 20);
        if (!loses_devices) assert_memory_equal(adopted[i], players[i].model[0], sizeof adopted[i]);
    }
}

/* Of the five, one holds everything, two must evict, and one cannot hold two arrays. In the last three sets, none holds
 * what the players use together, so extents grow, shrink and move. The slow ones run interiors while halos travel. */
static void random_commands_match_a_serial_model(void **unused) {
    (void)unused;
    const char *seeds = getenv("SEEDS"), *asked = getenv("MODEL_DEVICES");
    for (long seed = 1; seed <= (seeds ? strtol(seeds, NULL, 10) : 2); seed++) {
        char losing[96];
        snprintf(losing, sizeof losing, "sim:lose=%ld,sim:mem=50K:lose=%ld,sim", 1 + seed * 97 % 700,
                 seed * 31 % 90 + 1);
        char small_losing[96];
        snprintf(small_losing, sizeof small_losing, "sim:mem=26K,sim:mem=26K:lose=%ld,sim:mem=30K",
                 1 + seed * 53 % 600);
        const char *const selectors[] = {"sim",
                                         "sim:mem=50K",
                                         "sim,sim",
                                         "cpu",
                                         losing,
                                         "sim,sim:mem=50K,sim:mem=45K,sim:mem=20K,cpu",
                                         "sim:mem=36K:rate=1500K,sim:mem=36K:rate=1500K",
                                         "sim:mem=16K,sim:mem=14K,sim:mem=11K,sim:mem=20K",
                                         small_losing};
        for (size_t i = 0; i < (asked ? 1 : COUNT(selectors)); i++) play_on(asked ? asked : selectors[i], seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_commands_match_a_serial_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
