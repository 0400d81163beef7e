#include "libc.h"

#include <locale.h>

char *strsep(char **rest, const char *separators) {
    char *start = *rest;
    if (start && (*rest = strpbrk(start, separators))) *(*rest)++ = 0;
    return start;
}

char *strcasestr(const char *text, const char *part) {
    for (size_t length = strlen(part); strncasecmp(text, part, length) != 0; text++)
        if (!*text) return NULL;
    return (char *)text;
}

void *memmem(const void *bytes, size_t size, const void *part, size_t part_size) {
    for (size_t at = 0; at + part_size <= size; at++)
        if (!memcmp((const char *)bytes + at, part, part_size)) return (char *)bytes + at;
    return NULL;
}

char *stpcpy(char *to, const char *from) {
    size_t length = strlen(from);
    return (char *)memcpy(to, from, length + 1) + length;
}

/* mingw's printf and strtod are linked in, and ask this for the decimal point. The host's locale must not reach them.
 */
struct lconv *__wrap_localeconv(void) { // NOLINT(bugprone-reserved-identifier)
    static struct lconv plain = {.decimal_point = ".", .thousands_sep = "", .grouping = ""};
    return &plain;
}
