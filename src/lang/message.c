/* Compile errors. They are put together on the stack, since the arena may be what has run out. */
#include <stdio.h>

#include "base/os.h"
#include "lang/token.h"
#include "lang/unicode.h"

enum { QUOTED_EACH_WAY = 100, LONGEST_MESSAGE = 1024 };

typedef struct shown {
    char text[LONGEST_MESSAGE + 16], blanks[LONGEST_MESSAGE + 16]; /* the second is as wide as the first */
    size_t length, width;
    character first_odd;
} shown;

static void show(shown *s, const char *text, const char *end) {
    for (character c; text < end && s->length < LONGEST_MESSAGE; text += c.length) {
        char *at = s->text + s->length;
        c = read_utf8(text);
        size_t length = (size_t)(!c.look ? os_format(at, 16, "%.*s", (int)c.length, text)
                                         : os_format(at, 16, c.look == NOT_UTF8 ? "<%02X>" : "<U+%04X>", c.code));
        memset(s->blanks + s->width, c.code == '\t' ? '\t' : ' ', c.look ? length : 1);
        s->width += c.look ? length : 1;
        s->length += length;
        if (!s->first_odd.look) s->first_odd = c;
    }
}

static bool is_continuation(char c) { return (c & 0xC0) == 0x80; }

static void add_line(const char *spot) {
    const char *start = spot, *end = spot;
    while (start[-1] && start[-1] != '\n' && (spot - start < QUOTED_EACH_WAY || is_continuation(*start))) start--;
    while (*end && *end != '\n' && (end - spot < QUOTED_EACH_WAY || is_continuation(*end))) end++;
    shown line = {0};
    show(&line, start, spot);
    int before = (int)line.width;
    show(&line, spot, end);
    fail(YOKE_ERROR_COMPILE, "%s\n    %s\n    %.*s^", yoke_error(), line.text, before, line.blanks);
}

void error_at(arena *a, place at, const char *format, ...) {
    char text[LONGEST_MESSAGE];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    shown message = {0};
    show(&message, text, text + strlen(text));
    fail(YOKE_ERROR_COMPILE, "%s:%u:%u: error: %s", at.file, at.line, at.column, message.text);
    character odd = message.first_odd;
    if (odd.look)
        fail(YOKE_ERROR_COMPILE, odd.look == NOT_UTF8 ? "%s (%02X is %s)" : "%s (U+%04X is %s)", yoke_error(), odd.code,
             odd.name);
    if (at.spot) add_line(at.spot);
    arena_escape(a);
}
