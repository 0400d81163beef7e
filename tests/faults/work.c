#include "work.h"

#include "../support/support.h"

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        yoke_status tried = (call);                                                                                    \
        if (tried) return tried;                                                                                       \
    } while (0)

const char work_source[] = SOURCE(
    kernel void update(global uint *x) {
        x[get_global_id(0)] = 3 * x[get_global_id(0)] + 1;
    } kernel void scatter(global const uint *in, global uint *out) {
        out[in[get_global_id(0)] * 7 % 4096] += 5;
    } kernel void tally(global const uint *in, global uint *out) {
        atomic_add(&out[in[get_global_id(0)] % 16], 2);
    } kernel void tickets(global uint *next, global uint *out) {
        out[atomic_inc(next)] += 1;
    } kernel void smooth(global const uint *in, global uint *out) {
        int i = get_global_id(0);
        out[i] = in[max(i - 1, 0)] + in[min(i + 1, (int)get_global_size(0) - 1)];
    } kernel void accumulate(global const uint *in, global uint *state, global uint *out) {
        out[get_global_id(0)] = state[get_global_id(0)] += in[get_global_id(0)];
    });

enum { N = 4096 };
static uint32_t x[N], y[N], z[N];

#define EXPECT(array, value)                                                                                           \
    for (uint32_t i = 0; i < N; i++)                                                                                   \
        if ((array)[i] != (value)) fail_msg("%s[%u] is %u, not %u", #array, i, (array)[i], (uint32_t)(value))
#define CHUNKED(name, ...) YOKE_LAUNCH(.kernel = (name), .global = {N}, .chunks = 6, YOKE_ARGS(__VA_ARGS__))

static void reset(void) {
    for (uint32_t i = 0; i < N; i++) x[i] = i, y[i] = 1, z[i] = 0;
}

static yoke_status in_place(yoke_context *c, yoke_program *p) {
    (void)c, reset();
    TRY(yoke_run(p, CHUNKED("update", yoke_host(x, N))));
    TRY(YOKE_RUN(p, "update", N, yoke_host(x, N)));
    EXPECT(x, 9 * i + 4);
    return YOKE_OK;
}

static yoke_status merged(yoke_context *c, yoke_program *p) {
    (void)c, reset();
    TRY(yoke_run(p, CHUNKED("scatter", yoke_host(x, N), yoke_host(y, N))));
    EXPECT(y, 6);
    return YOKE_OK;
}

static yoke_status reduced(yoke_context *c, yoke_program *p) {
    (void)c, reset();
    TRY(yoke_run(p, CHUNKED("tally", yoke_host(x, N), yoke_host(y, N))));
    EXPECT(y, i < 16 ? 1 + N / 8 : 1);
    return YOKE_OK;
}

static yoke_status whole(yoke_context *c, yoke_program *p) {
    (void)c, reset();
    yoke_event *event = yoke_start(p, CHUNKED("tickets", yoke_host(z, 1), yoke_host(y, N)));
    yoke_status status = yoke_event_wait(event);
    yoke_event_release(event);
    TRY(status);
    EXPECT(y, 2);
    EXPECT(z, i ? 0 : N);
    return YOKE_OK;
}

/* The device may be lost after the launch, with the only copy. */
static yoke_status kept(yoke_context *c, yoke_program *p) {
    reset();
    yoke_array *a = yoke_array_create(c, N, YOKE_U32, 4);
    TRY(yoke_array_write(a, 0, N, x));
    TRY(yoke_run(p, CHUNKED("update", yoke_kept(a))));
    TRY(yoke_run(p, CHUNKED("scatter", yoke_host(x, N), yoke_kept(a))));
    TRY(yoke_array_read(a, 0, N, y));
    EXPECT(y, 3 * i + 6);
    return YOKE_OK;
}

static yoke_status sequence(yoke_context *c, yoke_program *p) {
    reset();
    yoke_array *pair[] = {yoke_array_create(c, N, YOKE_U32, 4), NULL};
    if (!pair[0] || !(pair[1] = yoke_array_create(c, N, YOKE_U32, 4))) return yoke_error_status();
    TRY(yoke_array_write(pair[0], 0, N, y));
    const yoke_launch *step = YOKE_LAUNCH(.kernel = "smooth", .global = {N}, .shares = (double[]){1, 2, 3},
                                          .share_count = 3, YOKE_ARGS(yoke_kept(pair[0]), yoke_kept(pair[1])));
    TRY(yoke_sequence_run(p, YOKE_SEQUENCE(.steps = step, .step_count = 1, .rounds = 6, .swaps = pair, .swap_count = 1),
                          NULL));
    TRY(yoke_array_copy(pair[1], 0, pair[0], 0, N));
    TRY(yoke_array_read(pair[1], 0, N, y));
    EXPECT(y, 64);
    return YOKE_OK;
}

/* No device holds both arrays. An extent first grows within its device, and then the shares move all of them. */
static yoke_status spread(yoke_context *c, yoke_program *p) {
    static const double shares[][3] = {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, {1, 3, 3}, {1, 3, 3}, {0, 0, 0}};
    reset();
    yoke_array *pair[] = {yoke_array_adopt(c, x, N, YOKE_U32, 4), NULL};
    if (!pair[0] || !(pair[1] = yoke_array_create(c, N, YOKE_U32, 4))) return yoke_error_status();
    for (uint64_t count = N / 16; count <= N / 8; count *= 2)
        TRY(yoke_run(p, YOKE_LAUNCH(.kernel = "update", .global = {count}, .devices = "sim:0", YOKE_ARGS(pair[1]))));
    TRY(yoke_array_copy(pair[0], 0, pair[1], 0, N / 4));
    for (size_t i = 0; i < COUNT(shares); i++)
        TRY(yoke_run(p, YOKE_LAUNCH(.kernel = "smooth", .global = {N}, .shares = *shares[i] ? shares[i] : NULL,
                                    .share_count = *shares[i] ? 3 : 0, YOKE_ARGS(pair[i % 2], pair[1 - i % 2]))));
    TRY(yoke_array_read(pair[0], 0, N, z));
    static uint32_t steps[2][N];
    for (uint32_t i = 0; i < N; i++) steps[0][i] = i < N / 16 ? 4 : i < N / 4 ? i < N / 8 : i;
    for (size_t step = 0; step < COUNT(shares); step++)
        for (int i = 0; i < N; i++)
            steps[1 - step % 2][i] = steps[step % 2][i ? i - 1 : 0] + steps[step % 2][i + 1 < N ? i + 1 : i];
    EXPECT(z, steps[0][i]);
    return YOKE_OK;
}

static yoke_status algorithms(yoke_context *c, yoke_program *p) {
    (void)p, reset();
    yoke_event *event =
        yoke_algorithm_start(c, YOKE_ALGORITHM(YOKE_EXCLUSIVE_SCAN, YOKE_ARGS(yoke_host(y, N), yoke_host(z, N))));
    yoke_status status = yoke_event_wait(event);
    yoke_event_release(event);
    TRY(status);
    EXPECT(z, i);
    uint8_t keys[] = {3, 1, 2};
    TRY(YOKE_APPLY(c, YOKE_SORT, yoke_host(keys, 3)));
    assert_memory_equal(keys, "\1\2\3", 3);
    return YOKE_OK;
}

static yoke_status pass_frames(yoke_pipeline *pipeline) {
    for (int frame = 0; frame < 5; frame++) TRY(yoke_pipeline_push(pipeline, y));
    for (uint32_t frame = 1; frame <= 5; frame++) {
        TRY(yoke_pipeline_pop(pipeline, z));
        EXPECT(z, 4 * frame);
    }
    return YOKE_OK;
}

static yoke_status pipeline(yoke_context *c, yoke_program *p) {
    reset();
    yoke_frame shape = {N, 4, YOKE_U32, 0};
    yoke_array *state = yoke_array_create(c, N, YOKE_U32, 4);
    if (!state) return yoke_error_status();
    const yoke_launch *smooth =
        YOKE_LAUNCH(.kernel = "smooth", .global = {N}, YOKE_ARGS(yoke_arg_stage_input(), yoke_arg_stage_output()));
    const yoke_launch *sum = YOKE_LAUNCH(.kernel = "accumulate", .global = {N},
                                         YOKE_ARGS(yoke_arg_stage_input(), yoke_kept(state), yoke_arg_stage_output()));
    yoke_stage stages[] = {{sizeof *stages, 1, p, smooth, .output = shape},
                           {sizeof *stages, 1, p, sum, .output = shape},
                           {sizeof *stages, 1, p, smooth, .output = shape}};
    yoke_pipeline *made = yoke_pipeline_create(c, &shape, stages, 3);
    yoke_status status = pass_frames(made);
    yoke_pipeline_release(made);
    return status;
}

static yoke_status run_tasks(yoke_context *c, yoke_program *p, uint64_t groups) {
    reset();
    yoke_pool *tasks = yoke_pool_create(c, NULL, 0);
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < 16 && !status; i++) {
        if (i == 8) status = yoke_pool_barrier(tasks);
        if (!status)
            status = yoke_pool_submit(
                tasks, p,
                YOKE_LAUNCH(.kernel = "update", .global = {N / 8}, YOKE_ARGS(yoke_host(x + i % 8 * N / 8, N / 8))),
                YOKE_TASK(.group = groups ? 1 + i % groups : 0));
    }
    TRY(yoke_pool_release(tasks));
    TRY(status);
    EXPECT(x, 9 * i + 4);
    return YOKE_OK;
}

static yoke_status pool(yoke_context *c, yoke_program *p) { return run_tasks(c, p, 0); }
static yoke_status groups(yoke_context *c, yoke_program *p) { return run_tasks(c, p, 3); }

#define WORK(name, outlives)                                                                                           \
    { #name, name, outlives, "sim,sim,sim" }
#define SMALL "sim:mem=16K:rate=4M" /* and slow enough to run its interior while halos travel */
const work works[] = {WORK(in_place, 1),
                      WORK(merged, 1),
                      WORK(reduced, 1),
                      WORK(whole, 1),
                      WORK(pipeline, 1),
                      WORK(pool, 1),
                      WORK(groups, 1),
                      WORK(kept, 0),
                      WORK(sequence, 0),
                      WORK(algorithms, 0),
                      {"spread", spread, 0, SMALL "," SMALL "," SMALL}};
