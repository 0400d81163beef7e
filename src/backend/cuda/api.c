#include "backend/cuda/api.h"

#include "base/os.h"

struct cuda_api cu;

#define CUDA_SYMBOL(name, suffix, ...) {"cu" #name #suffix, &cu.name},

bool cuda_load(writer *notes) {
    static const library_symbol needed[] = {CUDA_FUNCTIONS(CUDA_SYMBOL)}, parts[] = {PART_FUNCTIONS(CUDA_SYMBOL)},
                                listing[] = {LISTING_FUNCTIONS(CUDA_SYMBOL)},
                                optional[] = {OPTIONAL_FUNCTIONS(CUDA_SYMBOL)};
    void *library = os_library_open(cuda_file());
    if (!library) return false;
    const char *missing = os_library_bind(library, needed, COUNT_OF(needed));
    if (missing) {
        write_format(notes, "%s lacks %s. Yoke needs a driver for CUDA 12 or later.\n", cuda_file(), missing);
        return false;
    }
    cu.has_parts = !os_library_bind(library, parts, COUNT_OF(parts));
    cu.lists_kernels = !os_library_bind(library, listing, COUNT_OF(listing));
    for (size_t i = 0; i < COUNT_OF(optional); i++) os_library_bind(library, &optional[i], 1);
    int code = cu.Init(0);
    if (!code) code = cu.DriverGetVersion(&cu.version);
    if (cuda_checked(code, "starting")) write_format(notes, "%s.\n", yoke_error());
    return !code;
}

/* These stay with the context, so any later call may be the one that reports them. */
static const char *fault_of(int code) {
    switch (code) {
    case 225: return "a wait for other kernels that the card does not support";
    case 226: return "a wrong access to another card's memory";
    case 700: return "an access outside all memory";
    case 702: return "a run that the display's watchdog stopped";
    case 710: return "a failed assertion";
    case 714: return "a damaged or full stack";
    case 715: return "an illegal instruction";
    case 716: return "a misaligned access";
    case 717: return "an access in the wrong address space";
    case 718: return "a jump to a wrong address";
    case 719: return "a trap or other exception";
    case 721: return "tensor memory that was not freed";
    default: return NULL;
    }
}

yoke_status cuda_checked(int code, const char *doing) {
    if (!code) return YOKE_OK;
    const char *name = NULL;
    if (cu.GetErrorName(code, &name) || !name) name = "an error";
    if (fault_of(code))
        return fail(YOKE_ERROR_KERNEL, "CUDA gave %s (%d), for %s, while %s", name, code, fault_of(code), doing);
    return fail(code == CUDA_OUT_OF_MEMORY ? YOKE_ERROR_MEMORY : YOKE_ERROR_DEVICE, "CUDA gave %s (%d) while %s", name,
                code, doing);
}
