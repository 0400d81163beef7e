/* Yoke as a guest in a process. Each test runs in a child that is forked before Yoke's first use. */
#include "support/support.h"

#include <locale.h>
#include <signal.h>
#include <sys/stat.h>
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

/* On sim:rate=1K this would take 1,000 s, so only cancelling ends it. */
static const yoke_launch *endless_launch(void) {
    static float x[1000000];
    static yoke_arg arg;
    static const yoke_launch launch = {
        .size = sizeof launch, .kernel = "k", .global = {COUNT(x)}, .local = {10}, .args = &arg, .arg_count = 1};
    arg = yoke_host(x, COUNT(x));
    return &launch;
}

static bool exit_while_running(void) {
    yoke_program *program = compile_on("sim:rate=1K");
    return computes(program) && yoke_start(program, endless_launch());
}

static void refuse_to_succeed(void *unused, yoke_status status, uint32_t device) {
    (void)unused, (void)device;
    if (!status) _exit(1);
}

/* The tasks wait behind one that only exit() can end. They must then be cancelled, not run. */
static bool exit_with_tasks_waiting(void) {
    static float x[200][100];
    static yoke_pool *volatile pool;
    yoke_program *program = compile_on("sim:rate=1K");
    pool = yoke_pool_create(left_open, NULL, 0);
    bool is_queued =
        computes(program) && !yoke_pool_submit(pool, program, endless_launch(), NULL) && !yoke_pool_barrier(pool);
    for (size_t i = 0; i < COUNT(x); i++)
        is_queued &= !yoke_pool_submit(pool, program,
                                       YOKE_LAUNCH(.kernel = "k", .global = {100}, YOKE_ARGS(yoke_host(x[i], 100))),
                                       YOKE_TASK(.done = refuse_to_succeed));
    return is_queued;
}

/* It cannot end while the file cc.hold exists. The last sleep lets an exit that does not wait get ahead of it. */
static const char held_compiler[] = "#!/bin/sh\n"
                                    "cc \"$@\"\n"
                                    ": >\"$0.begun\"\n"
                                    "while [ -e \"$0.hold\" ]; do sleep 0.01; done\n"
                                    "sleep 0.2\n"
                                    "rm \"$0.begun\"\n";

static yoke_event *compiling;

static bool is_compiler_running(void) { return !access(scratch_path("cc.begun"), F_OK); }

static void let_the_compiler_end(void *unused) {
    (void)unused;
    remove(scratch_path("cc.hold"));
}

static void check_what_exit_has_left(void) {
    const char *wrong = is_compiler_running()         ? "the compiler running"
                        : rmdir(scratch_path("tmp"))  ? "temporary files"
                        : !yoke_event_done(compiling) ? "the launch in flight"
                                                      : NULL;
    if (!wrong) return;
    fprintf(stderr, "exit() has left %s\n", wrong);
    _exit(1);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): glibc's hook behind C++'s thread_local destructors
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);

/* exit() calls this thread's destructors and then the atexit handlers, each latest first. So the compiler is held until
 * exit() has begun, and the check comes after all that Yoke does there. */
static bool exit_while_compiling(void) {
    write_scratch("cc.hold", "");
    if (chmod(write_scratch("cc", held_compiler), 0700) || mkdir(scratch_path("tmp"), 0700)) return false;
    setenv("YOKE_CC", scratch_path("cc"), 1);
    setenv("TMPDIR", scratch_path("tmp"), 1);
    setenv("YOKE_CACHE", "off", 1);
    atexit(check_what_exit_has_left);
    compiling = yoke_start(compile_on("sim:rate=1K"), endless_launch());
    while (compiling && !yoke_event_done(compiling) && !is_compiler_running()) usleep(1000);
    __cxa_thread_atexit_impl(let_the_compiler_end, NULL, &compiling);
    return is_compiler_running();
}

static void on_signal(int number) { (void)number; }

static const int handled[] = {SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGABRT, SIGBUS, SIGSEGV, SIGTERM, SIGUSR1, SIGUSR2};

static bool has_own_handlers(const char *after) {
    for (size_t i = 0; i < COUNT(handled); i++) {
        struct sigaction action;
        if (sigaction(handled[i], NULL, &action) || action.sa_handler != on_signal)
            return !fprintf(stderr, "after %s, signal %d has another handler\n", after, handled[i]);
    }
    return true;
}

/* PoCL and its LLVM install handlers as they start and compile, so nothing may come from a cache. Yoke leaves PoCL the
 * one for SIGFPE once it builds there, which shows that the driver has been at work. */
static bool keeps_signal_handlers(void) {
    setenv("POCL_KERNEL_CACHE", "0", 1);
    setenv("YOKE_CACHE", "off", 1);
    for (size_t i = 0; i < COUNT(handled); i++) signal(handled[i], on_signal);
    signal(SIGFPE, on_signal);
    yoke_close(yoke_open("portable"));
    if (signal(SIGFPE, on_signal) != on_signal) return !fprintf(stderr, "listing the devices has taken SIGFPE\n");
    yoke_program *program = compile_on("portable");
    if (!program) return !fprintf(stderr, "%s\n", yoke_error());
    return has_own_handlers("opening") && !yoke_program_build(program) && has_own_handlers("building") &&
           computes(program) && has_own_handlers("a launch") && signal(SIGFPE, SIG_DFL) != on_signal;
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
