#include "number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    uint64_t size;
} types[] = {
    [YOKE_BYTES] = {"bytes", 1},  [YOKE_I8] = {"char", 1},  [YOKE_U8] = {"uchar", 1},  [YOKE_I16] = {"short", 2},
    [YOKE_U16] = {"ushort", 2},   [YOKE_I32] = {"int", 4},  [YOKE_U32] = {"uint", 4},  [YOKE_I64] = {"long", 8},
    [YOKE_U64] = {"ulong", 8},    [YOKE_F16] = {"half", 2}, [YOKE_F32] = {"float", 4}, [YOKE_F64] = {"double", 8},
    [YOKE_STRUCT] = {"struct", 1}};

uint64_t size_of_type(yoke_type type) { return types[type].size; }
const char *name_of_type(yoke_type type) { return types[type].name; }

void swap_bytes(char *number, uint64_t size) {
    for (uint64_t i = 0; i < size / 2; i++) {
        char first = number[i];
        number[i] = number[size - 1 - i];
        number[size - 1 - i] = first;
    }
}

/* Not every compiler has _Float16. */
enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00, HALF_NAN = 0x7E00 };

static double from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size =
        exponent == 31 ? fraction ? NAN : INFINITY : ldexp(fraction + (exponent ? 1024 : 0), MAX(exponent, 1) - 25);
    return bits & HALF_SIGN ? -size : size;
}

static bool store_half(double value, char *at) {
    uint16_t bits = isnan(value) ? HALF_NAN : HALF_INFINITY;
    if (isfinite(value)) {
        if (fabs(value) >= 65520) return false;
        int exponent = ilogb(fmax(fabs(value), 0x1p-14));
        bits = (uint16_t)(((exponent + 14) << 10) + lrint(ldexp(fabs(value), 10 - exponent)));
    }
    return memcpy(at, &(uint16_t){signbit(value) ? bits | HALF_SIGN : bits}, sizeof bits);
}

yoke_arg number_load(const char *at, yoke_type type) {
    union {
        uint64_t whole;
        float single;
        double real;
    } bits = {0};
    memcpy(&bits, at, size_of_type(type));
    if (type == YOKE_F16) return yoke_arg_real(from_half((uint16_t)bits.whole));
    if (type == YOKE_F32 || type == YOKE_F64) return yoke_arg_real(type == YOKE_F32 ? bits.single : bits.real);
    if (!is_whole(type) || (type - YOKE_I8) % 2) return yoke_arg_uint(bits.whole);
    uint64_t unused = 64 - 8 * size_of_type(type);
    return yoke_arg_int((int64_t)(bits.whole << unused) >> unused);
}

bool number_store(yoke_arg number, yoke_type type, char *at) {
    if (is_whole(type) && number.kind == YOKE_ARG_REAL && number.as.real != trunc(number.as.real)) return false;
    if (type != YOKE_F16) return convert_number(&number, type, at);
    double value;
    return convert_number(&number, YOKE_F64, (char *)&value) && store_half(value, at);
}

void number_format(yoke_arg number, yoke_type type, char text[NUMBER_TEXT]) {
    if (number.kind == YOKE_ARG_INT) return (void)snprintf(text, NUMBER_TEXT, "%" PRId64, number.as.i);
    if (number.kind == YOKE_ARG_UINT) return (void)snprintf(text, NUMBER_TEXT, "%" PRIu64, number.as.u);
    for (int digits = type == YOKE_F64 ? 15 : 6; digits <= 17; digits++) {
        snprintf(text, NUMBER_TEXT, "%.*g", digits, number.as.real);
        double back = strtod(text, NULL);
        if (isnan(back) || (type == YOKE_F64 ? back : (float)back) == number.as.real) return;
    }
}
