#include "base/arena.h"

#include <stdio.h>

#include "base/alloc.h"

struct arena_block {
    struct arena_block *next;
    _Alignas(16) char bytes[];
};

void arena_escape(arena *a) { longjmp(*a->escape, 1); }

void *arena_alloc(arena *a, size_t bytes) {
    bytes = round_up(MAX(bytes, 1), 16);
    if (bytes > (size_t)(a->end - a->next)) {
        size_t size = MAX(bytes, CLAMP(a->bytes, 16 * (size_t)KIB, (size_t)MIB));
        struct arena_block *block = mem_zeroed(1, sizeof *block + size);
        if (!block) arena_escape(a);
        block->next = a->blocks;
        a->blocks = block;
        a->next = block->bytes;
        a->end = block->bytes + size;
        a->bytes += size;
    }
    a->next += bytes;
    return a->next - bytes;
}

void *arena_copy(arena *a, const void *from, size_t bytes) {
    void *copy = arena_alloc(a, bytes);
    return bytes ? memcpy(copy, from, bytes) : copy;
}

char *arena_text(arena *a, const char *text, size_t length) { return memcpy(arena_alloc(a, length + 1), text, length); }

void arena_grow(arena *a, void *items, size_t *capacity, size_t size) {
    size_t grown = MAX(*capacity * 2, 4);
    void *old, *memory = arena_alloc(a, grown * size);
    memcpy(&old, items, sizeof old);
    if (old) memcpy(memory, old, *capacity * size);
    memcpy(items, &memory, sizeof memory);
    *capacity = grown;
}

void arena_release(arena *a) {
    while (a->blocks) {
        struct arena_block *next = a->blocks->next;
        mem_free(a->blocks);
        a->blocks = next;
    }
    *a = (arena){0};
}

static char *extend(writer *w, size_t length) {
    if (w->length + length >= w->capacity) {
        w->capacity = 2 * (w->length + length) + 16;
        char *grown = arena_alloc(w->arena, w->capacity);
        w->text = w->text ? memcpy(grown, w->text, w->length) : grown;
    }
    w->length += length;
    w->text[w->length] = 0;
    return w->text + w->length - length;
}

void write_bytes(writer *w, const char *bytes, size_t length) { memcpy(extend(w, length), bytes, length); }

void write_list(writer *w, const char *format, va_list args) {
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    length = MAX(length, 0);
    vsnprintf(extend(w, (size_t)length), (size_t)length + 1, format, args);
}

void write_format(writer *w, const char *format, ...) {
    va_list args;
    va_start(args, format);
    write_list(w, format, args);
    va_end(args);
}

char *arena_format(arena *a, const char *format, ...) {
    writer w = {.arena = a};
    va_list args;
    va_start(args, format);
    write_list(&w, format, args);
    va_end(args);
    return w.text;
}
