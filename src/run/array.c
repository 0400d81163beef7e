#include "run/array.h"

#include "base/os.h"
#include "run/launch.h"

#define LARGEST_ARRAY ((uint64_t)1 << 46)

static yoke_status check_size(uint64_t count, uint64_t element_size, int64_t *bytes) {
    if (!element_size || count > LARGEST_ARRAY / element_size)
        return fail(YOKE_ERROR_ARGUMENT, "an array cannot have %" PRIu64 " elements of %" PRIu64 " bytes", count,
                    element_size);
    *bytes = (int64_t)(count * element_size);
    return YOKE_OK;
}

static kept *new_kept(yoke_context *c, void *adopted, int64_t bytes) {
    size_t count = c->device_count;
    kept *k = mem_zeroed(1, sizeof(kept) + count * (sizeof(mirror) + sizeof(double)));
    char *host = adopted || !k ? adopted : mem_pages((size_t)bytes);
    holder_map map = {0};
    if (!k || !host || !start_holders(&map)) {
        if (host && !adopted) mem_free_pages(host, (size_t)bytes);
        mem_free(k);
        return NULL;
    }
    *k = (kept){1, c,
                .store = {host, bytes, c->devices, MIN(c->device_count, MOST_HOLDERS), .map = map,
                          .mirrors = (mirror *)(k + 1)},
                .is_adopted = adopted};
    k->homes.weights = (double *)(k->store.mirrors + count);
    os_format(k->store.name, sizeof k->store.name, "of %" PRId64 " bytes", bytes);
    c->references++;
    lock(&c->evicting);
    if ((k->next = c->kept)) k->next->link = &k->next;
    *(k->link = &c->kept) = k;
    unlock(&c->evicting);
    return k;
}

void name_kept(kept *k, const char *param, const char *kernel) {
    lock(&k->store.monitor);
    os_format(k->store.name, sizeof k->store.name, "that was first '%.28s' of kernel '%.28s'", param, kernel);
    k->is_named = true;
    unlock(&k->store.monitor);
}

void kept_release(kept *k) {
    if (!k || --k->references) return;
    yoke_context *c = k->context;
    lock(&c->evicting);
    if ((*k->link = k->next)) k->next->link = k->link;
    for (uint32_t i = 0; i < k->store.device_count; i++) store_evict(&k->store, i, false);
    unlock(&c->evicting);
    if (!k->is_adopted) mem_free_pages(k->store.host, (size_t)k->store.bytes);
    mem_free(k->store.map.items);
    mem_free(k);
    context_release(c);
}

yoke_status make_room(yoke_context *c, uint32_t index) {
    yoke_status status = YOKE_OK;
    while (!status && device_is_overfull(&c->devices[index])) {
        kept *oldest = NULL;
        double earliest = 0, used_at;
        lock(&c->evicting);
        for (kept *k = c->kept; k; k = k->next)
            if (store_can_evict(&k->store, index, &used_at) && (!oldest || used_at < earliest))
                oldest = k, earliest = used_at;
        if (oldest) status = store_evict(&oldest->store, index, true);
        unlock(&c->evicting);
    }
    return status;
}

/* Takes over a reference to what is kept. */
static yoke_array *new_handle(yoke_array shape) {
    yoke_array *a = shape.kept ? NEW(yoke_array, 1) : NULL;
    if (!a) return kept_release(shape.kept), NULL;
    yoke_context *c = shape.kept->context;
    *a = shape;
    lock(&c->monitor);
    a->kept->handles++;
    if ((a->next = c->arrays)) a->next->link = &a->next;
    *(a->link = &c->arrays) = a;
    unlock(&c->monitor);
    return a;
}

static yoke_array *new_array(yoke_context *c, void *adopted, uint64_t count, yoke_type type, uint64_t element_size) {
    int64_t bytes;
    if (!c) return fail_null("context"), NULL;
    if (os_enter() || check_size(count, element_size, &bytes)) return NULL;
    if (type > YOKE_STRUCT) return fail(YOKE_ERROR_ARGUMENT, "%u is not a yoke_type", type), NULL;
    return new_handle(
        (yoke_array){.kept = new_kept(c, adopted, bytes), .count = count, .element_size = element_size, .type = type});
}

yoke_array *yoke_array_create(yoke_context *c, uint64_t count, yoke_type type, uint64_t element_size) {
    return new_array(c, NULL, count, type, element_size);
}

yoke_array *yoke_array_adopt(yoke_context *c, void *data, uint64_t count, yoke_type type, uint64_t element_size) {
    if (c && !data) return fail(YOKE_ERROR_ARGUMENT, "the memory to adopt is NULL"), NULL;
    return new_array(c, data, count, type, element_size);
}

static yoke_status check_part(const yoke_array *a, uint64_t first, uint64_t count) {
    if (!a) return fail_null("array");
    TRY(os_enter());
    if (first <= a->count && count <= a->count - first) return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT, "%" PRIu64 " elements from %" PRIu64 " do not lie in an array of %" PRIu64, count,
                first, a->count);
}

yoke_array *yoke_array_slice(yoke_array *a, uint64_t first, uint64_t count) {
    if (check_part(a, first, count)) return NULL;
    a->kept->references++;
    return new_handle((yoke_array){NULL, NULL, a->kept, a->first + first, count, a->element_size, a->type});
}

uint64_t yoke_array_count(const yoke_array *a) { return a ? a->count : 0; }

