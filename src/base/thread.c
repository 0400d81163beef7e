#include "base/thread.h"

#include <time.h>

#include "base/alloc.h"
#include "base/os.h"

#ifndef NDEBUG
static _Thread_local const monitor *held[RANK_FLOW + 1];

void note_lock(const monitor *m) {
    for (lock_rank rank = RANK_LEAF; rank <= m->rank; rank++) assert(!held[rank]);
    held[m->rank] = m;
}

void note_unlock(const monitor *m) {
    assert(holds_lock(m));
    held[m->rank] = NULL;
}

bool holds_lock(const monitor *m) { return held[m->rank] == m; }

bool holds_no_lock(void) {
    for (size_t rank = 0; rank < COUNT_OF(held); rank++)
        if (held[rank]) return false;
    return true;
}
#endif

void await_change_for(monitor *m, double most_seconds) {
    double until = os_now() + most_seconds;
    struct timespec deadline = {(time_t)until, (long)((until - (double)(time_t)until) * 1e9)};
    pthread_cond_clockwait(&m->changed, &m->mutex, CLOCK_MONOTONIC, &deadline);
}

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
