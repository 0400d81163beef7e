/* A bounded queue of checked launches. Each device has a few workers, which take the first task that suits it. */
#include "base/os.h"
#include "base/sized.h"
#include "device/selector.h"
#include "flow/whole.h"

typedef struct task {
    struct task *next;
    launch *launch;  /* NULL for a barrier */
    uint32_t device; /* that must run it, or NO_DEVICE */
    uint64_t group;
    yoke_task_fn done;
    void *user;
    uint64_t turn; /* in its group */
} task;

typedef struct task_group {
    uint64_t name;
    uint32_t device;
    uint64_t submitted, ended; /* tasks */
    failure failure;           /* the first, which the later tasks inherit */
} task_group;

typedef struct pool_device {
    yoke_pool *pool;
    uint32_t index;
} pool_device;

struct yoke_pool {
    yoke_context *context;
    monitor monitor;
    task *first, **end;
    uint32_t capacity, queued, running, workers, waiting;
    atomic_bool has_news; /* since a worker last found nothing */
    bool is_closing;
    LIST(task_group) groups; /* since the latest wait, sorted by name */
    failure failure;
    atomic_bool is_active[MOST_DEVICES]; /* read without the monitor */
    pool_device devices[];
};

/* The pool whose worker this thread is. */
static _Thread_local const yoke_pool *serving;

static void tell_all(yoke_pool *p) {
    p->has_news = true;
    if (p->waiting) announce(&p->monitor);
}

static void wait_for_news(yoke_pool *p, bool is_worker) {
    p->waiting++;
    (is_worker ? await_work : await_change)(&p->monitor);
    p->waiting--;
}

