#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <yoke.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define SOURCE(...) #__VA_ARGS__

#define assert_ok(call)                                                                                                \
    do {                                                                                                               \
        if (call) fail_msg("%s", yoke_error());                                                                        \
    } while (0)

#define assert_contains(text, part)                                                                                    \
    do {                                                                                                               \
        const char *text_ = (text);                                                                                    \
        if (!text_ || !strstr(text_, part)) fail_msg("expected \"%s\" in: %s", part, text_ ? text_ : "(NULL)");        \
    } while (0)

#define assert_refused(call, status, part)                                                                             \
    do {                                                                                                               \
        assert_int_equal(call, status);                                                                                \
        assert_contains(yoke_error(), part);                                                                           \
    } while (0)

yoke_context *open_or_fail(const char *selector);
yoke_program *compile_or_fail(yoke_context *context, const char *source, const yoke_compile_options *options);

/* i * 7 % 101 for each i. Never NULL. */
int *patterned_ints(size_t count);

const char *class_of(const char *param);
uint32_t devices_that_worked(void);
uint64_t bytes_up(void);
uint64_t bytes_down(void);

int thread_count(void); /* each system has its own */

/* A folder of the test's own, with a space in its name. Paths stay valid for the next few calls. */
const char *scratch_path(const char *name);
const char *write_scratch(const char *name, const char *text);

/* Runs a suite once for each set of devices, with a program of `source` as each test's state. Sets with a GPU are
 * skipped where there is none, unless YOKE_TEST_REQUIRE=gpu. */
int run_on_every_lineup(const char *source, const struct CMUnitTest *tests, size_t count);
extern yoke_context *lineup;
