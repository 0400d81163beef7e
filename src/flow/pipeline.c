/* Stages with a ring of kept arrays before and after each. A stage has two frames under way, each as a task that starts
 * its launches in the frames' order and then waits for them, so one frame moves while the other computes. A task waits
 * only for tasks that have begun, so any number of threads will do. */
#include "api/array.h"
#include "base/os.h"
#include "base/sized.h"
#include "device/selector.h"
#include "flow/steps.h"
#include "flow/whole.h"

/* A frame keeps its slot while one stage writes it and the next reads it. */
enum { SLOTS = 2 * FRAMES_PER_STAGE };

typedef struct ring {
    yoke_array *slots[SLOTS]; /* NULL after a last stage with no output */
    uint64_t filled, emptied; /* frames */
} ring;

typedef struct stage {
    yoke_pipeline *pipeline;
    yoke_stage given;
    ring *input, *output;
    bool allowed[MOST_DEVICES];
    uint32_t device;
    bool has_reserve;        /* another device could take over */
    uint64_t taken, started; /* frames */
    unsigned under_way;
    queued_task task; /* for frame `started`, once that is taken */
} stage;

struct yoke_pipeline {
    monitor monitor;
    task_queue *tasks;
    bool is_pushing, is_popping;
    uint32_t stage_count, busy;
    stage *stages;
    ring *rings;
    bool is_closing;
    uint64_t failed_frame; /* the earliest, else UINT64_MAX. Those before it go on */
    failure failure;
};

typedef struct frame {
    yoke_array *input, *output;
} frame;

/* The pipeline whose frame this thread is passing. */
static _Thread_local const yoke_pipeline *serving;

yoke_arg yoke_arg_stage_input(void) { return (yoke_arg){.kind = YOKE_ARG_STAGE_INPUT}; }
yoke_arg yoke_arg_stage_output(void) { return (yoke_arg){.kind = YOKE_ARG_STAGE_OUTPUT}; }

static yoke_arg for_frame(const void *user, yoke_arg given) {
    const frame *f = user;
    if (given.kind == YOKE_ARG_STAGE_INPUT) return yoke_kept(f->input);
    return given.kind == YOKE_ARG_STAGE_OUTPUT && f->output ? yoke_kept(f->output) : given;
}

static frame frame_of(const stage *s, uint64_t number) {
    return (frame){s->input->slots[number % SLOTS], s->output->slots[number % SLOTS]};
}
static bool has_room(const ring *r, uint64_t number) { return !r->slots[0] || number < r->emptied + SLOTS; }
static bool is_dropped(const yoke_pipeline *p, uint64_t number) { return p->is_closing || number >= p->failed_frame; }

static yoke_status call_function(const stage *s, frame f) {
    const void *in = yoke_array_view(f.input, 0, f.input->count, YOKE_READ);
    void *out = in && f.output ? yoke_array_view(f.output, 0, f.output->count, YOKE_WRITE) : NULL;
    if (!in || (f.output && !out)) return yoke_error_status();
    int code = s->given.function(s->given.user, in, out);
    return code ? fail(YOKE_ERROR_CANCELLED, "its function returned %d", code) : YOKE_OK;
}

static yoke_status start_frame(const stage *s, frame f, command **launches) {
    if (s->given.function) return call_function(s, f);
    for (uint32_t i = 0; i < s->given.launch_count; i++) {
        launch *l;
        TRY(check_step(s->given.program, s->given.launches, i, for_frame, &f, s->allowed, &l));
        launch_confine(l, s->device, s->allowed, s->has_reserve);
        command *c = launch_command(l);
        if (c) c->flow = s->pipeline;
        if (!(launches[i] = start_with_event(c))) return yoke_error_status();
    }
    return YOKE_OK;
}

