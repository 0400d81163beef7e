#include "device/selector.h"

#include <stdlib.h>

#include "base/os.h"

enum { MOST_THREADS = 1024 };

typedef struct selector_term {
    char text[256], name[256];
    bool removes, has_options;
    long index; /* or -1 */
    double rate, link, mem, lose, threads, units;
} selector_term;

static bool is_named(const selector_term *t, const char *name) { return !strcasecmp(t->name, name); }

static const backend *named_backend(const selector_term *t) {
    const backend *const *b = all_backends;
    while (*b && !is_named(t, (*b)->name)) b++;
    return *b;
}

static bool read_amount(const char *text, double *amount) {
    char *end;
    *amount = os_parse_real(text, &end);
    const char *suffixes = "kmgt", *suffix = *end ? strchr(suffixes, *end | 32) : NULL;
    for (const char *power = suffixes; suffix && power <= suffix; power++) *amount *= 1000;
    return end != text && !end[suffix != NULL] && *amount >= 1 && *amount < 9e18;
}

static yoke_status read_option(selector_term *t, char *option) {
    char *value = strchr(option, '='), *end;
    if (!value) {
        t->index = strtol(option, &end, 10);
        if (end != option && !*end && t->index >= 0) return YOKE_OK;
        return fail(YOKE_ERROR_ARGUMENT,
                    "in the selector term '%s', '%s' is neither a device's number nor option=value", t->text, option);
    }
    *value++ = 0;
    bool is_sim = is_named(t, "sim");
    double *field = !is_sim && same_text(option, "units")                ? &t->units
                    : same_text(option, "mem")                           ? &t->mem
                    : is_sim && same_text(option, "rate")                ? &t->rate
                    : is_sim && same_text(option, "link")                ? &t->link
                    : is_sim && same_text(option, "lose")                ? &t->lose
                    : is_named(t, "cpu") && same_text(option, "threads") ? &t->threads
                                                                         : NULL;
    t->has_options = true;
    if (!field)
        return fail(YOKE_ERROR_ARGUMENT, "the selector term '%s' has no option '%s'. It takes %s.", t->text, option,
                    is_sim               ? "rate, link, mem and lose"
                    : is_named(t, "cpu") ? "threads, units and mem"
                                         : "units and mem");
    if (read_amount(value, field)) return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT,
                "in the selector term '%s', %s needs a number of at least 1, such as 3, 40M or 1.5G", t->text, option);
}

/* Reads the term at *cursor, and moves past its comma; to NULL after the last. */
static yoke_status read_term(const char **cursor, selector_term *t) {
    const char *start = *cursor + strspn(*cursor, " \t");
    size_t length = strcspn(start, ",");
    *cursor = start[length] ? start + length + 1 : NULL;
    while (length && strchr(" \t\r\n", start[length - 1])) length--;
    *t = (selector_term){.index = -1, .removes = *start == '-'};
    if (length >= sizeof t->text)
        return fail(YOKE_ERROR_ARGUMENT, "a selector's term is longer than %zu bytes", sizeof t->text - 1);
    if (length <= (size_t)t->removes || start[t->removes] == ':')
        return fail(YOKE_ERROR_ARGUMENT, "the selector has an empty term");
    memcpy(t->text, start, length);
    memcpy(t->name, start + t->removes, length - t->removes);
    char *rest = t->name;
    strsep(&rest, ":");
    while (rest) TRY(read_option(t, strsep(&rest, ":")));
    return YOKE_OK;
}

/* A kind of device that a machine lacks is no mistake, so "gpu,cpu" suits every machine. A name that fits nothing is.
 */
static bool is_kind(const selector_term *t) { return is_named(t, "all") || is_named(t, "gpu") || named_backend(t); }

static bool fits(const selector_term *t, const device_spec *spec) {
    const yoke_device_info *info = &spec->info;
    if (is_named(t, "all")) return true;
    if (is_named(t, "gpu") || is_named(t, "cpu")) return info->kind == (is_named(t, "gpu") ? YOKE_GPU : YOKE_CPU);
    if (is_kind(t)) return is_named(t, spec->backend->name);
    return strcasestr(info->name, t->name) || strcasestr(info->vendor, t->name) ||
           (!spec->real && strcasestr(info->driver, t->name));
}

