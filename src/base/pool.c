#include "base/pool.h"

#include "base/alloc.h"
#include "base/os.h"

typedef enum thread_state { BUSY, SPINNING, ASLEEP } thread_state;

/* Whoever turns an idle thread BUSY owes it a task. No lock is shared, since many threads come and go within a
 * microsecond of each other. It lasts until the process exits. */
typedef struct pool_thread {
    struct pool_thread *next;
    char apart[WIDEST_ALIGNMENT]; /* so that walking the list misses no cache */
    _Atomic thread_state state;
    atomic_bool has_task;
    bool is_helper;
    task_fn task;
    void *user;
    monitor monitor;
    char after[WIDEST_ALIGNMENT];
} pool_thread;

static pool_thread *_Atomic threads;
static atomic_uint running, helpers;
static _Thread_local bool on_pool_thread;

static bool turn(pool_thread *t, thread_state from, thread_state to) {
    return t->state == from && atomic_compare_exchange_strong(&t->state, &from, to);
}

static void await_task(pool_thread *me) {
    for (spin_for_flag(&me->has_task); !me->has_task; spin_for_flag(&me->has_task)) {
        if (turn(me, SPINNING, ASLEEP)) return sleep_for_flag(&me->monitor, &me->has_task);
        if (!me->has_task) os_sleep(50e-6); /* the one who owes it a task may have lost its core */
    }
}

static void serve(void *own) {
    pool_thread *me = own;
    on_pool_thread = true;
    os_use_all_cores();
    while (me->task) {
        me->task(me->user);
        bool was_helper = me->is_helper;
        me->has_task = false;
        me->state = SPINNING;
        helpers -= was_helper;
        running--;
        await_task(me);
    }
}

/* To so many of the threads in that state. Gives how many there were. */
static unsigned hand_to_idle(thread_state state, unsigned most, task_fn task, void *user, bool is_helper) {
    unsigned count = 0;
    for (pool_thread *t = threads; t && count < most; t = t->next) {
        if (!turn(t, state, BUSY)) continue;
        t->task = task;
        t->user = user;
        t->is_helper = is_helper;
        if (state == ASLEEP)
            raise_flag(&t->monitor, &t->has_task);
        else
            atomic_store_explicit(&t->has_task, true, memory_order_release);
        count++;
    }
    return count;
}

static bool start_thread(task_fn task, void *user, bool is_helper) {
    pool_thread *t = NEW(pool_thread, 1);
    if (!t) return false;
    t->task = task;
    t->user = user;
    t->is_helper = is_helper;
    if (!thread_start(serve, t)) return mem_free(t), false;
    for (t->next = threads; !atomic_compare_exchange_weak(&threads, &t->next, t);) continue;
    return true;
}

static bool hand_out(task_fn task, void *user, bool is_helper) {
    running++;
    bool runs = hand_to_idle(SPINNING, 1, task, user, is_helper) || hand_to_idle(ASLEEP, 1, task, user, is_helper) ||
                start_thread(task, user, is_helper);
    if (!runs) running--;
    return runs;
}

yoke_status pool_run(task_fn task, void *user) {
    return hand_out(task, user, false) ? YOKE_OK : fail(YOKE_ERROR_MEMORY, "the process cannot start another thread");
}

/* Beside the team, there is room for one that computes and one that stages on each core. */
bool pool_help(task_fn task, void *user, unsigned team) {
    if (helpers++ < team + 2 * os_cores() && hand_out(task, user, true)) return true;
    helpers--;
    return false;
}

unsigned pool_help_at_once(task_fn task, void *user, unsigned most) {
    helpers += most;
    running += most;
    unsigned missing = most - hand_to_idle(SPINNING, most, task, user, true);
    if (!missing) return most;
    helpers -= missing;
    running -= missing;
    return most - missing;
}

typedef struct fan {
    monitor monitor;
    task_fn task;
    void *user;
    unsigned team;
    atomic_uint references, called;
    unsigned working;
    bool is_closed;
    atomic_bool is_done;
} fan;

static void release_fan(fan *f) {
    if (!--f->references) mem_free(f);
}

static void join_fan(void *user);

/* Waking a thread takes many microseconds, so each wakes two more. */
static void spread(fan *f) {
    for (int i = 0; i < 2 && ++f->called < f->team; i++) {
        f->references++;
        if (!pool_help(join_fan, f, f->team)) f->references--;
    }
}

static void leave_fan(fan *f) {
    lock(&f->monitor);
    f->is_closed = true; /* the task returns when there is nothing left to begin */
    f->is_done = !--f->working;
    if (f->is_done) announce(&f->monitor);
    unlock(&f->monitor);
}

static void join_fan(void *user) {
    fan *f = user;
    lock(&f->monitor);
    bool joins = !f->is_closed;
    f->working += joins;
    unlock(&f->monitor);
    if (joins) {
        spread(f);
        f->task(f->user);
        leave_fan(f);
    }
    release_fan(f);
}

void pool_fan_out(task_fn task, void *user, unsigned threads) {
    fan *f = threads > 1 ? NEW(fan, 1) : NULL;
    if (!f) return task(user);
    *f = (fan){.task = task, .user = user, .team = threads, .references = 1, .working = 1};
    spread(f);
    task(user);
    leave_fan(f);
    await_flag(&f->monitor, &f->is_done);
    release_fan(f);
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

size_t pool_dismiss(void) {
    size_t spinning = hand_to_idle(SPINNING, UINT32_MAX, NULL, NULL, false);
    return spinning + hand_to_idle(ASLEEP, UINT32_MAX, NULL, NULL, false);
}
