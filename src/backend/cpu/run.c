/* Runs a chunk on as many threads as it is worth. Threads draw batches of steps, and each brings in more threads while
 * enough work is left, so a small chunk never leaves its caller. */
#include "backend/cpu/cpu.h"

#include "base/os.h"
#include "base/pool.h"
#include "sched/tuning.h"

enum { SCRATCH_ON_STACK = 8 << 10 };

/* On each side of local memory. A gang's idle lanes may read there, and write the same back. */
enum { LOCAL_MARGIN = WIDEST_ALIGNMENT };

/* A thread that comes too late finds no steps, and then touches nothing but this. */
typedef struct job {
    atomic_uint references, threads;
    unsigned most_threads;
    const cpu_kernel *kernel;
    const cpu_code *code;
    const dispatch *dispatch;
    native_range range;
    uint64_t steps, local_args_at, frames_at, args_at, scratch_bytes;
    uint64_t copy_bytes[MOST_OWN_COPIES], copies_at;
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
    uint64_t *args = (uint64_t *)(scratch + j->args_at), local_at = j->local_args_at;
    for (uint32_t i = 0; i <= d->arg_count; i++) {
        const binding *b = i < d->arg_count ? &d->args[i] : &d->print;
        args[i] = b->kind == BIND_LOCAL ? (uintptr_t)scratch + local_at : address_of_binding(b);
        if (b->kind == BIND_LOCAL) local_at += round_up(b->bytes, WIDEST_ALIGNMENT);
    }
    for (uint64_t i = 0, *own = args + d->arg_count + 1, at = j->copies_at; i < j->code->gang.own_copy_count; i++) {
        *own++ = (uintptr_t)scratch + at;
        *own++ = j->copy_bytes[i];
        at += round_up(j->copy_bytes[i], WIDEST_ALIGNMENT);
    }
    if (j->code->own_copies) j->code->own_copies(args, false);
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
            j->code->native->run(&j->range, args, first, first + size, scratch + LOCAL_MARGIN, frames);
        done += size;
        double now = os_now();
        each = MAX(now - start, 1e-9) / (double)size;
        start = now;
        if (done == size || size > 1) j->seconds_per_step = each;
    }
    if (done && j->code->own_copies) j->code->own_copies((uint64_t *)(scratch + j->args_at), true);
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

static uint64_t count_steps(const cpu_code *code, const dispatch *d, int i) {
    uint64_t gang = code->gang.shape.items[i], early = code->launch.premises & HAS_SMALL_IDS ? d->first[i] % gang : 0;
    return !d->count[i]               ? 0
           : code->native->has_groups ? divide_up(d->count[i], d->local[i])
                                      : divide_up(early + d->count[i], gang);
}

static void lay_out_copies(job *j, double atomics) {
    j->scratch_bytes = j->copies_at = round_up(j->scratch_bytes, WIDEST_ALIGNMENT);
    for (unsigned i = 0; i < j->code->gang.own_copy_count; i++) {
        struct own_copy own = j->code->gang.own_copies[i];
        uint64_t elements = j->dispatch->args[own.param].bytes / own.element_bytes,
                 bytes = elements * own.element_bytes;
        bool pays = bytes <= MOST_OWN_COPY_BYTES && (double)(elements * j->most_threads) <= atomics;
        j->copy_bytes[i] = own.reach ? own.reach : pays ? bytes : 0;
        j->scratch_bytes += round_up(j->copy_bytes[i], WIDEST_ALIGNMENT);
    }
}

static void lay_out(job *j, const dispatch *d) {
    const native_kernel *code = j->code->native;
    uint64_t frames = 1;
    j->range.dimensions = d->dimensions;
    j->steps = 1;
    for (int i = 0; i < 3; i++) {
        j->range.first[i] = d->first[i];
        j->range.count[i] = d->count[i];
        j->range.local[i] = d->local[i];
        j->range.global[i] = d->global[i];
        j->range.offset[i] = d->offset[i];
        j->range.groups[i] = d->global[i] / d->local[i];
        j->steps *= count_steps(j->code, d, i);
        if (code->has_barriers) frames *= divide_up(d->local[i], j->code->gang.shape.items[i]);
    }
    j->local_args_at = LOCAL_MARGIN + round_up(j->code->local_bytes, WIDEST_ALIGNMENT);
    j->frames_at = j->local_args_at + LOCAL_MARGIN;
    for (uint32_t i = 0; i < d->arg_count; i++)
        if (d->args[i].kind == BIND_LOCAL) j->frames_at += round_up(d->args[i].bytes, WIDEST_ALIGNMENT);
    j->args_at = j->frames_at + round_up(frames * code->frame_bytes, sizeof(uint64_t));
    j->scratch_bytes = j->args_at + (d->arg_count + 1 + 2UL * j->code->gang.own_copy_count) * sizeof(uint64_t);
}

yoke_status cpu_run(cpu_kernel *kernel, const dispatch *d) {
    cpu_class *known = NULL;
    const cpu_code *code = NULL;
    TRY(cpu_choose_code(kernel, d, &known, &code));
    job *j = NEW(job, 1);
    if (!j) return YOKE_ERROR_MEMORY;
    unsigned threads = kernel->driver->threads;
    *j = (job){1, 1, threads - MIN(d->cores_taken, threads - 1), kernel, code, d, .steps = 0};
    lay_out(j, d);
    double items = (double)(d->count[0] * d->count[1] * d->count[2]), items_per_step = items / (double)MAX(j->steps, 1);
    lay_out_copies(j, items * MAX(1, known->seconds_per_item / SECONDS_AN_ATOMIC));
    j->seconds_per_step = known->seconds_per_item * items_per_step;
    double start = os_now();
    bool ran = take_part_with_scratch(j);
    if (ran && j->steps) {
        await_flag(&j->monitor, &j->has_ended);
        known->seconds_per_item = j->seconds_per_step / items_per_step;
        cpu_note_time(kernel, known, code, os_now() - start, items);
    }
    release_job(j);
    return ran ? YOKE_OK : YOKE_ERROR_MEMORY;
}
