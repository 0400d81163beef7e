/* A list of launches, repeated. Its steps are ordinary commands. The host runs ahead of those that go on a stream, and
 * once short ones have settled on one device, many rounds go as one batch. */
#include "api/event.h"
#include "base/os.h"
#include "base/sized.h"
#include "flow/steps.h"

static yoke_arg as_given(const void *user, yoke_arg given) { return (void)user, given; }

static yoke_arg swapped(const void *user, yoke_arg given) {
    const yoke_sequence *s = user;
    for (uint32_t i = 0; given.kind == YOKE_ARG_KEPT && i < 2 * s->swap_count; i++)
        if (given.as.data == s->swaps[i]) return yoke_kept(s->swaps[i ^ 1]);
    return given;
}

typedef struct runner {
    yoke_program *program;
    yoke_sequence sequence;
    uint64_t round, rounds_done; /* that have been issued, and that have ended well */
    launch **checked;            /* a round's steps */

    /* A ring of what is in flight, and how many rounds each ends. */
    struct issued {
        command *command;
        uint64_t rounds;
    } issued[STEPS_IN_FLIGHT];
    uint64_t oldest, next;

    uint64_t period;     /* rounds, after which the same arrays come again */
    job **recent;        /* the steps of the latest period, by their place in it */
    batch *batch;        /* the latest, which may be in flight */
    uint64_t next_batch; /* the earliest round for one */
    failure failure;     /* the first */
} runner;

/* Waits until only so many are in flight. Stops counting rounds at the first failure. */
static yoke_status wait_until(runner *r, uint64_t left) {
    if (r->next - r->oldest > left) command_wait(r->issued[(r->next - left - 1) % STEPS_IN_FLIGHT].command);
    for (; r->next - r->oldest > left; r->oldest++) {
        struct issued own = r->issued[r->oldest % STEPS_IN_FLIGHT];
        command_wait(own.command); /* which cannot be refused: issuing it was not */
        bool fails = !r->failure.status && failure_of_command(own.command)->status;
        if (own.command->job.launch && (fails || (!r->failure.status && r->oldest + 1 == r->next)))
            publish_report(own.command, NULL);
        if (fails) failure_raise(failure_of_command(own.command)), failure_keep(&r->failure);
        if (!r->failure.status) r->rounds_done += own.rounds;
        command_release(own.command);
    }
    return r->failure.status;
}

/* Takes over the command. */
static yoke_status issue(runner *r, command *c, uint64_t rounds, uint64_t most_in_flight) {
    if (!c) return YOKE_ERROR_MEMORY;
    c->outlook = (outlook){(r->sequence.rounds - r->round - 1) * r->sequence.step_count,
                           r->period * r->sequence.step_count, false};
    if (r->sequence.after_round) c->outlook.ahead = 0; /* it may stop at any round */
    yoke_status status = command_issue(c);
    if (status) return command_release(c), status;
    bool has_run = !c->job.batch || went_on_stream(c);
    r->issued[r->next++ % STEPS_IN_FLIGHT] = (struct issued){c, has_run ? rounds : 0};
    r->round += has_run ? rounds : 0;
    if (!went_on_stream(c) && failure_of_command(c)->status) return wait_until(r, 0);
    return r->next - r->oldest >= most_in_flight ? wait_until(r, most_in_flight / 2) : YOKE_OK;
}

static void remember(job **place, command *c) {
    if (*place) job_release(*place);
    *place = c ? &c->job : NULL;
    if (c) c->job.references++;
}

/* All of a round's steps are checked before any runs. */
static yoke_status run_round(runner *r) {
    const yoke_sequence *s = &r->sequence;
    job **recent = r->recent + r->round % r->period * s->step_count;
    yoke_status status = YOKE_OK;
    uint32_t checked = 0, i = 0;
    while (checked < s->step_count &&
           !(status = check_step(r->program, s->steps, checked, r->round % 2 ? swapped : as_given, s, NULL,
                                 &r->checked[checked])))
        checked++;
    for (; i < checked && !status; i++) {
        command *c = launch_command(r->checked[i]);
        remember(&recent[i], c);
        status = issue(r, c, i + 1 == checked, STEPS_IN_FLIGHT);
    }
    while (i < checked) launch_release(r->checked[i++]);
    return status;
}

