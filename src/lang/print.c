#include "lang/print.h"

#include "base/os.h"

typedef struct cursor {
    const uint64_t *next, *end;
    printed_text *out;
    bool failed;
} cursor;

static void append(cursor *c, const char *text, size_t length) {
    c->failed |= !mem_reserve(&c->out->items, &c->out->capacity, c->out->count + length + 1, 1);
    if (c->failed) return;
    memcpy(c->out->items + c->out->count, text, length);
    c->out->count += length;
}

#define APPEND_FORMAT(c, spec, letters, value)                                                                         \
    do {                                                                                                               \
        char format_[24];                                                                                              \
        os_format(format_, sizeof format_, "%%%s*.*%s", (spec)->flags, letters);                                       \
        int length = os_format(NULL, 0, format_, (spec)->width, (spec)->precision, value);                             \
        (c)->failed |= length < 0 ||                                                                                   \
                       !mem_reserve(&(c)->out->items, &(c)->out->capacity, (c)->out->count + (size_t)length + 1, 1);   \
        if (!(c)->failed)                                                                                              \
            (c)->out->count += (size_t)os_format((c)->out->items + (c)->out->count, (size_t)length + 1, format_,       \
                                                 (spec)->width, (spec)->precision, value);                             \
    } while (0)

/* A number of the other kind is converted, so that no device's bits show. */
static void format_number(cursor *c, const conversion *spec, const type *lane, uint64_t word) {
    union {
        uint64_t word;
        double wide;
        float single;
    } bits = {word};
    double real = lane->kind == T_DOUBLE ? bits.wide
                  : is_real(lane)        ? bits.single
                  : is_signed(lane)      ? (double)(int64_t)word
                                         : (double)word;
    int64_t whole = !is_real(lane) ? (int64_t)word : real > -9e18 && real < 9e18 ? (int64_t)real : 0;
    char letters[] = {'l', 'l', spec->letter, 0}, address[24];
    if (wants_real(spec)) {
        APPEND_FORMAT(c, spec, letters + 2, real);
    } else if (spec->letter == 'c') {
        APPEND_FORMAT(c, spec, "c", (int)(unsigned char)whole);
    } else if (wants_integer(spec)) {
        APPEND_FORMAT(c, spec, letters, wrap_integer(integer_type(spec->bits / 8, strchr("di", spec->letter)), whole));
    } else {
        os_format(address, sizeof address, "0x%" PRIx64, word);
        APPEND_FORMAT(c, spec, "s", address);
    }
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
        char *text = spec ? mem_format("%.*s", (int)word, (const char *)c->next) : NULL;
        c->next += divide_up(word, 8);
        c->failed |= spec && !text;
        if (text) APPEND_FORMAT(c, spec, "s", text);
        mem_free(text);
    }
}

static int take_amount(cursor *c, const print_site *site, size_t *arg, int amount, int otherwise) {
    if (amount != FROM_ARGUMENT) return amount == NOT_GIVEN ? otherwise : amount;
    if (*arg == site->args.count || c->next == c->end) return otherwise;
    const type *t = site->args.items[(*arg)++];
    int given = (int)*c->next;
    format_argument(c, NULL, t);
    return is_integer(t) ? CLAMP(given, -WIDEST_FIELD, WIDEST_FIELD) : otherwise;
}

static void format_record(cursor *c, const print_site *site) {
    size_t arg = 0;
    const char *format = site->format, *plain = format;
    for (conversion spec; next_conversion(&format, &spec); plain = format) {
        append(c, plain, (size_t)(spec.start - plain));
        spec.width = take_amount(c, site, &arg, spec.width, 0);
        spec.precision = take_amount(c, site, &arg, spec.precision, NOT_GIVEN);
        if (spec.letter == '%')
            append(c, "%", 1);
        else if (spec.letter && arg < site->args.count)
            format_argument(c, &spec, site->args.items[arg++]);
    }
    append(c, plain, strlen(plain));
    while (arg < site->args.count) format_argument(c, NULL, site->args.items[arg++]);
}

yoke_status format_records(const unit *u, const uint64_t *words, size_t count, printed_text *out) {
    cursor c = {words, words + count, out, false};
    while (c.next < c.end && *c.next < u->print_sites.count && !c.failed)
        format_record(&c, &u->print_sites.items[*c.next++]);
    return c.failed ? fail_memory() : YOKE_OK;
}
