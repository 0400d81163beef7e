/* A list of launches, repeated. */
#include "flow/steps.h"

#include "base/os.h"

static yoke_arg as_given(const void *user, yoke_arg given) { return (void)user, given; }

static yoke_arg swapped(const void *user, yoke_arg given) {
    const yoke_sequence *s = user;
    for (uint32_t i = 0; given.kind == YOKE_ARG_KEPT && i < 2 * s->swap_count; i++)
        if (given.as.data == s->swaps[i]) return yoke_kept(s->swaps[i ^ 1]);
    return given;
}

/* All of a round's steps are checked before any runs. */
static yoke_status run_round(yoke_program *p, const yoke_sequence *s, bool is_odd, launch **steps) {
    yoke_status status = YOKE_OK;
    uint32_t checked = 0;
    while (checked < s->step_count &&
           !(status = check_step(p, s->steps, checked, is_odd ? swapped : as_given, s, &steps[checked])))
        checked++;
    for (uint32_t i = 0; i < checked; i++) {
        if (!status) status = launch_run(steps[i]);
        launch_release(steps[i]);
    }
    return status;
}

yoke_status yoke_run_sequence(yoke_program *p, const yoke_sequence *given, uint64_t *rounds_done) {
    yoke_sequence s;
    uint64_t round = 0;
    if (rounds_done) *rounds_done = 0;
    if (!p) return fail_null("program");
    TRY(os_enter());
    TRY(copy_options(&s, sizeof s, given, "yoke_sequence"));
    if (!s.steps || !s.step_count) return fail(YOKE_ERROR_ARGUMENT, "a sequence needs at least one step");
    for (uint64_t i = 0; i < 2ULL * s.swap_count; i++)
        if (!s.swaps || !s.swaps[i]) return fail(YOKE_ERROR_ARGUMENT, "an array of the sequence's swaps is NULL");
    launch **steps = NEW(launch *, s.step_count);
    yoke_status status = steps ? YOKE_OK : YOKE_ERROR_MEMORY;
    for (bool stops = false; round < s.rounds && !stops && !status;) {
        status = run_round(p, &s, round % 2, steps);
        round += !status;
        stops = !status && s.after_round && s.after_round(s.user, round);
    }
    mem_free(steps);
    if (rounds_done) *rounds_done = round;
    return status;
}
