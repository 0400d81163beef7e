#include "lang/format.h"

static int read_amount(const char **text) {
    if (**text == '*') return ++*text, FROM_ARGUMENT;
    int amount = NOT_GIVEN;
    for (; **text >= '0' && **text <= '9'; ++*text) amount = MIN(10 * MAX(amount, 0) + **text - '0', WIDEST_FIELD);
    return amount;
}

bool next_conversion(const char **format, conversion *out) {
    const char *c = strchr(*format, '%');
    if (!c) return false;
    *out = (conversion){.start = c++, .precision = NOT_GIVEN, .lanes = 1};
    for (; *c && strchr("-+ #0'", *c); c++)
        if (*c != '\'' && !strchr(out->flags, *c)) out->flags[strlen(out->flags)] = *c;
    out->width = read_amount(&c);
    if (*c == '.' && (c++, out->precision = read_amount(&c)) == NOT_GIVEN) out->precision = 0;
    if (*c == 'v') c++, out->lanes = read_amount(&c);
    size_t length = strspn(c, "hlLjzt");
    out->bits = starts_with(c, "hh") ? 8 : !length || starts_with(c, "hl") ? 32 : *c == 'h' ? 16 : 64;
    out->letter = c[length];
    *format = out->end = c + length + (out->letter != 0);
    return true;
}

const char *why_misfits(const conversion *c, const type *t) {
    if (c->letter == 's') return is_printed_text(t) ? NULL : "needs a string";
    if (c->letter == 'p') return is_pointer(t) ? NULL : "needs a pointer";
    if (!wants_real(c) && !wants_integer(c)) return "is no conversion of OpenCL's";
    if (wants_real(c) != is_real(lane_type(t)) || is_pointer(t))
        return wants_real(c) ? "needs a real" : "needs an integer";
    return c->lanes == lanes_of(t) ? NULL : "needs another number of lanes";
}