static void note_failure(const stage *s, uint64_t number) {
    yoke_pipeline *p = s->pipeline;
    if (number >= p->failed_frame) return;
    p->failed_frame = number;
    failure_clear(&p->failure);
    fail(yoke_error_status(), "stage %d failed on frame %" PRIu64 ": %s", (int)(s - p->stages), number, yoke_error());
    failure_keep(&p->failure);
}

static void pass_frame(void *user);

/* After any change: begins the frames that can begin, and wakes whoever waits. The caller holds the monitor. */
static void advance(yoke_pipeline *p) {
    for (stage *s = p->stages; s < p->stages + p->stage_count; s++) {
        uint64_t number = s->taken;
        if (s->started < number || s->under_way == FRAMES_PER_STAGE || number >= s->input->filled ||
            !has_room(s->output, number) || is_dropped(p, number))
            continue;
        s->task = (queued_task){.run = pass_frame, .user = s};
        if (task_post(p->tasks, &s->task))
            note_failure(s, number);
        else
            s->taken++, s->under_way++, p->busy++;
    }
    announce(&p->monitor);
}

/* Each is waited for, even after a failure. Returns the first. */
static yoke_status await_frame(const stage *s, command **launches) {
    failure first = {0};
    for (uint32_t i = 0; launches && i < s->given.launch_count && launches[i]; i++) {
        if (yoke_event_wait(launches[i])) failure_keep(&first);
        yoke_event_release(launches[i]);
    }
    yoke_status status = failure_raise(&first);
    failure_clear(&first);
    return status;
}

static void pass_frame(void *user) {
    stage *s = user;
    yoke_pipeline *p = s->pipeline;
    uint64_t number = s->started;
    serving = p;
    command **launches = NEW(command *, s->given.launch_count);
    yoke_status status = launches ? start_frame(s, frame_of(s, number), launches) : YOKE_ERROR_MEMORY;
    lock(&p->monitor);
    if (status) note_failure(s, number);
    s->started++;
    advance(p);
    unlock(&p->monitor);
    status = await_frame(s, launches);
    mem_free(launches);
    serving = NULL;
    lock(&p->monitor);
    if (status) note_failure(s, number);
    while (s->output->filled < number && !is_dropped(p, number)) await_change(&p->monitor);
    if (!is_dropped(p, number)) s->input->emptied = s->output->filled = number + 1;
    s->under_way--;
    p->busy--;
    advance(p);
    unlock(&p->monitor);
}

static yoke_status make_ring(yoke_context *c, yoke_frame shape, ring *r) {
    for (int i = 0; i < SLOTS; i++)
        if (!(r->slots[i] = yoke_array_create(c, shape.count, (yoke_type)shape.type, shape.element_size)))
            return yoke_error_status();
    return YOKE_OK;
}

/* Checks the stage's launches, and counts those that each device can run. */
static yoke_status check_launches(const yoke_context *c, const stage *s, uint32_t *runnable) {
    const yoke_stage *g = &s->given;
    if (g->program && g->program->context != c)
        return fail(YOKE_ERROR_ARGUMENT, "its program belongs to another context");
    frame first = frame_of(s, 0);
    for (uint32_t i = 0; i < g->launch_count; i++) {
        launch *l;
        TRY(check_step(g->program, g->launches, i, for_frame, &first, s->allowed, &l));
        yoke_status status = check_whole(l, "stage");
        for (uint32_t d = 0; !status && d < c->device_count; d++) runnable[d] += s->allowed[d] && can_run_on(l, d);
        launch_release(l);
        TRY(status);
    }
    return YOKE_OK;
}

/* Among the devices that can run the most of its launches, the one with the fewest stages for its strength. */
static void choose_device(const yoke_context *c, stage *s, const uint32_t *runnable) {
    uint32_t most = 0;
    double best = -1;
    for (uint32_t i = 0; i < c->device_count; i++) most = MAX(most, runnable[i]);
    for (uint32_t i = 0; i < c->device_count; i++) {
        double stages = 1;
        for (const stage *other = s->pipeline->stages; other < s; other++)
            stages += !other->given.function && other->device == i;
        if (!s->allowed[i] || runnable[i] < most || nominal_strength(&c->devices[i]) / stages <= best) continue;
        best = nominal_strength(&c->devices[i]) / stages;
        s->device = i;
    }
}

