/* The system's locks. All zeros is ready for use, and needs no clean-up. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

typedef pthread_mutex_t os_mutex;
typedef pthread_cond_t os_condition;
typedef pthread_once_t os_once;

static inline void mutex_take(os_mutex *m) { pthread_mutex_lock(m); }
static inline void mutex_give(os_mutex *m) { pthread_mutex_unlock(m); }
static inline void condition_wait(os_condition *c, os_mutex *m) { pthread_cond_wait(c, m); }
static inline void condition_wake_all(os_condition *c) { pthread_cond_broadcast(c); }
static inline void run_once(os_once *once, void (*function)(void)) { pthread_once(once, function); }

/* For an atexit() handler. Here the other threads still run, so it cannot fail. */
static inline bool mutex_take_at_exit(os_mutex *m) { return mutex_take(m), true; }
