/* Task queues. While a task waits, some thread that counts in `threads` will come for it. */
#include "base/alloc.h"
#include "base/pool.h"

static _Thread_local task_queue *serving;
static _Thread_local bool is_ending;

task_queue *task_queue_create(unsigned width) {
    task_queue *q = NEW(task_queue, 1);
    if (q) *q = (task_queue){.monitor.rank = RANK_TASKS, .references = 1, .width = width};
    return q;
}

static void unlock_and_release(task_queue *q) {
    bool is_last = !--q->references;
    unlock(&q->monitor);
    if (is_last) mem_free(q);
}

void task_queue_release(task_queue *q) {
    if (!q) return;
    lock(&q->monitor);
    unlock_and_release(q);
}

static void serve(void *user) {
    task_queue *q = serving = user;
    lock(&q->monitor);
    while (serving && q->first) {
        queued_task t = *q->first;
        q->first = t.next;
        q->waiting--;
        unlock(&q->monitor);
        t.run(t.user);
        lock(&q->monitor);
        q->ending -= is_ending;
        is_ending = false;
    }
    q->threads -= serving != NULL;
    serving = NULL;
    unlock_and_release(q);
}

/* Fails only if tasks are left with no thread. */
static yoke_status staff(task_queue *q) {
    assert(holds_lock(&q->monitor));
    if (q->waiting <= q->ending || q->threads == q->width) return YOKE_OK;
    yoke_status status = pool_run(serve, q);
    q->threads += !status;
    q->references += !status;
    return q->threads ? YOKE_OK : status;
}

yoke_status task_post(task_queue *q, queued_task *t) {
    t->next = NULL;
    lock(&q->monitor);
    *(q->first ? &q->last->next : &q->first) = t;
    q->last = t;
    q->waiting++;
    yoke_status status = staff(q);
    if (status) q->first = NULL, q->waiting = 0; /* with no thread, it was the only one */
    unlock(&q->monitor);
    return status;
}

void task_is_ending(const task_queue *q) {
    if (serving != q || is_ending) return;
    lock(&serving->monitor);
    serving->ending++;
    unlock(&serving->monitor);
    is_ending = true;
}

yoke_status task_step_aside(void) {
    task_queue *q = serving;
    if (!q) return YOKE_OK;
    lock(&q->monitor);
    q->ending -= is_ending;
    is_ending = false;
    q->threads--;
    yoke_status status = staff(q);
    q->threads += status != YOKE_OK;
    unlock(&q->monitor);
    if (!status) serving = NULL;
    return status;
}