/* How many periods one batch should hold; 0 if none is due. The last round is an ordinary one, for the report. */
static uint64_t periods_to_batch(const runner *r) {
    uint64_t steps = r->period * r->sequence.step_count;
    if (r->sequence.after_round || r->round < r->next_batch || r->round % r->period) return 0;
    uint64_t periods = (r->sequence.rounds - r->round - 1) / r->period;
    double seconds = 0;
    for (uint64_t i = 0; i < steps; i++) {
        if (!can_replay(r->recent[i], r->recent[0])) return 0;
        seconds += r->recent[i]->entry.seconds;
    }
    return seconds > LONGEST_REPLAYED * (double)steps ? 0
                                                      : MIN(divide_up(USUAL_RECORDING, steps), periods / LEAST_REPLAYS);
}

static yoke_status run_batches(runner *r, uint64_t periods) {
    if (r->batch) TRY(wait_until(r, 0));
    batch_release(r->batch);
    batch *b = r->batch = batch_create(r->recent, r->period * r->sequence.step_count, periods);
    uint64_t rounds = periods * r->period;
    yoke_status status = b ? YOKE_OK : YOKE_ERROR_MEMORY;
    for (uint64_t before = UINT64_MAX; !status && r->round != before && r->sequence.rounds - r->round > rounds;) {
        before = r->round;
        status = issue(r, batch_command(b), rounds, BATCHES_IN_FLIGHT);
    }
    r->next_batch = r->round + rounds; /* too few are left for another, or it was declined */
    return status;
}

static yoke_status run_rounds(runner *r) {
    const yoke_sequence *s = &r->sequence;
    while (r->round < s->rounds) {
        uint64_t periods = periods_to_batch(r);
        TRY(periods ? run_batches(r, periods) : run_round(r));
        if (!s->after_round) continue;
        TRY(wait_until(r, 0));
        if (s->after_round(s->user, r->round)) break;
    }
    return YOKE_OK;
}

static yoke_status run_to_end(runner *r) {
    failure own = {0};
    if (run_rounds(r) && !r->failure.status) failure_keep(&own);
    wait_until(r, 0);
    batch_release(r->batch);
    for (uint64_t i = 0; i < r->period * r->sequence.step_count; i++) remember(&r->recent[i], NULL);
    yoke_status status = failure_raise(r->failure.status ? &r->failure : &own);
    failure_clear(&own);
    failure_clear(&r->failure);
    return status;
}

yoke_status yoke_sequence_run(yoke_program *p, const yoke_sequence *given, uint64_t *rounds_done) {
    yoke_sequence s;
    if (rounds_done) *rounds_done = 0;
    if (!p) return fail_null("program");
    TRY(os_enter());
    TRY(copy_options(&s, sizeof s, given, "yoke_sequence"));
    TRY(check_unused(s.reserved, "yoke_sequence"));
    if (!s.steps || !s.step_count) return fail(YOKE_ERROR_ARGUMENT, "a sequence needs at least one step");
    for (uint64_t i = 0; i < 2ULL * s.swap_count; i++)
        if (!s.swaps || !s.swaps[i]) return fail(YOKE_ERROR_ARGUMENT, "an array of the sequence's swaps is NULL");
    runner r = {p, s, .checked = NEW(launch *, s.step_count), .period = s.swap_count ? 2 : 1};
    r.next_batch = r.period;
    r.recent = r.checked ? NEW(job *, r.period * s.step_count) : NULL;
    yoke_status status = r.recent ? run_to_end(&r) : YOKE_ERROR_MEMORY;
    mem_free(r.checked);
    mem_free(r.recent);
    if (rounds_done) *rounds_done = r.rounds_done;
    return status;
}
