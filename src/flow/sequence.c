/* A list of launches, repeated. Its steps are ordinary commands. The host runs ahead of those that go on a stream, and
 * once short ones have settled on one device, many rounds go as one batch. Large ones may go as chains. */
#include "flow/runner.h"

#include "base/os.h"
#include "base/sized.h"
#include "flow/steps.h"

/* Waits until only so many are in flight. Stops counting rounds at the first failure. */
static yoke_status wait_until(runner *r, uint64_t left) {
    if (r->next - r->oldest > left) command_wait(r->issued[(r->next - left - 1) % STEPS_IN_FLIGHT].command);
    for (; r->next - r->oldest > left; r->oldest++) {
        struct issued own = r->issued[r->oldest % STEPS_IN_FLIGHT];
        command_wait(own.command); /* which cannot be refused: issuing it was not */
        bool fails = !r->failure.status && failure_of_command(own.command)->status;
        if (own.command->job.launch && (fails || (!r->failure.status && r->oldest + 1 == r->next)))
            publish_last_step(own.command, notes_of(r));
        if (fails) failure_raise(failure_of_command(own.command)), failure_keep(&r->failure);
        if (!r->failure.status) r->rounds_done += own.rounds, r->steps_done = own.step;
        command_release(own.command);
    }
    return r->failure.status;
}

/* Both take over the command. */
static yoke_status add_issued(runner *r, command *c, uint64_t rounds, uint64_t most_in_flight) {
    r->issued[r->next++ % STEPS_IN_FLIGHT] = (struct issued){c, rounds, r->step};
    r->round += rounds;
    if (!went_on_stream(c) && failure_of_command(c)->status) return wait_until(r, 0);
    return r->next - r->oldest >= most_in_flight ? wait_until(r, most_in_flight / 2) : YOKE_OK;
}

static yoke_status issue(runner *r, command *c, uint64_t rounds, uint64_t most_in_flight) {
    if (!c) return YOKE_ERROR_MEMORY;
    c->outlook = (outlook){(r->end - r->round - 1) * r->step_count, r->period * r->step_count, 0};
    yoke_status status = command_issue(c);
    if (status) return command_release(c), status;
    return add_issued(r, c, !c->job.batch || went_on_stream(c) ? rounds : 0, most_in_flight);
}

static void remember(job **place, command *c) {
    if (*place) job_release(*place);
    *place = c ? &c->job : NULL;
    if (c) c->job.references++;
}

static void forget_recent(runner *r) {
    for (uint64_t i = 0; i < r->period * r->step_count; i++) remember(&r->recent[i], NULL);
    r->next_batch = r->round + 2 * r->period;
}

/* Takes over the chain. If no device can begin it, its steps are still to run. */
static yoke_status run_chain(runner *r, launch *chain, bool *has_run) {
    yoke_status status = scratch_prepare(&r->scratch, chain);
    command *c = status ? NULL : launch_command(chain);
    if (!c) return status ? (launch_release(chain), status) : YOKE_ERROR_MEMORY;
    if ((status = command_issue(c))) return command_release(c), status;
    const outcome *o = &c->job.outcome;
    if (!(*has_run = !o->failure.status || o->has_begun || o->failure.status == YOKE_ERROR_CANCELLED)) {
        refuse_chain(r, chain, failure_text(&o->failure));
        return command_release(c), YOKE_OK;
    }
    uint64_t steps = r->step + steps_in(chain);
    note_chain(r, chain);
    r->step = (uint32_t)(steps % r->step_count);
    status = add_issued(r, c, steps / r->step_count, STEPS_IN_FLIGHT);
    forget_recent(r);
    return status;
}

static yoke_status run_step(runner *r) {
    TRY(scratch_prepare(&r->scratch, r->checked[r->step]));
    command *c = launch_command(r->checked[r->step]);
    r->checked[r->step] = NULL;
    remember(&r->recent[r->round % r->period * r->step_count + r->step], c);
    r->step = (r->step + 1) % r->step_count;
    return issue(r, c, !r->step, STEPS_IN_FLIGHT);
}

/* Up to the round's end, or through one chain. All of a round's steps are checked before any runs. */
static yoke_status run_round(runner *r) {
    TRY(check_round(r, r->round, r->checked));
    if (!r->step && should_look_ahead(r)) {
        release_steps(r->checked, r->step_count);
        TRY(wait_until(r, 0));
        TRY(look_ahead(r));
        forget_recent(r);
        TRY(check_round(r, r->round, r->checked));
    }
    yoke_status status = YOKE_OK;
    bool has_chained = false;
    do {
        launch *chain = next_chain(r);
        if (chain) status = run_chain(r, chain, &has_chained);
        if (!status && !has_chained) status = run_step(r);
    } while (!status && !has_chained && r->step);
    release_steps(r->checked, r->step_count);
    return status;
}

