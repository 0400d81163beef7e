/* A rank's side of a launch. It checks the launch as the root did, with the root's addresses, which gives it the same
 * regions and footprints. Each chunk that it is sent then runs as a launch of those units alone, on its own buffers. */
#include "cluster/cluster.h"

#include "api/array.h"
#include "base/os.h"
#include "lang/print.h"

void describe_launch(parcel *out, const launch *l) {
    yoke_launch shape = {sizeof shape, (uint32_t)l->shape.dimensions, .arg_count = l->kernel->info.param_count};
    for (int d = 0; d < 3; d++) {
        shape.global[d] = l->shape.global[d];
        shape.offset[d] = l->shape.offset[d];
        shape.local[d] = l->has_groups ? l->shape.local[d] : 0;
    }
    PUT(out, l->program->number);
    PUT(out, shape);
    parcel_put_text(out, l->kernel->info.name);
    for (uint32_t i = 0; i < shape.arg_count; i++) {
        const binding *b = &l->bindings[i];
        yoke_arg arg = b->kind == BIND_VALUE   ? yoke_arg_value(NULL, b->bytes)
                       : b->kind == BIND_LOCAL ? yoke_local(b->bytes / MAX(l->kernel->info.params[i]->element_size, 1))
                                               : yoke_arg_host((void *)b->data, b->bytes, YOKE_BYTES, 1);
        PUT(out, arg);
        yoke_declaration declared = l->declarations ? l->declarations[i] : (yoke_declaration){0};
        PUT(out, declared);
        if (b->kind == BIND_VALUE) parcel_put(out, b->data, b->bytes);
    }
}

typedef struct part {
    command *launch; /* while it runs */
    printed_text printed;
    bool has_failed;
} part;

typedef struct total {
    yoke_device_report sum;
    char why_idle[256], why_stand_in[256];
} total;

typedef struct server {
    yoke_cluster *cluster;
    rank_link *link;
    yoke_program *program;
    yoke_launch launch;
    yoke_arg *args;
    yoke_declaration *declarations;
    char **addresses;
    total *totals;
    uint64_t dropped_prints;
    yoke_array **tables; /* for each region that is shared, so that it goes to the GPUs once and not for each chunk */
    part parts[MOST_QUEUES];
} server;

static yoke_status read_launch(server *s, parcel *p) {
    if (!s->program) return fail_null("program");
    if (s->program->context != s->cluster->context || s->program->number != TAKE(p, uint64_t))
        return fail(YOKE_ERROR_ARGUMENT, "the program is not the one that the root gives");
    s->launch = TAKE(p, yoke_launch);
    s->launch.kernel = parcel_take_text(p);
    const yoke_kernel_info *kernel = yoke_kernel_find(s->program, s->launch.kernel);
    if (!kernel) return yoke_error_status();
    s->launch.args = s->args = NEW(yoke_arg, s->launch.arg_count);
    s->launch.declarations = s->declarations = NEW(yoke_declaration, s->launch.arg_count);
    s->addresses = NEW(char *, s->launch.arg_count);
    s->totals = NEW(total, s->cluster->context->device_count);
    s->tables = NEW(yoke_array *, s->launch.arg_count);
    if (!s->tables || !s->args || !s->declarations || !s->addresses || !s->totals) return YOKE_ERROR_MEMORY;
    for (uint32_t i = 0; i < s->launch.arg_count; i++) {
        s->args[i] = TAKE(p, yoke_arg);
        yoke_declaration d = TAKE(p, yoke_declaration);
        if (s->args[i].kind == YOKE_ARG_VALUE) s->args[i].as.data = parcel_take(p, s->args[i].element_size);
        if (!d.size) continue;
        d.size = sizeof d;
        d.param = kernel->params[i]->name;
        s->declarations[s->launch.declaration_count++] = d;
    }
    return YOKE_OK;
}

static void keep_printed(void *user, const char *text, uint64_t length) {
    part *p = user;
    p->has_failed |= !mem_reserve(&p->printed.items, &p->printed.capacity, p->printed.count + length, 1);
    if (p->has_failed) return;
    memcpy(p->printed.items + p->printed.count, text, length);
    p->printed.count += length;
}

static void send_result(server *s, part *p, yoke_status status) {
    part_result o = {status || !p->has_failed ? status : fail_memory(), p->printed.count, ""};
    if (o.status) os_format(o.text, sizeof o.text, "%s", yoke_error());
    link_send(s->link, 0, TAG_FIRST_QUEUE + (int)(p - s->parts), &o, sizeof o);
    if (p->launch) command_release(p->launch);
    p->launch = NULL;
}

/* Without the memory to keep one, it is an ordinary array. */
static void keep_tables(server *s, launch *l) {
    for (size_t i = 0; i < l->region_count; i++) {
        const region *r = &l->regions[i];
        if (l->narrowed->regions[i].class != CLASS_SHARED || !r->size) continue;
        if (!s->tables[i])
            s->tables[i] = yoke_array_adopt(s->cluster->context, r->host, (uint64_t)r->size, YOKE_BYTES, 1);
        if (!s->tables[i] || address_of_array(s->tables[i]) != r->host) continue;
        launch_keep_region(l, i, s->tables[i]->store);
    }
}

static void start_part(server *s, part *p, const order *o) {
    link_receive(s->link, 0, TAG_COMMAND, s->addresses, s->launch.arg_count * sizeof *s->addresses);
    p->printed.count = p->has_failed = 0;
    s->launch.print = keep_printed;
    s->launch.user = p;
    launch *l = NULL;
    yoke_status status = check_plain_launch(s->program, &s->launch, NULL, &l);
    if (!status) status = launch_narrow(l, o->units, s->addresses);
    if (!status && o->has_tables) keep_tables(s, l);
    if (status) launch_release(l);
    if (!status) status = (p->launch = launch_command(l)) ? command_start(p->launch) : YOKE_ERROR_MEMORY;
    if (status) send_result(s, p, status);
}

