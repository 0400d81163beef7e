/* Started launches as a chain. When one is about to run on the host, it takes along those that wait only for it or for
 * each other. They keep their places in the order, and complete one after another when the chain has run. */
#include "plan/chain.h"
#include "queue/command.h"

/* The owner of the chain's own command, which is in no list. */
typedef struct gathering {
    job_owner owner;
    const job_owner *usual;
    command *members[MOST_CHAINED];
    size_t count;
} gathering;

static bool may_join(const command *c) {
    return c->job.launch && !c->has_helper && !c->flow && !c->must_run && !c->job.wants_timing &&
           !c->job.is_cancelled && !c->refusal.status && !c->late_refusal.status && !failure_before(c);
}

static bool waits_only_for(const command *c, const gathering *g) {
    unsigned among = 0;
    for (size_t i = 0; i < g->count; i++)
        for (size_t f = 0; f < g->members[i]->followers.count; f++)
            among += g->members[i]->followers.items[f].command == c;
    return among && among == c->incomplete;
}

static void list_members(gathering *g, command *first) {
    lock(&queue_monitor);
    if (may_join(first)) (g->members[g->count++] = first)->job.references++;
    for (command *c = first; g->count && g->count < MOST_CHAINED && (c = ITEM(c->live.next, command, live));)
        if (c->job.context == first->job.context && c->state == COMMAND_WAITING && waits_only_for(c, g) && may_join(c))
            (g->members[g->count++] = c)->job.references++;
    unlock(&queue_monitor);
}

static void keep_members(gathering *g, size_t count) {
    while (g->count > count) command_release(g->members[--g->count]);
}

/* One may have been cancelled since they were listed. None can have started, since each waits for the first. */
static bool take_members(const gathering *g) {
    bool are_willing = true;
    lock(&queue_monitor);
    for (size_t i = 0; i < g->count; i++) are_willing &= may_join(g->members[i]);
    for (size_t i = 1; are_willing && i < g->count; i++) take_into_chain(g->members[i]);
    unlock(&queue_monitor);
    return are_willing;
}

static void run_one_by_one(const gathering *g) {
    lock(&queue_monitor);
    for (size_t i = 1; i < g->count; i++) give_back_from_chain(g->members[i]);
    unlock(&queue_monitor);
    run_launch_alone(g->members[0]);
}

/* Each gets an equal part of the time, and the last all the bytes. */
static void share_outcome(command *chain, const gathering *g, size_t index) {
    const outcome *all = &chain->job.outcome;
    command *c = g->members[index];
    outcome *own = &c->job.outcome;
    double each = (all->ran.end - all->ran.start) / (double)g->count;
    own->ran = (period){all->ran.start + each * (double)index, all->ran.start + each * (double)(index + 1)};
    if (all->failure.status)
        own->failure = (failure){all->failure.status, mem_format("%s", failure_text(&all->failure))};
    for (uint32_t i = 0; i < c->job.context->device_count; i++) {
        own->devices[i].busy_seconds = all->devices[i].busy_seconds / (double)g->count;
        if (index + 1 < g->count) continue;
        own->moved[i].up = all->moved[i].up;
        own->moved[i].down = all->moved[i].down;
    }
    (c->chain = chain)->job.references++;
    c->chain_note = mem_format("chained: %s", chain->job.launch->kernel->info.name);
}

static void complete_chain(job *j) {
    gathering *g = (gathering *)j->owner;
    if (j->outcome.failure.status && !j->outcome.has_begun) {
        run_one_by_one(g);
    } else {
        trace_command((command *)j);
        for (size_t i = 0; i < g->count; i++) share_outcome((command *)j, g, i);
        for (size_t i = 0; i < g->count; i++) complete_command(&g->members[i]->job);
    }
    keep_members(g, 0);
    job_release(j);
}

static void destroy_chain(job *j) {
    gathering *g = (gathering *)j->owner;
    g->usual->destroy(j);
    mem_free(g);
}

static command *chain_of(const gathering *g) {
    launch *steps[MOST_CHAINED];
    chain_note note = {
        "it is not chained to the launches behind it: they might take too long to go without cancelling"};
    size_t count = 0;
    for (double seconds = 0; count < g->count; count++) {
        steps[count] = g->members[count]->job.launch;
        if (steps[count]->items && (seconds += expected_seconds(steps[count])) > LONGEST_STARTED_CHAIN) break;
    }
    launch *l = count > 1 ? chain_launch(&(chain_request){steps, .count = count, .are_started = true}, &note) : NULL;
    kernel_memory *memory = steps[0]->memory;
    unsigned before = memory->chain_misses;
    unsigned misses = l ? 0 : MIN((steps[0]->analysis->is_loose ? 2 * before : before) + 1, MOST_CHAIN_MISSES);
    memory->chain_misses = misses;
    memory->chain_skips = (1U << misses) / 4;
    if (!l && *note.text) g->members[0]->chain_note = mem_format("%s", note.text);
    return l ? launch_command(l) : NULL;
}

static bool is_due(const launch *l) {
    unsigned skips = l->memory->chain_skips;
    if (skips) l->memory->chain_skips = skips - 1;
    return !skips;
}

bool run_in_chain(command *first) {
    gathering *g = may_start_chain(first->job.launch) && is_due(first->job.launch) ? NEW(gathering, 1) : NULL;
    if (!g) return false;
    list_members(g, first);
    command *chain = g->count > 1 ? chain_of(g) : NULL;
    if (chain) keep_members(g, steps_in(chain->job.launch));
    if (!chain || !take_members(g)) {
        if (chain) command_release(chain);
        keep_members(g, 0);
        return mem_free(g), false;
    }
    g->usual = chain->job.owner;
    g->owner = (job_owner){complete_chain, .destroy = destroy_chain}; /* with no callbacks, nothing holds it */
    chain->job.owner = &g->owner;
    chain->submitted_at = os_now();
    chain->job.references++;
    run_launch_alone(chain);
    command_release(chain);
    return true;
}
