/* A binary is a checksum, and then strings that each end in a zero byte: a signature with the format's version, the
 * binary's type, the device's extensions, the options and the unit. Machine code stays in Yoke's compile cache. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "platform/program.h"

static const char signature[] = "Yoke OpenCL program 1";
enum { SIGNATURE, TYPE, EXTENSIONS, OPTIONS, UNIT, PARTS };
static const char *const types[] = {[CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT] = "object",
                                    [CL_PROGRAM_BINARY_TYPE_LIBRARY] = "library",
                                    [CL_PROGRAM_BINARY_TYPE_EXECUTABLE] = "executable"};

void compiled_release(compiled *c) {
    free(c->options);
    free(c->unit);
    *c = (compiled){0};
}

size_t write_binary(const compiled *c, unsigned char *out) {
    if (!c->type) return 0;
    const char *parts[PARTS] = {signature, types[c->type], open_machine()->extensions, c->options, c->unit};
    size_t size = sizeof(uint64_t);
    for (size_t i = 0; i < PARTS; size += strlen(parts[i++]) + 1)
        if (out) memcpy(out + size, parts[i], strlen(parts[i]) + 1);
    if (out) memcpy(out, &(uint64_t){XXH3_64bits(out + sizeof(uint64_t), size - sizeof(uint64_t))}, sizeof(uint64_t));
    return size;
}

/* The unit's conditions have been decided, so it is stale where an extension that it may count on has gone. */
static bool has_extensions(const char *wanted) {
    const char *own = open_machine()->extensions;
    for (; *(wanted += strspn(wanted, " ")); wanted += strcspn(wanted, " "))
        if (!memmem(own, strlen(own), wanted, strcspn(wanted, " "))) return false;
    return true;
}

cl_int read_binary(const unsigned char *bytes, size_t size, compiled *out) {
    uint64_t sum;
    if (size <= sizeof sum || bytes[size - 1]) return CL_INVALID_BINARY;
    memcpy(&sum, bytes, sizeof sum);
    const char *parts[PARTS], *next = (const char *)bytes + sizeof sum, *end = (const char *)bytes + size;
    if (sum != XXH3_64bits(next, size - sizeof sum)) return CL_INVALID_BINARY;
    for (size_t i = 0; i < PARTS; next += strlen(parts[i++]) + 1)
        if ((parts[i] = next) == end) return CL_INVALID_BINARY;
    cl_program_binary_type type = COUNT_OF(types) - 1;
    while (type && !(types[type] && same_text(types[type], parts[TYPE]))) type--;
    if (!same_text(parts[SIGNATURE], signature) || !type || !has_extensions(parts[EXTENSIONS]))
        return CL_INVALID_BINARY;
    *out = (compiled){type, strdup(parts[OPTIONS]), strdup(parts[UNIT])};
    return out->options && out->unit ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}
