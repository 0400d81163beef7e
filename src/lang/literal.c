#include "lang/literal.h"

#include "base/os.h"

static int digit_value(char c) {
    if (c >= '0' && c <= '9') return c - '0';
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10 : 99;
}

static uint32_t read_character(const char **cursor) {
    static const char names[] = "abefnrtv", values[] = "\a\b\033\f\n\r\t\v";
    const char *c = *cursor;
    unsigned value = (unsigned char)*c++;
    if (value == '\\') {
        if (*c == 'x')
            for (value = 0, c++; digit_value(*c) < 16; c++) value = value * 16 + (unsigned)digit_value(*c);
        else if ((*c | 32) == 'u') {
            int digits = *c++ == 'u' ? 4 : 8;
            for (value = 0; digits-- && digit_value(*c) < 16; c++) value = value * 16 + (unsigned)digit_value(*c);
        } else if (digit_value(*c) < 8)
            for (value = 0; digit_value(*c) < 8 && c < *cursor + 4; c++) value = value * 8 + (unsigned)digit_value(*c);
        else {
            const char *named = strchr(names, *c);
            value = (unsigned char)(named ? values[named - names] : *c);
            c++;
        }
    }
    *cursor = c;
    return value;
}

static void write_utf8(writer *bytes, uint32_t code) {
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    write_bytes(bytes, &(char){(char)((more ? 0xFF80U >> more : 0) | code >> 6 * more)}, 1);
    while (more--) write_bytes(bytes, &(char){(char)(0x80 | (code >> 6 * more & 0x3F))}, 1);
}

void read_string(writer *bytes, const token *t) {
    if (*t->word->text == 'L') error_at(bytes->arena, t->at, "wide strings are not supported");
    write_text(bytes, "");
    for (const char *c = t->word->text + 1; c < t->word->text + t->word->length - 1;) {
        if (c[0] == '\\' && (c[1] | 32) == 'u')
            write_utf8(bytes, read_character(&c));
        else
            write_bytes(bytes, &(char){(char)read_character(&c)}, 1);
    }
}

static number read_real(arena *a, const token *t) {
    char *suffix;
    number n = {scalar_type(T_DOUBLE), .real = os_parse_real(t->word->text, &suffix)};
    if (!*suffix) return n;
    if (suffix[1] || !strchr("fFhH", *suffix)) error_at(a, t->at, "'%s' is not a number", t->word->text);
    if ((*suffix | 32) == 'h') return (number){scalar_type(T_HALF), .real = n.real};
    /* Rounding through double would round twice. */
    return (number){scalar_type(T_FLOAT), .real = os_parse_float(t->word->text, NULL)};
}

static number read_integer(arena *a, const token *t, const char *c, int base) {
    uint64_t value = 0;
    for (; digit_value(*c) < base; c++)
        if (__builtin_mul_overflow(value, (uint64_t)base, &value) ||
            __builtin_add_overflow(value, (uint64_t)digit_value(*c), &value))
            error_at(a, t->at, "%s does not fit in 64 bits", t->word->text);
    int unsigneds = 0, longs = 0;
    for (; (*c | 32) == 'u' || (*c | 32) == 'l'; c++) (*c | 32) == 'u' ? unsigneds++ : longs++;
    if (*c || unsigneds > 1 || longs > 2) error_at(a, t->at, "'%s' is not a number", t->word->text);
    type_kind kind = T_ULONG;
    if (!longs && !unsigneds && value <= INT32_MAX)
        kind = T_INT;
    else if (!longs && (unsigneds || base != 10) && value <= UINT32_MAX)
        kind = T_UINT;
    else if (!unsigneds && value <= INT64_MAX)
        kind = T_LONG;
    return (number){scalar_type(kind), .integer = (int64_t)value, .is_long_long = longs == 2};
}

number read_number(arena *a, const token *t) {
    const char *text = t->word->text;
    if (*text == 'L') {
        text += 2;
        uint32_t value = read_character(&text);
        if (!same_text(text, "'")) error_at(a, t->at, "a wide character must be ASCII or an escape");
        return (number){scalar_type(T_INT), .integer = (int32_t)value};
    }
    if (t->kind == TOKEN_CHARACTER) {
        writer bytes = {.arena = a};
        read_string(&bytes, t);
        if (!bytes.length) error_at(a, t->at, "an empty character constant");
        uint32_t value = 0;
        for (size_t i = 0; i < bytes.length; i++) value = value << 8 | (unsigned char)bytes.text[i];
        return (number){scalar_type(T_INT), .integer = bytes.length == 1 ? (int8_t)value : (int32_t)value};
    }
    bool hex = text[0] == '0' && (text[1] | 32) == 'x', binary = text[0] == '0' && (text[1] | 32) == 'b';
    if (strpbrk(text, hex ? ".pP" : ".eE")) return read_real(a, t);
    return read_integer(a, t, text + (hex || binary ? 2 : 0), hex ? 16 : binary ? 2 : text[0] == '0' ? 8 : 10);
}