static size_t place_of_group(const yoke_pool *p, uint64_t name) {
    size_t low = 0;
    for (size_t high = p->groups.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (p->groups.items[middle].name < name)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Valid while the monitor is held. */
static task_group *group_of(const yoke_pool *p, const task *t) {
    return t->group ? &p->groups.items[place_of_group(p, t->group)] : NULL;
}

static bool join_group(yoke_pool *p, task *t) {
    size_t at = place_of_group(p, t->group), count = p->groups.count;
    if (at == count || p->groups.items[at].name != t->group) {
        if (!LIST_PUSH(p->groups, (task_group){0})) return false;
        memmove(p->groups.items + at + 1, p->groups.items + at, (count - at) * sizeof(task_group));
        p->groups.items[at] = (task_group){t->group, .device = NO_DEVICE};
    }
    t->turn = p->groups.items[at].submitted++;
    return true;
}

static void copy_active(const yoke_pool *p, bool *active) {
    for (uint32_t i = 0; i < p->context->device_count; i++) active[i] = p->is_active[i];
}

static bool is_able(const yoke_pool *p, const task *t, uint32_t device) {
    return p->is_active[device] && can_run_on(t->launch, device);
}

/* A task that has no device left goes to any that it asks for, to fail there with the reason. */
static bool suits(const yoke_pool *p, const task *t, uint32_t device) {
    const task_group *g = group_of(p, t);
    if (g && g->ended != t->turn) return false;
    uint32_t bound = g ? g->device : t->device;
    if (bound != NO_DEVICE) return bound == device;
    if (!launch_may_use(t->launch, device)) return false;
    for (uint32_t other = 0; other < p->context->device_count; other++)
        if (other != device && is_able(p, t, other)) return is_able(p, t, device);
    return true;
}

static task *take(yoke_pool *p, uint32_t device) {
    task **link = &p->first;
    while (*link && (*link)->launch && !suits(p, *link, device)) link = &(*link)->next;
    task *t = *link;
    if (!t || (!t->launch && (t != p->first || p->running))) return NULL;
    if (!(*link = t->next)) p->end = link;
    if (t->group) group_of(p, t)->device = device;
    p->running++;
    if (p->queued-- == p->capacity / 2 + 1 || !t->launch) tell_all(p);
    return t;
}

static yoke_status check_turn(const yoke_pool *p, const task *t) {
    const task_group *g = group_of(p, t);
    if (g && g->failure.status)
        return fail(g->failure.status, "an earlier task of group %" PRIu64 " failed: %s", g->name,
                    failure_text(&g->failure));
    if (!g || launch_may_use(t->launch, g->device)) return YOKE_OK;
    return fail(YOKE_ERROR_NO_DEVICE,
                "group %" PRIu64 " runs on %s, which its launch of kernel '%s' may not use. "
                "Give all of a group's launches the same `devices`.",
                g->name, p->context->devices[g->device].spec.info.name, t->launch->kernel->info.name);
}

/* The caller holds the monitor, before and after. */
static void run_launch(yoke_pool *p, const task *t, uint32_t device) {
    yoke_status status = check_turn(p, t);
    unlock(&p->monitor);
    bool active[MOST_DEVICES];
    copy_active(p, active);
    launch_confine(t->launch, device, t->device != NO_DEVICE ? NULL : active, false);
    command *c = launch_command(t->launch);
    clear_report();
    if (!c) status = YOKE_ERROR_MEMORY;
    if (c) c->flow = p;
    if (!status) status = run_and_report(c);
    failure why = {0};
    if (status) failure_keep(&why);
    if (c) device = device_that_ran(c);
    if (t->done) t->done(t->user, status, device);
    if (c) command_release(c);
    lock(&p->monitor);
    task_group *g = group_of(p, t);
    if (failure_raise(&why)) failure_keep(&p->failure);
    if (status && g) failure_keep(&g->failure);
    failure_clear(&why);
    if (g) g->ended++, g->device = device;
    if (g || status) tell_all(p);
}

static void run_task(yoke_pool *p, task *t, uint32_t device) {
    if (t->launch) run_launch(p, t, device);
    if (!--p->running) tell_all(p);
    mem_free(t);
}

static void work(void *user) {
    const pool_device *d = user;
    yoke_pool *p = d->pool;
    serving = p;
    lock(&p->monitor);
    while (!p->is_closing) {
        task *t = take(p, d->index);
        if (t) {
            run_task(p, t, d->index);
            continue;
        }
        /* The next task often comes sooner than a sleeping thread would wake. */
        p->has_news = false;
        unlock(&p->monitor);
        spin_for_flag(&p->has_news);
        lock(&p->monitor);
        if ((t = take(p, d->index)))
            run_task(p, t, d->index);
        else if (!p->is_closing)
            wait_for_news(p, true);
    }
    serving = NULL;
    p->workers--;
    announce(&p->monitor);
    unlock(&p->monitor);
}

yoke_status yoke_pool_add_devices(yoke_pool *p, const char *selector) {
    bool chosen[MOST_DEVICES];
    if (!p) return fail_null("pool");
    TRY(os_enter());
    TRY(select_within(selector ? selector : "all", p->context, chosen));
    yoke_status status = YOKE_OK;
    lock(&p->monitor);
    for (uint32_t i = 0; i < p->context->device_count && !status; i++) {
        if (!chosen[i] || p->is_active[i] || p->context->devices[i].spec.is_remote) continue;
        p->devices[i] = (pool_device){p, i};
        for (int k = p->context->devices[i].spec.info.kind == YOKE_CPU ? 1 : LAUNCHES_PER_DEVICE; k-- && !status;) {
            status = pool_run(work, &p->devices[i]);
            p->workers += !status;
            if (!status) p->is_active[i] = true;
        }
    }
    unlock(&p->monitor);
    return status;
}

yoke_pool *yoke_pool_create(yoke_context *c, const char *selector, uint32_t capacity) {
    if (!c) return fail_null("context"), NULL;
    yoke_pool *p = os_enter() ? NULL : mem_zeroed(1, sizeof *p + c->device_count * sizeof *p->devices);
    if (!p) return NULL;
    p->context = c;
    p->monitor.rank = RANK_FLOW;
    c->references++;
    p->end = &p->first;
    p->capacity = capacity ? capacity : USUAL_POOL_CAPACITY;
    if (!yoke_pool_add_devices(p, selector)) return p;
    yoke_pool_release(p);
    return NULL;
}

/* Takes over the task's launch. Once the queue is full it waits for half to go, so that it is woken seldom. */
static yoke_status enqueue(yoke_pool *p, task given) {
    task *t = NEW(task, 1);
    lock(&p->monitor);
    if (t && p->queued >= p->capacity)
        while (p->queued > p->capacity / 2) wait_for_news(p, false);
    bool is_kept = t && (!given.group || join_group(p, &given));
    if (is_kept) {
        *t = given;
        *p->end = t;
        p->end = &t->next;
        p->queued++;
        tell_all(p);
    }
    unlock(&p->monitor);
    if (is_kept) return YOKE_OK;
    if (given.launch) launch_release(given.launch);
    mem_free(t);
    return YOKE_ERROR_MEMORY;
}

/* A worker that waited for its own pool would wait for itself. */
static yoke_status check_caller(const yoke_pool *p) {
    if (!p) return fail_null("pool");
    if (serving == p)
        return fail(YOKE_ERROR_ARGUMENT, "a task's callback cannot submit to its own pool, wait for it or release it");
    return check_may_wait(p, "pool");
}

yoke_status yoke_pool_submit(yoke_pool *p, yoke_program *program, const yoke_launch *description,
                             const yoke_task *given) {
    yoke_task how;
    TRY(check_caller(p));
    TRY(copy_options(&how, sizeof how, given, "yoke_task"));
    if (program && program->context != p->context)
        return fail(YOKE_ERROR_ARGUMENT, "the program belongs to another context than the pool");
    if (how.on_every_device && how.group)
        return fail(YOKE_ERROR_ARGUMENT, "a task for every device cannot be in a group");
    bool active[MOST_DEVICES] = {0};
    copy_active(p, active);
    for (uint32_t i = 0; i < (how.on_every_device ? p->context->device_count : 1); i++) {
        launch *l;
        TRY(check_plain_launch(program, description, active, &l));
        yoke_status status = check_whole(l, "pool");
        if (status || (how.on_every_device && !(active[i] && launch_may_use(l, i))))
            launch_release(l);
        else
            TRY(enqueue(p, (task){NULL, l, how.on_every_device ? i : NO_DEVICE, how.group, how.done, how.user, 0}));
        TRY(status);
    }
    return YOKE_OK;
}

yoke_status yoke_pool_barrier(yoke_pool *p) {
    TRY(check_caller(p));
    return enqueue(p, (task){.device = NO_DEVICE});
}

yoke_status yoke_pool_wait(yoke_pool *p) {
    TRY(check_caller(p));
    lock(&p->monitor);
    while (p->queued || p->running) wait_for_news(p, false);
    while (p->groups.count) failure_clear(&p->groups.items[--p->groups.count].failure);
    yoke_status status = failure_raise(&p->failure);
    failure_clear(&p->failure);
    unlock(&p->monitor);
    return status;
}

yoke_status yoke_pool_release(yoke_pool *p) {
    if (!p || os_lost_threads()) return YOKE_OK;
    TRY(check_caller(p));
    yoke_status status = yoke_pool_wait(p);
    lock(&p->monitor);
    p->is_closing = true;
    tell_all(p);
    while (p->workers) await_change(&p->monitor);
    unlock(&p->monitor);
    context_release(p->context);
    mem_free(p->groups.items);
    mem_free(p);
    return status;
}
