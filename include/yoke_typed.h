/* The typed launches that `yoke gen` writes (docs/c-kernels.md). Its headers include this.
 *
 *   yoke_span(pointer, count)    an array in the caller's memory
 *   yoke_span_of(type, arg)      a yoke_arg, such as yoke_arg_stage_input(), with an element type for the compiler
 *
 * A kept array or a plain yoke_arg may stand for an array too, and the launch then checks its type.
 *
 * They are macros because C only warns about a wrong pointer. The rest of this file is theirs, and headers that an
 * earlier version wrote use it too. A wrong argument must fail its YOKE_CHECK_ and nothing else, or the message is
 * buried. So each test, and each YOKE_TAKE_, compiles for an argument of any type. */
#ifndef YOKE_TYPED_H
#define YOKE_TYPED_H

#include "yoke_embedded.h"

static inline yoke_launch yoke_like_(const yoke_launch *options) { return *options; }

static inline yoke_launch yoke_over_(uint64_t items) {
    static yoke_launch zeros;
    yoke_launch launch = zeros;
    launch.size = sizeof launch;
    launch.dimensions = 1;
    launch.global[0] = items;
    return launch;
}

/* list[0] is a filler, so that a kernel without parameters still has a list. */
static inline yoke_launch *yoke_aim_(yoke_launch *launch, const char *kernel, const yoke_arg *list, size_t length) {
    launch->kernel = kernel;
    launch->args = list + 1;
    launch->arg_count = (uint32_t)(length - 1);
    return launch;
}

#ifdef __cplusplus

#include <utility>
#include <vector>

template <class T> struct yoke_span_ {
    T *elements_of_a_yoke_span;
    yoke_arg arg;
};
template <class T> yoke_span_<T> yoke_span(T *data, uint64_t count) { return {nullptr, yoke_host(data, count)}; }
inline yoke_arg yoke_array_arg_(yoke_arg arg) { return arg; }
inline yoke_arg yoke_array_arg_(yoke_array *array) { return yoke_arg_kept(array); }
#define yoke_span_of(type, argument) (yoke_span_<type>{nullptr, yoke_array_arg_(argument)})

class yoke_held_ {
    friend class yoke_call;
    yoke_arg arg;
    std::vector<char> bytes;

  public:
    yoke_held_(yoke_arg given) : arg(given) {
        if (arg.kind == YOKE_ARG_VALUE)
            bytes.assign(static_cast<const char *>(arg.as.data),
                         static_cast<const char *>(arg.as.data) + arg.element_size);
    }
};

/* A launch with its arguments. What it converts to is valid while it lives. */
class yoke_call {
  public:
    yoke_call(uint64_t items, const char *kernel, std::initializer_list<yoke_held_> args)
        : launch(yoke_over_(items)), held(args) {
        launch.kernel = kernel;
    }
    yoke_call(const yoke_launch &options, const char *kernel, std::initializer_list<yoke_held_> args)
        : launch(options), held(args) {
        launch.kernel = kernel;
    }

    operator const yoke_launch *() {
        list.resize(held.size());
        for (size_t i = 0; i < held.size(); i++) {
            list[i] = held[i].arg;
            if (list[i].kind == YOKE_ARG_VALUE) list[i].as.data = held[i].bytes.data();
        }
        return yoke_aim_(&launch, launch.kernel, list.data(), list.size());
    }

  private:
    yoke_launch launch;
    std::vector<yoke_held_> held;
    std::vector<yoke_arg> list;
};

inline uint64_t yoke_range_(uint64_t items) { return items; }
template <class T> const yoke_launch &yoke_range_(T *options) { return *options; }
inline const yoke_launch &yoke_range_(const yoke_launch &options) { return options; }
template <class T> yoke_arg yoke_copy_(const T &value) { return yoke_arg_value(&value, sizeof value); }

struct yoke_wrong_ {
    template <class T> yoke_wrong_(const T &) {}
};
inline yoke_arg yoke_arg_of_(yoke_wrong_) { return yoke_arg_int(0); }
inline yoke_wrong_ yoke_span(yoke_wrong_, yoke_wrong_) { return 0; }
inline yoke_wrong_ yoke_span(yoke_array *, uint64_t) { return 0; }

/* What a T becomes in arithmetic. */
template <class T, class = void> struct yoke_number_ { typedef yoke_wrong_ type; };
template <class T>
struct yoke_number_<T, typename std::enable_if<yoke_type_of_<decltype(+std::declval<T>())>() != YOKE_STRUCT>::type> {
    typedef decltype(+std::declval<T>()) type;
};

