#include "lang/print.h"

#include "base/os.h"

typedef struct cursor {
    const uint64_t *next, *end;
    printed_text *out;
    bool failed;
} cursor;

/* One % of a format, with OpenCL's vector and length parts taken out. */
typedef struct conversion {
    char flags[32], letter;
    int bits;
} conversion;

static void append(cursor *c, const char *text, size_t length) {
    c->failed |= !mem_reserve(&c->out->items, &c->out->capacity, c->out->count + length + 1, 1);
    if (c->failed) return;
    memcpy(c->out->items + c->out->count, text, length);
    c->out->count += length;
}

#define APPEND_FORMAT(c, format, value)                                                                                \
    do {                                                                                                               \
        int length = os_format(NULL, 0, format, value);                                                                \
        (c)->failed |= length < 0 ||                                                                                   \
                       !mem_reserve(&(c)->out->items, &(c)->out->capacity, (c)->out->count + (size_t)length + 1, 1);   \
        if (!(c)->failed)                                                                                              \
            (c)->out->count +=                                                                                         \
                (size_t)os_format((c)->out->items + (c)->out->count, (size_t)length + 1, format, value);               \
    } while (0)

static const char *read_conversion(const char *format, conversion *spec) {
    size_t length = strspn(format, "-+ #0");
    length += MIN(strspn(format + length, "0123456789"), 4);
    if (format[length] == '.') length += 1 + MIN(strspn(format + length + 1, "0123456789"), 4);
    os_format(spec->flags, sizeof spec->flags, "%.*s", (int)length, format);
    format += length;
    if (*format == 'v') format += 1 + strspn(format + 1, "0123456789");
    spec->bits = starts_with(format, "hh")          ? 8
                 : starts_with(format, "hl")        ? 32
                 : *format == 'h'                   ? 16
                 : *format == 'l' || *format == 'z' ? 64
                                                    : 32;
    format += strspn(format, "hlz");
    spec->letter = *format;
    return format + (*format != 0);
}

static void format_number(cursor *c, const conversion *spec, const type *lane, uint64_t word) {
    char format[48];
    bool wants_real = strchr("aAeEfFgG", spec->letter), is_whole = strchr("diouxX", spec->letter);
    os_format(format, sizeof format, "%%%s%s%c", spec->flags, is_whole ? "l" : "", spec->letter);
    union {
        uint64_t word;
        double wide;
        float single;
    } bits = {word};
    if (wants_real)
        APPEND_FORMAT(c, format, lane->kind == T_DOUBLE ? bits.wide : bits.single);
    else if (is_whole)
        APPEND_FORMAT(c, format, wrap_integer(integer_type(spec->bits / 8, strchr("di", spec->letter)), (int64_t)word));
    else if (spec->letter == 'c')
        APPEND_FORMAT(c, format, (int)(unsigned char)word);
    else
        APPEND_FORMAT(c, "0x%" PRIx64, word);
}

/* Consumes one argument, and prints it unless `spec` is NULL. */
static void format_argument(cursor *c, const conversion *spec, const type *t) {
    for (int i = 0; i < lanes_of(t) && c->next < c->end; i++) {
        uint64_t word = *c->next++;
        if (spec && i) append(c, ",", 1);
        if (!is_printed_text(t)) {
            if (spec) format_number(c, spec, lane_type(t), word);
            continue;
        }
        word = MIN(word, 8 * (uint64_t)(c->end - c->next));
        char *text = spec ? mem_format("%.*s", (int)word, (const char *)c->next) : NULL, format[48];
        c->next += divide_up(word, 8);
        if (!spec) continue;
        c->failed |= !text;
        os_format(format, sizeof format, "%%%ss", spec->flags);
        if (text) APPEND_FORMAT(c, format, text);
        mem_free(text);
    }
}

static void format_record(cursor *c, const print_site *site) {
    size_t arg = 0;
    for (const char *format = site->format; *format;) {
        size_t plain = strcspn(format, "%");
        append(c, format, plain);
        format += plain;
        if (!*format) break;
        conversion spec;
        format = read_conversion(format + 1, &spec);
        if (spec.letter == '%')
            append(c, "%", 1);
        else if (spec.letter && arg < site->args.count)
            format_argument(c, &spec, site->args.items[arg++]);
    }
    while (arg < site->args.count) format_argument(c, NULL, site->args.items[arg++]);
}

yoke_status format_records(const unit *u, const uint64_t *words, size_t count, printed_text *out) {
    cursor c = {words, words + count, out, false};
    while (c.next < c.end && *c.next < u->print_sites.count && !c.failed)
        format_record(&c, &u->print_sites.items[*c.next++]);
    return c.failed ? fail_memory() : YOKE_OK;
}
