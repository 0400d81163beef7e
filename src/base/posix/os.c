#include "base/os.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

double os_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void os_sleep(double seconds) {
    if (seconds <= 0) return;
    struct timespec left = {.tv_sec = (time_t)seconds};
    left.tv_nsec = (long)((seconds - (double)left.tv_sec) * 1e9);
    while (nanosleep(&left, &left) && errno == EINTR) continue;
}

/* glibc hands out one static object for "C", so this neither allocates nor fails. */
static locale_t c_locale(void) { return newlocale(LC_ALL_MASK, "C", (locale_t)0); }

double os_parse_real(const char *text, char **end) { return strtod_l(text, end, c_locale()); }
float os_parse_float(const char *text, char **end) { return strtof_l(text, end, c_locale()); }

int os_format(char *text, size_t size, const char *format, ...) {
    locale_t theirs = uselocale(c_locale());
    va_list args;
    va_start(args, format);
    int length = vsnprintf(text, size, format, args);
    va_end(args);
    uselocale(theirs);
    return length;
}

void os_print(const char *text, size_t length) {
    fwrite(text, 1, length, stdout);
    fflush(stdout);
}

static bool forked;
static void note_fork(void) { forked = true; }
static void watch_forks(void) { pthread_atfork(NULL, NULL, note_fork); }
thread_loss os_lost_threads(void) { return forked ? LOST_IN_FORK : NO_THREAD_LOST; }

yoke_status os_enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (!forked) return YOKE_OK;
    return fail(YOKE_ERROR_FORKED, "this process was forked after Yoke was first used, and drivers do not survive a "
                                   "fork. Fork before the first call to Yoke, or exec a new program.");
}

static void (*_Atomic exit_hook)(void);

static void run_exit_hook(void) {
    if (!forked && exit_hook) exit_hook();
}

static void run_exit_hook_early(void *unused) {
    (void)unused;
    run_exit_hook();
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): glibc's hook behind C++'s thread_local destructors
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);

/* A driver registers destructors as it starts and compiles, and those run before any earlier atexit handler. The main
 * thread's own destructors run before them all. That thread may load the library and never launch. */
__attribute__((constructor)) static void hook_main_thread(void) {
    static _Thread_local bool seen;
    if (!seen && gettid() == getpid()) __cxa_thread_atexit_impl(run_exit_hook_early, NULL, &forked);
    seen = true;
}

void os_on_exit(void (*quiesce)(void)) {
    if (!exit_hook && !atomic_exchange(&exit_hook, quiesce)) atexit(run_exit_hook);
    hook_main_thread();
}

enum { STANDARD_SIGNALS = 32 };
static pthread_mutex_t signals_lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction hosts_handlers[STANDARD_SIGNALS];
static struct sigaction drivers_division; /* its handler for SIGFPE, while the host has that back */
static bool has_lent_division;

static bool is_drivers(const struct sigaction *action) {
    const char *path = os_library_at(&action->sa_handler);
    return path && (strstr(path, "libLLVM") || strstr(path, "libpocl"));
}

void os_signals_guard(void) {
    pthread_mutex_lock(&signals_lock);
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        struct sigaction now;
        if (!sigaction(number, NULL, &now) && !is_drivers(&now)) hosts_handlers[number] = now;
    }
    pthread_mutex_unlock(&signals_lock);
}

void os_signals_restore(void) {
    pthread_mutex_lock(&signals_lock);
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        struct sigaction now;
        if ((number == SIGFPE && has_lent_division) || sigaction(number, NULL, &now) || !is_drivers(&now)) continue;
        sigaction(number, &hosts_handlers[number], number == SIGFPE ? &drivers_division : NULL);
    }
    pthread_mutex_unlock(&signals_lock);
}

void os_signals_lend_division(void) {
    pthread_mutex_lock(&signals_lock);
    if (!has_lent_division && drivers_division.sa_handler) sigaction(SIGFPE, &drivers_division, NULL);
    has_lent_division = true;
    pthread_mutex_unlock(&signals_lock);
}
