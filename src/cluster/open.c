/* Opening and closing a cluster. */
#include "cluster/cluster.h"

#include "base/os.h"

void yoke_private_refuse(const char *why) { fail(YOKE_ERROR_ARGUMENT, "%s", why); }

/* What all of a rank's devices can do together. Only its numbers travel. */
static device_spec sum_of(const selection *own) {
    processor host;
    os_describe_processor(&host);
    device_spec sum = {
        .info = {.memory = host.memory / 2, .kind = YOKE_ACCELERATOR, .units = 1, .largest_buffer = host.memory / 2},
        .launch_seconds = 300e-6,
        .formats = 1U << YOKE_FORMAT_OPENCL_C,
        .has_no_watchdog = true,
        .is_remote = true,
        .needs_lowering = true};
    for (const device_spec *d = own->items; d < own->items + own->count; d++) {
        sum.items_at_once += d->items_at_once * (d->items_at_once == d->info.units ? 256 : 1);
        sum.info.local_bytes = MAX(sum.info.local_bytes, d->info.local_bytes);
        sum.info.group_items = MAX(sum.info.group_items, d->info.group_items);
        for (int i = 0; i < 3; i++) sum.info.group_extent[i] = MAX(sum.info.group_extent[i], d->info.group_extent[i]);
    }
    return sum;
}

static void introduce(rank_link *l, const selection *own) {
    parcel p = {.taken = 0};
    device_spec sum = sum_of(own);
    parcel_put_text(&p, YOKE_VERSION);
    parcel_put_text(&p, l->transport.host);
    PUT(&p, sum);
    parcel_send(l, 0, TAG_REPLY, &p, YOKE_OK);
    parcel_release(&p);
}

/* Every rank runs the text that the macros of the root's first device make. */
static yoke_status add_rank(yoke_cluster *c, arena *a, int rank, parcel *p, selection *all) {
    jmp_buf escape;
    a->escape = &escape;
    if (setjmp(escape)) return YOKE_ERROR_MEMORY;
    const char *version = parcel_take_text(p), *host = parcel_take_text(p);
    if (!same_text(version, YOKE_VERSION))
        return fail(YOKE_ERROR_ARGUMENT, "rank %d has Yoke %s, and the root %s", rank, version, YOKE_VERSION);
    if (!c->ranks) c->ranks = ARENA_NEW(a, remote_rank, c->link.transport.size);
    device_spec spec = TAKE(p, device_spec);
    spec.rank = (uint32_t)(c->ranks[rank - 1].rank = rank);
    c->ranks[rank - 1].device = all->count;
    c->ranks[rank - 1].monitor.rank = RANK_BACKEND;
    spec.native = &c->ranks[rank - 1];
    spec.backend = &remote_backend;
    spec.hardware = spec.info.id = arena_format(a, "rank:%d", rank);
    spec.info.name = arena_format(a, "rank %d on %s", rank, host);
    spec.info.vendor = spec.info.driver = "MPI";
    spec.macros = all->items->macros;
    if (all->count == MOST_DEVICES)
        return fail(
            YOKE_ERROR_ARGUMENT,
            "the root's devices and the other ranks are more than the limit of %d. Start one rank on each node.",
            MOST_DEVICES);
    return LIST_PUSH(*all, spec) ? YOKE_OK : YOKE_ERROR_MEMORY;
}

static yoke_status meet_ranks(yoke_cluster *c, arena *a, selection *all) {
    failure first = {0};
    for (int rank = 1; rank < c->link.transport.size; rank++) {
        parcel p;
        if (parcel_receive(&c->link, rank, TAG_REPLY, &p) || add_rank(c, a, rank, &p, all)) failure_keep(&first);
        parcel_release(&p);
    }
    yoke_status status = failure_raise(&first);
    failure_clear(&first);
    return status;
}

static yoke_status open_context(yoke_cluster *c, selection *all) {
    arena attached = {0};
    const yoke_device_info *infos[MOST_DEVICES];
    if (c->link.transport.rank) introduce(&c->link, all);
    yoke_status status = c->link.transport.rank ? YOKE_OK : meet_ranks(c, &attached, all);
    for (size_t i = 0; i < all->count; i++) infos[i] = &all->items[i].info;
    if (!status && !(c->context = yoke_open_devices(infos, (uint32_t)all->count))) status = yoke_error_status();
    if (c->context)
        c->context->attached = attached;
    else
        arena_release(&attached);
    return status;
}

yoke_cluster *yoke_private_cluster_open(transport t, const char *selector) {
    yoke_cluster fallback = {.link.transport = t}, *made = NEW(yoke_cluster, 1), *c = made ? made : &fallback;
    selection all = {0};
    c->link.transport = t;
    link_carry(&c->link);
    if (!selector || !*selector) selector = os_variable("YOKE_DEVICES") ? os_variable("YOKE_DEVICES") : "all";
    yoke_status status = !made ? YOKE_ERROR_MEMORY : os_enter();
    status = agree(&c->link, status ? status : select_devices(selector, &all));
    if (!status) status = share_hosts(&c->link, &all);
    if (!status) status = agree(&c->link, open_context(c, &all));
    link_carry(NULL);
    mem_free(all.items);
    if (!status) return made;
    if (made)
        yoke_private_cluster_close(made);
    else
        t.close(&t);
    return NULL;
}

yoke_context *yoke_private_cluster_context(const yoke_cluster *c) {
    return c ? c->context : (fail_null("cluster"), NULL);
}

void yoke_private_cluster_close(yoke_cluster *c) {
    if (!c) return;
    yoke_close(c->context);
    while (c->buffers.count) mem_free(c->buffers.items[--c->buffers.count]);
    mem_free(c->buffers.items);
    c->link.transport.close(&c->link.transport);
    mem_free(c);
}