/* `seen` counts the devices that fitted before. An index after a back end's name is the one in the device's id. */
static bool matches(const selector_term *t, const device_spec *spec, long *seen) {
    if (!fits(t, spec)) return false;
    long index = (*seen)++;
    if (is_named(t, spec->backend->name) && !spec->real) index = strtol(strchr(spec->info.id, ':') + 1, NULL, 10);
    return t->index < 0 || t->index == index;
}

static yoke_status fail_no_match(const char *text, const device_catalog *all) {
    char names[1024] = "";
    size_t length = 0;
    for (size_t i = 0; i < all->count && length < sizeof names; i++)
        length += (size_t)os_format(names + length, sizeof names - length, "%s%s (%s)", i ? ", " : "",
                                    all->devices[i].info.id, all->devices[i].info.name);
    size_t notes = strlen(all->notes);
    return fail(YOKE_ERROR_NO_DEVICE, "no device matches '%s'. This machine has %s.%s%.*s", text,
                all->count ? names : "none", notes ? "\n" : "", (int)notes - (notes > 0), all->notes);
}

static yoke_status add(selection *out, device_spec spec) {
    if (out->count == MOST_DEVICES)
        return fail(YOKE_ERROR_ARGUMENT, "the selector names more than the limit of %d devices", MOST_DEVICES);
    return LIST_PUSH(*out, spec) ? YOKE_OK : YOKE_ERROR_MEMORY;
}

static bool builds_source(const device_spec *spec) {
    return spec->formats >> YOKE_FORMAT_OPENCL_C & 1 && !spec->lacks_compiler;
}
static bool gives_way(const device_spec *spec) { return !builds_source(spec) && spec->stand_in; }

/* Under a term that names no back end, hardware counts once: as the first device that can build OpenCL C for it. */
static bool is_offered_earlier(const selector_term *t, const device_spec *spec, const device_catalog *all) {
    if (named_backend(t) && named_backend(t)->loads_driver) return false;
    if (!builds_source(spec)) return gives_way(spec);
    for (const device_spec *other = all->devices; other < all->devices + all->count; other++) {
        bool is_before = other->is_second_choice == spec->is_second_choice ? other < spec : spec->is_second_choice;
        if (is_before && builds_source(other) && same_text(other->hardware, spec->hardware) && fits(t, other))
            return true;
    }
    return false;
}

static yoke_status add_sim(const selector_term *t, const device_catalog *all, selection *out) {
    if (!all->count) return fail(fail_no_match(t->text, all), "a sim device runs on a real one, and %s", yoke_error());
    const device_spec *real = all->devices;
    for (size_t i = all->count; i-- > 0;)
        if (all->devices[i].info.kind == YOKE_CPU &&
            !is_offered_earlier(&(selector_term){.name = "all"}, &all->devices[i], all))
            real = &all->devices[i];
    return add(out, sim_device(real, (sim_options){t->rate, t->link, (uint64_t)t->lose}, (uint64_t)t->mem));
}

/* Parts take a device's units in the selector's order, and share its memory likewise. */
static yoke_status add_part(const selector_term *t, device_spec part, selection *out) {
    uint32_t all = part.info.units;
    for (size_t i = 0; i < out->count; i++)
        if (!out->items[i].real && out->items[i].native == part.native) part.first_unit += out->items[i].info.units;
    if (!part.unit_step)
        return fail(YOKE_ERROR_NO_DEVICE, "'%s': the driver cannot divide %s", t->text, part.info.name);
    if (t->units > all - part.first_unit)
        return fail(YOKE_ERROR_NO_DEVICE, "'%s': %s has %u units, and %u are left", t->text, part.info.name, all,
                    all - part.first_unit);
    part.info.units = (uint32_t)t->units;
    if (part.info.units != t->units || part.info.units % part.unit_step)
        return fail(YOKE_ERROR_ARGUMENT, "'%s': parts of %s are multiples of %u units", t->text, part.info.name,
                    part.unit_step);
    part.items_at_once = part.items_at_once / all * part.info.units;
    if (!part.info.shares_host_memory) part.info.memory = part.info.memory / all * part.info.units;
    part.is_part = true;
    part.stand_in = NULL; /* which would be the whole device */
    return add(out, part);
}

