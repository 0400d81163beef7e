#include "base/sized.h"

static uint32_t size_of(const void *theirs) {
    uint32_t size;
    memcpy(&size, theirs, sizeof size);
    return size;
}

yoke_status check_struct_size(const void *theirs, const char *type_name) {
    if (!theirs) return fail(YOKE_ERROR_ARGUMENT, "the %s is at NULL", type_name);
    uint32_t size = size_of(theirs);
    if (size >= 8 && size <= 4096 && size % 8 == 0) return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT, "%s.size is %u. Set it to sizeof(%s).", type_name, size, type_name);
}

yoke_status check_unused(uint32_t field, const char *type_name) {
    if (!field) return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT, "%s sets a field that Yoke %s does not have. Use a newer library.", type_name,
                YOKE_VERSION);
}

yoke_status copy_options(void *ours, size_t our_size, const void *theirs, const char *type_name) {
    memset(ours, 0, our_size);
    if (!theirs) return YOKE_OK;
    TRY(check_struct_size(theirs, type_name));
    for (size_t i = our_size; i < size_of(theirs); i++) TRY(check_unused(((const uint8_t *)theirs)[i], type_name));
    memcpy(ours, theirs, MIN(size_of(theirs), our_size));
    return YOKE_OK;
}

void copy_result(void *theirs, const void *ours, size_t our_size) {
    uint32_t size = size_of(theirs);
    memset(theirs, 0, size);
    memcpy(theirs, ours, MIN(size, our_size));
    memcpy(theirs, &size, sizeof size);
}
