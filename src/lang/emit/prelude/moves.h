/* Loads and stores that are not one plain vector. */
// clang-format off
#define IN_MEMORY(array) __asm__("" : "+m"(array))
#define EACH_QUAD(q) _Pragma("GCC unroll 4") for (int q = 0; q < LANES / 4; q++)

/* Whether an index gets through the lanes without wrapping. */
INLINE bit stays_u32(u32 first, s64 least, s64 most) { return first + least >= 0 && first + most <= 0xffffffffl; }
INLINE bit stays_s32(u32 first, s64 least, s64 most) {
    return (s32)first + least >= -0x80000000l && (s32)first + most <= 0x7fffffffl;
}
INLINE bit is_in_one_page(u64 at, u64 bytes) { return at % 4096 <= 4096 - bytes; }

/* `words` is a constant, with a bit for each of the first few. One alone is given to every lane. AMD's processors do not
 * prefetch for masked loads, so those take only what is left over. */
INLINE vu32 load_window(u64 at, u32 words) {
    if (words == 1) return splat_vu32(AT(u32, at));
    if (words == (1 << LANES) - 1) return AT(vu32, at);
    if (words == (1 << LANES / 2) - 1) return join(AT(hu32, at), (hu32){0});
    const int whole = __builtin_popcount(words) / 4, rest = words >> 4 * whole << 4 * whole;
    quad all[4] = {0};
    EACH_QUAD(q) if (q < whole) all[q] = AT(quad, at + 16 * q);
#if LANES == 16
    if (words == 0xfff) return (vu32)MM(inserti32x4)(MM(castsi256_si512)(AT(raw_half, at)), (__m128i)all[2], 2);
#endif
    return rest ? from_quads(all) | load_4(at, lanes_in(rest)) : from_quads(all);
}
INLINE void store_window(u64 at, u32 words, vu32 x) {
    if (words == (1 << LANES) - 1) AT(vu32, at) = x;
    else if (words == (1 << LANES / 2) - 1) AT(hu32, at) = half_of(x, 0);
    else if (words == 15) AT(quad, at) = quad_of(x, 0);
    else store_4(at, lanes_in(words), x);
}

/* For each lane, the one or two bytes that start at byte `from` and lie in one word. */
INLINE vu32 bytes_from(vu32 x, vu32 from, u32 bytes) {
#if LANES == 16 && defined __AVX512VBMI__
    return permute_bytes(x, bytes == 1 ? from : from * 0x101 + 0x100, bytes == 1 ? 0x1111111111111111 : 0x3333333333333333);
#else
    return permute(x, from / 4) >> from % 4 * 8 & (1 << 8 * bytes) - 1;
#endif
}

/* The running items' elements in one vector of their records. */
INLINE vbit mask_of_elements(vbit m, u32 field, u32 fields) {
    return LIKELY(all(m)) ? m : ne_vu32(splat_vu32(bits_of(m)) & 1 << count_vu32(field) / fields, (vu32){0});
}

/* Or gcc makes a masked store of it after all. */
#if LANES == 16
#define HIDE_UNLESS_KNOWN(m, x) if (!__builtin_constant_p(m)) __asm__("" : "+v"(x))
#else
#define HIDE_UNLESS_KNOWN(m, x)
#endif
#define BLENDED(bytes, t, full) INLINE t load_all_##bytes(u64 at) { return load_##bytes(at, full); } \
    INLINE void blend_##bytes(u64 at, vbit m, t x) { \
        x = pick_##t(m, x, load_all_##bytes(at)); HIDE_UNLESS_KNOWN(m, x); store_##bytes(at, full, x); }
BLENDED(1, vu32, splat_vbit(1)) BLENDED(2, vu32, splat_vbit(1)) BLENDED(4, vu32, splat_vbit(1))
BLENDED(8, vu64, half_mask(splat_vbit(1), 0))

