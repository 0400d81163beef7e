/* Putting a job on streams. */
#pragma once

#include "exec/job.h"

/* The given part of its entry is filled. It runs on one device, or on peers. */
enqueue_result enqueue_job(job *j, holder_set behind);

/* enqueue_halos.c: empty if the device should wait for its copies, and run its share in one. */
chunk interior_of(const job *j, uint32_t device);

/* enqueue_launch.c, for batches too */
extern const stream_kind launch_kind;
void describe_on_stream(const job *j, uint32_t device, unsigned group_shape, binding *bindings, dispatch *out);
