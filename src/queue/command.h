/* Commands and their order. A command names the bytes that it reads and writes, and waits for the earlier ones that it
 * conflicts with. Kept arrays count by the address of their host copy, so all kinds of memory are ranges of one address
 * space, and one monitor guards the commands of all contexts.
 *
 * A command may go on a stream as soon as those before it are on streams, since the device then keeps the order. To run
 * on the host, it needs them complete. It is complete when it touches no array any more, and has ended, for the caller,
 * when its callbacks have returned too. One that fails before it starts ends at once, but completes only in its turn,
 * so that it still orders its neighbours. */
#pragma once

#include "exec/job.h"

typedef struct yoke_event command;

typedef struct access {
    list_link link;
    command *command;
    uintptr_t start, end;
    bool writes, is_kept;
    bool uses;      /* what was there, so a failure to write that reaches this command */
    store *written; /* the kept array that it writes, if several devices could share a launch on that; or NULL */
} access;

typedef struct follower {
    command *command;
    bool uses_results;
    bool may_share_stream; /* it meets the earlier one only in kept arrays */
    bool is_released;      /* by the earlier one's being enqueued */
} follower;

typedef enum command_state {
    COMMAND_WAITING,
    COMMAND_ISSUING, /* one thread decides where it goes */
    COMMAND_ENQUEUED,
    COMMAND_RUNNING,
    COMMAND_COMPLETE
} command_state;

typedef struct end_callback {
    queued_task task;
    struct end_callback *next;
    command *command;
    void (*call)(command *c, struct end_callback *self); /* on a thread for callbacks; it frees `self` */
} end_callback;

enum { MOST_TEMPORARIES = 8 };

/* Several commands as one event. Their join does no work, and completes after them with the first failure among them.
 */
typedef struct join {
    size_t count;
    size_t cancellable;                   /* a cancel reaches only so many of the first */
    size_t main;                          /* whose items and classes the report has */
    void *workspace;                      /* host memory that they use, which goes with the join; or NULL */
    store *temporaries[MOST_TEMPORARIES]; /* which they hold, and nothing else uses; then NULL */
    command *parts[];
} join;

struct yoke_event {
    job job;
    size_t bytes;
    access *accesses;
    size_t access_count;
    outlook outlook;
    bool may_stream;
    bool has_event;   /* the caller does not wait for it in the call that starts it */
    bool has_helper;  /* the submitting thread issues it, and works on it */
    const void *flow; /* the pool or pipeline that waits for it; or NULL */
    bool must_run;    /* even after a failure, or while its context closes */
    join *join;       /* if it stands for other commands; else NULL */

    uint64_t number;
    double submitted_at;
    command_state state;
    unsigned unissued, incomplete; /* of the earlier commands that it follows */
    holder_set behind;             /* the streams that those are on */
    bool needs_complete;           /* it could not go behind them */
    bool is_deferred;              /* another thread than its own issues it */
    LIST(follower) followers;
    follower first_followers[2]; /* most commands have no more */
    command *joined_by;          /* that waits for it as a part; or NULL */
    failure refusal;             /* that keeps it from starting; then it has ended */
    failure late_refusal;        /* that came while it was being issued */
    command *chain;              /* that ran it among other started launches (gather.c); or NULL */
    char *chain_note;            /* for its report; or NULL */
    bool has_inherited, is_unheard, is_released, is_watched;

    unsigned holds; /* its work, and callbacks that have blocked */
    atomic_bool has_ended;
    unsigned waiters;
    command *callback_awaits; /* the command whose end one of its callbacks waits for */
    end_callback *callbacks;
    list_link live, unheard, ready;
    queued_task task;
};

typedef struct command_queue {
    task_queue *transfers;
    atomic_bool times_commands;
    unsigned in_flight, waiting, enqueued, deferred, throttled;
    uint64_t latest_started; /* command, by its number */
    uint32_t awaited;        /* a bit for each of the latest started launches, if a wait came before the next */
    failure unclaimed;       /* of the first command whose event was released without a wait */
} command_queue;

command_queue *queue_create(void);

/* Each takes over what it is given, even if it fails. */
command *launch_command(launch *l);
command *transfer_command(yoke_context *c, const transfer_request *t);
command *batch_command(batch *b); /* but not this */

/* It takes over each part that is added to it. Submit it after them. */
command *join_command(yoke_context *c, size_t most_parts);

static inline void command_release(command *c) { job_release(&c->job); }
static inline double submitted_at(const command *c) { return (c->join ? *c->join->parts : c)->submitted_at; }
static inline const failure *failure_of_command(const command *c) {
    return c->refusal.status ? &c->refusal : &c->job.outcome.failure;
}

/* ---- issue.c ---- */

/* Returns at once, unless the context has too much in flight. After a failure nothing has been submitted. */
yoke_status command_start(command *c);

/* Issues it on this thread. Returns once it is on a stream, or else complete. */
yoke_status command_issue(command *c);
bool went_on_stream(const command *c);

/* The same, and waits until it has ended. Gives its status. */
yoke_status command_run(command *c);
void command_cancel(command *c);

/* ---- wait.c ---- */

/* Fails only if it cannot wait. A failure reaches later commands until the caller has heard of it, or let it go. */
yoke_status command_wait(command *c);
void command_forget(command *c, bool was_told);
bool command_has_ended(command *c);
bool command_ends_within(command *c, double seconds);           /* also true if waiting would be refused */
yoke_status command_on_end(command *c, end_callback *callback); /* ending.c */

/* Waits for the context's commands so far, and gives the first failure that nobody has heard of. */
yoke_status queue_finish(yoke_context *c);

/* The same wait, which cannot fail. From a callback, it does not wait for that callback. */
void queue_drain(yoke_context *c, bool cancels);
void queue_close(yoke_context *c);

/* ---- Within queue/; the caller holds the monitor ---- */

extern monitor queue_monitor;
extern linked_list live_commands; /* by number, until they are complete and have ended */

/* order.c */
yoke_status enter_order(command *c);
void leave_order(command *c);
const command *failure_before(const command *c); /* that nobody has heard of, and whose results it uses */
char *inherited_text(command *later, const command *earlier);
command *first_unheard(const yoke_context *c);
void mark_heard(command *c);

/* issue.c: a waiting launch that a chain will run, and one that it will not after all */
void take_into_chain(command *c);
void give_back_from_chain(command *c);

/* wait.c */
extern unsigned sleeping_waiters;
bool is_ready_to_issue(const command *c);
yoke_status await_room(yoke_context *c);
void await_turn(command *c);
void await_complete(command *c);

/* ending.c */
void drop_hold(command *c, end_callback **due); /* adds the callbacks that are due, for call_ended() */
bool retire(command *c);                        /* if so, the caller releases the live list's reference */
void note_unclaimed(command *c);
bool has_untold_losses(const yoke_context *c);

/* ---- Within queue/; the caller holds no lock ---- */

void call_ended(end_callback *due);
void sum_up_parts(command *c);   /* of a join */
void tell_of_losses(command *c); /* and then drops its hold */
void hold_command(job *j, int change);
void complete_command(job *j);
void run_launch_alone(command *c); /* that has been issued */
void trace_command(const command *c);

/* gather.c: runs a launch that is being issued in one chain with those that wait for it, if that pays */
bool run_in_chain(command *first);