template <class T> typename yoke_number_<T &>::type yoke_as_number_(const T &);

template <class T> yoke_arg yoke_take_array_(const T &) { return yoke_arg_int(0); }
template <class T> yoke_arg yoke_take_array_(const yoke_span_<T> &span) { return span.arg; }
inline yoke_arg yoke_take_array_(yoke_array *array) { return yoke_arg_kept(array); }
inline yoke_arg yoke_take_array_(yoke_arg arg) { return arg; }

template <class T> struct yoke_as_span_ : std::false_type, yoke_span_<char> {};
template <class T> struct yoke_as_span_<yoke_span_<T>> : std::true_type, yoke_span_<T> {};

#define YOKE_CALL_(range, kernel, ...) yoke_call(yoke_range_(range), kernel, {__VA_ARGS__})
#define YOKE_MUST_(test, message)                                                                                      \
    (void)[] { static_assert(test, message); }
#define YOKE_BARE_(x) typename std::remove_cv<typename std::remove_reference<decltype(x)>::type>::type
#define YOKE_CODE_(x) yoke_type_of_<YOKE_BARE_(x)>()
#define YOKE_IS_(x, wanted) (std::is_same<YOKE_BARE_(x), wanted>::value)
#define YOKE_IS_CONST_(pointer) std::is_const<typename std::remove_pointer<decltype(pointer)>::type>::value
#define YOKE_NUMBER_(x) yoke_arg_of_(x)
#define YOKE_COPY_(x) yoke_copy_(x)

#define YOKE_DESCRIBE_(range, kernel, length, ...) YOKE_CALL_(range, kernel, __VA_ARGS__)
#define YOKE_TAKE_NUMBER_(x) yoke_arg_of_(static_cast<decltype(yoke_as_number_(x))>(x))
#define YOKE_TAKE_ARRAY_(x) yoke_take_array_(x)
#define YOKE_TAKE_BLOCK_(x) yoke_copy_(x)
#define YOKE_GIVEN_ std::declval<yoke_given_ &>()
#define YOKE_GIVEN_CODE_ (yoke_type_of_<typename yoke_number_<yoke_given_ &>::type>())
#define YOKE_GIVEN_SPAN_ std::declval<yoke_as_span_<yoke_given_> &>()
#define YOKE_GIVES_SPAN_ yoke_as_span_<yoke_given_>::value
#define YOKE_GIVES_POINTER_ std::is_pointer<yoke_given_>::value

#elif !defined __GNUC__

/* Standard C cannot ask enough about an argument, so with MSVC the launch checks it. A struct must be a variable. */
#define yoke_span(pointer, count) yoke_host(pointer, count)
#define yoke_span_of(type, argument) YOKE_ARG(argument)
#define YOKE_TAKE_NUMBER_(x) YOKE_ARG(x)
#define YOKE_TAKE_ARRAY_(x) YOKE_ARG(x)
#define YOKE_TAKE_BLOCK_(x) yoke_value(x)

#else

#include <stdarg.h>

/* Each span has a type of its own, so an odd size is what tells it from the caller's structs. */
#define YOKE_SPAN_TYPE_(type)                                                                                          \
    struct __attribute__((packed)) {                                                                                   \
        yoke_arg arg;                                                                                                  \
        __typeof__(type) *elements_of_a_yoke_span;                                                                     \
        char odd;                                                                                                      \
    }
typedef YOKE_SPAN_TYPE_(char) yoke_any_span_;
#define YOKE_SPAN_(type, arg) ((YOKE_SPAN_TYPE_(type)){arg, NULL, 0})
#define yoke_span_of(type, argument)                                                                                   \
    YOKE_SPAN_(type, _Generic((argument), yoke_array * : yoke_arg_kept, default : yoke_arg_same_)(argument))
#define yoke_span(pointer, count)                                                                                      \
    YOKE_SPAN_(*YOKE_WITH_NULL_(pointer, count, yoke_null_),                                                           \
               yoke_filled_(YOKE_WITH_NULL_(pointer, count, yoke_host(yoke_null_, 0)), (uintptr_t)(pointer),           \
                            (uint64_t)(count)))

typedef struct {
    char unused;
} yoke_wrong_;

