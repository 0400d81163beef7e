#include "base/thread.h"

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

void sleep_for_flag(monitor *m, const atomic_bool *flag) {
    lock(m);
    while (!*flag) await_change(m);
    unlock(m);
}

void await_flag(monitor *m, const atomic_bool *flag) {
    spin_for_flag(flag);
    if (!*flag) sleep_for_flag(m, flag);
}

void raise_flag(monitor *m, atomic_bool *flag) {
    lock(m);
    *flag = true;
    announce(m);
    unlock(m);
}
