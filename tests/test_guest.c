/* Yoke as a guest in a process. Each test runs in a child that is forked before Yoke's first use. */
#include "support/support.h"

#include <locale.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const char source[] = "kernel void k(global float *x) { x[get_global_id(0)] = K + 0.25f; }\n"
                             "kernel void say(void) { printf(\"%.1f\", 0.5f); }";

/* Children exit with their context open, on purpose. Held here, it is no leak to LeakSanitizer. */
static yoke_context *volatile left_open;

static yoke_program *compile_on(const char *selector) {
    left_open = yoke_open(selector);
    return yoke_compile(left_open, source, YOKE_COMPILE_OPTIONS(.opencl_options = "-D K=0.5"));
}

static bool computes(yoke_program *program) {
    float x[100];
    return !YOKE_RUN(program, "k", 100, yoke_host(x, 100)) && x[99] == 0.75F;
}

static int in_child(bool (*body)(void)) {
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        alarm(120);
        exit(body() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

static yoke_program *inherited;
static bool is_told_of_the_fork(void) {
    _exit(computes(inherited) || yoke_error_status() != YOKE_ERROR_FORKED || yoke_open("cpu") ||
          !strstr(yoke_error(), "forked"));
}

static bool fork_after_use(void) {
    inherited = compile_on("sim");
    return computes(inherited) && in_child(is_told_of_the_fork) == 0 && computes(inherited);
}

static bool exit_while_running(void) {
    static float x[1000000];
    yoke_program *program = compile_on("sim:rate=1K");
    return computes(program) && yoke_start(program, YOKE_LAUNCH(.kernel = "k", .global = {1000000}, .local = {10},
                                                                YOKE_ARGS(yoke_host(x, 1000000))));
}

/* The tasks would take 20 s in all. Those that exit() finds waiting must be cancelled, not run. */
static void refuse_many(void *count, yoke_status status, uint32_t device) {
    (void)device;
    if (!status && ++*(_Atomic int *)count > 30) _exit(1);
}

static bool exit_with_tasks_waiting(void) {
    static float x[200][100];
    static _Atomic int count;
    static yoke_pool *volatile pool;
    yoke_program *program = compile_on("sim:rate=1K");
    pool = yoke_pool_create(left_open, NULL, 0);
    bool is_queued = computes(program);
    for (size_t i = 0; i < COUNT(x); i++)
        is_queued &= !yoke_pool_submit(pool, program,
                                       YOKE_LAUNCH(.kernel = "k", .global = {100}, YOKE_ARGS(yoke_host(x[i], 100))),
                                       YOKE_TASK(.done = refuse_many, .user = &count));
    return is_queued;
}

static bool exit_while_compiling(void) {
    static float x[100];
    setenv("POCL_KERNEL_CACHE", "0", 1);
    setenv("YOKE_CACHE", "off", 1);
    bool started =
        yoke_start(compile_on("cpu"), YOKE_LAUNCH(.kernel = "k", .global = {100}, YOKE_ARGS(yoke_host(x, 100))));
    usleep(100000);
    return started;
}

static void on_signal(int number) { (void)number; }

static bool keeps_signal_handlers(void) {
    const int numbers[] = {SIGINT, SIGTERM, SIGSEGV, SIGUSR1, SIGUSR2, SIGABRT};
    setenv("POCL_KERNEL_CACHE", "0", 1);
    setenv("YOKE_CACHE", "off", 1);
    for (size_t i = 0; i < COUNT(numbers); i++) signal(numbers[i], on_signal);
    bool kept = computes(compile_on("cpu"));
    for (size_t i = 0; i < COUNT(numbers); i++) kept &= signal(numbers[i], SIG_DFL) == on_signal;
    return kept;
}

static void keep_text(void *into, const char *text, uint64_t length) { memcpy(into, text, length < 7 ? length : 7); }

static bool ignores_a_decimal_comma(void) {
    char printed[8] = "";
    if (!setlocale(LC_ALL, "de_DE.UTF-8")) return !fprintf(stderr, "the de_DE locale is missing\n");
    yoke_program *program = compile_on("sim:rate=1.5M");
    return computes(program) &&
           !yoke_run(program, YOKE_LAUNCH(.kernel = "say", .global = {1}, .print = keep_text, .user = printed)) &&
           strcmp(printed, "0.5") == 0 && *localeconv()->decimal_point == ',';
}

static void child_succeeds(void **body) { assert_int_equal(in_child(*(bool (**)(void)) * body), 0); }

#define IN_CHILD(body)                                                                                                 \
    {                                                                                                                  \
#body, child_succeeds, NULL, NULL, &(bool (*)(void)) { body }                                                  \
    }

int main(void) {
    const struct CMUnitTest tests[] = {IN_CHILD(fork_after_use),          IN_CHILD(exit_while_running),
                                       IN_CHILD(exit_with_tasks_waiting), IN_CHILD(exit_while_compiling),
                                       IN_CHILD(keeps_signal_handlers),   IN_CHILD(ignores_a_decimal_comma)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
