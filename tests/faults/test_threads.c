/* Many threads start, cancel and release at random. It is meant for ThreadSanitizer. $ROUNDS asks for a longer run. */
#include "../support/support.h"

#include <pthread.h>

enum { THREADS = 16, N = 2048 };
static const char source[] = "kernel void count(global const int *one, global int *x) { x[get_global_id(0)] += *one; }";
static yoke_context *context;
static yoke_program *shared_program;
static yoke_array *one;

typedef struct player {
    pthread_t thread;
    unsigned short seed[3];
    char error[256];
} player;

static bool chance(player *p, long in) { return nrand48(p->seed) % in == 0; }
static void ignore(void *user, yoke_status status) { (void)user, (void)status; }

/* Returns what went wrong. A cancelled launch leaves each element as it was, or counted once. */
static const char *play_round(player *p) {
    int x[N] = {0};
    yoke_program *program = chance(p, 8) ? yoke_compile(context, source, NULL) : shared_program;
    yoke_array *kept = chance(p, 2) ? yoke_array_adopt(context, x, N, YOKE_I32, 4) : NULL;
    yoke_event *event =
        yoke_start(program, YOKE_LAUNCH(.kernel = "count", .global = {N}, .chunks = (uint32_t)(nrand48(p->seed) % 9),
                                        YOKE_ARGS(yoke_kept(one), kept ? yoke_kept(kept) : yoke_host(x, N))));
    bool cancels = chance(p, 2);
    if (!event || (chance(p, 4) && yoke_event_on_end(event, ignore, NULL))) return yoke_error();
    if (program != shared_program) yoke_program_release(program);
    if (chance(p, 2)) sched_yield();
    if (cancels) yoke_event_cancel(event);
    yoke_status status = kept && chance(p, 2) ? YOKE_OK : yoke_event_wait(event);
    yoke_event_release(event);
    if ((status && !(cancels && status == YOKE_ERROR_CANCELLED)) || yoke_array_release(kept)) return yoke_error();
    for (int i = 0; i < N; i++)
        if (x[i] != 1 && !(cancels && !x[i])) return "an element is wrong";
    return NULL;
}

static void *play(void *user) {
    player *p = user;
    const char *error = NULL, *asked = getenv("ROUNDS");
    for (long left = asked ? strtol(asked, NULL, 10) : 100; left-- && !error;) error = play_round(p);
    snprintf(p->error, sizeof p->error, "%s", error ? error : "");
    return NULL;
}

static void threads_may_launch_cancel_and_release_at_will(void **unused) {
    (void)unused;
    player players[THREADS];
    context = open_or_fail("sim,sim:mem=40K,cpu");
    shared_program = compile_or_fail(context, source, NULL);
    assert_ok(yoke_array_fill(one = yoke_array_create(context, 1, YOKE_I32, 4), 0, 1, &(int){1}));
    for (int i = 0; i < THREADS; i++) {
        players[i] = (player){.seed = {(unsigned short)i}};
        assert_int_equal(pthread_create(&players[i].thread, NULL, play, &players[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(players[i].thread, NULL);
    yoke_close(context);
    for (int i = 0; i < THREADS; i++) assert_string_equal(players[i].error, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_may_launch_cancel_and_release_at_will)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
