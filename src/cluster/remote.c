/* The back end whose device is another rank. Each call is an order that is done when it returns, but for a kernel. */
#include "cluster/cluster.h"

typedef struct remote_driver {
    driver base;
    remote_rank *rank;
    uint64_t group_items;
} remote_driver;

typedef struct remote_queue {
    remote_rank *rank;
    int index;
    bool is_running;
    message awaited;
    part_result result;
} remote_queue;

static remote_rank *rank_of(driver *d) { return ((remote_driver *)d)->rank; }

static yoke_status start(const device_spec *spec, driver **out) {
    remote_driver *d = NEW(remote_driver, 1);
    if (!d) return YOKE_ERROR_MEMORY;
    *d = (remote_driver){{.rebases = true}, spec->native, spec->info.group_items};
    *out = &d->base;
    return YOKE_OK;
}

static void stop(driver *d) { mem_free(d); }

/* The rank has built the program already, and checks each kernel's limits for itself. */
static yoke_status adopt(driver *d, const build_input *input, module **out) {
    return (void)input, *out = (module *)d, YOKE_OK;
}
static void release_module(module *m) { (void)m; }

static yoke_status query_limits(module *m, const char *kernel, kernel_limits *out) {
    (void)kernel;
    *out = (kernel_limits){((remote_driver *)m)->group_items, 1, 0};
    return YOKE_OK;
}

/* `then` is what follows the order, in either direction; it may be empty. */
static yoke_status give(remote_rank *r, order o, packet then) {
    lock(&r->monitor);
    rank_link *l = r->link;
    if (l) link_send(l, r->rank, TAG_COMMAND, &o, sizeof o);
    then.peer = r->rank;
    then.tag = then.is_sent ? TAG_COMMAND : TAG_REPLY;
    if (l) link_move(l, then, false);
    unlock(&r->monitor);
    return l ? YOKE_OK : fail(YOKE_ERROR_ARGUMENT, "rank %d serves only during a collective launch", r->rank);
}

static yoke_status allocate(driver *d, uint64_t bytes, buffer **out) {
    TRY(give(rank_of(d), (order){ORDER_ALLOCATE, .length = (int64_t)bytes},
             (packet){.start = (char *)out, .length = sizeof(buffer *), .rows = 1}));
    return *out ? YOKE_OK : fail(YOKE_ERROR_MEMORY, "the rank's host is out of memory");
}

/* Between launches, that is when the cluster closes, and the rank frees it then. */
static void release_buffer(driver *d, buffer *b) {
    if (rank_of(d)->link) give(rank_of(d), (order){ORDER_RELEASE, .at = (char *)b}, (packet){0});
}

static yoke_status allocate_locked(driver *d, uint64_t bytes, char **memory, void **handle) {
    (void)d;
    return (*handle = *memory = mem_aligned(bytes)) ? YOKE_OK : YOKE_ERROR_MEMORY;
}

static void release_locked(driver *d, char *memory, void *handle) { (void)d, (void)handle, mem_free(memory); }

static yoke_status open_queue(driver *d, queue **out) {
    if (rank_of(d)->queues >= MOST_QUEUES / 2) return fail(YOKE_ERROR_MEMORY, "the rank has no more queues");
    remote_queue *q = NEW(remote_queue, 1);
    if (!q) return YOKE_ERROR_MEMORY;
    q->rank = rank_of(d);
    q->index = q->rank->queues++;
    *out = (queue *)q;
    return YOKE_OK;
}

static void close_queue(queue *q) { mem_free(q); }

static yoke_status finish(queue *base) {
    remote_queue *q = (remote_queue *)base;
    if (!q->is_running) return YOKE_OK;
    q->is_running = false;
    link_await(q->rank->link, &q->awaited);
    return q->result.status ? fail(q->result.status, "%s", q->result.text) : YOKE_OK;
}

static yoke_status give_in_turn(queue *q, order o, packet then) {
    TRY(finish(q));
    o.queue = ((remote_queue *)q)->index;
    return give(((remote_queue *)q)->rank, o, then);
}