/* What the caller has written may be on one device alone. If some of it is spoiled, the first frame says so. */
static yoke_status save_state(const stage *s) {
    for (uint32_t i = 0; i < s->given.launch_count; i++) {
        yoke_launch step;
        TRY(read_step(s->given.launches, i, &step));
        for (const yoke_arg *arg = step.args; arg && arg < step.args + step.arg_count; arg++) {
            yoke_array *kept = kept_array_of(*arg);
            if (kept && !yoke_array_view(kept, 0, yoke_array_count(kept), YOKE_READ) &&
                yoke_error_status() == YOKE_ERROR_MEMORY)
                return YOKE_ERROR_MEMORY;
        }
    }
    return YOKE_OK;
}

static yoke_status add_stage(yoke_context *c, stage *s, bool is_last) {
    const yoke_stage *g = &s->given;
    if (!g->function == !(g->launches && g->launch_count))
        return fail(YOKE_ERROR_ARGUMENT, "it needs either launches or a function");
    if (!g->output.count && !is_last) return fail(YOKE_ERROR_ARGUMENT, "only the last stage may have no output");
    TRY(check_unused(g->output.reserved, "yoke_frame"));
    if (g->output.count) TRY(make_ring(c, g->output, s->output));
    if (g->function) return YOKE_OK;
    uint32_t runnable[MOST_DEVICES] = {0};
    TRY(select_within(g->device ? g->device : "all", c, s->allowed));
    TRY(check_launches(c, s, runnable));
    choose_device(c, s, runnable);
    for (uint32_t i = 0; i < c->device_count; i++) s->has_reserve |= i != s->device && runnable[i] == g->launch_count;
    return s->has_reserve ? save_state(s) : YOKE_OK;
}

static yoke_status build_pipeline(yoke_pipeline *p, yoke_context *c, yoke_frame input, const yoke_stage *stages) {
    if (check_unused(input.reserved, "yoke_frame") || make_ring(c, input, &p->rings[0]))
        return fail(yoke_error_status(), "the input frame: %s", yoke_error());
    for (uint32_t i = 0; i < p->stage_count; i++) {
        stage *s = &p->stages[i];
        *s = (stage){p, .input = &p->rings[i], .output = &p->rings[i + 1]};
        TRY(copy_options(&s->given, sizeof s->given, (const char *)stages + (size_t)i * stages->size, "yoke_stage"));
        if (add_stage(c, s, i + 1 == p->stage_count)) return fail(yoke_error_status(), "stage %u: %s", i, yoke_error());
    }
    p->tasks = task_queue_create(FRAMES_PER_STAGE * (c->device_count + os_cores()));
    return p->tasks ? YOKE_OK : YOKE_ERROR_MEMORY;
}

yoke_pipeline *yoke_pipeline_create(yoke_context *c, const yoke_frame *input, const yoke_stage *stages,
                                    uint32_t count) {
    if (!c) return fail_null("context"), NULL;
    if (!input || !stages || !count)
        return fail(YOKE_ERROR_ARGUMENT, "a pipeline needs an input and at least one stage"), NULL;
    yoke_pipeline *p =
        os_enter() ? NULL : mem_zeroed(1, sizeof *p + count * sizeof(stage) + (count + 1ULL) * sizeof(ring));
    if (!p) return NULL;
    p->monitor.rank = RANK_FLOW;
    p->stage_count = count;
    p->failed_frame = UINT64_MAX;
    p->stages = (stage *)(p + 1);
    p->rings = (ring *)(p->stages + count);
    if (!build_pipeline(p, c, *input, stages)) return p;
    yoke_pipeline_release(p);
    return NULL;
}

