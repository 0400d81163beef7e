/* Shorthand over the functions of yoke.h, which includes this file.
 *
 *   yoke_host(pointer, count)                an array argument, typed by its pointer
 *   yoke_value(variable)                     a struct or vector argument
 *   yoke_kept(array), yoke_local(count)      yoke_arg_kept() and yoke_arg_local()
 *   YOKE_RUN(program, kernel, items, ...)    a one-dimensional launch with up to 23 arguments
 *   YOKE_APPLY(devices, YOKE_SUM, ...)       an algorithm with no options
 *   YOKE_LAUNCH(.kernel = "blur", .global = {w, h}, YOKE_ARGS(...))    a launch description (C only)
 *   YOKE_DECLARATIONS(YOKE_DECLARE("y", .per_item = 4), ...)           inside YOKE_LAUNCH
 *
 * Plain numbers and kept arrays may stand among the arguments. */
#ifndef YOKE_SUGAR_H
#define YOKE_SUGAR_H

#include "yoke.h"

#define yoke_value(lvalue) yoke_arg_value(&(lvalue), sizeof(lvalue))
static inline yoke_arg yoke_kept(yoke_array *array) { return yoke_arg_kept(array); }
static inline yoke_arg yoke_local(uint64_t count) { return yoke_arg_local(count); }

/* list[0] holds the item count, so that a kernel without parameters still gives the macro an argument. */
static inline yoke_status yoke_run_list_(yoke_program *program, const char *kernel, const yoke_arg *list,
                                         size_t length) {
#ifdef __cplusplus
    yoke_launch launch = {};
#else
    yoke_launch launch = {0};
#endif
    launch.size = sizeof launch;
    launch.dimensions = 1;
    launch.kernel = kernel;
    launch.global[0] = list[0].as.u;
    if (list[0].kind == YOKE_ARG_REAL)
        launch.global[0] = list[0].as.real >= 0 && list[0].as.real < 1e19 ? (uint64_t)list[0].as.real : UINT64_MAX;
    launch.args = list + 1;
    launch.arg_count = (uint32_t)(length - 1);
    return yoke_run(program, &launch);
}

static inline yoke_status yoke_apply_list_(yoke_context *context, uint32_t operation, const yoke_arg *args,
                                           size_t count) {
#ifdef __cplusplus
    yoke_algorithm algorithm = {};
#else
    yoke_algorithm algorithm = {0};
#endif
    algorithm.size = sizeof algorithm;
    algorithm.operation = operation;
    algorithm.args = args;
    algorithm.arg_count = (uint32_t)count;
    return yoke_algorithm_run(context, &algorithm);
}

#ifdef __cplusplus

#include <type_traits>

constexpr yoke_type yoke_signed_of_(uint64_t bytes) {
    return bytes == 1 ? YOKE_I8 : bytes == 2 ? YOKE_I16 : bytes == 4 ? YOKE_I32 : YOKE_I64;
}
constexpr yoke_type yoke_unsigned_of_(uint64_t bytes) {
    return bytes == 1 ? YOKE_U8 : bytes == 2 ? YOKE_U16 : bytes == 4 ? YOKE_U32 : YOKE_U64;
}
template <class T> constexpr yoke_type yoke_type_of_() {
    return sizeof(T) > 8                                          ? YOKE_STRUCT
           : std::is_floating_point<T>::value                     ? (sizeof(T) == 4 ? YOKE_F32 : YOKE_F64)
           : std::is_unsigned<T>::value                           ? yoke_unsigned_of_(sizeof(T))
           : std::is_integral<T>::value || std::is_enum<T>::value ? yoke_signed_of_(sizeof(T))
                                                                  : YOKE_STRUCT;
}
template <class T> yoke_arg yoke_host(T *data, uint64_t count) {
    return yoke_arg_host(data, count, yoke_type_of_<T>(), sizeof(T));
}
template <class T> yoke_arg yoke_host(const T *data, uint64_t count) {
    return yoke_arg_host_const(data, count, yoke_type_of_<T>(), sizeof(T));
}
inline yoke_arg yoke_arg_of_(yoke_arg arg) { return arg; }
inline yoke_arg yoke_arg_of_(yoke_array *array) { return yoke_arg_kept(array); }
template <class T> yoke_arg yoke_arg_of_(T number) {
    static_assert(std::is_arithmetic<T>::value || std::is_enum<T>::value, "use yoke_host() or yoke_value()");
    return std::is_floating_point<T>::value ? yoke_arg_real(static_cast<double>(number))
           : std::is_unsigned<T>::value     ? yoke_arg_uint(static_cast<uint64_t>(number))
                                            : yoke_arg_int(static_cast<int64_t>(number));
}
template <class... T> yoke_status YOKE_RUN(yoke_program *program, const char *kernel, T... items_and_args) {
    const yoke_arg list[] = {yoke_arg_of_(items_and_args)...};
    return yoke_run_list_(program, kernel, list, sizeof...(T));
}
template <class... T> yoke_status YOKE_APPLY(yoke_context *context, yoke_operation operation, T... args) {
    const yoke_arg list[] = {yoke_arg_of_(args)...};
    return yoke_apply_list_(context, operation, list, sizeof...(T));
}

