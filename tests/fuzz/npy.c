/* NumPy's files. */
#include "npy.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    array a = {0};
    if (npy_read(&(blob){(char *)data, size}, "input.npy", &a)) {
        check_refusal();
    } else {
        REQUIRE(a.axes <= MOST_AXES && a.bytes < size && a.bytes % a.record.size == 0);
        for (const field *f = a.record.fields.items; f < a.record.fields.items + a.record.fields.count; f++)
            REQUIRE(f->offset <= a.record.size && f->count <= (a.record.size - f->offset) / size_of_type(f->type));
    }
    array_release(&a);
    return 0;
}
