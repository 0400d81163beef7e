/* What the C library is taken to have beyond the standard. libc.c has what Windows' lacks. */
#pragma once

#include <setjmp.h>
#include <string.h>
#include <strings.h>

#ifdef __clang__
#define PRINTF_STYLE printf
#else
#define PRINTF_STYLE gnu_printf /* gcc would check for Microsoft's formats */
#endif

/* With a frame, longjmp() would unwind to it. That is slow, and there is nothing to clean up on the way. */
#undef setjmp
#define setjmp(escape) _setjmp(escape, NULL)

char *strsep(char **rest, const char *separators);
char *strcasestr(const char *text, const char *part);
void *memmem(const void *bytes, size_t size, const void *part, size_t part_size);
char *stpcpy(char *to, const char *from);
