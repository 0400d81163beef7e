/* Verify mode: runs a checked copy of the program (lang/checked_text.h), and turns what it found into a message. */
#include "api/array.h"
#include "api/check.h"
#include "base/os.h"
#include "program/checked.h"

static const yoke_param_info *param_of(const launch *l, int64_t region) {
    return l->kernel->info.params[l->regions[region].param];
}
static int64_t element_size(const launch *l, int64_t region) {
    return (int64_t)MAX(param_of(l, region)->element_size, 1);
}
static const yoke_declaration *facts_of(const launch *l, int64_t region) {
    static const yoke_declaration none;
    return l->declarations ? &l->declarations[l->regions[region].param] : &none;
}

/* Returns how many bytes the table needs. Fills it too, unless it is NULL. */
static size_t lay_out(const launch *l, const checked_text *text, checks *table) {
    size_t used = sizeof(checks) + (size_t)text->sink_bytes;
    for (int64_t r = 0; r < (int64_t)l->region_count; r++) {
        const yoke_declaration *d = facts_of(l, r);
        int64_t each = element_size(l, r), size = l->regions[r].size;
        checked_region entry = {.bytes = size,
                                .per_item = (int64_t)MIN(d->per_item, (uint64_t)size + 1) * each,
                                .halo = (int64_t)MIN(d->halo, (uint64_t)size) * each,
                                .is_reduction = d->reduction};
        entry.ranges = d->range ? (int64_t)used / 8 : 0;
        used += d->range ? 16 * l->items : 0;
        entry.marks = d->output_only ? (int64_t)used : 0;
        used += d->output_only ? round_up((uint64_t)size, 8) : 0;
        if (!table) continue;
        table->regions[r] = entry;
        for (uint64_t item = 0; d->range && item < l->items; item++) {
            uint64_t *range = (uint64_t *)table + entry.ranges + 2 * item;
            d->range(d->user, item, item + 1, range);
            range[0] *= (uint64_t)each;
            range[1] *= (uint64_t)each;
        }
    }
    return used;
}

static yoke_status report_fault(const launch *l, const checked_text *text, const fault *f) {
    if (f->site < 0 || f->site >= (int64_t)text->sites.count)
        return fail(YOKE_ERROR_DEVICE, "the device damaged verify mode's records");
    place at = text->sites.items[f->site];
    const uint64_t *global = l->shape.global, *offset = l->shape.offset;
    uint64_t item = (uint64_t)f->item,
             id[] = {item % global[0], item / global[0] % global[1], item / global[0] / global[1]};
    char who[96] = "", why[512];
    for (uint64_t d = 0; d < MIN(l->shape.dimensions, 3); d++)
        os_format(who + strlen(who), 24, "%s%" PRIu64, d ? "," : "", id[d] + offset[d]);
    if (f->kind == FAULT_WILD || f->region < 0 || f->region >= (int64_t)l->region_count)
        return fail(YOKE_ERROR_BOUNDS,
                    "%s:%u: kernel '%s' %s through a pointer that is null or in no array (work-item %s).", at.file,
                    at.line, l->kernel->info.name, f->writes ? "writes" : "reads", who);
    int64_t each = element_size(l, f->region), count = l->regions[f->region].size / each;
    int64_t index = f->offset < 0              ? (f->offset - each + 1) / each
                    : f->kind == FAULT_OUTSIDE ? MAX(f->offset / each, count)
                                               : f->offset / each;
    const char *name = param_of(l, f->region)->name;
    if (f->kind == FAULT_OUTSIDE)
        os_format(why, sizeof why, "but '%s' holds %" PRId64 " elements", name, count);
    else
        os_format(why, sizeof why, "%s",
                  f->kind == FAULT_UNDECLARED     ? "outside what is declared for this item"
                  : f->kind == FAULT_READS_OUTPUT ? "which is declared an output"
                                                  : "which is declared a reduction, without an atomic");
    return fail(YOKE_ERROR_BOUNDS, "%s:%u: kernel '%s' %s %s[%" PRId64 "], %s (work-item %s).", at.file, at.line,
                l->kernel->info.name, f->writes ? "writes" : "reads", name, index, why, who);
}

