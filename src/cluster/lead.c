/* The root's side of a launch: an ordinary one on other threads, while this one carries its messages. */
#include "base/sized.h"
#include "cluster/cluster.h"

typedef LIST(yoke_device_report) report_list;

static void open_ranks(yoke_cluster *c, const launch *l) {
    for (remote_rank *r = c->ranks; r < c->ranks + c->link.transport.size - 1; r++) {
        lock(&r->monitor);
        r->link = l ? &c->link : NULL;
        r->launch = l;
        unlock(&r->monitor);
    }
}

/* What the root has thrown away of a rank's work is nobody's. */
static bool read_report(parcel *p, const share *s, report_list *all) {
    s->launch->dropped_prints += TAKE(p, uint64_t);
    for (uint32_t left = TAKE(p, uint32_t); left; left--) {
        yoke_device_report d = TAKE(p, yoke_device_report);
        d.name = parcel_take_text(p);
        d.id = parcel_take_text(p);
        d.why_idle = parcel_take_text(p);
        d.why_stand_in = parcel_take_text(p);
        d.rank = s->device->spec.rank;
        if (!s->items) d.items = 0;
        if (!d.items && !d.why_idle) d.why_idle = report_of(s).why_idle;
        if (!LIST_PUSH(*all, d)) return false;
    }
    return true;
}

/* A report that cannot be had lacks that rank's devices, and costs nothing else. */
static yoke_status end_ranks(yoke_cluster *c, launch *l) {
    parcel reports[MOST_DEVICES];
    report_list far = {0};
    int others = c->link.transport.size - 1;
    for (int i = 0; i < others; i++)
        link_send(&c->link, i + 1, TAG_COMMAND, &(order){.kind = ORDER_END}, sizeof(order));
    for (int i = 0; i < others; i++)
        if (!parcel_receive(&c->link, i + 1, TAG_REPLY, &reports[i]))
            read_report(&reports[i], &l->shares[c->ranks[i].device], &far);
    l->far = far.items;
    l->far_count = (uint32_t)far.count;
    yoke_status status = yoke_event_wait(l);
    for (int i = 0; i < others; i++) parcel_release(&reports[i]);
    mem_free(far.items);
    return status;
}

static yoke_status lead(yoke_cluster *c, launch *l) {
    l->is_collective = true;
    open_ranks(c, l);
    for (launch_start(l); !yoke_event_done(l);) link_pump(&c->link);
    open_ranks(c, NULL);
    return end_ranks(c, l);
}

static yoke_status check(const yoke_cluster *c, yoke_program *p, const yoke_launch *options, launch **out) {
    yoke_launch own;
    if (!p || !options) return fail_null(p ? "launch's description" : "program");
    if (p->context != c->context || !p->number)
        return fail(YOKE_ERROR_ARGUMENT, "the program was not compiled by this cluster");
    TRY(copy_options(&own, sizeof own, options, "yoke_launch"));
    return own.verify ? YOKE_OK : launch_check_plain(p, options, NULL, out);
}

/* The other ranks have only the text that the root's first device reads. */
static bool can_share(const launch *l) {
    return l->items && l->kernel->function && !l->has_images && !l->has_range_callback &&
           l->variant == l->program->builds->variant;
}

static yoke_status run_on_root(yoke_cluster *c, yoke_program *program, const yoke_launch *options) {
    launch *l = NULL;
    parcel p = {.taken = 0};
    yoke_status status = check(c, program, options, &l);
    bool is_shared = l && can_share(l);
    if (is_shared) describe_launch(&p, l);
    for (int rank = 1; rank < c->link.transport.size; rank++) parcel_send(&c->link, rank, TAG_COMMAND, &p, status);
    parcel_release(&p);
    status = agree(&c->link, status);
    if (!status) status = agree(&c->link, is_shared ? lead(c, l) : l ? launch_run(l) : yoke_run(program, options));
    if (l) launch_release(l);
    return status;
}

yoke_status yoke_private_cluster_run(yoke_cluster *c, yoke_program *p, const yoke_launch *options) {
    if (!c) return fail_null("cluster");
    clear_report();
    link_carry(&c->link);
    yoke_status status = c->link.transport.rank ? serve_launch(c, p) : run_on_root(c, p, options);
    link_carry(NULL);
    return status;
}
