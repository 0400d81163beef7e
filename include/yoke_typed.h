/* The typed launches that `yoke gen` writes (docs/c-kernels.md). Its headers include this.
 *
 *   yoke_span(pointer, count)    an array argument
 *   yoke_span_of(type, arg)      any other, such as yoke_kept(array) or yoke_arg_stage_input(), with its element type
 *
 * They are macros because C only warns about a wrong pointer. The rest of this file is theirs. */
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

#include <vector>

template <class T> struct yoke_span_ {
    T *elements_of_a_yoke_span;
    yoke_arg arg;
};
template <class T> yoke_span_<T> yoke_span(T *data, uint64_t count) { return {nullptr, yoke_host(data, count)}; }
#define yoke_span_of(type, argument) (yoke_span_<type>{nullptr, argument})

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

#define YOKE_CALL_(range, kernel, ...) yoke_call(yoke_range_(range), kernel, {__VA_ARGS__})
#define YOKE_MUST_(test, message)                                                                                      \
    (void)[] { static_assert(test, message); }
#define YOKE_BARE_(x) typename std::remove_cv<typename std::remove_reference<decltype(x)>::type>::type
#define YOKE_CODE_(x) yoke_type_of_<YOKE_BARE_(x)>()
#define YOKE_IS_(x, wanted) (std::is_same<YOKE_BARE_(x), wanted>::value)
#define YOKE_IS_CONST_(pointer) std::is_const<typename std::remove_pointer<decltype(pointer)>::type>::value
#define YOKE_NUMBER_(x) yoke_arg_of_(x)
#define YOKE_COPY_(x) yoke_copy_(x)

#else

#define yoke_span_of(type, argument)                                                                                   \
    ((struct {                                                                                                         \
        __typeof__(type) *elements_of_a_yoke_span;                                                                     \
        yoke_arg arg;                                                                                                  \
    }){NULL, argument})
#define yoke_span(pointer, count) yoke_span_of(*(pointer), yoke_host(pointer, count))

#define YOKE_RANGE_(range)                                                                                             \
    _Generic((range), yoke_launch * : yoke_like_, const yoke_launch * : yoke_like_, default : yoke_over_)(range)
#define YOKE_CALL_(range, kernel, ...)                                                                                 \
    yoke_aim_((yoke_launch[]){YOKE_RANGE_(range)}, kernel, (const yoke_arg[]){__VA_ARGS__},                            \
              sizeof((const yoke_arg[]){__VA_ARGS__}) / sizeof(yoke_arg))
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

#endif

#define YOKE_ELEMENT_(span) *(span).elements_of_a_yoke_span
#define YOKE_IS_WHOLE_(x) (YOKE_CODE_(+(x)) <= YOKE_U64)
#define YOKE_IS_NUMBER_(x) (YOKE_CODE_(+(x)) != YOKE_STRUCT)
#define YOKE_HOLDS_(span, first, last)                                                                                 \
    (YOKE_CODE_(YOKE_ELEMENT_(span)) >= (first) && YOKE_CODE_(YOKE_ELEMENT_(span)) <= (last))
#define YOKE_IS_BLOCK_(x, bytes) (YOKE_CODE_(x) == YOKE_STRUCT && sizeof(x) == (bytes))
#define YOKE_IS_WRITABLE_(span) (!YOKE_IS_CONST_((span).elements_of_a_yoke_span))

#endif
