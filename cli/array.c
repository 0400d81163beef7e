#include "array.h"

#include <stdio.h>

yoke_status record_add(record *r, field f) {
    if (f.name && r->fields.count < MOST_FIELDS && LIST_PUSH(r->fields, f)) return YOKE_OK;
    mem_free(f.name);
    if (r->fields.count < MOST_FIELDS) return fail_memory();
    return fail(YOKE_ERROR_FILE, "a record may have at most %d fields. Give its raw bytes instead.", MOST_FIELDS);
}

void record_release(record *r) {
    for (size_t i = 0; i < r->fields.count; i++) mem_free(r->fields.items[i].name);
    mem_free(r->fields.items);
}

void array_release(array *a) {
    mem_free(a->data);
    mem_free(a->descr);
    record_release(&a->record);
}

static void write_list(const uint64_t *numbers, uint32_t count, char open, const char *close, char text[PLACE_TEXT]) {
    int length = snprintf(text, PLACE_TEXT, "%c", open);
    for (uint32_t i = 0; i < count; i++)
        length += snprintf(text + length, (size_t)(PLACE_TEXT - length), "%s%" PRIu64, i ? ", " : "", numbers[i]);
    snprintf(text + length, (size_t)(PLACE_TEXT - length), "%s", close);
}

void array_place(const array *a, uint64_t item, char text[PLACE_TEXT]) {
    uint64_t index[MOST_AXES];
    for (uint32_t i = a->axes; i--; item /= a->shape[i]) index[i] = item % a->shape[i];
    *text = 0;
    if (a->axes) write_list(index, a->axes, '[', "]", text);
}

void array_shape(const array *a, char text[PLACE_TEXT]) {
    write_list(a->shape, a->axes, '(', a->axes == 1 ? ",)" : ")", text);
}