static yoke_status move_rows(queue *q, const transfer *t, bool up) {
    return give_in_turn(
        q,
        (order){up ? ORDER_UPLOAD : ORDER_DOWNLOAD, .at = (char *)t->buffer + t->offset, .length = t->length,
                .rows = t->rows, .pitch = t->pitch},
        (packet){.is_sent = up, .start = t->host, .length = t->length, .rows = t->rows, .pitch = t->host_pitch});
}

static yoke_status upload(queue *q, const transfer *t) { return move_rows(q, t, true); }
static yoke_status download(queue *q, const transfer *t) { return move_rows(q, t, false); }

static yoke_status fill(queue *q, buffer *b, int64_t offset, int64_t bytes, const void *pattern, size_t pattern_bytes) {
    order o = {ORDER_FILL, .at = (char *)b + offset, .length = bytes, .pattern_bytes = pattern_bytes};
    memcpy(&o.pattern, pattern, pattern_bytes);
    return give_in_turn(q, o, (packet){0});
}

static yoke_status copy(queue *q, const buffer_copy *c) {
    return give_in_turn(q,
                        (order){ORDER_COPY, .at = (char *)c->to + c->to_offset,
                                .from = (char *)c->from + c->from_offset, .length = c->length, .rows = c->rows,
                                .pitch = c->to_pitch},
                        (packet){0});
}

static yoke_status run(queue *base, const dispatch *d) {
    remote_queue *q = (remote_queue *)base;
    const footprints *f = q->rank->job->plan.footprints;
    TRY(finish(base));
    uint64_t *addresses = NEW(uint64_t, d->arg_count), first = d->first[f->dimension] - d->offset[f->dimension];
    if (!addresses) return YOKE_ERROR_MEMORY;
    for (uint32_t i = 0; i < d->arg_count; i++) addresses[i] = address_of_binding(&d->args[i]);
    q->awaited =
        (message){{q->rank->rank, TAG_FIRST_QUEUE + q->index, false, (char *)&q->result, sizeof q->result, .rows = 1},
                  .may_take_long = true};
    link_post(q->rank->link, &q->awaited);
    q->is_running = true;
    order o = {ORDER_RUN, q->index,
               .units = {first / f->unit_items, divide_up(first + d->count[f->dimension], f->unit_items), false}};
    o.has_tables = holds_tables(q->rank->job, (uint32_t)q->rank->device);
    yoke_status status = give(q->rank, o,
                              (packet){.is_sent = true,
                                       .start = (char *)addresses,
                                       .length = (int64_t)(d->arg_count * sizeof *addresses),
                                       .rows = 1});
    mem_free(addresses);
    return status;
}

static yoke_status take_prints(queue *q, blob *text) {
    size_t size = ((remote_queue *)q)->result.printed_bytes;
    *text = (blob){size ? NEW(char, size + 1) : NULL, size};
    if (!size || !text->bytes) return size ? YOKE_ERROR_MEMORY : YOKE_OK;
    return give_in_turn(q, (order){.kind = ORDER_PRINTS},
                        (packet){.start = text->bytes, .length = (int64_t)size, .rows = 1});
}

static yoke_status flush(queue *q) { return (void)q, YOKE_OK; }
static yoke_status prepare(queue *q, const dispatch *d) { return (void)q, (void)d, YOKE_OK; }

const backend remote_backend = {
    .name = "rank",
    .start = start,
    .stop = stop,
    .build = adopt,
    .release_module = release_module,
    .query_limits = query_limits,
    .allocate = allocate,
    .release_buffer = release_buffer,
    .allocate_locked = allocate_locked,
    .release_locked = release_locked,
    .open_queue = open_queue,
    .close_queue = close_queue,
    .upload = upload,
    .download = download,
    .fill = fill,
    .copy = copy,
    .run = run,
    .flush = flush,
    .finish = finish,
    .take_prints = take_prints,
    .prepare = prepare,
};
