/* What the programs around the docs' fragments share. */
#pragma once

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <yoke.h>

/* The fragments leave their checks out. */
static inline void assert_nothing_failed(void) {
    if (yoke_error_status()) puts(yoke_error());
    fflush(stdout);
    assert(!yoke_error_status());
}
