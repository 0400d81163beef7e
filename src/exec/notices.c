/* A launch's callbacks. Workers leave notices, and the first to find nobody calling back makes the calls, so no worker
 * waits for another's callback. */
#include "base/callback.h"
#include "base/os.h"
#include "exec/execution.h"

typedef struct caller {
    callback_scope scope;
    execution *execution;
    task_fn rest;
    void *user;
} caller;

bool append_text(printed_text *to, printed_text *from) {
    if (!from->count) return true;
    if (!mem_reserve(&to->items, &to->capacity, to->count + from->count, 1)) return false;
    memcpy(to->items + to->count, from->items, from->count);
    to->count += from->count;
    from->count = 0;
    return true;
}

void add_notice(share *s, chunk c) {
    execution *x = s->execution;
    if (x->launch->options.chunk_done && !LIST_PUSH(x->notices, (notice){s->index, c})) execution_fail(x);
}

static yoke_status hand_over(void *user) {
    caller *c = user;
    job *j = c->execution->job;
    j->references++;
    j->owner->hold(j, 1);
    yoke_status status = pool_run(c->rest, c->user);
    if (status) j->owner->hold(j, -1), j->references--;
    return status;
}

static bool has_news(const execution *x) {
    return x->notices.count || x->unprinted.count || (x->launch->options.progress && x->items_run > x->items_reported);
}

static void tell_of_chunk(const execution *x, notice n) {
    dispatch d;
    describe_dispatch(x->plan, &(grid){0}, n.chunk, NULL, &d);
    for (int i = 0; i < 3; i++) d.first[i] -= d.offset[i];
    x->launch->options.chunk_done(x->launch->options.user, n.device, d.first, d.count);
}

/* The caller holds the monitor, before and after. */
static void tell_news(execution *x, callback_scope *scope) {
    const yoke_launch *o = &x->launch->options;
    printed_text text = x->unprinted;
    __typeof__(x->notices) notices = x->notices;
    uint64_t items = x->items_run > x->items_reported ? x->items_reported = x->items_run : 0;
    x->unprinted = (printed_text){0};
    x->notices = (__typeof__(notices)){0};
    unlock(&x->monitor);
    callback_enter(scope);
    if (text.count && o->print) o->print(o->user, text.items, text.count);
    if (text.count && !o->print) os_print(text.items, text.count);
    for (size_t i = 0; i < notices.count; i++) tell_of_chunk(x, notices.items[i]);
    if (o->progress && items) o->progress(o->user, items, x->launch->items);
    callback_leave(scope);
    mem_free(text.items);
    mem_free(notices.items);
    lock(&x->monitor);
}

bool call_back(execution *x, task_fn rest, void *user) {
    const yoke_launch *o = &x->launch->options;
    if (!o->progress && !o->chunk_done && !launch_prints(x->launch)) return true;
    caller own = {{.command = x->job, .hand_over = hand_over, .user = &own}, x, rest, user};
    bool has_blocked = false;
    lock(&x->monitor);
    if (!x->is_calling_back) {
        for (x->is_calling_back = true; has_news(x); own.scope.has_blocked = false) {
            tell_news(x, &own.scope);
            if (own.scope.has_blocked) has_blocked = true, own.scope.hand_over = NULL;
        }
        x->is_calling_back = false;
    }
    unlock(&x->monitor);
    if (has_blocked) x->job->owner->hold(x->job, -1);
    return !has_blocked;
}

const job *read_items_run(uint64_t *items) {
    const job *j = current_callback() ? current_callback()->command : NULL;
    execution *x = j ? j->execution : NULL;
    if (!x) return NULL;
    lock(&x->monitor);
    for (const share *s = x->shares; s < x->shares + x->launch->device_count; s++) {
        items[s->index] = s->did.items;
        for (size_t i = 0; i < s->uncommitted.count; i++) items[s->index] += items_in(x->plan, s->uncommitted.items[i]);
    }
    unlock(&x->monitor);
    return j;
}