static yoke_status check_stored(const launch *l, const checks *table, int64_t r) {
    const checked_region *entry = &table->regions[r];
    const char *marks = (const char *)table + entry->marks;
    for (uint64_t item = 0; entry->marks && item < (entry->ranges ? l->items : 1); item++) {
        const int64_t *range = (const int64_t *)table + entry->ranges + 2 * item;
        int64_t start = entry->ranges ? MAX(range[0], 0) : 0,
                end = entry->ranges ? MIN(range[1], entry->bytes) : entry->bytes;
        if (entry->per_item && l->items <= (uint64_t)(end / entry->per_item)) end = entry->per_item * (int64_t)l->items;
        const char *gap = start < end ? memchr(marks + start, 0, (size_t)(end - start)) : NULL;
        if (gap)
            return fail(YOKE_ERROR_BOUNDS,
                        "kernel '%s' does not store all of %s[%" PRId64 "], which is declared an output.",
                        l->kernel->info.name, param_of(l, r)->name, (gap - marks) / element_size(l, r));
    }
    return YOKE_OK;
}

static yoke_status judge(const launch *l, const checked_text *text, const checks *table) {
    const fault *first = NULL;
    for (const fault *f = table->faults; f < table->faults + MIN(table->fault_count, FAULTS_KEPT); f++)
        if (!first || f->item < first->item) first = f;
    if (first) return report_fault(l, text, first);
    for (int64_t r = 0; r < (int64_t)l->region_count; r++) TRY(check_stored(l, table, r));
    return YOKE_OK;
}

/* As the launch has bound it. A kept array stays one, through a handle that lasts as long as this launch. */
static yoke_arg argument_of(const launch *l, uint32_t i, yoke_array *handle) {
    const binding *b = &l->bindings[i];
    const region *r = l->views[i].region < 0 ? NULL : &l->regions[l->views[i].region];
    if (b->kind == BIND_VALUE) return yoke_arg_value(b->data, b->bytes);
    if (b->kind == BIND_LOCAL) return yoke_arg_local(b->bytes / MAX(l->kernel->info.params[i]->element_size, 1));
    if (r && r->store) {
        *handle = (yoke_array){.store = r->store, (uint64_t)((const char *)b->data - r->store->host), b->bytes, 1};
        return yoke_arg_kept(handle);
    }
    uint32_t kind = r && r->is_on_device    ? YOKE_ARG_DEVICE
                    : l->views[i].read_only ? YOKE_ARG_HOST_CONST
                                            : YOKE_ARG_HOST;
    return (yoke_arg){kind, YOKE_BYTES, b->bytes, 1, {.data = b->data}};
}

static yoke_status run_checked(const launch *l, const checked_program *c, checks *table, size_t bytes) {
    yoke_arg args[MOST_CHECKED_PARAMS + 1];
    yoke_array handles[MOST_CHECKED_PARAMS];
    yoke_launch options = l->options;
    memset(table, 0, bytes);
    lay_out(l, &c->text, table);
    table->least_item = UINT32_MAX;
    table->kernel = l->kernel->function->index;
    for (uint32_t i = 0; i < options.arg_count; i++) {
        args[i] = argument_of(l, i, &handles[i]);
        table->params[i].region = l->views[i].region;
        table->params[i].offset = l->views[i].offset;
    }
    args[options.arg_count++] = yoke_arg_host(table, bytes, YOKE_BYTES, 1);
    options.size = sizeof options;
    options.dimensions = (uint32_t)l->shape.dimensions;
    options.args = args;
    options.verify = false;
    options.declaration_count = 0;
    TRY(yoke_run(c->program, &options));
    return judge(l, &c->text, table);
}

yoke_status verify_launch(launch *l) {
    if (!l->kernel->function)
        return fail(YOKE_ERROR_COMPILE, "cannot verify kernel '%s': %s", l->kernel->info.name,
                    l->variant->why_not_followed);
    if (l->kernel->info.param_count > MOST_CHECKED_PARAMS || l->region_count > MOST_CHECKED_REGIONS)
        return fail(YOKE_ERROR_ARGUMENT, "verify mode takes up to %d parameters and %d arrays", MOST_CHECKED_PARAMS,
                    MOST_CHECKED_REGIONS);
    const checked_program *c = checked_copy(l->program, l->variant);
    size_t bytes = c ? lay_out(l, &c->text, NULL) : 0;
    checks *table = c ? mem_aligned(bytes) : NULL;
    yoke_status status = table ? run_checked(l, c, table, bytes) : as_failure(yoke_error_status());
    mem_free(table);
    return status;
}
