/* Runs a chunk on as many threads as it is worth. Threads draw batches of steps, and each brings in more threads while
 * enough work is left, so a small chunk never leaves its caller. */
#include "backend/cpu/cpu.h"

#include "base/os.h"
#include "base/pool.h"
#include "sched/tuning.h"

enum { SCRATCH_ON_STACK = 8 << 10 };

/* A thread that comes too late finds no steps, and then touches nothing but this. */
typedef struct job {
    atomic_uint references, threads;
    unsigned most_threads;
    const cpu_kernel *kernel;
    const dispatch *dispatch;
    native_range range;
    uint64_t steps, local_bytes, frames_at, args_at, scratch_bytes;
    _Atomic double seconds_per_step; /* 0: not known */
    monitor monitor;
    atomic_bool has_ended;
    _Atomic uint64_t next, done;
} job;

static void release_job(job *j) {
    if (!--j->references) mem_free(j);
}

static void bind(const job *j, char *scratch) {
    const dispatch *d = j->dispatch;
    uint64_t *args = (uint64_t *)(scratch + j->args_at), local_at = j->local_bytes;
    for (uint32_t i = 0; i <= d->arg_count; i++) {
        const binding *b = i < d->arg_count ? &d->args[i] : &d->print;
        args[i] = b->kind == BIND_LOCAL ? (uintptr_t)scratch + local_at : address_of_binding(b);
        if (b->kind == BIND_LOCAL) local_at += round_up(b->bytes, WIDEST_ALIGNMENT);
    }
}

static void help(void *user);

static void recruit(job *j, uint64_t left, double each) {
    for (int turn = 0; turn < 2; turn++) {
        unsigned threads = j->threads;
        bool is_worth = !each || (double)left * each > WORTH_A_THREAD * (threads + 1);
        if (threads >= j->most_threads || left < threads || !is_worth ||
            !atomic_compare_exchange_strong(&j->threads, &threads, threads + 1))
            return;
        j->references++;
        if (!pool_help(help, j, j->most_threads)) j->references--;
    }
}

/* Cheap steps may be followed by dear ones, so a batch is a small part of what is left, and grows only slowly. */
static uint64_t batch_size(const job *j, double each, uint64_t previous) {
    if (!each) return 1;
    uint64_t next = j->next;
    double left = (double)(j->steps - MIN(next, j->steps)),
           size = MIN(left / (4.0 * j->most_threads), USUAL_BATCH / each);
    if (previous) size = MIN(size, 8.0 * (double)previous);
    return (uint64_t)MAX(size, MIN(SHORTEST_BATCH / each, (double)divide_up(j->steps, j->most_threads))) + 1;
}

static void take_part(job *j, char *scratch) {
    float_state theirs = os_default_floats();
    double each = j->seconds_per_step, start = os_now();
    uint64_t done = 0;
    for (uint64_t size = 0, first; (first = atomic_fetch_add(&j->next, size = batch_size(j, each, size))) < j->steps;) {
        size = MIN(size, j->steps - first);
        if (j->threads < j->most_threads) recruit(j, j->steps - first - size, each);
        if (!done) bind(j, scratch);
        void *args = scratch + j->args_at, *frames = scratch + j->frames_at;
        if (j->kernel->function)
            run_items(j->kernel->function, &j->range, args, first, first + size, frames);
        else
            j->kernel->code->run(&j->range, args, first, first + size, scratch, frames);
        done += size;
        double now = os_now();
        each = MAX(now - start, 1e-9) / (double)size;
        start = now;
        if (done == size || size > 1) j->seconds_per_step = each;
    }
    os_restore_floats(theirs);
    if (done && atomic_fetch_add(&j->done, done) + done == j->steps) raise_flag(&j->monitor, &j->has_ended);
}

static bool take_part_with_scratch(job *j) {
    _Alignas(WIDEST_ALIGNMENT) char small[SCRATCH_ON_STACK];
    char *large = j->scratch_bytes > sizeof small ? mem_aligned(j->scratch_bytes) : NULL;
    if (j->scratch_bytes > sizeof small && !large) return false;
    take_part(j, large ? large : small);
    mem_free(large);
    return true;
}

static void help(void *user) {
    take_part_with_scratch(user);
    release_job(user);
}

static void lay_out(job *j, const cpu_kernel *k, const dispatch *d) {
    const native_kernel *code = k->code;
    j->range.dimensions = d->dimensions;
    j->steps = 1;
    for (int i = 0; i < 3; i++) {
        j->range.first[i] = d->first[i];
        j->range.count[i] = d->count[i];
        j->range.local[i] = d->local[i];
        j->range.global[i] = d->global[i];
        j->range.offset[i] = d->offset[i];
        j->range.groups[i] = d->global[i] / d->local[i];
        j->steps *= divide_up(d->count[i], code->has_groups ? d->local[i] : i ? 1 : code->gang_items);
    }
    j->frames_at = j->local_bytes = round_up(k->base.local_bytes, WIDEST_ALIGNMENT);
    for (uint32_t i = 0; i < d->arg_count; i++)
        if (d->args[i].kind == BIND_LOCAL) j->frames_at += round_up(d->args[i].bytes, WIDEST_ALIGNMENT);
    uint64_t frames = code->has_barriers ? divide_up(d->local[0], code->gang_items) * d->local[1] * d->local[2] : 1;
    j->args_at = j->frames_at + round_up(frames * code->frame_bytes, sizeof(uint64_t));
    j->scratch_bytes = j->args_at + (d->arg_count + 1) * sizeof(uint64_t);
}

yoke_status cpu_run(const cpu_driver *device, cpu_kernel *kernel, const dispatch *d) {
    job *j = NEW(job, 1);
    if (!j) return YOKE_ERROR_MEMORY;
    *j = (job){1, 1, device->threads - MIN(d->cores_taken, device->threads - 1), kernel, d, .steps = 0};
    lay_out(j, kernel, d);
    double items_per_step = (double)(d->count[0] * d->count[1] * d->count[2]) / (double)MAX(j->steps, 1);
    j->seconds_per_step = kernel->seconds_per_item * items_per_step;
    bool ran = take_part_with_scratch(j);
    if (ran && j->steps) {
        await_flag(&j->monitor, &j->has_ended);
        kernel->seconds_per_item = j->seconds_per_step / items_per_step;
    }
    release_job(j);
    return ran ? YOKE_OK : YOKE_ERROR_MEMORY;
}
