/* Runs a chunk on as many threads as it is worth. Each draws batches of steps from a slice of its own, and then from
 * the others'. The caller brings in those that are awake. Each then wakes more while enough work is left, so a small
 * chunk never leaves its caller. */
#include "backend/cpu/cpu.h"

#include "base/os.h"
#include "base/pool.h"
#include "sched/tuning.h"

enum { SCRATCH_ON_STACK = 8 << 10 };

/* On each side of local memory. A gang's idle lanes may read there, and write the same back. */
enum { LOCAL_MARGIN = WIDEST_ALIGNMENT };

static _Atomic double last_end; /* of a chunk that could have had several threads */
static atomic_uint latecomers;  /* called and not yet begun: the cores may be busy with something else */

/* A thread goes back to the slice that it had last time, whose data may still be in its cache. The caller's is 0. */
typedef struct slice {
    _Atomic uint64_t next;
    uint64_t end;
    atomic_bool is_taken;
    char apart[WIDEST_ALIGNMENT]; /* from the next one's cache line */
} slice;

/* A thread that comes too late finds no steps, and then touches nothing but this. */
typedef struct job {
    atomic_uint threads;
    unsigned most_threads, slice_count;
    const cpu_kernel *kernel;
    const cpu_code *code;
    const dispatch *dispatch;
    native_range range;
    uint64_t steps, local_args_at, frames_at, args_at, scratch_bytes;
    uint64_t copy_bytes[MOST_OWN_COPIES], copies_at;
    double worth_a_thread;
    monitor monitor;
    atomic_bool has_ended;

    char apart[WIDEST_ALIGNMENT]; /* each thread writes these as it leaves, while others still read the above */
    atomic_uint references;
    _Atomic double seconds_per_step; /* 0: not known */
    _Atomic uint64_t done;
    char after[WIDEST_ALIGNMENT];
    slice slices[];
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
    if (j->code->own_copies) j->code->own_copies(args, false, scratch + j->frames_at);
}

static void help(void *user);

static void help_late(void *user) {
    latecomers--;
    help(user);
}

static void recruit(job *j, uint64_t left, double each) {
    for (int turn = 0; turn < 2; turn++) {
        unsigned threads = j->threads;
        bool is_worth = !each || (double)left * each > j->worth_a_thread * (threads + 1);
        if (threads >= j->most_threads || left < threads || !is_worth ||
            !atomic_compare_exchange_strong(&j->threads, &threads, threads + 1))
            return;
        j->references++;
        latecomers++;
        if (pool_help(help_late, j, j->most_threads)) continue;
        j->references--;
        latecomers--;
    }
}

/* Cheap steps may be followed by dear ones, so a batch is a small part of what is left, and grows only slowly. */
static uint64_t batch_size(const job *j, uint64_t left, double each, uint64_t previous) {
    if (!each) return 1;
    double size = MIN((double)left * j->slice_count / (4.0 * j->most_threads), USUAL_BATCH / each);
    if (previous) size = MIN(size, 8.0 * (double)previous);
    return (uint64_t)MAX(size, MIN(SHORTEST_BATCH / each, (double)divide_up(j->steps, j->most_threads))) + 1;
}

static void run_steps(const job *j, char *scratch, uint64_t first, uint64_t end) {
    void *args = scratch + j->args_at, *frames = scratch + j->frames_at;
    if (j->kernel->function)
        run_items(j->kernel->function, &j->range, args, first, end, frames);
    else
        j->code->native->run(&j->range, args, first, end, scratch + LOCAL_MARGIN, frames);
}

static void unbind(const job *j, char *scratch) {
    if (j->code->own_copies) j->code->own_copies((uint64_t *)(scratch + j->args_at), true, scratch + j->frames_at);
}

static void run_alone(job *j, char *scratch, unsigned own) {
    (void)own;
    bind(j, scratch);
    run_steps(j, scratch, 0, j->steps);
    unbind(j, scratch);
}

static void take_part(job *j, char *scratch, unsigned own) {
    double each = j->seconds_per_step, began = os_now(), start = began;
    uint64_t done = 0, size = 0;
    for (unsigned i = 0; i < j->slice_count; i++) {
        slice *s = &j->slices[(own + i) % j->slice_count];
        for (uint64_t first; (first = s->next) < s->end;) {
            first = atomic_fetch_add(&s->next, size = batch_size(j, s->end - first, each, size));
            if (first >= s->end) break;
            size = MIN(size, s->end - first);
            if (j->threads < j->most_threads) recruit(j, j->steps - MIN(done * j->threads + size, j->steps), each);
            if (!done) bind(j, scratch);
            run_steps(j, scratch, first, first + size);
            done += size;
            double now = os_now();
            each = MAX(now - start, 1e-9) / (double)size;
            start = now;
            if (!j->seconds_per_step) j->seconds_per_step = each;
        }
    }
    if (!done) return;
    j->seconds_per_step = MAX(start - began, 1e-9) / (double)done;
    unbind(j, scratch);
    if (atomic_fetch_add(&j->done, done) + done == j->steps) raise_flag(&j->monitor, &j->has_ended);
}