static yoke_status check_caller(const yoke_pipeline *p) {
    if (!p) return fail_null("pipeline");
    return check_may_wait(p, "pipeline");
}

static yoke_status refuse_own_stage(void) {
    return fail(YOKE_ERROR_ARGUMENT, "a stage's function cannot wait for its own pipeline");
}

static bool must_wait(const yoke_pipeline *p, bool pushes) {
    const ring *r = pushes ? p->rings : p->rings + p->stage_count;
    if (pushes) return p->is_pushing || (!p->failure.status && !has_room(r, r->filled));
    return p->is_popping || (r->emptied == r->filled && !is_dropped(p, r->emptied));
}

/* A frame goes in by the host's copy, so that it outlives any device. */
static yoke_status copy_in(yoke_array *slot, const void *in) {
    char *to = yoke_array_view(slot, 0, slot->count, YOKE_WRITE);
    if (to) copy_on_host(to, 0, in, 0, (int64_t)(slot->count * slot->element_size), 1);
    return to ? YOKE_OK : yoke_error_status();
}

/* Copies a frame into the first ring or out of the last. */
static yoke_status transfer_frame(yoke_pipeline *p, const void *in, void *out) {
    ring *r = in ? p->rings : p->rings + p->stage_count;
    uint64_t *counter = in ? &r->filled : &r->emptied;
    bool *is_busy = in ? &p->is_pushing : &p->is_popping;
    lock(&p->monitor);
    while (must_wait(p, in)) {
        if (serving == p) return unlock(&p->monitor), refuse_own_stage();
        await_change(&p->monitor);
    }
    yoke_status status = !in && *counter < r->filled ? YOKE_OK : failure_raise(&p->failure);
    yoke_array *slot = r->slots[*counter % SLOTS];
    *is_busy = true;
    unlock(&p->monitor);
    if (!status) status = in ? copy_in(slot, in) : yoke_array_read(slot, 0, slot->count, out);
    lock(&p->monitor);
    *is_busy = false;
    *counter += !status;
    advance(p);
    unlock(&p->monitor);
    return status;
}

yoke_status yoke_pipeline_push(yoke_pipeline *p, const void *data) {
    TRY(check_caller(p));
    return data ? transfer_frame(p, data, NULL) : fail(YOKE_ERROR_ARGUMENT, "the frame is at NULL");
}

yoke_status yoke_pipeline_pop(yoke_pipeline *p, void *out) {
    TRY(check_caller(p));
    if (!p->rings[p->stage_count].slots[0]) return fail(YOKE_ERROR_ARGUMENT, "the last stage has no output to pop");
    return out ? transfer_frame(p, NULL, out) : fail(YOKE_ERROR_ARGUMENT, "the frame is at NULL");
}

yoke_status yoke_pipeline_flush(yoke_pipeline *p, uint64_t *to_pop) {
    TRY(check_caller(p));
    if (serving == p) return refuse_own_stage();
    const ring *last = p->rings + p->stage_count;
    lock(&p->monitor);
    while (p->busy) await_change(&p->monitor);
    if (to_pop) *to_pop = last->slots[0] ? MIN(p->rings->filled, p->failed_frame) - last->emptied : 0;
    yoke_status status = failure_raise(&p->failure);
    unlock(&p->monitor);
    return status;
}

void yoke_pipeline_release(yoke_pipeline *p) {
    if (!p || os_lost_threads() || check_caller(p) || (serving == p && refuse_own_stage())) return;
    lock(&p->monitor);
    p->is_closing = true;
    announce(&p->monitor);
    while (p->busy) await_change(&p->monitor);
    unlock(&p->monitor);
    for (uint64_t i = 0; i < SLOTS * (p->stage_count + 1ULL); i++)
        yoke_array_release(p->rings[i / SLOTS].slots[i % SLOTS]);
    task_queue_release(p->tasks);
    failure_clear(&p->failure);
    mem_free(p);
}
