/* What the sorts share. Keys move as their bits, K, so that none changes on the way. W is K, or uint if that
 * is wider. */

#define SIGN ((W)1 << (8 * sizeof(K) - 1))
#define ALL_BITS (SIGN - 1 + SIGN)

/* A number that rises as the keys do. Both zeros get the same, and so does every NaN, which comes last. */
static W rank_of(K key) {
#if defined INFINITY_BITS
    W size = key & (SIGN - 1);
    return size > INFINITY_BITS ? ALL_BITS : key & SIGN ? SIGN - size : SIGN + size;
#else
    return key ^ (IS_SIGNED ? SIGN : 0);
#endif
}

#define LAST_KEY (K)(IS_SIGNED ? SIGN - 1 : ALL_BITS)
#define DIGITS 256
static uint digit_of(K key, int shift) { return (uint)(rank_of(key) >> shift) & (DIGITS - 1); }

#ifdef VALUE_WORDS
typedef struct { VALUE_WORD words[VALUE_WORDS]; } value;
#define WITH_VALUES(...) __VA_ARGS__
#else
#define WITH_VALUES(...)
#endif

#define FROM_AND_TO global const K *keys, global K *to_keys WITH_VALUES(,                                              \
    global const value *values, global value *to_values)

kernel void copy_keys(FROM_AND_TO) {
    size_t i = get_global_id(0);
    to_keys[i] = keys[i];
    WITH_VALUES(to_values[i] = values[i];)
}
