#include "base/thread.h"

#include <signal.h>

#include "base/alloc.h"
#include "base/os.h"

void spin_take(spin_lock *s) {
    for (double start = 0; atomic_load_explicit(s, memory_order_relaxed) || atomic_exchange(s, true);) {
        if (!start) start = os_now();
        if (os_now() - start > 1e-3) os_sleep(50e-6); /* the holder may have lost its core */
    }
}

/* Each idle thread sleeps on its own condition, so that handing over a task wakes exactly one. */
typedef struct sleeper {
    struct sleeper *next;
    pthread_cond_t wake;
    task_fn task;
    void *user;
} sleeper;

static monitor pool;
static sleeper *idle;
static unsigned running;
static _Thread_local bool on_pool_thread;

static void *serve(void *handed) {
    sleeper *first = handed, me = {.wake = PTHREAD_COND_INITIALIZER};
    on_pool_thread = true;
    lock(&pool);
    me.task = first->task;
    me.user = first->user;
    first->task = NULL;
    announce(&pool);
    for (;;) {
        unlock(&pool);
        me.task(me.user);
        lock(&pool);
        running--;
        me.task = NULL;
        me.next = idle;
        idle = &me;
        while (!me.task) pthread_cond_wait(&me.wake, &pool.mutex);
    }
    return NULL;
}

/* The process's own signals must never land on our threads; faults stay deliverable, for its crash handlers. */
static bool spawn(sleeper *first) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    for (size_t i = 0; i < COUNT_OF(faults); i++) sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    pthread_t thread;
    bool started = !pthread_create(&thread, NULL, serve, first);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!started) return false;
    pthread_setname_np(thread, "yoke");
    pthread_detach(thread);
    return true;
}

yoke_status pool_run(task_fn task, void *user) {
    lock(&pool);
    sleeper *woken = idle, first = {.task = task, .user = user};
    bool started = woken || spawn(&first);
    running += started;
    if (woken) {
        idle = woken->next;
        woken->task = task;
        woken->user = user;
    } else {
        while (started && first.task) await_change(&pool);
    }
    unlock(&pool);
    if (woken) pthread_cond_signal(&woken->wake);
    return started ? YOKE_OK : fail(YOKE_ERROR_MEMORY, "the process cannot start another thread");
}

typedef struct fan {
    monitor monitor;
    task_fn task;
    void *user;
    unsigned helpers;
} fan;

static void leave_fan(fan *f) {
    lock(&f->monitor);
    f->helpers--;
    announce(&f->monitor);
    unlock(&f->monitor);
}

static void help(void *user) {
    fan *f = user;
    f->task(f->user);
    leave_fan(f);
}

void pool_fan_out(task_fn task, void *user, unsigned threads) {
    fan f = {.task = task, .user = user, .helpers = MAX(threads, 1) - 1};
    for (unsigned i = 1; i < threads; i++)
        if (pool_run(help, &f)) leave_fan(&f);
    task(user);
    lock(&f.monitor);
    while (f.helpers) await_change(&f.monitor);
    unlock(&f.monitor);
}

void pool_drain(double most_seconds) {
    if (on_pool_thread) return; /* exit() from a callback: that task will never end */
    for (double deadline = os_now() + most_seconds; os_now() < deadline; os_sleep(1e-3)) {
        lock(&pool);
        bool quiet = !running;
        unlock(&pool);
        if (quiet) return;
    }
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
