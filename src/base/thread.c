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

/* About what it costs to fall asleep and be woken. */
#define SPIN_SECONDS 100e-6

void spin_for_flag(const atomic_bool *flag) {
    for (double start = *flag ? 0 : os_now(); !*flag && os_cores() > 1 && os_now() - start < SPIN_SECONDS;) continue;
}

void await_flag(monitor *m, const atomic_bool *flag) {
    spin_for_flag(flag);
    if (*flag) return;
    lock(m);
    while (!*flag) await_change(m);
    unlock(m);
}

void raise_flag(monitor *m, atomic_bool *flag) {
    lock(m);
    *flag = true;
    announce(m);
    unlock(m);
}

/* Each thread waits on its own flag, so that handing over a task wakes exactly one. It lasts as long as the process. */
typedef struct pool_thread {
    struct pool_thread *next;
    monitor monitor;
    atomic_bool has_task;
    task_fn task;
    void *user;
} pool_thread;

static spin_lock pool;
static pool_thread *idle; /* latest first: that one may still be awake */
static atomic_uint running;
static _Thread_local bool on_pool_thread;

static void *serve(void *own) {
    pool_thread *me = own;
    on_pool_thread = true;
    for (;;) {
        me->task(me->user);
        me->has_task = false;
        spin_take(&pool);
        me->next = idle;
        idle = me;
        spin_give(&pool);
        running--;
        await_flag(&me->monitor, &me->has_task);
    }
    return NULL;
}

/* The process's own signals must never land on our threads; faults stay deliverable, for its crash handlers. */
static bool spawn(pool_thread *first) {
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
    spin_take(&pool);
    pool_thread *woken = idle;
    if (woken) idle = woken->next;
    spin_give(&pool);
    pool_thread *t = woken ? woken : NEW(pool_thread, 1);
    if (!t) return YOKE_ERROR_MEMORY;
    t->task = task;
    t->user = user;
    running++;
    if (woken) raise_flag(&t->monitor, &t->has_task);
    if (woken || spawn(t)) return YOKE_OK;
    running--;
    mem_free(t);
    return fail(YOKE_ERROR_MEMORY, "the process cannot start another thread");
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

void await_work(monitor *m) {
    running--;
    await_change(m);
    running++;
}

void pool_drain(double most_seconds) {
    if (on_pool_thread) return; /* exit() from a callback: that task will never end */
    for (double deadline = os_now() + most_seconds; running && os_now() < deadline;) os_sleep(1e-3);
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

const void *thread_stack(size_t *bytes) {
    pthread_attr_t own;
    void *bottom = NULL;
    if (pthread_getattr_np(pthread_self(), &own)) return NULL;
    pthread_attr_getstack(&own, &bottom, bytes);
    pthread_attr_destroy(&own);
    return bottom;
}
