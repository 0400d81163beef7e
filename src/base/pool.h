/* The process's one pool of threads. Work that must run goes through a task queue, which has a fixed number of them.
 * Work that only speeds something up goes to helpers, and is dropped when too many run. */
#pragma once

#include "base/thread.h"

typedef void (*task_fn)(void *user);

/* Runs a task at once on an idle thread or a new one. The caller bounds how many such tasks there are. */
yoke_status pool_run(task_fn task, void *user);

/* The same for one of `team` threads that could do without it. False if it does not run. */
bool pool_help(task_fn task, void *user, unsigned team);

/* The same for many, but only on threads that have yet to fall asleep, which begin within a microsecond. Gives how
 * many. */
unsigned pool_help_at_once(task_fn task, void *user, unsigned most);

/* Runs `task` on this thread and on up to threads - 1 helpers. Once it has returned here, no further helper begins, and
 * those that have are waited for. */
void pool_fan_out(task_fn task, void *user, unsigned threads);

/* For a task that waits for work which may never come. Meanwhile it does not count as running. */
void await_work(monitor *m);

/* Waits until no task runs, for a limited time. */
void pool_drain(double most_seconds);
size_t pool_dismiss(void); /* ends the idle threads, and gives their number */

/* Its memory is the poster's, so that posting allocates nothing. It may be posted again once it has begun. */
typedef struct queued_task {
    struct queued_task *next;
    task_fn run;
    void *user;
} queued_task;

/* Begins its tasks in order, on at most `width` threads. */
typedef struct task_queue {
    monitor monitor;
    unsigned references; /* the owner's, and one for each thread */
    unsigned width, threads;
    unsigned waiting, ending; /* tasks */
    queued_task *first, *last;
} task_queue;

task_queue *task_queue_create(unsigned width);
void task_queue_release(task_queue *q); /* a task may do this. NULL is fine */

/* Fails only if the queue has no thread and cannot start one. */
yoke_status task_post(task_queue *q, queued_task *t);

/* If this thread's task is that queue's: it will not block again, so the next one can wait for this thread rather than
 * wake another. */
void task_is_ending(const task_queue *q);

/* This thread's task may wait for later tasks of its queue, so it no longer counts as one of that queue's threads. */
yoke_status task_step_aside(void);
