#include "base/pool.h"

#include "base/alloc.h"
#include "base/os.h"

/* Each thread waits on its own flag, so that handing over a task wakes exactly one. It lasts until the process exits.
 */
typedef struct pool_thread {
    struct pool_thread *next;
    monitor monitor;
    atomic_bool has_task;
    task_fn task;
    void *user;
    bool is_helper;
} pool_thread;

static spin_lock pool;
static pool_thread *idle; /* latest first: that one may still be awake */
static atomic_uint running, helpers;
static _Thread_local bool on_pool_thread;

static void serve(void *own) {
    pool_thread *me = own;
    on_pool_thread = true;
    os_use_all_cores();
    while (me->task) {
        me->task(me->user);
        bool was_helper = me->is_helper;
        me->has_task = false;
        spin_take(&pool);
        me->next = idle;
        idle = me;
        spin_give(&pool);
        helpers -= was_helper;
        running--;
        await_flag(&me->monitor, &me->has_task);
    }
}

static bool hand_out(task_fn task, void *user, bool is_helper) {
    spin_take(&pool);
    pool_thread *woken = idle;
    if (woken) idle = woken->next;
    spin_give(&pool);
    pool_thread *t = woken ? woken : NEW(pool_thread, 1);
    if (!t) return false;
    t->task = task;
    t->user = user;
    t->is_helper = is_helper;
    running++;
    if (woken) raise_flag(&t->monitor, &t->has_task);
    if (woken || thread_start(serve, t)) return true;
    running--;
    mem_free(t);
    return false;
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
    size_t count = 0;
    spin_take(&pool);
    pool_thread *all = idle;
    idle = NULL;
    spin_give(&pool);
    for (pool_thread *t = all; t; t = t->next, count++) t->task = NULL, raise_flag(&t->monitor, &t->has_task);
    return count;
}
