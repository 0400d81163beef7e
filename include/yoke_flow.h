/* Work of many launches: sequences, pipelines and task pools. yoke.h includes this. docs/flow.md has examples.
 * Release pipelines and pools before their programs, arrays and context. */
#ifndef YOKE_FLOW_H
#define YOKE_FLOW_H

#include "yoke.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Sequences ---- */

/* Called on the caller's thread after each round. It may read and write kept arrays, and change the steps, which are
 * read anew each round. Not zero: stop. */
typedef int (*yoke_round_fn)(void *user, uint64_t rounds_done);

typedef struct yoke_sequence {
    uint32_t size;
    uint32_t step_count;
    const yoke_launch *steps; /* an array; each starts with its size */
    uint64_t rounds;
    yoke_array *const *swaps; /* pairs. In every second round, each array of a pair stands for the other */
    uint32_t swap_count;      /* of pairs */
    uint32_t reserved;
    yoke_round_fn after_round;
    void *user;

    /* Kept arrays that only pass values between steps. They count as zeros at the start and after each call of
     * after_round, and hold anything during those calls and at the end. Chained steps never store them. */
    yoke_array *const *scratch;
    uint32_t scratch_count;
    uint32_t step_by_step; /* chain nothing, and bring host arrays back after each step */

    /* If any thread makes this word other than zero, no further round starts, and the sequence fails as cancelled. */
    const volatile uint32_t *cancel;
} yoke_sequence;

#define YOKE_SEQUENCE(...) (&(yoke_sequence){.size = sizeof(yoke_sequence), __VA_ARGS__})

/* Blocks. Nothing else may use its arrays meanwhile, but after_round. Stores the number of whole rounds, also after a
 * failure, unless rounds_done is NULL. */
YOKE_EXPORT yoke_status yoke_sequence_run(yoke_program *program, const yoke_sequence *sequence, uint64_t *rounds_done);

/* ---- Pipelines ---- */

typedef struct yoke_pipeline yoke_pipeline;

/* The array that passes between two stages. This struct never grows. */
typedef struct yoke_frame {
    uint64_t count, element_size;
    uint32_t type; /* yoke_type */
    uint32_t reserved;
} yoke_frame;

/* Called on any thread, for one frame at a time, in order. It must write all of `out`. Not zero: the pipeline fails. */
typedef int (*yoke_stage_fn)(void *user, const void *in, void *out);

/* Launches or a function. A launch takes the frames as yoke_arg_stage_input() and yoke_arg_stage_output(), and must
 * write all of the output. Its other kept arrays are the stage's state, which frames use in order. */
typedef struct yoke_stage {
    uint32_t size;
    uint32_t launch_count;
    yoke_program *program;
    const yoke_launch *launches; /* an array; each starts with its size. It must outlive the pipeline */
    const char *device;          /* a selector, among whose devices Yoke chooses; NULL means all */
    yoke_stage_fn function;
    void *user;
    yoke_frame output; /* the last stage may have none */
} yoke_stage;

/* Only for the launches of a stage. */
YOKE_EXPORT yoke_arg yoke_arg_stage_input(void);
YOKE_EXPORT yoke_arg yoke_arg_stage_output(void);

/* Checks every stage. `stages` is an array; each starts with its size. */
YOKE_EXPORT yoke_pipeline *yoke_pipeline_create(yoke_context *context, const yoke_frame *input,
                                                const yoke_stage *stages, uint32_t stage_count);

/* Copies a frame in. Blocks while the pipeline is full; it holds four frames before each stage and after the last. */
YOKE_EXPORT yoke_status yoke_pipeline_push(yoke_pipeline *pipeline, const void *frame);

/* Copies the oldest result out. Blocks until there is one, even if none has been pushed yet. After a failure, the
 * frames before the one that failed can still be popped. */
YOKE_EXPORT yoke_status yoke_pipeline_pop(yoke_pipeline *pipeline, void *frame);

/* Blocks until each frame has gone as far as it can. Stores how many are still to be popped, unless to_pop is NULL. */
YOKE_EXPORT yoke_status yoke_pipeline_flush(yoke_pipeline *pipeline, uint64_t *to_pop);

/* Waits for the work that has started, and drops the other frames. NULL is fine. */
YOKE_EXPORT void yoke_pipeline_release(yoke_pipeline *pipeline);

/* ---- Task pools ---- */

typedef struct yoke_pool yoke_pool;

/* Called on the thread that ran the task, where yoke_error() and yoke_last_report() describe it. Several may run at
 * once. It cannot submit to its own pool or wait for it. `device` is where the task ran. */
typedef void (*yoke_task_fn)(void *user, yoke_status status, uint32_t device);

typedef struct yoke_task {
    uint32_t size;
    uint32_t on_every_device; /* run it once on each of the pool's devices */
    uint64_t group;           /* tasks with one group, other than 0, run in order on one device, until the next wait */
    yoke_task_fn done;
    void *user;
} yoke_task;

#define YOKE_TASK(...) (&(yoke_task){.size = sizeof(yoke_task), __VA_ARGS__})

/* On those of the context's devices that a selector picks; NULL means all. At most `capacity` tasks wait; 0 means 256.
 */
YOKE_EXPORT yoke_pool *yoke_pool_create(yoke_context *context, const char *selector, uint32_t capacity);

/* More of the context's devices, which take tasks at once. */
YOKE_EXPORT yoke_status yoke_pool_add_devices(yoke_pool *pool, const char *selector);

/* Checks a launch and queues it, for the next free device that can run it, among its own `devices`. Blocks while the
 * queue is full. `task` may be NULL. Tasks run in any order, so leave their arrays alone until they have ended. */
YOKE_EXPORT yoke_status yoke_pool_submit(yoke_pool *pool, yoke_program *program, const yoke_launch *launch,
                                         const yoke_task *task);

/* Later tasks start when all earlier ones have ended. */
YOKE_EXPORT yoke_status yoke_pool_barrier(yoke_pool *pool);

/* Both block until all tasks have ended, and give the first failure since the last wait. Releasing NULL is fine. */
YOKE_EXPORT yoke_status yoke_pool_wait(yoke_pool *pool);
YOKE_EXPORT yoke_status yoke_pool_release(yoke_pool *pool);

#ifdef __cplusplus
}
#endif

#endif
