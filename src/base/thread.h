/* Locks, and what each thread has of its own. docs/concurrency.md says what each lock guards. */
#pragma once

#include <assert.h>
#include <stdatomic.h>

#include "base/status.h"
#include "locks.h"

/* A thread takes a lock only while all that it holds rank higher. Debug builds assert that. */
typedef enum lock_rank {
    RANK_LEAF,
    RANK_TASKS,
    RANK_BACKEND,
    RANK_DRIVER,
    RANK_DEVICE,
    RANK_STARTING,
    RANK_RESIDENCY,
    RANK_QUEUE,
    RANK_STREAMS,
    RANK_EXECUTION,
    RANK_BUILD,
    RANK_COMPILE,
    RANK_FLOW
} lock_rank;

/* A mutex with its condition. All zeros is a leaf that is ready for use, and it needs no clean-up. */
typedef struct monitor {
    os_mutex mutex;
    os_condition changed;
    lock_rank rank;
} monitor;

#ifdef NDEBUG
static inline void note_lock(const monitor *m) { (void)m; }
static inline void note_unlock(const monitor *m) { (void)m; }
#else
void note_lock(const monitor *m);
void note_unlock(const monitor *m);
bool holds_lock(const monitor *m); /* these two are for asserts */
bool holds_no_lock(void);
#endif

static inline void lock(monitor *m) { note_lock(m), mutex_take(&m->mutex); }
static inline void unlock(monitor *m) { note_unlock(m), mutex_give(&m->mutex); }
static inline void await_change(monitor *m) { condition_wait(&m->changed, &m->mutex); }
static inline void announce(monitor *m) { condition_wake_all(&m->changed); }
void await_change_for(monitor *m, double most_seconds);

/* For holds of some microseconds among busy threads, where going to sleep and being woken costs more than waiting. */
typedef atomic_bool spin_lock;
void spin_take(spin_lock *s);
static inline void spin_give(spin_lock *s) { atomic_store_explicit(s, false, memory_order_release); }

/* For waits that often end within microseconds: it spins that long before it sleeps. */
void await_flag(monitor *m, const atomic_bool *flag);
void spin_for_flag(const atomic_bool *flag); /* its two halves */
void sleep_for_flag(monitor *m, const atomic_bool *flag);
void raise_flag(monitor *m, atomic_bool *flag);

/* Nobody joins it, and the process's own signals never land on it. False if it cannot start. */
bool thread_start(void (*body)(void *user), void *user);

/* One block for each thread, at least this large, freed when the thread ends. Its contents last until the next call. */
void *thread_storage(size_t bytes);

/* The lowest address of this thread's stack, or NULL. */
const void *thread_stack(size_t *bytes);
size_t default_stack_bytes(void); /* of a new thread */
