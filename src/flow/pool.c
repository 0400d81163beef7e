/* A bounded queue of checked launches. Each device has a few workers, which take the first task that suits it. */
#include "base/os.h"
#include "run/launch.h"
#include "run/selector.h"

/* One task moves its data while another computes. A CPU has no link, and one task can use all its cores. */
enum { WORKERS_WITH_LINK = 3, USUAL_CAPACITY = 256, NO_DEVICE = UINT32_MAX };

typedef struct task {
    struct task *next;
    launch *launch;  /* NULL for a barrier */
    uint32_t device; /* that must run it, or NO_DEVICE */
    uint64_t group;
    yoke_task_fn done;
    void *user;
} task;

typedef struct task_group {
    uint64_t name;
    uint32_t device;
    bool is_running;
} task_group;

typedef struct pool_device {
    yoke_pool *pool;
    uint32_t index;
    bool is_active;
} pool_device;

struct yoke_pool {
    yoke_context *context;
    monitor monitor;
    task *first, **end;
    uint32_t capacity, queued, running, workers, waiting;
    atomic_bool has_news; /* since a worker last found nothing */
    bool is_closing;
    LIST(task_group) groups; /* since the latest wait */
    failure failure;
    pool_device devices[];
};

static void tell_all(yoke_pool *p) {
    p->has_news = true;
    if (p->waiting) announce(&p->monitor);
}

static void wait_for_news(yoke_pool *p, bool is_worker) {
    p->waiting++;
    (is_worker ? await_work : await_change)(&p->monitor);
    p->waiting--;
}

static task_group *group_named(yoke_pool *p, uint64_t name) {
    for (size_t i = p->groups.count; name && i-- > 0;)
        if (p->groups.items[i].name == name) return &p->groups.items[i];
    return NULL;
}

static bool is_working(const yoke_pool *p, const launch *l, uint32_t device) {
    return p->devices[device].is_active && launch_may_use(l, device) && !p->context->devices[device].is_broken;
}

/* A task that has no device left goes to any, to fail there with the reason. */
static bool suits(yoke_pool *p, const task *t, uint32_t device) {
    const task_group *g = group_named(p, t->group);
    if (g && (g->is_running || g->device != NO_DEVICE)) return !g->is_running && g->device == device;
    if (t->device != NO_DEVICE) return t->device == device;
    if (is_working(p, t->launch, device)) return true;
    for (uint32_t other = 0; other < p->context->device_count; other++)
        if (is_working(p, t->launch, other)) return false;
    return true;
}

static bool follows_its_group(const yoke_pool *p, const task *t) {
    for (const task *earlier = p->first; t->group && earlier != t; earlier = earlier->next)
        if (earlier->group == t->group) return true;
    return false;
}

static task *take(yoke_pool *p, uint32_t device) {
    task **link = &p->first;
    while (*link && (*link)->launch && (!suits(p, *link, device) || follows_its_group(p, *link))) link = &(*link)->next;
    task *t = *link;
    if (!t || (!t->launch && (t != p->first || p->running))) return NULL;
    if (!(*link = t->next)) p->end = link;
    task_group *g = group_named(p, t->group);
    if (g) *g = (task_group){t->group, device, true};
    p->running++;
    if (p->queued-- == p->capacity / 2 + 1 || !t->launch) tell_all(p);
    return t;
}

static void run_task(yoke_pool *p, task *t, uint32_t device) {
    bool is_bound = t->group || t->device != NO_DEVICE;
    for (uint32_t i = 0; t->launch && i < p->context->device_count; i++)
        t->launch->shares[i].is_chosen &= is_bound ? i == device : p->devices[i].is_active;
    unlock(&p->monitor);
    if (t->launch) t->launch->first_choice = &t->launch->shares[device];
    yoke_status status = t->launch ? launch_run(t->launch) : YOKE_OK;
    failure why = {0};
    if (status) failure_keep(&why);
    if (t->done) t->done(t->user, status, device);
    if (t->launch) launch_release(t->launch);
    lock(&p->monitor);
    if (failure_raise(&why)) failure_keep(&p->failure);
    failure_clear(&why);
    if (t->group) group_named(p, t->group)->is_running = false;
    if (!--p->running || t->group || status) tell_all(p);
    mem_free(t);
}

static void work(void *user) {
    const pool_device *d = user;
    yoke_pool *p = d->pool;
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
        if (!chosen[i] || p->devices[i].is_active) continue;
        p->devices[i] = (pool_device){p, i, false};
        for (int k = p->context->devices[i].spec.info.shares_host_memory ? 1 : WORKERS_WITH_LINK; k-- && !status;) {
            status = pool_run(work, &p->devices[i]);
            p->workers += !status;
            p->devices[i].is_active |= !status;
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
    c->references++;
    p->end = &p->first;
    p->capacity = capacity ? capacity : USUAL_CAPACITY;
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
    bool is_kept = t && (!given.group || group_named(p, given.group) ||
                         LIST_PUSH(p->groups, (task_group){given.group, NO_DEVICE, false}));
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

static bool is_active(yoke_pool *p, uint32_t device) {
    lock(&p->monitor);
    bool is = p->devices[device].is_active;
    unlock(&p->monitor);
    return is;
}

yoke_status yoke_pool_submit(yoke_pool *p, yoke_program *program, const yoke_launch *description,
                             const yoke_task *given) {
    yoke_task how;
    if (!p) return fail_null("pool");
    TRY(copy_options(&how, sizeof how, given, "yoke_task"));
    if (program && program->context != p->context)
        return fail(YOKE_ERROR_ARGUMENT, "the program belongs to another context than the pool");
    if (how.on_every_device && how.group)
        return fail(YOKE_ERROR_ARGUMENT, "a task for every device cannot be in a group");
    for (uint32_t i = 0; i < (how.on_every_device ? p->context->device_count : 1); i++) {
        launch *l;
        TRY(launch_check_plain(program, description, &l));
        bool is_cut = l->options.chunks || l->options.shares;
        if (is_cut || (how.on_every_device && !(is_active(p, i) && launch_may_use(l, i))))
            launch_release(l);
        else
            TRY(enqueue(p, (task){NULL, l, how.on_every_device ? i : NO_DEVICE, how.group, how.done, how.user}));
        if (is_cut)
            return fail(YOKE_ERROR_ARGUMENT, "a task runs whole on one device, so it takes no chunks or shares");
    }
    return YOKE_OK;
}

yoke_status yoke_pool_barrier(yoke_pool *p) {
    if (!p) return fail_null("pool");
    TRY(os_enter());
    return enqueue(p, (task){.device = NO_DEVICE});
}

yoke_status yoke_pool_wait(yoke_pool *p) {
    if (!p) return fail_null("pool");
    TRY(os_enter());
    lock(&p->monitor);
    while (p->queued || p->running) wait_for_news(p, false);
    p->groups.count = 0;
    yoke_status status = failure_raise(&p->failure);
    failure_clear(&p->failure);
    unlock(&p->monitor);
    return status;
}

yoke_status yoke_pool_release(yoke_pool *p) {
    if (!p || os_forked()) return YOKE_OK;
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
