/* What the suites use of POSIX and mingw lacks. Each of their files starts with this. */
#pragma once

#include <stddef.h>

#include "libc.h"

enum { _SC_PAGESIZE, _SC_NPROCESSORS_ONLN }; // NOLINT(bugprone-reserved-identifier)

long sysconf(int which);
#define alarm(seconds) /* ctest's limit ends a test that hangs */

int setenv(const char *name, const char *value, int overwrites);
int unsetenv(const char *name);
char *mkdtemp(char *path);