#if LANES == 16
INLINE vu32 look_up(u64 table, u32 bytes, vu32 index, u32 width) {
    vu32 word = index / (4 / width), r = permute2(AT(vu32, table), AT(vu32, table + 64), word);
    _Pragma("GCC unroll 4") for (u32 at = 128; at < bytes; at += 128)
        r = pick_vu32(lt_vu32(word, splat_vu32(at / 4)), r, permute2(AT(vu32, table + at), AT(vu32, table + at + 64), word));
    return r >> index * width % 4 * 8;
}
#endif

/* Each lane's low three bytes. */
INLINE void store_triples(u64 at, vu32 x) {
    vu32 lane = count_vu32(0) * 4 / 3, shift = count_vu32(0) * 4 % 3 * 8;
    x = permute(x, lane) >> shift | permute(x, lane + 1) << (24 - shift);
    AT(hu32, at) = half_of(x, 0);
    hu32 rest = half_of(x, 1);
    __builtin_memcpy((void *)(at + 2 * LANES), &rest, LANES);
}

/* Two registers of 64-bit lanes, and their low and high words. */
#if LANES == 16
INLINE vu32 words_of(vu64 a, vu64 b, int h) { return permute2((vu32)a, (vu32)b, count_vu32(0) * 2 + h); }
INLINE vu64 pair_words(vu32 low, vu32 high, int h) { return (vu64)permute2(low, high, count_vu32(h) / 2 + count_vu32(0) % 2 * 16); }
#else
INLINE vu32 words_of(vu64 a, vu64 b, int h) { return (vu32)vs64_to_vs32((vs64)(a >> 32 * h), (vs64)(b >> 32 * h)); }
INLINE vu64 pair_words(vu32 low, vu32 high, int h) { return vu32_to_vu64(low, h) | vu32_to_vu64(high, h) << 32; }
#endif
INLINE void split_pairs(vu32 *w) { vu64 a = (vu64)w[0], b = (vu64)w[1]; w[0] = words_of(a, b, 0), w[1] = words_of(a, b, 1); }
INLINE void join_pairs(vu32 *w) { vu32 a = w[0], b = w[1]; w[0] = (vu32)pair_words(a, b, 0), w[1] = (vu32)pair_words(a, b, 1); }

/* Each lane's address. An idle lane has the sink's, so that nothing needs a test. */
typedef struct lane_table {
    vu64 at[2];
    u8 sink[128];
} lane_table;

INLINE void fill_table(lane_table *t, vu64 low, vu64 high, vbit m) {
    t->at[0] = pick_vu64(half_mask(m, 0), low, splat_vu64((u64)t->sink));
    t->at[1] = pick_vu64(half_mask(m, 1), high, splat_vu64((u64)t->sink));
}

/* Each lane's address becomes that of its element in one vector of the records, less the field's offset. */
static __attribute__((noinline, unused)) void point_at_elements(lane_table *t, const vu64 *records, u64 field, u64 fields, u64 bytes) {
    for (u64 k = 0, item = field * LANES / fields, own = field * LANES % fields; k < LANES; k++) {
        ((u64 *)t->at)[k] = ((const u64 *)records)[item] + (own - field) * bytes;
        if (++own == fields) own = 0, item++;
    }
}

/* One vector of records of 16 bytes. */
#define RECORD(q) AT(quad, ((const u64 *)records)[field * (LANES / 4) + q] + offset)
INLINE vu32 gather_quads(const vu64 *records, u64 field, u64 offset) {
    quad all[4];
    EACH_QUAD(q) all[q] = RECORD(q);
    return from_quads(all);
}
INLINE void scatter_quads(const vu64 *records, u64 field, u64 offset, vu32 x) {
    EACH_QUAD(q) RECORD(q) = quad_of(x, q);
}

#define IN_LANE(type, lane) AT(type, ((const u64 *)t->at)[lane] + offset)
#define EACH_OF_FOUR(i) _Pragma("GCC unroll 4") for (int i = 0; i < 4; i++)
#define FOUR(type, q) (quad){IN_LANE(type, 4 * q), IN_LANE(type, 4 * q + 1), IN_LANE(type, 4 * q + 2), IN_LANE(type, 4 * q + 3)}
typedef u64 two __attribute__((vector_size(16)));

