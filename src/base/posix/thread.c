#include "base/thread.h"

#include <signal.h>
#include <time.h>

#include "base/alloc.h"
#include "base/os.h"
#include "base/posix/variables.h"

void await_change_for(monitor *m, double most_seconds) {
    double until = os_now() + most_seconds;
    struct timespec deadline = {(time_t)until, (long)((until - (double)(time_t)until) * 1e9)};
    pthread_cond_clockwait(&m->changed, &m->mutex, CLOCK_MONOTONIC, &deadline);
}

typedef struct start {
    void (*body)(void *user);
    void *user;
} start;

static void *begin(void *given) {
    start own = *(start *)given;
    mem_free(given);
    read_copied_variables();
    own.body(own.user);
    return NULL;
}

/* Faults stay deliverable, for the process's crash handlers. */
bool thread_start(void (*body)(void *user), void *user) {
    start *given = NEW(start, 1);
    if (!given) return false;
    *given = (start){body, user};
    sigset_t blocked, before;
    sigfillset(&blocked);
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    for (size_t i = 0; i < COUNT_OF(faults); i++) sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    pthread_t thread;
    bool started = !pthread_create(&thread, NULL, begin, given);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!started) return mem_free(given), false;
    pthread_setname_np(thread, "yoke");
    pthread_detach(thread);
    return true;
}

static pthread_key_t storage_key;
static void make_storage_key(void) { pthread_key_create(&storage_key, mem_free); }

void *thread_storage(size_t bytes) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Thread_local size_t capacity;
    pthread_once(&once, make_storage_key);
    char *storage = pthread_getspecific(storage_key);
    if (!storage) capacity = 0;
    if (!mem_reserve(&storage, &capacity, bytes, 1)) return NULL;
    pthread_setspecific(storage_key, storage);
    return storage;
}

size_t default_stack_bytes(void) {
    pthread_attr_t usual;
    size_t bytes = 0;
    pthread_attr_init(&usual);
    pthread_attr_getstacksize(&usual, &bytes);
    pthread_attr_destroy(&usual);
    return bytes;
}

const void *thread_stack(size_t *bytes) {
    pthread_attr_t own;
    void *bottom = NULL;
    if (pthread_getattr_np(pthread_self(), &own)) return NULL;
    pthread_attr_getstack(&own, &bottom, bytes);
    pthread_attr_destroy(&own);
    return bottom;
}