#else

// clang-format off
#define YOKE_TYPE_OF_(element) _Generic((element), \
    _Bool: YOKE_U8, char: YOKE_I8, signed char: YOKE_I8, unsigned char: YOKE_U8, short: YOKE_I16, unsigned short: YOKE_U16, \
    int: YOKE_I32, unsigned: YOKE_U32, long: sizeof(long) == 8 ? YOKE_I64 : YOKE_I32, \
    unsigned long: sizeof(long) == 8 ? YOKE_U64 : YOKE_U32, long long: YOKE_I64, \
    unsigned long long: YOKE_U64, float: YOKE_F32, double: YOKE_F64, default: YOKE_STRUCT)

/* Beside a void pointer, ?: yields a void pointer with the other side's qualifiers. */
#define yoke_host(pointer, count) \
    _Generic(1 ? (pointer) : (void *)"", const void *: yoke_arg_host_const, default: yoke_arg_host)( \
        (pointer), (count), YOKE_TYPE_OF_(*(pointer)), sizeof *(pointer))

static inline yoke_arg yoke_arg_same_(yoke_arg arg) { return arg; }

#define YOKE_ARG(x) _Generic((x), yoke_arg: yoke_arg_same_, yoke_array *: yoke_arg_kept, \
    float: yoke_arg_real, double: yoke_arg_real, \
    _Bool: yoke_arg_int, char: yoke_arg_int, signed char: yoke_arg_int, short: yoke_arg_int, int: yoke_arg_int, \
    long: yoke_arg_int, long long: yoke_arg_int, unsigned char: yoke_arg_uint, unsigned short: yoke_arg_uint, \
    unsigned: yoke_arg_uint, unsigned long: yoke_arg_uint, unsigned long long: yoke_arg_uint)(x)
// clang-format on

