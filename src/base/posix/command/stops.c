#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "base/command.h"
#include "base/thread.h"

static atomic_int signalled;
static sem_t has_signal;
static void (*stop_handler)(void), (*crash_handler)(void);

bool is_asked_to_stop(void) { return signalled; }

/* Dying of the signal itself lets a shell's loop stop too. */
void stop_as_asked(void) {
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, signalled);
    signal(signalled, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    raise(signalled);
    _exit(128 + signalled); /* a container's first process survives that */
}

void folder_remove_if_empty(const char *path) { rmdir(path); }

static void watch(void *unused) {
    (void)unused;
    while (sem_wait(&has_signal)) continue;
    stop_handler();
}

static void note_stop(int number) {
    int before = errno;
    signalled = number;
    sem_post(&has_signal);
    errno = before;
}

static void crash(int number) {
    crash_handler();
    signal(number, SIG_DFL);
    raise(number);
}

/* One that is ignored, as under nohup, stays so. */
static void handle(int number, void (*handler)(int)) {
    struct sigaction now;
    if (!sigaction(number, NULL, &now) && now.sa_handler == SIG_DFL)
        sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

yoke_status watch_for_stops(void (*on_stop)(void), void (*on_crash)(void)) {
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE}, crashes[] = {SIGSEGV, SIGBUS, SIGABRT};
    stop_handler = on_stop;
    crash_handler = on_crash;
    if (sem_init(&has_signal, 0, 0) || !thread_start(watch, NULL)) return fail_memory();
    for (size_t i = 0; i < COUNT_OF(stops); i++) handle(stops[i], note_stop);
    for (size_t i = 0; i < COUNT_OF(crashes); i++) handle(crashes[i], crash);
    handle(SIGXFSZ, SIG_IGN); /* so that the write fails instead */
    return YOKE_OK;
}
