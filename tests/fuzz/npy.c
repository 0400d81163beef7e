/* NumPy's files. */
#include "npy.h"
#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int descriptor = memfd_create("input", 0);
    REQUIRE(descriptor >= 0 && pwrite(descriptor, data, size, 0) == (ssize_t)size);
    FILE *file = fdopen(descriptor, "rb");
    array a = {0};
    if (npy_read(file, "input.npy", &a)) {
        check_refusal();
    } else {
        REQUIRE(a.axes <= MOST_AXES && a.bytes % size_of_type(a.type) == 0);
        REQUIRE(a.bytes < size && !memcmp(a.data, data + size - a.bytes, a.bytes));
    }
    mem_free(a.data);
    fclose(file);
    return 0;
}