#define YOKE_EACH_1_(a) YOKE_ARG(a)
#define YOKE_EACH_2_(a, ...) YOKE_ARG(a), YOKE_EACH_1_(__VA_ARGS__)
#define YOKE_EACH_3_(a, ...) YOKE_ARG(a), YOKE_EACH_2_(__VA_ARGS__)
#define YOKE_EACH_4_(a, ...) YOKE_ARG(a), YOKE_EACH_3_(__VA_ARGS__)
#define YOKE_EACH_5_(a, ...) YOKE_ARG(a), YOKE_EACH_4_(__VA_ARGS__)
#define YOKE_EACH_6_(a, ...) YOKE_ARG(a), YOKE_EACH_5_(__VA_ARGS__)
#define YOKE_EACH_7_(a, ...) YOKE_ARG(a), YOKE_EACH_6_(__VA_ARGS__)
#define YOKE_EACH_8_(a, ...) YOKE_ARG(a), YOKE_EACH_7_(__VA_ARGS__)
#define YOKE_EACH_9_(a, ...) YOKE_ARG(a), YOKE_EACH_8_(__VA_ARGS__)
#define YOKE_EACH_10_(a, ...) YOKE_ARG(a), YOKE_EACH_9_(__VA_ARGS__)
#define YOKE_EACH_11_(a, ...) YOKE_ARG(a), YOKE_EACH_10_(__VA_ARGS__)
#define YOKE_EACH_12_(a, ...) YOKE_ARG(a), YOKE_EACH_11_(__VA_ARGS__)
#define YOKE_EACH_13_(a, ...) YOKE_ARG(a), YOKE_EACH_12_(__VA_ARGS__)
#define YOKE_EACH_14_(a, ...) YOKE_ARG(a), YOKE_EACH_13_(__VA_ARGS__)
#define YOKE_EACH_15_(a, ...) YOKE_ARG(a), YOKE_EACH_14_(__VA_ARGS__)
#define YOKE_EACH_16_(a, ...) YOKE_ARG(a), YOKE_EACH_15_(__VA_ARGS__)
#define YOKE_EACH_17_(a, ...) YOKE_ARG(a), YOKE_EACH_16_(__VA_ARGS__)
#define YOKE_EACH_18_(a, ...) YOKE_ARG(a), YOKE_EACH_17_(__VA_ARGS__)
#define YOKE_EACH_19_(a, ...) YOKE_ARG(a), YOKE_EACH_18_(__VA_ARGS__)
#define YOKE_EACH_20_(a, ...) YOKE_ARG(a), YOKE_EACH_19_(__VA_ARGS__)
#define YOKE_EACH_21_(a, ...) YOKE_ARG(a), YOKE_EACH_20_(__VA_ARGS__)
#define YOKE_EACH_22_(a, ...) YOKE_ARG(a), YOKE_EACH_21_(__VA_ARGS__)
#define YOKE_EACH_23_(a, ...) YOKE_ARG(a), YOKE_EACH_22_(__VA_ARGS__)
#define YOKE_EACH_24_(a, ...) YOKE_ARG(a), YOKE_EACH_23_(__VA_ARGS__)
#define YOKE_PICK_(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, _18, _19, _20, _21,     \
                   _22, _23, _24, n, ...)                                                                              \
    n
#define YOKE_COUNT_(...)                                                                                               \
    YOKE_PICK_(__VA_ARGS__, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define YOKE_JOIN_(a, b) a##b##_
#define YOKE_EACH_(n, ...) YOKE_JOIN_(YOKE_EACH_, n)(__VA_ARGS__)
#define YOKE_LIST_(...) ((const yoke_arg[]){YOKE_EACH_(YOKE_COUNT_(__VA_ARGS__), __VA_ARGS__)})

#define YOKE_ARGS(...) .args = YOKE_LIST_(__VA_ARGS__), .arg_count = YOKE_COUNT_(__VA_ARGS__)
#define YOKE_DECLARE(...)                                                                                              \
    { .size = sizeof(yoke_declaration), .param = __VA_ARGS__ }
#define YOKE_DECLARATIONS(...)                                                                                         \
    .declarations = (const yoke_declaration[]){__VA_ARGS__},                                                           \
    .declaration_count = sizeof((const yoke_declaration[]){__VA_ARGS__}) / sizeof(yoke_declaration)
#define YOKE_LAUNCH(...) (&(yoke_launch){.size = sizeof(yoke_launch), __VA_ARGS__})
#define YOKE_RUN(program, kernel, ...)                                                                                 \
    yoke_run_list_(program, kernel, YOKE_LIST_(__VA_ARGS__), YOKE_COUNT_(__VA_ARGS__))
#define YOKE_APPLY(context, operation, ...)                                                                            \
    yoke_apply_list_(context, operation, YOKE_LIST_(__VA_ARGS__), YOKE_COUNT_(__VA_ARGS__))

#endif
#endif
