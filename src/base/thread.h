/* Locks, and the process's one pool of threads. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/status.h"

/* A mutex with its condition. All zeros is ready for use, and it needs no clean-up. */
typedef struct monitor {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} monitor;

static inline void lock(monitor *m) { pthread_mutex_lock(&m->mutex); }
static inline void unlock(monitor *m) { pthread_mutex_unlock(&m->mutex); }
static inline void await_change(monitor *m) { pthread_cond_wait(&m->changed, &m->mutex); }
static inline void announce(monitor *m) { pthread_cond_broadcast(&m->changed); }

/* For holds of some microseconds among busy threads, where going to sleep and being woken costs more than waiting. */
typedef atomic_bool spin_lock;
void spin_take(spin_lock *s);
static inline void spin_give(spin_lock *s) { atomic_store_explicit(s, false, memory_order_release); }

/* For waits that often end within microseconds: it spins that long before it sleeps. */
void await_flag(monitor *m, const atomic_bool *flag);
void spin_for_flag(const atomic_bool *flag); /* only the spin */
void raise_flag(monitor *m, atomic_bool *flag);

typedef void (*task_fn)(void *user);

/* Runs a task at once on an idle thread or a new one. Tasks block on devices and on each other, so none is queued. */
yoke_status pool_run(task_fn task, void *user);

/* Runs `task` on this thread and on up to threads - 1 others, and waits for them all. */
void pool_fan_out(task_fn task, void *user, unsigned threads);

/* For a task that waits for work which may never come. Meanwhile it does not count as running. */
void await_work(monitor *m);

/* Waits until no task runs, for a limited time. */
void pool_drain(double most_seconds);

/* One block for each thread, at least this large, freed when the thread ends. Its contents last until the next call. */
void *thread_storage(size_t bytes);

/* The lowest address of this thread's stack, or NULL. */
const void *thread_stack(size_t *bytes);