/* In `result`, yoke_null_ has the pointer's type. It points to yoke_wrong_ unless these are a pointer and a count. */
#define YOKE_WITH_NULL_(pointer, count, result)                                                                        \
    __extension__({                                                                                                    \
        typedef YOKE_DECAYED_(pointer) yoke_pointer_;                                                                  \
        enum {                                                                                                         \
            yoke_is_right_ = __builtin_classify_type(*(yoke_pointer_ *)0) == YOKE_CLASS_POINTER_ &&                    \
                             !YOKE_IS_(yoke_pointer_, yoke_array *) &&                                                 \
                             __builtin_classify_type(count) != YOKE_CLASS_POINTER_                                     \
        };                                                                                                             \
        __typeof__(__builtin_choose_expr(yoke_is_right_, *(yoke_pointer_ *)0, (const yoke_wrong_ *)0)) yoke_null_ =    \
            NULL;                                                                                                      \
        result;                                                                                                        \
    })

static inline yoke_arg yoke_filled_(yoke_arg array, uintptr_t address, uint64_t count) {
    array.as.u = address;
    array.count = count;
    return array;
}

#define YOKE_CALL_(range, kernel, ...)                                                                                 \
    YOKE_DESCRIBE_(range, kernel, sizeof((const yoke_arg[]){__VA_ARGS__}) / sizeof(yoke_arg), __VA_ARGS__)
#undef _Static_assert /* glibc's stand-in for C99 loses the message, and clang refuses a span in it */
#define YOKE_MUST_(test, message)                                                                                      \
    (void)__extension__({                                                                                              \
        _Static_assert(test, message);                                                                                 \
        0;                                                                                                             \
    })
#define YOKE_CODE_(x) YOKE_TYPE_OF_(x)
#define YOKE_IS_(x, wanted) __builtin_types_compatible_p(__typeof__(x), wanted)
#define YOKE_IS_CONST_(pointer) _Generic(1 ? (pointer) : (void *)"", const void * : 1, default : 0)
#define YOKE_NUMBER_(x) YOKE_ARG(1 ? (x) : 0)
#define YOKE_COPY_(x) yoke_arg_value((__typeof__(x)[]){x}, sizeof(x))

enum { YOKE_FROM_SPAN_, YOKE_FROM_KEPT_, YOKE_FROM_ARG_ };

/* Variadic, because no prototype fits every span. */
static inline yoke_arg yoke_take_array_(int from, ...) {
    va_list given;
    va_start(given, from);
    yoke_arg arg = from == YOKE_FROM_KEPT_  ? yoke_arg_kept(va_arg(given, yoke_array *))
                   : from == YOKE_FROM_ARG_ ? va_arg(given, yoke_arg)
                                            : va_arg(given, yoke_any_span_).arg;
    va_end(given);
    return arg;
}

/* With the same call as that one, which stands in for them after a wrong argument. */
static inline yoke_arg yoke_take_int_(int unused, int64_t x) { return (void)unused, yoke_arg_int(x); }
static inline yoke_arg yoke_take_uint_(int unused, uint64_t x) { return (void)unused, yoke_arg_uint(x); }
static inline yoke_arg yoke_take_real_(int unused, double x) { return (void)unused, yoke_arg_real(x); }

/* Of __builtin_classify_type(). Integers, enums and _Bool come before pointers. */
enum { YOKE_CLASS_POINTER_ = 5, YOKE_CLASS_REAL_ = 8, YOKE_CLASS_STRUCT_ = 12 };

#define YOKE_DECAYED_(x) __typeof__(((void)0, (x)))
#define YOKE_IS_ARITHMETIC_(x)                                                                                         \
    ((__builtin_classify_type(x) < YOKE_CLASS_POINTER_ || __builtin_classify_type(x) == YOKE_CLASS_REAL_) &&           \
     sizeof(x) <= 8)
#define YOKE_OR_ZERO_(x) (+__builtin_choose_expr(YOKE_IS_ARITHMETIC_(x), x, 0))
/* x is evaluated outside any statement expression, which would end the life of a compound literal. */
#define YOKE_TAKE_NUMBER_(x)                                                                                           \
    __extension__({                                                                                                    \
        typedef YOKE_DECAYED_(x) yoke_given_;                                                                          \
        enum { yoke_code = YOKE_GIVEN_CODE_ };                                                                         \
        __builtin_choose_expr(                                                                                         \
            yoke_code == (int)YOKE_STRUCT, yoke_take_array_,                                                           \
            __builtin_choose_expr(yoke_code > (int)YOKE_U64, yoke_take_real_,                                          \
                                  __builtin_choose_expr(yoke_code % 2, yoke_take_int_, yoke_take_uint_)));             \
    })(0, x)
