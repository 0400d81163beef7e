/* The root's side of a launch: an ordinary one on other threads, while this one carries its messages. */
#include "base/sized.h"
#include "cluster/cluster.h"

typedef LIST(yoke_device_report) report_list;

static void open_ranks(yoke_cluster *c, const job *j) {
    for (remote_rank *r = c->ranks; r < c->ranks + c->link.transport.size - 1; r++) {
        lock(&r->monitor);
        r->link = j ? &c->link : NULL;
        r->job = j;
        unlock(&r->monitor);
    }
}

/* What the root has thrown away of a rank's work is nobody's. */
static bool read_report(parcel *p, yoke_device_report rank, report_list *all, far_report *far) {
    far->dropped_prints += TAKE(p, uint64_t);
    for (uint32_t left = TAKE(p, uint32_t); left; left--) {
        yoke_device_report d = TAKE(p, yoke_device_report);
        d.name = parcel_take_text(p);
        d.id = parcel_take_text(p);
        d.why_idle = parcel_take_text(p);
        d.why_stand_in = parcel_take_text(p);
        d.rank = rank.rank;
        if (!rank.items) d.items = 0;
        if (!d.items && !d.why_idle) d.why_idle = rank.why_idle;
        if (!LIST_PUSH(*all, d)) return false;
    }
    return true;
}

/* A report that cannot be had lacks that rank's devices, and costs nothing else. */
static yoke_status end_ranks(yoke_cluster *c, const command *launched) {
    parcel reports[MOST_DEVICES];
    report_list devices = {0};
    far_report far = {0};
    int others = c->link.transport.size - 1;
    for (int i = 0; i < others; i++)
        link_send(&c->link, i + 1, TAG_COMMAND, &(order){.kind = ORDER_END}, sizeof(order));
    for (int i = 0; i < others; i++)
        if (!parcel_receive(&c->link, i + 1, TAG_REPLY, &reports[i]))
            read_report(&reports[i], report_of(launched, (uint32_t)c->ranks[i].device), &devices, &far);
    far.devices = devices.items;
    far.count = (uint32_t)devices.count;
    publish_report(launched, &far);
    for (int i = 0; i < others; i++) parcel_release(&reports[i]);
    mem_free(devices.items);
    return failure_raise(failure_of_command(launched));
}

static yoke_status lead(yoke_cluster *c, command *launched) {
    open_ranks(c, &launched->job);
    yoke_status status = command_start(launched);
    while (!status && !command_has_ended(launched)) link_pump(&c->link);
    open_ranks(c, NULL);
    yoke_status ended = end_ranks(c, launched);
    return status ? status : ended;
}

static yoke_status check(const yoke_cluster *c, yoke_program *p, const yoke_launch *options, launch **out) {
    yoke_launch own;
    if (!p || !options) return fail_null(p ? "launch's description" : "program");
    if (p->context != c->context || !p->number)
        return fail(YOKE_ERROR_ARGUMENT, "the program was not compiled by this cluster");
    TRY(copy_options(&own, sizeof own, options, "yoke_launch"));
    if (own.program) return fail(YOKE_ERROR_ARGUMENT, "a cluster's launch cannot name a program of its own");
    return own.verify ? YOKE_OK : check_plain_launch(p, options, NULL, out);
}

/* The other ranks have only the text that the root's first device reads, and none that is rewritten for images. */
static bool can_share(const launch *l) {
    return l->items && l->kernel->function && l->program->number && !l->has_range_callback &&
           l->variant == l->program->builds->variant;
}

static yoke_status run_on_root(yoke_cluster *c, yoke_program *program, const yoke_launch *options) {
    launch *l = NULL;
    parcel p = {.taken = 0};
    yoke_status status = check(c, program, options, &l);
    bool is_shared = l && can_share(l);
    if (is_shared) describe_launch(&p, l), launch_make_collective(l);
    command *own = l ? launch_command(l) : NULL;
    if (l && !own) status = YOKE_ERROR_MEMORY;
    for (int rank = 1; rank < c->link.transport.size; rank++) parcel_send(&c->link, rank, TAG_COMMAND, &p, status);
    parcel_release(&p);
    status = agree(&c->link, status);
    if (!status)
        status = agree(&c->link, is_shared ? lead(c, own) : own ? run_and_report(own) : yoke_run(program, options));
    if (own) command_release(own);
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