static bool with_scratch(void (*work)(job *j, char *scratch, unsigned own), job *j, unsigned own) {
    _Alignas(WIDEST_ALIGNMENT) char small[SCRATCH_ON_STACK];
    char *large = j->scratch_bytes > sizeof small ? mem_aligned(j->scratch_bytes) : NULL;
    if (j->scratch_bytes > sizeof small && !large) return false;
    float_state theirs = os_default_floats();
    work(j, large ? large : small, own);
    os_restore_floats(theirs);
    mem_free(large);
    return true;
}

static void help(void *user) {
    static _Thread_local unsigned own;
    job *j = user;
    own %= j->slice_count;
    for (unsigned i = 0; i < j->slice_count && atomic_exchange(&j->slices[own].is_taken, true); i++)
        own = (own + 1) % j->slice_count;
    with_scratch(take_part, j, own);
    release_job(j);
}

static void recruit_awake(job *j, unsigned wanted) {
    j->threads += wanted;
    j->references += wanted;
    unsigned missing = wanted - pool_help_at_once(help, j, wanted);
    if (!missing) return;
    j->threads -= missing;
    j->references -= missing;
}

static void lead(job *j, char *scratch, unsigned own) {
    if (j->slice_count > 1) recruit_awake(j, j->slice_count - 1);
    take_part(j, scratch, own);
}

/* Sets the plan's seconds_per_step to what the threads saw. */
static bool run_together(job *plan, double start) {
    double worth = start - last_end < SERIES_GAP && !latecomers ? WORTH_AN_AWAKE_THREAD : WORTH_A_THREAD;
    double each = plan->seconds_per_step, most = MIN((double)plan->steps, (double)plan->most_threads);
    unsigned count = (unsigned)(each ? MAX(MIN((double)plan->steps * each / worth, most), 1) : most);
    job *j = (job *)NEW(char, sizeof(job) + count * sizeof(slice));
    if (!j) return false;
    *j = *plan;
    j->worth_a_thread = worth, j->slice_count = count;
    for (uint64_t i = 0, size = divide_up(j->steps, count); i < count; i++)
        j->slices[i] = (slice){i * size, MIN((i + 1) * size, j->steps), .is_taken = !i};
    bool ran = with_scratch(lead, j, 0);
    if (ran) await_flag(&j->monitor, &j->has_ended);
    plan->seconds_per_step = j->seconds_per_step;
    release_job(j);
    return ran;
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
    j->frames_at = j->local_args_at + LOCAL_MARGIN + round_up(j->code->bytes_below_frames, WIDEST_ALIGNMENT);
    for (uint32_t i = 0; i < d->arg_count; i++)
        if (d->args[i].kind == BIND_LOCAL) j->frames_at += round_up(d->args[i].bytes, WIDEST_ALIGNMENT);
    j->args_at = j->frames_at + round_up(frames * code->frame_bytes, sizeof(uint64_t));
    j->scratch_bytes = j->args_at + (d->arg_count + 1 + 2ULL * j->code->gang.own_copy_count) * sizeof(uint64_t);
}

yoke_status cpu_run(cpu_kernel *kernel, const dispatch *d) {
    cpu_class *known = NULL;
    const cpu_code *code = NULL;
    TRY(cpu_choose_code(kernel, d, &known, &code));
    unsigned threads = kernel->driver->threads;
    job j = {1, threads - MIN(d->cores_taken, threads - 1), .kernel = kernel, code, d, .references = 1};
    lay_out(&j, d);
    if (!j.steps) return YOKE_OK;
    double items = (double)(d->count[0] * d->count[1] * d->count[2]), items_per_step = items / (double)j.steps;
    lay_out_copies(&j, items * MAX(1, known->seconds_per_item / SECONDS_AN_ATOMIC));
    j.seconds_per_step = known->seconds_per_item * items_per_step;
    /* With no idea at all, even a tiny launch would start threads. */
    if (!j.seconds_per_step && code->gang.is_light) j.seconds_per_step = items_per_step / LOOPLESS_RATE;
    double start = os_now();
    bool is_alone = j.most_threads == 1;
    if (!(is_alone ? with_scratch(run_alone, &j, 0) : run_together(&j, start))) return YOKE_ERROR_MEMORY;
    double end = os_now();
    if (!is_alone) last_end = end;
    known->seconds_per_item = is_alone ? (end - start) / items : j.seconds_per_step / items_per_step;
    cpu_note_time(kernel, known, code, end - start, items);
    return YOKE_OK;
}
