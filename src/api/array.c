/* The life of kept arrays and their slices. */
#include "api/array.h"

#include "api/check.h"
#include "base/os.h"

#define LARGEST_ARRAY ((uint64_t)1 << 46)

static yoke_status check_size(uint64_t count, uint64_t element_size, int64_t *bytes) {
    if (!element_size || count > LARGEST_ARRAY / element_size)
        return fail(YOKE_ERROR_ARGUMENT, "an array cannot have %" PRIu64 " elements of %" PRIu64 " bytes", count,
                    element_size);
    *bytes = (int64_t)(count * element_size);
    return YOKE_OK;
}

static yoke_status check_element(yoke_type type, uint64_t element_size) {
    if (type > YOKE_STRUCT) return fail(YOKE_ERROR_ARGUMENT, "%u is not a yoke_type", type);
    if (!element_size) return fail(YOKE_ERROR_ARGUMENT, "an element cannot have 0 bytes");
    /* A multiple is a vector or a row, and 1 counts in bytes. A launch warns if its parameter is neither. */
    if (type == YOKE_BYTES || type == YOKE_STRUCT || element_size == 1 || element_size % bytes_of_number(type) == 0)
        return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT,
                "elements of %" PRIu64 " bytes cannot hold numbers of that type, which have %" PRIu64, element_size,
                bytes_of_number(type));
}

/* Takes over a reference to the store. */
static yoke_array *new_handle(yoke_array shape) {
    yoke_array *a = shape.store ? NEW(yoke_array, 1) : NULL;
    if (!a) return store_release(shape.store), NULL;
    yoke_context *c = shape.store->context;
    *a = shape;
    a->store->handles++;
    lock(&c->monitor);
    list_append(&c->arrays, &a->link);
    unlock(&c->monitor);
    return a;
}

static yoke_array *new_array(yoke_context *c, void *adopted, uint64_t count, yoke_type type, uint64_t element_size) {
    int64_t bytes;
    if (!c) return fail_null("context"), NULL;
    if (os_enter() || check_size(count, element_size, &bytes) || check_element(type, element_size)) return NULL;
    return new_handle((yoke_array){
        .store = store_create(c, adopted, bytes), .count = count, .element_size = element_size, .type = type});
}

yoke_array *yoke_array_create(yoke_context *c, uint64_t count, yoke_type type, uint64_t element_size) {
    return new_array(c, NULL, count, type, element_size);
}

yoke_array *yoke_array_adopt(yoke_context *c, void *data, uint64_t count, yoke_type type, uint64_t element_size) {
    if (c && !data) return fail(YOKE_ERROR_ARGUMENT, "the memory to adopt is NULL"), NULL;
    return new_array(c, data, count, type, element_size);
}

yoke_status check_part(const yoke_array *a, uint64_t first, uint64_t count) {
    if (!a) return fail_null("array");
    TRY(os_enter());
    if (first <= a->count && count <= a->count - first) return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT, "%" PRIu64 " elements from %" PRIu64 " do not lie in an array of %" PRIu64, count,
                first, a->count);
}

yoke_array *yoke_array_slice(yoke_array *a, uint64_t first, uint64_t count) {
    if (check_part(a, first, count)) return NULL;
    a->store->references++;
    return new_handle((yoke_array){{0}, a->store, a->first + first, count, a->element_size, a->type});
}

yoke_array *yoke_array_as(yoke_array *a, yoke_type type, uint64_t element_size) {
    if (check_part(a, 0, 0) || check_element(type, element_size)) return NULL;
    uint64_t start = a->first * a->element_size, bytes = a->count * a->element_size;
    if (start % element_size || bytes % element_size) {
        fail(YOKE_ERROR_ARGUMENT, "%" PRIu64 " bytes from byte %" PRIu64 " are not whole elements of %" PRIu64 " bytes",
             bytes, start, element_size);
        return NULL;
    }
    a->store->references++;
    return new_handle((yoke_array){{0}, a->store, start / element_size, bytes / element_size, element_size, type});
}

uint64_t yoke_array_count(const yoke_array *a) { return a ? a->count : 0; }

yoke_arg yoke_arg_kept(yoke_array *a) {
    return a ? (yoke_arg){YOKE_ARG_KEPT, a->type, a->count, a->element_size, {.data = a}}
             : (yoke_arg){.kind = YOKE_ARG_KEPT};
}

yoke_status yoke_array_resize(yoke_array *a, uint64_t count) {
    int64_t bytes;
    TRY(check_part(a, 0, 0));
    TRY(check_size(count, a->element_size, &bytes));
    if (a->store->handles > 1 || a->store->is_adopted)
        return fail(YOKE_ERROR_ARGUMENT, "an array cannot be resized while it %s",
                    a->store->handles > 1 ? "shares its memory with a slice" : "has adopted memory");
    yoke_array resized = {
        .store = store_create(a->store->context, NULL, bytes), .count = count, .element_size = a->element_size};
    yoke_status status = resized.store ? yoke_array_copy(&resized, 0, a, 0, MIN(count, a->count)) : YOKE_ERROR_MEMORY;
    store_release(status ? resized.store : a->store);
    if (status) return status;
    resized.store->handles = 1;
    a->store = resized.store;
    a->first = 0;
    a->count = count;
    return YOKE_OK;
}

yoke_status yoke_array_release(yoke_array *a) {
    if (!a || os_lost_threads()) return YOKE_OK;
    store *s = a->store;
    lock(&s->context->monitor);
    list_remove(&s->context->arrays, &a->link);
    unlock(&s->context->monitor);
    yoke_status status = !--s->handles && s->is_adopted ? give_back_memory(s) : YOKE_OK;
    store_release(s);
    mem_free(a);
    return status;
}
