/* Which earlier commands a new one follows. A write follows all that it meets, so it stands for those that it covers:
 * they leave the lists, and a search stops at a write that covers what it looks for. A chain of commands thus has one
 * link for each, however long it is. */
#include "queue/command.h"

static linked_list reads, writes; /* oldest first */

/* A failure reaches later commands until its caller has heard of it, so that timing does not decide which it reaches.
 */
static linked_list unheard;

static access *access_at(list_link *link) { return ITEM(link, access, link); }
static bool meet(const access *a, const access *b) { return a->start < b->end && b->start < a->end; }
static bool covers(const access *a, const access *b) { return a->start <= b->start && b->end <= a->end; }
static linked_list *list_for(const access *a) { return a->writes ? &writes : &reads; }

static bool add_follower(command *c, follower f) {
    if (c->followers.count < COUNT_OF(c->first_followers))
        return (c->followers.items = c->first_followers)[c->followers.count++] = f, true;
    if (!c->followers.capacity) {
        follower *more = NULL;
        if (!mem_reserve(&more, &c->followers.capacity, c->followers.count + 1, sizeof f)) return false;
        c->followers.items = memcpy(more, c->first_followers, sizeof c->first_followers);
    }
    return LIST_PUSH(c->followers, f);
}

static bool follow(const access *own, const access *other) {
    command *c = own->command, *earlier = other->command;
    bool is_heard = earlier->has_ended && !earlier->is_unheard;
    bool uses = own->uses && other->writes && !is_heard;
    bool may_share = c->may_stream && own->is_kept && other->is_kept && c->job.context == earlier->job.context;
    follower *f = earlier->followers.count ? &earlier->followers.items[earlier->followers.count - 1] : NULL;
    if (!f || f->command != c) {
        if (!add_follower(earlier, (follower){c, false, true, true})) return false;
        f = &earlier->followers.items[earlier->followers.count - 1];
        c->job.references++;
        c->incomplete++;
    }
    f->uses_results |= uses;
    f->may_share_stream &= may_share;
    bool is_enqueued = earlier->state == COMMAND_ENQUEUED;
    if (is_enqueued && may_share) return c->behind |= earlier->job.entry.on, true;
    c->unissued += f->is_released;
    f->is_released = false;
    if (is_enqueued && (!c->has_helper || c->job.context != earlier->job.context)) streams_hurry(earlier->job.context);
    return true;
}

static bool follow_conflicts(const access *own) {
    uint64_t covered_by = 0;
    for (const access *a = access_at(writes.last); a && !covered_by; a = access_at(a->link.previous)) {
        if (!meet(a, own)) continue;
        if (!follow(own, a)) return false;
        if (covers(a, own)) covered_by = a->command->number;
    }
    for (const access *a = access_at(own->writes ? reads.last : NULL); a && a->command->number > covered_by;
         a = access_at(a->link.previous))
        if (meet(a, own) && !follow(own, a)) return false;
    return true;
}

/* Only back to the first that covers it in turn: what lay under that has been dropped, or is never reached. */
static void drop_covered(const access *own) {
    uint64_t covered_by = 0;
    for (access *a = access_at(writes.last), *before; a && !covered_by; a = before) {
        before = access_at(a->link.previous);
        if (covers(a, own)) covered_by = a->command->number;
        if (covers(own, a)) list_remove(&writes, &a->link);
    }
    for (access *a = access_at(reads.last), *before; a && a->command->number > covered_by; a = before) {
        before = access_at(a->link.previous);
        if (covers(own, a)) list_remove(&reads, &a->link);
    }
}

char *inherited_text(command *later, const command *earlier) {
    const char *text = failure_text(failure_of_command(earlier));
    later->has_inherited = true;
    if (earlier->has_inherited) return mem_format("%s", text);
    return mem_format("a %s that it follows failed: %s", earlier->job.transfer ? "transfer" : "launch", text);
}

static bool uses_results_of(const command *later, const command *earlier) {
    for (const access *a = later->accesses; a < later->accesses + later->access_count; a++)
        for (const access *b = earlier->accesses; a->uses && b < earlier->accesses + earlier->access_count; b++)
            if (b->writes && meet(a, b)) return true;
    return false;
}

/* Each part has a place for its join, so that this cannot fail. */
static void follow_parts(command *c) {
    for (command **part = c->join->parts; part < c->join->parts + c->join->count; part++) {
        if ((*part)->state == COMMAND_COMPLETE) continue;
        (*part)->joined_by = c;
        c->job.references++;
        c->incomplete++;
        if ((*part)->state == COMMAND_ENQUEUED && !c->has_helper) streams_hurry(c->job.context);
    }
}

/* After a failure it still follows some, and nothing follows it. */
yoke_status enter_order(command *c) {
    assert(holds_lock(&queue_monitor));
    if (c->join) return follow_parts(c), YOKE_OK;
    access *end = c->accesses + c->access_count;
    for (const access *a = c->accesses; a < end; a++)
        if (!follow_conflicts(a)) return YOKE_ERROR_MEMORY;
    for (const access *a = c->accesses; a < end; a++)
        if (a->writes) drop_covered(a);
    for (access *a = c->accesses; a < end; a++) list_append(list_for(a), &a->link);
    return YOKE_OK;
}

const command *failure_before(const command *c) {
    const command *earlier = ITEM(unheard.first, command, unheard);
    while (earlier && (earlier->number > c->number || !uses_results_of(c, earlier)))
        earlier = ITEM(earlier->unheard.next, command, unheard);
    return earlier;
}

void leave_order(command *c) {
    assert(holds_lock(&queue_monitor));
    for (access *a = c->accesses; a < c->accesses + c->access_count; a++)
        if (list_holds(list_for(a), &a->link)) list_remove(list_for(a), &a->link);
    if (c->is_unheard && failure_of_command(c)->status) list_append(&unheard, &c->unheard);
}

command *first_unheard(const yoke_context *context) {
    command *c = ITEM(unheard.first, command, unheard);
    while (c && c->job.context != context) c = ITEM(c->unheard.next, command, unheard);
    return c;
}

void mark_heard(command *c) {
    assert(holds_lock(&queue_monitor));
    if (list_holds(&unheard, &c->unheard)) list_remove(&unheard, &c->unheard);
    c->is_unheard = false;
}
