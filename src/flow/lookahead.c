/* What a sequence gains by knowing its steps. If one chain takes them all, every byte crosses once. If not, host arrays
 * stay on the devices where they fit, and chains take what they can. */
#include "flow/runner.h"

#include "flow/steps.h"

enum { LONGEST_NOTES = 2048 };

/* A repeated line adds nothing, and without memory the report is only shorter. */
static void add_note(lookahead *a, const char *prefix, const char *text) {
    char *line = mem_format("%s%s\n", prefix, text);
    bool is_new = line && !(a->notes && (strstr(a->notes, line) || strlen(a->notes) > LONGEST_NOTES));
    char *all = is_new ? mem_format("%s%s", a->notes ? a->notes : "", line) : NULL;
    if (all) mem_free(a->notes), a->notes = all;
    mem_free(line);
}

const char *notes_of(const runner *r) {
    if (r->ahead.notes || (r->step_count == 1 && (r->sequence.rounds == 1 || r->sequence.after_round)))
        return r->ahead.notes;
    return r->sequence.step_by_step ? "nothing is chained: the sequence asks to go step by step\n"
           : r->ahead.fits_gpu      ? "nothing is chained: the kept arrays fit the GPU, so no bytes would be saved\n"
                                    : "nothing is chained: the steps touch too few bytes for that to pay\n";
}

static void find_place(runner *r) {
    uint64_t steps = r->step_count;
    r->ahead.cycle.next = r->round % r->period * steps + r->step;
    r->ahead.cycle.left = MIN(r->end - r->round, UINT32_MAX) * steps - r->step;
}

bool should_look_ahead(runner *r) {
    lookahead *a = &r->ahead;
    if (a->has_looked) /* a GPU may have woken since */
        return a->cycle.steps && !a->copies.list.count && main_device(r->checked[0]) != a->made_for;
    if (r->sequence.step_by_step || (r->step_count == 1 && r->end - r->round == 1)) return false;
    const yoke_context *c = r->program->context;
    bool has_link = false, gains = false;
    for (uint32_t i = 0; i < c->device_count; i++) has_link |= !works_in_place(&c->devices[i]);
    for (uint32_t i = 0; i < r->step_count; i++)
        gains |= may_start_chain(r->checked[i]) || (has_link && r->checked[i]->has_host_arrays);
    a->fits_gpu = gains && !r->scratch.count && all_fit_gpu(r->checked, r->step_count); /* scratch needs the cycle */
    return gains && !a->fits_gpu;
}

static void drop_cycle(lookahead *a) {
    for (size_t i = 0; a->cycle.steps && i < a->cycle.count; i++) launch_release(a->cycle.steps[i]);
    mem_free(a->cycle.steps);
    launch_release(a->planned);
    a->cycle.steps = NULL;
    a->planned = NULL;
}

static bool is_written(const cycle *c, const char *start, uint64_t bytes) {
    for (launch **l = c->steps; l < c->steps + c->count; l++)
        for (size_t r = 0; (*l)->analysis && r < (*l)->region_count; r++) {
            byte_range written = (*l)->analysis->hulls[r].written;
            const char *host = (*l)->regions[r].host;
            if (host + written.start < start + bytes && start < host + written.end) return true;
        }
    return false;
}

/* A struct by value is read anew each round, and may be what an earlier round has made. */
static bool passes_results_by_value(const runner *r) {
    yoke_launch step;
    for (uint32_t i = 0; i < r->sequence.step_count && !read_step(r->sequence.steps, i, &step); i++)
        for (const yoke_arg *arg = step.args; step.args && arg < step.args + step.arg_count; arg++)
            if (arg->kind == YOKE_ARG_VALUE &&
                is_written(&r->ahead.cycle, arg->as.data, arg->count * arg->element_size))
                return true;
    return false;
}

/* A step that is refused here is refused again in its turn. */
static bool check_cycle(runner *r) {
    lookahead *a = &r->ahead;
    size_t steps = r->step_count, count = a->cycle.count = r->period * steps;
    bool is_checked = (a->cycle.steps = mem_zeroed(count, sizeof(launch *) + sizeof(bool))) != NULL;
    if (is_checked) a->starts_no_chain = (bool *)(a->cycle.steps + count);
    for (uint64_t i = 0; i < r->period && is_checked; i++) is_checked = !check_round(r, i, a->cycle.steps + i * steps);
    if (is_checked && !passes_results_by_value(r)) return true;
    if (is_checked) add_note(a, "nothing is chained: ", "a step takes by value what a step writes");
    return drop_cycle(a), false;
}

static launch *plan_chain(runner *r, chain_note *why) {
    const cycle *c = &r->ahead.cycle;
    launch *steps[MOST_CHAINED];
    size_t count = MIN(c->left, MOST_CHAINED);
    *why->text = 0;
    for (size_t i = 0; i < count; i++) steps[i] = step_ahead(c, i);
    if (count < 2 || r->ahead.starts_no_chain[c->next] || !may_start_chain(*steps)) return NULL;
    return chain_launch(&(chain_request){steps, count, ask_scratch, .user = &r->scratch}, why);
}

yoke_status look_ahead(runner *r) {
    lookahead *a = &r->ahead;
    chain_note why;
    drop_cycle(a);
    a->has_looked = true;
    if (!check_cycle(r)) return YOKE_OK;
    find_place(r);
    a->made_for = main_device(a->cycle.steps[0]);
    launch *all = a->cycle.left <= MOST_CHAINED ? plan_chain(r, &why) : NULL;
    if (all && steps_in(all) == a->cycle.left) return a->planned = all, YOKE_OK;
    launch_release(all);
    if (a->has_lost_copies) return YOKE_OK;
    TRY(copy_host_arrays(&a->copies, &a->cycle, &r->scratch));
    if (!a->copies.list.count) return YOKE_OK;
    a->copied_at = r->round;
    add_note(a, "", "the host arrays stay on the devices between steps");
    for (size_t i = 0; i < a->cycle.count; i++) use_host_copies(&a->copies, a->cycle.steps[i]);
    return YOKE_OK;
}

launch *next_chain(runner *r) {
    lookahead *a = &r->ahead;
    chain_note why = {""};
    if (!a->cycle.steps) return NULL;
    find_place(r);
    launch *l = a->planned ? a->planned : plan_chain(r, &why);
    a->planned = NULL;
    a->starts_no_chain[a->cycle.next] |= !l && *why.text;
    if (*why.text) add_note(a, "", why.text);
    return l;
}

void refuse_chain(runner *r, const launch *chain, const char *why) {
    r->ahead.starts_no_chain[r->ahead.cycle.next] = true;
    add_note(&r->ahead, "no device could run the chain ", chain->kernel->info.name);
    add_note(&r->ahead, "", why);
}

void note_chain(runner *r, const launch *chain) {
    scratch_note_chain(&r->scratch, steps_in(chain));
    add_note(&r->ahead, "chained: ", chain->kernel->info.name);
}

void end_lookahead(runner *r) {
    drop_cycle(&r->ahead);
    if (r->ahead.copies.list.count) release_host_copies(&r->ahead.copies);
    r->ahead.has_looked = false;
}