/* A copy in place, and one that is called. `w` has each lane's words, but for 8 bytes its 64-bit lanes. */
#define MOVE(name, ...) BULKY void name(lane_table *t, u64 offset, vu32 *w) { __VA_ARGS__; } \
    static __attribute__((noinline, unused)) void apart_##name(lane_table *t, u64 offset, vu32 *w) { __VA_ARGS__; }
#define GATHER(bytes, type) MOVE(gather_##bytes, \
    quad all[4]; IN_MEMORY(t->at); EACH_QUAD(q) all[q] = FOUR(type, q); w[0] = from_quads(all))
#define SCATTER(bytes, type, from, count) MOVE(scatter_##bytes, \
    vu32 x[] = {w[0], w[count - 1]}; IN_MEMORY(t->at); IN_MEMORY(x); \
    _Pragma("GCC unroll 16") for (int k = 0; k < LANES; k++) IN_LANE(type, k) = ((from *)x)[k])

/* The instructions are slower than single loads on AMD's processors, and on Intel's before 2021. */
#if LANES > 4 && defined __AVXVNNI__ && !defined __SSE4A__
MOVE(gather_4, w[0] = join(gather_words(t->at[0] + offset), gather_words(t->at[1] + offset)))
MOVE(gather_8, w[0] = gather_pairs(t->at[0] + offset), w[1] = gather_pairs(t->at[1] + offset))
#else
GATHER(4, u32)
MOVE(gather_8, quad all[4]; IN_MEMORY(t->at); _Pragma("GCC unroll 2") for (int h = 0; h < 2; h++) {
    EACH_QUAD(q) all[q] = (quad)(two){IN_LANE(u64, h * LANES / 2 + 2 * q), IN_LANE(u64, h * LANES / 2 + 2 * q + 1)};
    w[h] = from_quads(all);
})
#endif
GATHER(1, u8) GATHER(2, u16)
SCATTER(1, u8, u32, 1) SCATTER(2, u16, u32, 1) SCATTER(4, u32, u32, 1) SCATTER(8, u64, u64, 2)

MOVE(gather_16, quad all[4]; IN_MEMORY(t->at); EACH_OF_FOUR(i) {
    EACH_QUAD(q) all[q] = IN_LANE(quad, 4 * q + i);
    w[i] = from_quads(all);
} transpose_quads(w))
MOVE(scatter_16, IN_MEMORY(t->at); transpose_quads(w); EACH_QUAD(q) EACH_OF_FOUR(i) IN_LANE(quad, 4 * q + i) = quad_of(w[i], q))

/* Each lane's word of a few, which lie `step` vectors apart. Each bit of the index halves the choice. */
INLINE vu32 pick_word(const vu32 *words, u32 step, u32 count, vu32 index) {
    vu32 left[2 * LANES];
    _Pragma("GCC unroll 32") for (u32 i = 0; i < count; i++) left[i] = words[i * step];
    _Pragma("GCC unroll 5") for (int bit = 0; bit < 5; bit++) {
        const vbit is_set = ne_vu32(index & 1 << bit, (vu32){0});
        _Pragma("GCC unroll 16") for (u32 i = 1 << bit; i < count; i += 2 << bit)
            left[i - (1 << bit)] = pick_vu32(is_set, left[i], left[i - (1 << bit)]);
    }
    return left[0];
}
INLINE void put_word(vu32 *words, u32 step, u32 count, vu32 index, vbit m, vu32 x) {
    index = pick_vu32(m, index, splat_vu32(count));
    _Pragma("GCC unroll 16") for (u32 i = 0; i < count; i++)
        words[i * step] = pick_vu32(eq_vu32(index, splat_vu32(i)), x, words[i * step]);
}

/* Each lane's word `index` of the private memory that starts at `words`. */
#define OWN_WORD(words, index, h) ((u64)(words) + vu32_to_vu64(((index) * (PARTS * LANES) + count_vu32(0)), h) * 4)
#define OWN_WORDS(move, words, index, m, value) ({ \
    vu32 w[] = {value}; lane_table t; fill_table(&t, OWN_WORD(words, index, 0), OWN_WORD(words, index, 1), m); move(&t, 0, w); w[0]; })
// clang-format on
