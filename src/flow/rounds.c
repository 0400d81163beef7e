/* From the caller's steps to a round's checked launches: arrays swap, and an algorithm stands for several. */
#include "flow/runner.h"
#include "flow/steps.h"

static yoke_arg as_given(const void *user, yoke_arg given) { return (void)user, given; }

static yoke_arg swapped(const void *user, yoke_arg given) {
    const yoke_sequence *s = user;
    for (uint32_t i = 0; given.kind == YOKE_ARG_KEPT && i < 2 * s->swap_count; i++)
        if (given.as.data == s->swaps[i]) return yoke_kept(s->swaps[i ^ 1]);
    return given;
}

/* 0 for a plain launch. Where the arrays of a pair need more and fewer launches, the shorter list gets empty ones. */
static size_t launches_in(const runner *r, uint32_t index) {
    const algorithm *both = r->algorithms ? &r->algorithms[2ULL * index] : NULL;
    return both ? MAX(both[0].launches.count, both[1].launches.count) : 0;
}

void release_algorithms(runner *r) {
    for (uint64_t i = 0; r->algorithms && i < 2ULL * r->sequence.step_count; i++) algorithm_release(&r->algorithms[i]);
    mem_free(r->algorithms);
    r->algorithms = NULL;
}

static yoke_status read_algorithm(runner *r, uint32_t index, const yoke_launch *step) {
    const yoke_sequence *s = &r->sequence;
    if (step->kernel || step->args)
        return fail(YOKE_ERROR_ARGUMENT, "step %u of the sequence has both an algorithm and a kernel or arguments",
                    index);
    if (!r->algorithms && !(r->algorithms = NEW(algorithm, 2ULL * s->step_count))) return YOKE_ERROR_MEMORY;
    for (uint64_t round = r->round; round < MIN(r->end, r->round + r->period); round++) {
        uint64_t side = round % r->period;
        TRY(algorithm_make(r->program->context, step->algorithm, side ? swapped : NULL, s,
                           &r->algorithms[2ULL * index + side]));
    }
    return YOKE_OK;
}

yoke_status read_round(runner *r, uint32_t *step_count) {
    yoke_launch step;
    release_algorithms(r);
    *step_count = 0;
    for (uint32_t i = 0; i < r->sequence.step_count; i++) {
        TRY(read_step(r->sequence.steps, i, &step));
        if (step.algorithm) TRY(read_algorithm(r, i, &step));
        *step_count += (uint32_t)MAX(launches_in(r, i), 1);
    }
    return YOKE_OK;
}

void release_steps(launch **steps, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) launch_release(steps[i]), steps[i] = NULL;
}

/* A round that will not run before the next callback has no launches listed, and gets those of the other. */
static const algorithm *algorithm_in(const runner *r, uint32_t index, uint64_t round) {
    const algorithm *both = &r->algorithms[2ULL * index];
    return &both[both[round % r->period].program ? round % r->period : 1 - round % r->period];
}

yoke_status check_round(const runner *r, uint64_t round, launch **out) {
    const yoke_sequence *s = &r->sequence;
    for (uint32_t i = 0, done = 0; i < s->step_count; i++)
        for (size_t part = 0; part < MAX(launches_in(r, i), 1); part++) {
            yoke_status status = launches_in(r, i) ? check_algorithm_launch(algorithm_in(r, i, round), part, &out[done])
                                                   : check_step(r->program, s->steps, i, round % 2 ? swapped : as_given,
                                                                s, NULL, &out[done]);
            if (status) return release_steps(out, done), status;
            use_host_copies(&r->ahead.copies, out[done++]);
        }
    return YOKE_OK;
}