/* How many periods one batch should hold; 0 if none is due. The last round is an ordinary one, for the report. */
static uint64_t periods_to_batch(const runner *r) {
    uint64_t steps = r->period * r->step_count;
    if (r->sequence.after_round || r->round < r->next_batch || r->round % r->period || r->step) return 0;
    uint64_t periods = (r->sequence.rounds - r->round - 1) / r->period;
    double seconds = 0;
    for (uint64_t i = 0; i < steps; i++) {
        if (!r->recent[i] || !can_replay(r->recent[i], r->recent[0])) return 0;
        seconds += r->recent[i]->entry.seconds;
    }
    return seconds > LONGEST_REPLAYED * (double)steps ? 0
                                                      : MIN(divide_up(USUAL_RECORDING, steps), periods / LEAST_REPLAYS);
}

/* A round that has begun goes on, so that no sort stops halfway. */
static bool is_cancelled(const runner *r) {
    return r->sequence.cancel && !r->step && __atomic_load_n(r->sequence.cancel, __ATOMIC_RELAXED);
}

static yoke_status run_batches(runner *r, uint64_t periods) {
    if (r->batch) TRY(wait_until(r, 0));
    batch_release(r->batch);
    batch *b = r->batch = batch_create(r->recent, r->period * r->step_count, periods);
    uint64_t rounds = periods * r->period;
    yoke_status status = b ? YOKE_OK : YOKE_ERROR_MEMORY;
    for (uint64_t before = UINT64_MAX;
         !status && !is_cancelled(r) && r->round != before && r->sequence.rounds - r->round > rounds;) {
        before = r->round;
        status = issue(r, batch_command(b), rounds, BATCHES_IN_FLIGHT);
    }
    r->next_batch = r->round + rounds; /* too few are left for another, or it was declined */
    return status;
}

/* Waits for what is in flight, whose failure comes before this one. */
static void settle(runner *r, yoke_status status) {
    failure own = {0};
    if (status && !r->failure.status) failure_keep(&own);
    if (wait_until(r, 0))
        failure_clear(&own);
    else
        r->failure = own;
}

static yoke_status run_rounds(runner *r) {
    while (r->round < r->end) {
        if (is_cancelled(r)) return fail(YOKE_ERROR_CANCELLED, "the sequence was cancelled");
        uint64_t periods = periods_to_batch(r);
        TRY(periods ? run_batches(r, periods) : run_round(r));
    }
    return YOKE_OK;
}

static bool should_redo(const runner *r) { return r->ahead.copies.can_redo && is_no_fault_of_steps(r->failure.status); }

/* Where a device takes copies of host arrays with it, the rounds start over from the caller's memory. */
static void run_until_callback(runner *r) {
    scratch_clear(&r->scratch);
    settle(r, run_rounds(r));
    if (r->ahead.copies.list.count && !should_redo(r)) {
        uint64_t steps = (r->rounds_done - r->ahead.copied_at) * r->step_count + r->steps_done;
        yoke_status status = return_host_copies(&r->ahead.copies, steps);
        if (status) r->rounds_done = r->ahead.copied_at;
        settle(r, status);
    }
    bool redoes = r->ahead.copies.list.count && should_redo(r);
    if (r->ahead.has_looked) forget_recent(r), end_lookahead(r);
    if (!redoes) return;
    failure_clear(&r->failure);
    r->round = r->rounds_done = r->ahead.copied_at;
    r->step = r->steps_done = 0;
    r->ahead.has_lost_copies = true;
    forget_recent(r);
    run_until_callback(r);
}

/* The callback may have changed an algorithm, and with it the number of steps. */
static yoke_status prepare_rounds(runner *r) {
    uint32_t count;
    TRY(read_round(r, &count));
    if (count == r->step_count) return YOKE_OK;
    forget_recent(r);
    mem_free(r->checked);
    r->checked = NEW(launch *, (1 + r->period) * count);
    r->recent = r->checked ? (job **)r->checked + count : NULL;
    r->step_count = r->checked ? count : 0;
    r->next_batch = r->round + r->period;
    return r->checked ? YOKE_OK : YOKE_ERROR_MEMORY;
}

static yoke_status run_to_end(runner *r) {
    const yoke_sequence *s = &r->sequence;
    for (bool stops = false; r->round < s->rounds && !stops;) {
        r->end = s->after_round ? r->round + 1 : s->rounds;
        if (prepare_rounds(r))
            failure_keep(&r->failure);
        else
            run_until_callback(r);
        stops = r->failure.status || (s->after_round && s->after_round(s->user, r->round));
    }
    batch_release(r->batch);
    forget_recent(r);
    yoke_status status = failure_raise(&r->failure);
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
    runner r = {p, s, .period = s.swap_count ? 2 : 1};
    yoke_status status = scratch_start(&r.scratch, &s, p->context, &r.ahead.cycle);
    if (!status) status = run_to_end(&r);
    mem_free(r.scratch.items);
    mem_free(r.ahead.notes);
    mem_free(r.checked);
    release_algorithms(&r);
    if (rounds_done) *rounds_done = r.rounds_done;
    return status;
}