static void add_up(total *t, yoke_device_report d) {
    t->sum = (yoke_device_report){d.name,
                                  NULL,
                                  t->sum.items + d.items,
                                  t->sum.chunks + d.chunks,
                                  t->sum.bytes_up + d.bytes_up,
                                  t->sum.bytes_down + d.bytes_down,
                                  MAX(t->sum.peak_bytes, d.peak_bytes),
                                  t->sum.busy_seconds + d.busy_seconds,
                                  t->sum.lost | d.lost,
                                  .id = d.id};
    if (d.why_idle && (d.lost || !*t->why_idle)) os_format(t->why_idle, sizeof t->why_idle, "%s", d.why_idle);
    if (d.why_stand_in) os_format(t->why_stand_in, sizeof t->why_stand_in, "%s", d.why_stand_in);
}

static void end_parts(server *s) {
    for (part *p = s->parts; p < s->parts + MOST_QUEUES; p++) {
        if (!p->launch || !yoke_event_done(p->launch)) continue;
        for (uint32_t i = 0; i < s->cluster->context->device_count; i++) add_up(&s->totals[i], report_of(p->launch, i));
        s->dropped_prints += p->launch->job.outcome.dropped_prints;
        send_result(s, p, failure_raise(failure_of_command(p->launch)));
    }
}

static void allocate(server *s, int64_t bytes) {
    char *memory = mem_aligned((size_t)bytes);
    if (memory && !LIST_PUSH(s->cluster->buffers, memory)) mem_free(memory), memory = NULL;
    link_send(s->link, 0, TAG_REPLY, &memory, sizeof memory);
}

static void release(yoke_cluster *c, char *memory) {
    size_t i = 0;
    while (c->buffers.items[i] != memory) i++;
    c->buffers.items[i] = c->buffers.items[--c->buffers.count];
    mem_free(memory);
}

static void obey(server *s, const order *o) {
    part *p = &s->parts[o->queue];
    switch (o->kind) {
    case ORDER_ALLOCATE: return allocate(s, o->length);
    case ORDER_RELEASE: return release(s->cluster, o->at);
    case ORDER_UPLOAD:
        return link_move(s->link, (packet){0, TAG_COMMAND, false, o->at, o->length, o->rows, o->pitch, 0}, false);
    case ORDER_DOWNLOAD:
        return link_move(s->link, (packet){0, TAG_REPLY, true, o->at, o->length, o->rows, o->pitch, 0}, false);
    case ORDER_FILL: return fill_with(o->at, (size_t)o->length, &o->pattern, o->pattern_bytes);
    case ORDER_COPY:
        return (void)transfer_in_host(o->at, &(transfer){NULL, 0, o->pitch, o->from, o->pitch, o->length, o->rows},
                                      true);
    case ORDER_RUN: return start_part(s, p, o);
    case ORDER_PRINTS: return link_send(s->link, 0, TAG_REPLY, p->printed.items, p->printed.count);
    case ORDER_END: return;
    }
}

static void send_report(const server *s) {
    const yoke_context *c = s->cluster->context;
    parcel p = {.taken = 0};
    PUT(&p, s->dropped_prints);
    PUT(&p, c->device_count);
    for (uint32_t i = 0; i < c->device_count; i++) {
        const total *t = &s->totals[i];
        char name[160];
        os_format(name, sizeof name, "rank %d: %s", s->link->transport.rank, c->devices[i].spec.info.name);
        PUT(&p, t->sum);
        parcel_put_text(&p, name);
        parcel_put_text(&p, t->sum.id ? t->sum.id : c->devices[i].spec.info.id);
        parcel_put_text(&p, *t->why_idle && (t->sum.lost || !t->sum.items) ? t->why_idle : NULL);
        parcel_put_text(&p, *t->why_stand_in ? t->why_stand_in : NULL);
    }
    parcel_send(s->link, 0, TAG_REPLY, &p, YOKE_OK);
    parcel_release(&p);
}

/* The root ends the launch only when it has heard from every part. */
static void serve(server *s) {
    for (order o = {0}; o.kind != ORDER_END; obey(s, &o)) {
        message next = {{0, TAG_COMMAND, false, (char *)&o, sizeof o, .rows = 1}, .may_take_long = true};
        for (link_post(s->link, &next); !next.is_done; link_pump(s->link)) end_parts(s);
    }
    send_report(s);
}

yoke_status serve_launch(yoke_cluster *c, yoke_program *program) {
    server s = {c, &c->link, .program = program};
    parcel p;
    yoke_status status = parcel_receive(s.link, 0, TAG_COMMAND, &p);
    bool takes_part = !status && p.bytes.count;
    status = agree(s.link, takes_part ? read_launch(&s, &p) : status);
    if (!status && takes_part) serve(&s);
    for (part *each = s.parts; each < s.parts + MOST_QUEUES; each++) mem_free(each->printed.items);
    for (uint32_t i = 0; s.tables && i < s.launch.arg_count; i++) yoke_array_release(s.tables[i]);
    mem_free(s.tables);
    mem_free(s.args);
    mem_free(s.declarations);
    mem_free(s.addresses);
    mem_free(s.totals);
    parcel_release(&p);
    return status ? status : agree(s.link, YOKE_OK);
}