yoke_arg yoke_arg_kept(yoke_array *a) {
    return a ? (yoke_arg){YOKE_ARG_KEPT, a->type, a->count, a->element_size, {.data = a}}
             : (yoke_arg){.kind = YOKE_ARG_KEPT};
}

/* Waits for the launches that must come first, and returns where the elements start in the store. */
static int64_t await_part(const yoke_array *a, uint64_t first, uint64_t count, bool writes) {
    uintptr_t start = (uintptr_t)address_of_array(a) + first * a->element_size;
    await_launches(start, start + count * a->element_size, writes);
    return (int64_t)((a->first + first) * a->element_size);
}

static yoke_status check_written(const store *s, int64_t start, int64_t bytes) {
    return check_results((uintptr_t)(s->host + start), (uintptr_t)(s->host + start + bytes));
}

void *yoke_array_view(yoke_array *a, uint64_t first, uint64_t count, uint32_t access) {
    if (check_part(a, first, count)) return NULL;
    if (!access || access > (YOKE_READ | YOKE_WRITE))
        return fail(YOKE_ERROR_ARGUMENT, "a view needs YOKE_READ, YOKE_WRITE or both"), NULL;
    store *s = &a->kept->store;
    span_list part;
    one_span(&part, await_part(a, first, count, access & YOKE_WRITE), (int64_t)(count * a->element_size));
    char *start = s->host + part.items->start;
    if (access & YOKE_READ && check_written(s, part.items->start, part.items->length)) return NULL;
    if (access & YOKE_READ && tell_of_losses(a->kept->context, store_fetch(s, THE_HOST, 0, &part, NULL, &(traffic){0})))
        return NULL;
    return access & YOKE_WRITE && store_claim(s, ON_HOST, 0, &part) ? NULL : start;
}

static yoke_status check_data(const yoke_array *a, const void *data, uint64_t count) {
    return a && count && !data ? fail(YOKE_ERROR_ARGUMENT, "the elements are at NULL") : YOKE_OK;
}

yoke_status yoke_array_read(yoke_array *a, uint64_t first, uint64_t count, void *out) {
    TRY(check_data(a, out, count));
    const void *own = yoke_array_view(a, first, count, YOKE_READ);
    if (own && count) memmove(out, own, count * a->element_size);
    return own ? YOKE_OK : yoke_error_status();
}

yoke_status yoke_array_write(yoke_array *a, uint64_t first, uint64_t count, const void *data) {
    TRY(check_data(a, data, count));
    void *own = yoke_array_view(a, first, count, YOKE_WRITE);
    if (own && count) memmove(own, data, count * a->element_size);
    return own ? YOKE_OK : yoke_error_status();
}

yoke_status yoke_array_fill(yoke_array *a, uint64_t first, uint64_t count, const void *element) {
    TRY(check_data(a, element, count));
    TRY(check_part(a, first, count));
    return store_fill(&a->kept->store, await_part(a, first, count, true), (int64_t)count, element,
                      (int64_t)a->element_size);
}

yoke_status yoke_array_copy(yoke_array *to, uint64_t to_first, yoke_array *from, uint64_t from_first, uint64_t count) {
    TRY(check_part(to, to_first, count));
    TRY(check_part(from, from_first, count));
    if (to->element_size != from->element_size)
        return fail(YOKE_ERROR_ARGUMENT, "elements of %" PRIu64 " bytes cannot be copied to elements of %" PRIu64,
                    from->element_size, to->element_size);
    int64_t start = await_part(from, from_first, count, false), bytes = (int64_t)(count * to->element_size);
    TRY(check_written(&from->kept->store, start, bytes));
    int64_t place = await_part(to, to_first, count, true);
    return tell_of_losses(from->kept->context, store_copy(&to->kept->store, place, &from->kept->store, start, bytes));
}

yoke_status yoke_array_resize(yoke_array *a, uint64_t count) {
    int64_t bytes;
    TRY(check_part(a, 0, 0));
    TRY(check_size(count, a->element_size, &bytes));
    yoke_context *c = a->kept->context;
    lock(&c->monitor);
    bool is_shared = a->kept->handles > 1;
    unlock(&c->monitor);
    if (is_shared || a->kept->is_adopted)
        return fail(YOKE_ERROR_ARGUMENT, "an array cannot be resized while it %s",
                    is_shared ? "shares its memory with a slice" : "has adopted memory");
    kept *resized = new_kept(c, NULL, bytes);
    yoke_status status = resized ? yoke_array_read(a, 0, MIN(count, a->count), resized->store.host) : YOKE_ERROR_MEMORY;
    kept_release(status ? resized : a->kept);
    if (status) return status;
    resized->handles = 1;
    a->kept = resized;
    a->first = 0;
    a->count = count;
    return YOKE_OK;
}

yoke_status yoke_array_release(yoke_array *a) {
    if (!a || os_forked()) return YOKE_OK;
    kept *k = a->kept;
    lock(&k->context->monitor);
    if ((*a->link = a->next)) a->next->link = a->link;
    bool gives_back = !--k->handles && k->is_adopted;
    unlock(&k->context->monitor);
    yoke_array whole = {.kept = k, .count = (uint64_t)k->store.bytes, .element_size = 1};
    yoke_status status =
        !gives_back || yoke_array_view(&whole, 0, whole.count, YOKE_READ | YOKE_WRITE) ? YOKE_OK : yoke_error_status();
    kept_release(k);
    mem_free(a);
    return status;
}
