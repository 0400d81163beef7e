/* Stages with a ring of kept arrays before and after each. A stage has two threads, which take frames in turn: each
 * starts its launches in the frames' order and then waits for them, so one frame moves while the other computes. */
#include "base/os.h"
#include "base/sized.h"
#include "flow/steps.h"
#include "flow/whole.h"
#include "run/selector.h"

/* A frame keeps its slot while one stage writes it and the next reads it, and each has two frames under way. */
enum { LANES = 2, SLOTS = 2 * LANES };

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
} stage;

struct yoke_pipeline {
    monitor monitor, pushing, popping;
    uint32_t stage_count, threads, busy;
    stage *stages;
    ring *rings;
    bool is_closing;
    uint64_t failed_frame; /* the earliest, else UINT64_MAX. Those before it go on */
    failure failure;
};

typedef struct frame {
    yoke_array *input, *output;
} frame;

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

static yoke_status start_frame(const stage *s, frame f, launch **launches) {
    if (s->given.function) return call_function(s, f);
    for (uint32_t i = 0; i < s->given.launch_count; i++) {
        TRY(check_step(s->given.program, s->given.launches, i, for_frame, &f, s->allowed, &launches[i]));
        confine(launches[i], s->device, s->allowed);
        launches[i]->writes_through = s->has_reserve;
        launch_start(launches[i]);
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

/* The caller holds the monitor, before and after. */
static void pass_frame(stage *s, uint64_t number) {
    yoke_pipeline *p = s->pipeline;
    unlock(&p->monitor);
    launch **launches = NEW(launch *, s->given.launch_count);
    yoke_status status = launches ? start_frame(s, frame_of(s, number), launches) : YOKE_ERROR_MEMORY;
    lock(&p->monitor);
    if (status) note_failure(s, number);
    s->started++;
    announce(&p->monitor);
    unlock(&p->monitor);
    for (uint32_t i = 0; launches && i < s->given.launch_count && launches[i]; launch_release(launches[i++]))
        if (status)
            await_end(launches[i]);
        else
            status = yoke_event_wait(launches[i]);
    mem_free(launches);
    lock(&p->monitor);
    if (status) note_failure(s, number);
    while (s->output->filled < number && !is_dropped(p, number)) await_change(&p->monitor);
    if (!is_dropped(p, number)) s->input->emptied = s->output->filled = number + 1;
}

static bool can_start(const stage *s, uint64_t number) {
    return s->started == number && number < s->input->filled && has_room(s->output, number) &&
           !is_dropped(s->pipeline, number);
}

static void serve(void *user) {
    stage *s = user;
    yoke_pipeline *p = s->pipeline;
    lock(&p->monitor);
    while (!p->is_closing) {
        if (!can_start(s, s->taken)) {
            await_work(&p->monitor);
            continue;
        }
        p->busy++;
        pass_frame(s, s->taken++);
        p->busy--;
        announce(&p->monitor);
    }
    p->threads--;
    announce(&p->monitor);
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
    return YOKE_OK;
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
    yoke_status status = YOKE_OK;
    lock(&p->monitor);
    for (uint32_t i = 0; i < LANES * p->stage_count && !status; i++)
        p->threads += !(status = pool_run(serve, &p->stages[i / LANES]));
    unlock(&p->monitor);
    return status;
}

yoke_pipeline *yoke_pipeline_create(yoke_context *c, const yoke_frame *input, const yoke_stage *stages,
                                    uint32_t count) {
    if (!c) return fail_null("context"), NULL;
    if (!input || !stages || !count)
        return fail(YOKE_ERROR_ARGUMENT, "a pipeline needs an input and at least one stage"), NULL;
    yoke_pipeline *p =
        os_enter() ? NULL : mem_zeroed(1, sizeof *p + count * sizeof(stage) + (count + 1UL) * sizeof(ring));
    if (!p) return NULL;
    p->stage_count = count;
    p->failed_frame = UINT64_MAX;
    p->stages = (stage *)(p + 1);
    p->rings = (ring *)(p->stages + count);
    if (!build_pipeline(p, c, *input, stages)) return p;
    yoke_pipeline_release(p);
    return NULL;
}

/* Copies a frame into the first ring or out of the last. */
static yoke_status transfer_frame(yoke_pipeline *p, const void *in, void *out) {
    ring *r = in ? p->rings : p->rings + p->stage_count;
    uint64_t *counter = in ? &r->filled : &r->emptied;
    lock(in ? &p->pushing : &p->popping);
    lock(&p->monitor);
    while (in ? !p->failure.status && !has_room(r, *counter) : *counter == r->filled && !is_dropped(p, *counter))
        await_change(&p->monitor);
    yoke_status status = !in && *counter < r->filled ? YOKE_OK : failure_raise(&p->failure);
    yoke_array *slot = r->slots[*counter % SLOTS];
    unlock(&p->monitor);
    if (!status) status = in ? yoke_array_write(slot, 0, slot->count, in) : yoke_array_read(slot, 0, slot->count, out);
    lock(&p->monitor);
    *counter += !status;
    announce(&p->monitor);
    unlock(&p->monitor);
    unlock(in ? &p->pushing : &p->popping);
    return status;
}

yoke_status yoke_pipeline_push(yoke_pipeline *p, const void *data) {
    if (!p) return fail_null("pipeline");
    TRY(os_enter());
    return data ? transfer_frame(p, data, NULL) : fail(YOKE_ERROR_ARGUMENT, "the frame is at NULL");
}

yoke_status yoke_pipeline_pop(yoke_pipeline *p, void *out) {
    if (!p) return fail_null("pipeline");
    TRY(os_enter());
    if (!p->rings[p->stage_count].slots[0]) return fail(YOKE_ERROR_ARGUMENT, "the last stage has no output to pop");
    return out ? transfer_frame(p, NULL, out) : fail(YOKE_ERROR_ARGUMENT, "the frame is at NULL");
}

static bool is_moving(const yoke_pipeline *p) {
    for (const stage *s = p->stages; s < p->stages + p->stage_count; s++)
        if (can_start(s, s->taken)) return true;
    return p->busy;
}

yoke_status yoke_pipeline_flush(yoke_pipeline *p, uint64_t *to_pop) {
    if (!p) return fail_null("pipeline");
    TRY(os_enter());
    const ring *last = p->rings + p->stage_count;
    lock(&p->monitor);
    while (is_moving(p)) await_change(&p->monitor);
    if (to_pop) *to_pop = last->slots[0] ? MIN(p->rings->filled, p->failed_frame) - last->emptied : 0;
    yoke_status status = failure_raise(&p->failure);
    unlock(&p->monitor);
    return status;
}

void yoke_pipeline_release(yoke_pipeline *p) {
    if (!p || os_forked()) return;
    lock(&p->monitor);
    p->is_closing = true;
    announce(&p->monitor);
    while (p->threads) await_change(&p->monitor);
    unlock(&p->monitor);
    for (uint64_t i = 0; i < SLOTS * (p->stage_count + 1UL); i++)
        yoke_array_release(p->rings[i / SLOTS].slots[i % SLOTS]);
    failure_clear(&p->failure);
    mem_free(p);
}
