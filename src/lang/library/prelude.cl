/* Comes before each topic. library.c defines T, the type that the topic is read for, and with it T_LANE, T_LANES, and
 * the lane's T_BITS, T_IS_REAL, T_IS_SIGNED and T_UNSIGNED. Conversions have the same for their result, R.
 *
 * This code runs in vector lanes, so it joins tests with & and |, and keeps `if` for what is rare and costly. */

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define U T_UNSIGNED
#define TO_BITS JOIN(as_, U)
#define FROM_BITS JOIN(as_, T)

#if !T_IS_REAL
#define T_MAX ((T)((U)~0UL >> T_IS_SIGNED))
#define T_MIN ((T)~T_MAX)
#elif T_BITS == 32
#define REAL(literal) PASTE(literal, f)
#define NAMED(constant) constant##_F
#define T_MAX FLT_MAX
#define LEAST_NORMAL FLT_MIN
#define BELOW_ONE 0x1.fffffep-1f
#define FRACTION_BITS 23
#define BIAS 127
#else
#define REAL(literal) literal
#define NAMED(constant) constant
#define T_MAX DBL_MAX
#define LEAST_NORMAL DBL_MIN
#define BELOW_ONE 0x1.fffffffffffffp-1
#define FRACTION_BITS 52
#define BIAS 1023
#endif

#define SIGN_BIT ((U)1 << (T_BITS - 1))
#define TWO_TO(power) FROM_BITS((U)((power) + BIAS) << FRACTION_BITS)
#define IS_ODD(whole) (trunc((whole)*REAL(0.5)) != (whole)*REAL(0.5))

#define GROUP_ITEMS (get_local_size(0) * get_local_size(1) * get_local_size(2))
#define PLACE_IN_GROUP ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
