#include "lang/deep.h"

#include "base/alloc.h"
#include "base/thread.h"
#include "fiber.h"

#if defined(__SANITIZE_ADDRESS__)
#define HAS_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ASAN
#endif
#endif

#ifdef HAS_ASAN
#include <sanitizer/common_interface_defs.h>
#else
#define __sanitizer_start_switch_fiber(...)  /* NOLINT(bugprone-reserved-identifier) */
#define __sanitizer_finish_switch_fiber(...) /* NOLINT(bugprone-reserved-identifier) */
#endif

/* The deepest source takes 1.5 MiB, and a few times that in a build for debugging. */
enum { ENOUGH_BYTES = 6 << 20, SPARE_STACK_BYTES = 16 << 20 };

typedef struct stack {
    const void *bottom;
    size_t bytes;
} stack;

typedef struct excursion {
    arena *arena;
    void (*pass)(void *user);
    void *user;
    bool has_escaped;
    fiber home, away;
} excursion;

static _Thread_local stack in_use;
static _Thread_local excursion *starting;

/* None on a stack that the caller has made for a coroutine. */
static size_t bytes_left(void) {
    static _Thread_local bool has_asked;
    if (!has_asked) in_use.bottom = thread_stack(&in_use.bytes);
    has_asked = true;
    size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)in_use.bottom;
    return left <= in_use.bytes ? left : 0;
}

/* A jump must not cross from one stack to another. */
static bool escapes(const excursion *e) {
    jmp_buf escape;
    e->arena->escape = &escape;
    if (setjmp(escape)) return true;
    e->pass(e->user);
    return false;
}

static void run_away(void) {
    excursion *e = starting;
    stack home __attribute__((unused));
    __sanitizer_finish_switch_fiber(NULL, &home.bottom, &home.bytes);
    e->has_escaped = escapes(e);
    __sanitizer_start_switch_fiber(NULL, home.bottom, home.bytes);
}

static void go_and_return(excursion *e, char *spare) {
    stack own = in_use;
    void *saved __attribute__((unused));
    fiber_prepare(&e->away, run_away, spare, SPARE_STACK_BYTES, &e->home);
    in_use = (stack){spare, SPARE_STACK_BYTES};
    starting = e;
    __sanitizer_start_switch_fiber(&saved, spare, SPARE_STACK_BYTES);
    fiber_switch(&e->home, &e->away);
    __sanitizer_finish_switch_fiber(saved, NULL, NULL);
    in_use = own;
}

void run_deep(arena *a, void (*pass)(void *user), void *user) {
    if (bytes_left() >= ENOUGH_BYTES) return pass(user);
    char *spare = mem_pages(SPARE_STACK_BYTES);
    if (!spare) arena_escape(a);
    jmp_buf *outer = a->escape;
    excursion e = {a, pass, user, .has_escaped = false};
    go_and_return(&e, spare);
    a->escape = outer;
    mem_free_pages(spare, SPARE_STACK_BYTES);
    if (e.has_escaped) arena_escape(a);
}
