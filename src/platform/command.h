/* Queues, and the events of their commands.
 *
 * Yoke itself orders whatever conflicts, in the order of starting. So a command starts as soon as those that it depends
 * on have started, and nothing waits on the host between two kernels. Only a user event, or a need for true times or
 * ordered printf, holds it until they are complete.
 *
 * An event is complete once its own work is over and those that it depends on are complete. Nobody looks until someone
 * asks, or a callback or a held command needs to know. Until then the event has a reference to itself. */
#pragma once

#include "platform/platform.h"

struct _cl_command_queue { // NOLINT(bugprone-reserved-identifier)
    object base;
    cl_context context;
    cl_command_queue_properties properties;
    cl_queue_properties given[3];
    size_t given_count;

    linked_list pending; /* events that are not complete, oldest first */
    size_t pending_count;
    cl_event barrier; /* the latest of those, out of order */
    cl_int failure;   /* of Yoke's, for the next call that blocks: many programs never look at an event */
};

static inline bool is_in_order(cl_command_queue q) { return !(q->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE); }

typedef struct dependency {
    list_link link;          /* among the earlier one's followers */
    cl_event earlier, later; /* the first is NULL once it is complete */
    bool is_gate, needs_end; /* it keeps the later one from starting; even after its own start */
    bool is_listed;          /* in a wait list, so a failure passes on */
} dependency;

typedef struct event_callback {
    struct event_callback *next;
    cl_int status;
    void(CL_CALLBACK *function)(cl_event, cl_int, void *);
    void *user;
} event_callback;

typedef yoke_event *(*start_fn)(cl_event e);

struct _cl_event { // NOLINT(bugprone-reserved-identifier)
    object base;
    cl_context context;
    cl_command_queue queue; /* NULL for a user event */
    cl_command_type type;
    const char *name;    /* in the summary */
    start_fn start;      /* NULL if there is nothing to do */
    void *request;       /* what that needs */
    bool is_serial;      /* it may not overlap those that it depends on */
    bool follows_others; /* work of another queue, which may outlast its own */
    void **held;         /* objects, until it is complete */
    size_t held_count;

    uint64_t number;
    cl_int status, failure;
    dependency *dependencies, few[2];
    size_t dependency_count;
    linked_list followers;
    unsigned gates, unfinished; /* the second counts its own work too */
    yoke_event *work;
    unsigned collectors; /* threads that use `work` */
    bool is_running, is_watched;
    atomic_bool is_reported;
    double queued, submitted, started, ended, not_before;
    event_callback *callbacks;
    list_link in_queue, unwatched, due;
};

/* The arguments that every clEnqueue call has. */
typedef struct enqueuing {
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *event;
    cl_bool blocks;
} enqueuing;

/* ---- queue.c ---- */

cl_int check_enqueuing(const enqueuing *how);
cl_int take_failure(cl_command_queue q);

/* ---- event.c ---- */

/* With zeroed room for its request, and room for objects to hold. NULL without memory. */
cl_event new_command(const enqueuing *how, cl_command_type type, start_fn start, size_t request_bytes, size_t objects);
static inline void hold_for(cl_event e, void *o) { e->held[e->held_count++] = hold(o); }
static inline const void *order_of(cl_event e) { return e->is_serial && is_in_order(e->queue) ? e->queue : NULL; }
void call_back(cl_event e); /* those that its status has reached; with no lock held */

/* ---- order.c ---- */

/* Takes over the event, which may be NULL. */
cl_int submit(cl_event e, const enqueuing *how);

/* Returns its status, which is final if it `blocks`. */
cl_int settle(cl_event e, bool blocks);

cl_int end_user_event(cl_event e, cl_int status);

/* Has all commands so far complete without anyone's asking. The caller holds the lock. */
void watch_commands(void);