#define YOKE_TAKE_ARRAY_(x)                                                                                            \
    yoke_take_array_(_Generic((x), yoke_array *                                                                        \
                              : YOKE_FROM_KEPT_, yoke_arg                                                              \
                              : YOKE_FROM_ARG_, default                                                                \
                              : YOKE_FROM_SPAN_),                                                                      \
                     x)
#define YOKE_TAKE_BLOCK_(x) yoke_arg_value((YOKE_DECAYED_(x)[]){x}, sizeof(YOKE_DECAYED_(x)))
#define YOKE_GIVEN_ (*(yoke_given_ *)0)
#define YOKE_GIVEN_CODE_ (YOKE_IS_ARITHMETIC_(YOKE_GIVEN_) ? YOKE_CODE_(YOKE_OR_ZERO_(YOKE_GIVEN_)) : YOKE_STRUCT)
#define YOKE_GIVEN_SPAN_ __builtin_choose_expr(YOKE_GIVES_SPAN_, YOKE_GIVEN_, *(yoke_any_span_ *)0)
#define YOKE_GIVES_SPAN_                                                                                               \
    (__builtin_classify_type(YOKE_GIVEN_) == YOKE_CLASS_STRUCT_ && sizeof(yoke_given_) == sizeof(yoke_any_span_))
#define YOKE_GIVES_POINTER_ (__builtin_classify_type(YOKE_GIVEN_) == YOKE_CLASS_POINTER_)

#endif

#ifndef __cplusplus
#define YOKE_RANGE_(range)                                                                                             \
    _Generic((range), yoke_launch * : yoke_like_, const yoke_launch * : yoke_like_, default : yoke_over_)(range)
#define YOKE_DESCRIBE_(range, kernel, length, ...)                                                                     \
    yoke_aim_((yoke_launch[]){YOKE_RANGE_(range)}, kernel, (const yoke_arg[]){__VA_ARGS__}, length)
#endif

#define YOKE_ELEMENT_(span) *(span).elements_of_a_yoke_span
#define YOKE_IS_WHOLE_(x) (YOKE_CODE_(+(x)) <= YOKE_U64)
#define YOKE_IS_NUMBER_(x) (YOKE_CODE_(+(x)) != YOKE_STRUCT)
#define YOKE_HOLDS_(span, first, last)                                                                                 \
    (YOKE_CODE_(YOKE_ELEMENT_(span)) >= (first) && YOKE_CODE_(YOKE_ELEMENT_(span)) <= (last))
#define YOKE_IS_BLOCK_(x, bytes) (YOKE_CODE_(x) == YOKE_STRUCT && sizeof(x) == (bytes))
#define YOKE_IS_WRITABLE_(span) (!YOKE_IS_CONST_((span).elements_of_a_yoke_span))

#define YOKE_GIVES_WHOLE_ (YOKE_GIVEN_CODE_ <= YOKE_U64)
#define YOKE_GIVES_NUMBER_ (YOKE_GIVEN_CODE_ != YOKE_STRUCT)
#define YOKE_GIVES_ARG_ YOKE_IS_(YOKE_GIVEN_, yoke_arg)
#define YOKE_GIVES_ARRAY_(span_test)                                                                                   \
    (YOKE_GIVES_ARG_ || YOKE_IS_(YOKE_GIVEN_, yoke_array *) ||                                                         \
     (YOKE_GIVES_SPAN_ && !YOKE_IS_(YOKE_ELEMENT_(YOKE_GIVEN_SPAN_), yoke_wrong_) && (span_test)))

/* gcc then puts the error on the caller's line, with no trail of macros. */
#if __INCLUDE_LEVEL__
#pragma GCC system_header
#endif

/* `test` knows x as YOKE_GIVEN_. It gets a name, since compilers quote what is asserted. */
#ifdef __cplusplus
#define YOKE_CHECK_(x, test, message)                                                                                  \
    (void)[] {                                                                                                         \
        typedef decltype(x) yoke_declared_;                                                                            \
        typedef YOKE_BARE_(std::declval<yoke_declared_>()) yoke_given_;                                                \
        enum { yoke_fits = (test) };                                                                                   \
        static_assert(yoke_fits, message);                                                                             \
    }
#elif !defined __GNUC__
#define YOKE_CHECK_(x, test, message) (void)0
#else
#define YOKE_CHECK_(x, test, message)                                                                                  \
    (void)__extension__({                                                                                              \
        typedef YOKE_DECAYED_(x) yoke_given_;                                                                          \
        enum { yoke_fits = (test) };                                                                                   \
        _Static_assert(yoke_fits, message);                                                                            \
        0;                                                                                                             \
    })
#endif

#endif
