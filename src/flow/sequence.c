/* A list of launches, repeated. */
#include "base/sized.h"
#include "flow/steps.h"

#include "base/os.h"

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
    launch **steps; /* of two rounds */
    size_t checked;
    uint64_t round;
    double round_seconds;
    uint64_t next_convoy, pause; /* the round at which to try one, and how many to wait if that fails */
} runner;

/* All of a round's steps are checked before any runs. */
static yoke_status check_rounds(runner *r, uint64_t rounds) {
    const yoke_sequence *s = &r->sequence;
    for (; r->checked < rounds * s->step_count; r->checked++) {
        bool is_odd = (r->round + r->checked / s->step_count) % 2;
        TRY(check_step(r->program, s->steps, (uint32_t)(r->checked % s->step_count), is_odd ? swapped : as_given, s,
                       NULL, &r->steps[r->checked]));
    }
    return YOKE_OK;
}

static yoke_status run_round(runner *r) {
    double start = os_now();
    TRY(check_rounds(r, 1));
    for (size_t i = 0; i < r->checked; i++) TRY(launch_run(r->steps[i]));
    r->round_seconds = os_now() - start;
    r->round++;
    return YOKE_OK;
}

/* An ordinary round comes between convoys, so that the shares follow the devices' rates. */
static yoke_status try_convoy(runner *r) {
    enum { LONGEST_PAUSE = 64 };
    uint64_t repeats = (r->sequence.rounds - r->round) / 2;
    yoke_status status = YOKE_OK;
    if (check_rounds(r, 2)) /* a swap that does not fit is reported in its own round */
        repeats = 0;
    else
        status = convoy_run(r->steps, r->checked, 2 * r->round_seconds, &repeats);
    r->round += 2 * repeats;
    r->pause = repeats ? 1 : MIN(r->pause + 1 + r->pause / 4, LONGEST_PAUSE);
    r->next_convoy = r->round + r->pause;
    return status;
}

static yoke_status run_rounds(runner *r) {
    const yoke_sequence *s = &r->sequence;
    while (r->round < s->rounds) {
        bool is_due = !s->after_round && r->round >= r->next_convoy && s->rounds - r->round > 1;
        yoke_status status = is_due ? try_convoy(r) : run_round(r);
        while (r->checked) launch_release(r->steps[--r->checked]);
        if (status || (s->after_round && s->after_round(s->user, r->round))) return status;
    }
    return YOKE_OK;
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
    runner r = {p, s, NEW(launch *, 2UL * s.step_count), .next_convoy = 2};
    yoke_status status = r.steps ? run_rounds(&r) : YOKE_ERROR_MEMORY;
    mem_free(r.steps);
    if (rounds_done) *rounds_done = r.round;
    return status;
}