static yoke_status add_match(const selector_term *t, const device_spec *spec, bool once_each, selection *out) {
    size_t at = t->units ? out->count : 0;
    while (at < out->count &&
           (out->items[at].real || (out->items[at].native != spec->native &&
                                    !(once_each && same_text(out->items[at].hardware, spec->hardware)))))
        at++;
    if (at == out->count) TRY(t->units ? add_part(t, *spec, out) : add(out, *spec));
    if (t->threads && out->items[at].needs_lowering)
        out->items[at].items_at_once = out->items[at].info.units = (uint32_t)MIN(t->threads, MOST_THREADS);
    if (t->mem) {
        out->items[at].info.memory = MIN(spec->info.memory, (uint64_t)t->mem);
        out->items[at].is_capped = true;
    }
    return YOKE_OK;
}

static yoke_status add_matches(const selector_term *t, const device_catalog *all, selection *out) {
    bool once_each = is_named(t, "all") || is_named(t, "gpu") || is_named(t, "cpu"), found = false;
    long seen = 0;
    for (size_t i = 0; i < all->count; i++) {
        const device_spec *spec = &all->devices[i];
        if (is_offered_earlier(t, spec, all) || !matches(t, spec, &seen)) continue;
        found = true;
        TRY(add_match(t, spec, once_each, out));
    }
    /* What a recalled list lacks may have failed only once, and nothing else would make Yoke look for it again. */
    return found || (is_kind(t) && t->index < 0 && !all->is_recalled) ? YOKE_OK : fail_no_match(t->text, all);
}

static void remove_matches(const selector_term *t, selection *out) {
    size_t kept = 0;
    long seen = 0;
    for (size_t i = 0; i < out->count; i++)
        if (!matches(t, &out->items[i], &seen)) out->items[kept++] = out->items[i];
    out->count = kept;
}

static yoke_status select_among(const char *selector, const device_catalog *all, selection *out) {
    selector_term t;
    for (const char *cursor = selector; cursor;) {
        bool is_first = cursor == selector;
        TRY(read_term(&cursor, &t));
        if (t.removes && is_first) TRY(add_matches(&(selector_term){.name = "all", .index = -1}, all, out));
        if (t.removes)
            remove_matches(&t, out);
        else
            TRY((is_named(&t, "sim") ? add_sim : add_matches)(&t, all, out));
    }
    return out->count ? YOKE_OK : fail_no_match(selector, all);
}

/* A recalled list is worth its risk only if the work may get by without any driver. */
static bool select_recalled(const char *selector, selection *out) {
    const device_catalog *all = recall_catalog();
    if (all && !select_among(selector, all, out))
        for (size_t i = 0; i < out->count; i++)
            if (!out->items[i].is_recalled) return true;
    out->count = 0;
    return false;
}

yoke_status select_devices(const char *selector, selection *out) {
    selector_term t;
    for (const char *cursor = selector; cursor;) TRY(read_term(&cursor, &t)); /* mistakes first: they need no driver */
    return select_recalled(selector, out) ? YOKE_OK : select_among(selector, find_devices(), out);
}

yoke_status select_within(const char *selector, const yoke_context *c, bool *chosen) {
    uint32_t count = 0;
    for (const char *cursor = selector; cursor;) {
        bool is_first = cursor == selector, found = false;
        selector_term t;
        TRY(read_term(&cursor, &t));
        if (t.has_options)
            return fail(YOKE_ERROR_ARGUMENT, "'%s': options belong in the selector that opens the context", t.text);
        long seen = 0;
        count = 0;
        for (uint32_t i = 0; i < c->device_count; i++) {
            bool hit = matches(&t, &c->devices[i].spec, &seen);
            if (hit || is_first) chosen[i] = hit != t.removes;
            found |= hit;
            count += chosen[i];
        }
        if (!found && !t.removes && (!is_kind(&t) || t.index >= 0))
            return fail(YOKE_ERROR_NO_DEVICE, "none of the context's devices matches '%s'", t.text);
    }
    return count ? YOKE_OK : fail(YOKE_ERROR_NO_DEVICE, "none of the context's devices matches '%s'", selector);
}
