/* A changed byte seldom leaves a program that parses. So most changes exchange a word for one of its kind, or move a
 * statement, and those reach the analysis and the emitters. */
#include <ctype.h>

#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

static const char *const kinds[] = {
    " 0 1 2 3 4 7 8 16 31 32 33 63 64 255 256 1000 4096 65536 -1 -128 0x7fffffff 0x80000000 0xffffffffu 0x100000000 "
    "0x4000000000000000 0x7fffffffffffffff 0x8000000000000000 0xffffffffffffffff 1LL 0.5f 1e38f 1e300 'a' \"%s\" ",
    " + - * / % << >> & | ^ && || < <= > >= == != , ",
    " = += -= *= /= %= <<= >>= &= |= ^= ",
    " void bool char uchar short ushort int uint long ulong size_t half float double char3 uchar4 int2 uint4 long2 "
    "ulong16 float3 float4 double8 struct{} event_t sampler_t image2d_t half4 atomic_int atomic_float ",
    " global local constant private generic const volatile static extern typedef ",
    " get_global_id get_local_id get_group_id get_global_size get_local_size get_num_groups get_global_offset abs clz "
    "sizeof convert_int convert_ulong_sat as_uint atomic_inc sqrt any barrier ctz to_global to_local get_fence "
    "atomic_load "
    "atomic_flag_clear work_group_any work_group_reduce_add convert_half4_rtz ",
    " min max mul24 mul_hi add_sat sub_sat hadd abs_diff rotate upsample shuffle vload4 vload_half atomic_add "
    "atomic_max atomic_xchg printf frexp dot atomic_fetch_min atomic_store work_group_broadcast ",
    " clamp mad24 mad_sat select bitselect vstore3 vstorea_half4 atomic_cmpxchg atomic_compare_exchange_weak ",
    " if while switch ",
    " break continue return ",
    " x y w xy lo hi even s7 "};

typedef struct piece {
    const char *start;
    size_t length;
} piece;

typedef struct text {
    char *bytes;
    size_t size, most;
    unsigned seed;
} text;

static size_t below(text *t, size_t limit) { return (size_t)rand_r(&t->seed) % limit; }
static bool in_word(char c) { return isalnum((unsigned char)c) || c == '_'; }
static bool in_operator(char c) { return c && strchr("+-*/%<>&|^=!", c); }
static bool in_statement(char c) { return c != ';' && c != '{' && c != '}'; }
static bool in_entry(char c) { return c != ' '; }

/* A run of such characters at a random place; perhaps an empty one. */
static piece any_run(text *t, piece within, bool (*belongs)(char)) {
    size_t start = below(t, within.length);
    while (start < within.length && !belongs(within.start[start])) start++;
    size_t end = start;
    while (start && belongs(within.start[start - 1])) start--;
    while (end < within.length && belongs(within.start[end])) end++;
    return (piece){within.start + start, end - start};
}

static void replace(text *t, piece old, piece new) {
    char copy[256];
    if (new.length > sizeof copy || t->size - old.length + new.length > t->most) return;
    memcpy(copy, new.start, new.length);
    size_t at = (size_t)(old.start - t->bytes);
    memmove(t->bytes + at + new.length, old.start + old.length, t->size - at - old.length);
    memcpy(t->bytes + at, copy, new.length);
    t->size += new.length - old.length;
}

static const char *kind_of(piece word) {
    char spaced[32];
    snprintf(spaced, sizeof spaced, " %.*s ", (int)word.length, word.start);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (isdigit((unsigned char)spaced[1]) || strstr(kinds[i], spaced)) return kinds[i];
    return NULL;
}

static void exchange_word(text *t, piece all) {
    piece old = any_run(t, all, below(t, 3) ? in_word : in_operator);
    const char *kind = kind_of(old);
    if (!kind && !below(t, 3)) kind = kinds[0];
    replace(t, old, kind ? any_run(t, (piece){kind, strlen(kind) - 1}, in_entry) : any_run(t, all, in_word));
}

static void copy_statement(text *t, piece all) {
    piece from = any_run(t, all, in_statement), to = any_run(t, all, in_statement);
    from.length += from.start + from.length < all.start + all.length && from.start[from.length] == ';';
    replace(t, (piece){to.start, below(t, 3) ? 0 : to.length}, from);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    text t = {(char *)data, size, most, seed};
    if (!size || size > most || !below(&t, 3)) return LLVMFuzzerMutate(data, size, most);
    (below(&t, 4) ? exchange_word : copy_statement)(&t, (piece){t.bytes, size});
    return t.size;
}
