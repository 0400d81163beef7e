#include "backend/remembered.h"

#include "base/cache.h"
#include "base/drivers.h"

/* An entry is the machine's state, and then each spec as it is in memory, followed by these strings. */
static const size_t strings[] = {offsetof(device_spec, info.id),     offsetof(device_spec, info.name),
                                 offsetof(device_spec, info.vendor), offsetof(device_spec, info.driver),
                                 offsetof(device_spec, hardware),    offsetof(device_spec, bus),
                                 offsetof(device_spec, macros),      offsetof(device_spec, library)};

static const char **string_of(device_spec *spec, size_t i) { return (const char **)((char *)spec + strings[i]); }

digest remembered_key(void) {
    const size_t layout[] = {sizeof(device_spec), offsetof(device_spec, formats), offsetof(device_spec, stand_in)};
    return digest_add(digest_text(setting_name(), "devices of " YOKE_VERSION), layout, sizeof layout);
}

void remember_devices(arena *a, digest key, const device_spec *devices, size_t count) {
    writer entry = {.arena = a};
    digest state = setting_state();
    write_bytes(&entry, (const char *)&state, sizeof state);
    for (size_t d = 0; d < count; d++) {
        device_spec spec = devices[d];
        write_bytes(&entry, (const char *)&spec, sizeof spec);
        for (size_t i = 0; i < COUNT_OF(strings); i++)
            if (*string_of(&spec, i)) write_bytes(&entry, *string_of(&spec, i), strlen(*string_of(&spec, i)) + 1);
    }
    cache_store(key, entry.text, entry.length);
}

static bool load_entry(arena *a, blob *entry) {
    jmp_buf escape, *outer = a->escape;
    blob loaded;
    if (!cache_load(remembered_key(), &loaded)) return false;
    a->escape = &escape;
    if (!setjmp(escape)) *entry = (blob){arena_copy(a, loaded.bytes, loaded.size), loaded.size};
    a->escape = outer;
    mem_free(loaded.bytes);
    return entry->bytes;
}

/* The cache has checked that the entry is as it was written. */
bool recall_devices(arena *a, spec_list *found) {
    blob entry = {0};
    digest state = setting_state();
    if (!load_entry(a, &entry) || memcmp(entry.bytes, &state, sizeof state) != 0) return false;
    for (char *at = entry.bytes + sizeof state; at < entry.bytes + entry.size;) {
        device_spec spec;
        memcpy(&spec, at, sizeof spec);
        spec.native = at; /* only to tell devices apart */
        at += sizeof spec;
        for (size_t i = 0; i < COUNT_OF(strings); i++)
            if (*string_of(&spec, i)) at += strlen(*string_of(&spec, i) = at) + 1;
        for (const backend *const *b = all_backends; *b; b++)
            if (starts_with(spec.info.id, (*b)->name)) spec.backend = *b;
        spec.is_recalled = true;
        ARENA_PUSH(a, *found, spec);
    }
    return true;
}

/* No machine has this state. */
void forget_devices(digest key) {
    blob old;
    if (!cache_load(key, &old)) return;
    mem_free(old.bytes);
    cache_store(key, &(digest){0}, sizeof(digest));
}
