/* A command as exec/ sees it: a launch, a transfer or a replay. It goes on the devices' streams, or else workers on the
 * host run it. Either way its owner hears once that it is complete. */
#pragma once

#include "exec/stream.h"
#include "plan/plan.h"

typedef enum transfer_kind { TRANSFER_WRITE, TRANSFER_READ, TRANSFER_FILL, TRANSFER_COPY, TRANSFER_VIEW } transfer_kind;

/* One side of a transfer, in bytes. */
typedef struct transfer_side {
    store *store; /* NULL: the caller's memory, or none */
    char *start;  /* in a store: in its host copy */
    int64_t row_pitch, slice_pitch;
} transfer_side;

typedef struct transfer_request {
    transfer_kind kind;
    int64_t length, rows, slices, element_size;
    transfer_side to, from; /* a view has the sides for its access, and a fill's `from` is its element */
    const void *in_order;
    bool is_awaited;
    store *stores[2]; /* room for its entry's list */
} transfer_request;

/* `first` if it is in a kept array, and else the other, which then is. */
static inline const transfer_side *kept_side(const transfer_side *first, const transfer_side *second) {
    if (!first->store && !second->store) __builtin_unreachable();
    return first->store ? first : second;
}

bool sides_overlap(const transfer_request *t);

static inline int64_t bytes_spanned(const transfer_request *t, const transfer_side *s) {
    return t->length && t->rows && t->slices
               ? s->slice_pitch * (t->slices - 1) + s->row_pitch * (t->rows - 1) + t->length
               : 0;
}

/* Each is called with no lock held. */
typedef struct job_owner {
    void (*complete)(job *j);         /* it touches no array from now on, and its outcome is final */
    void (*hold)(job *j, int change); /* one of its callbacks may outlast that */
    void (*destroy)(job *j);
} job_owner;

struct job {
    atomic_uint references;
    const job_owner *owner;
    yoke_context *context;
    launch *launch; /* just one of these three; the first two are its own */
    transfer_request *transfer;
    struct batch *batch;
    bool wants_timing;
    atomic_bool is_cancelled;

    plan plan;
    outcome outcome;
    stream_entry entry;
    struct execution *_Atomic execution;
};

static inline void job_release(job *j) {
    if (!--j->references) j->owner->destroy(j);
}

/* ---- On streams ---- */

typedef enum enqueue_result {
    ENQUEUED,
    DECLINED, /* it may yet run on the host */
    ENQUEUE_FAILED
} enqueue_result;

/* Whether it is worth asking. */
bool launch_may_stream(const launch *l);
bool transfer_may_stream(const transfer_request *t);

/* None of these waits for a device. `behind` are the streams that have work which it must follow. A launch has a plan.
 */
enqueue_result enqueue_launch(job *j, holder_set behind);
enqueue_result enqueue_transfer(job *j, holder_set behind);
enqueue_result enqueue_batch(job *j, holder_set behind);

/* Launches that have just gone on one stream in this order, to be run `repeats` times over by one command. */
typedef struct batch {
    job **steps;
    size_t step_count, repeats;
    uint32_t device;
    double seconds;
    LIST(store *) stores;
    buffer **buffers; /* of the stores, when it was recorded */
    int64_t *starts;  /* of their extents then */
    dispatch *dispatches;
    binding *bindings;
    recording *recording;
} batch;

bool can_replay(const job *step, const job *first);
batch *batch_create(job *const *steps, size_t step_count, size_t repeats);
void batch_release(batch *b); /* once its commands are complete. NULL is fine */

/* ---- On the host ---- */

/* Starts the workers of a launch that has a plan. This thread is one of them if it `helps`. */
void execute_launch(job *j, bool helps);
void cancel_execution(job *j);
void execution_release(struct execution *x);

/* For a device that works: whether it has had the shared regions whole from the start. */
bool holds_tables(const job *j, uint32_t device);

/* Whether it is so small, and so surely within the host, that no other thread is worth waking for it. */
bool is_short_on_host(const transfer_request *t);

/* Blocks. The caller completes it. */
void execute_transfer(job *j);

/* Within a launch's callback: the items that each device has run. Returns the job, or NULL elsewhere. */
const job *read_items_run(uint64_t *items);
