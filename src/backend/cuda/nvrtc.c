/* Choosing an NVRTC for a card. Each release drops old cards and lacks later ones, so it is asked. */
#include "backend/cuda/api.h"
#include "base/file.h"
#include "base/os.h"

enum { OLDEST_MAJOR = 12, MOST_ARCHITECTURES = 256 };

static const nvrtc_api *load(arena *a, const char *name) {
    nvrtc_api *n = ARENA_NEW(a, nvrtc_api, 1);
#define SYMBOL(name, suffix, ...) {"nvrtc" #name, &n->name},
    const library_symbol needed[] = {NVRTC_FUNCTIONS(SYMBOL)};
    void *library = os_library_open(name);
    int major, minor;
    if (!library || os_library_bind(library, needed, COUNT_OF(needed)) || n->Version(&major, &minor)) return NULL;
    const char *path = os_library_path(library);
    n->version = 1000 * major + 10 * minor;
    const char *folder = arena_text(a, path, (size_t)MAX(base_name(path) - path - 1, 0));
    n->files = toolkit_beside(a, folder, major, minor);
    os_library_open(n->files.builtins); /* NVRTC looks for it by name alone, and finds it if it is loaded */
    return n;
}

/* A driver loads the CUBINs of any NVRTC of its major version, but no PTX that is newer than itself. */
static int best_architecture(const nvrtc_api *n, int cards) {
    int all[MOST_ARCHITECTURES], count = 0, best = 0;
    if (n->GetNumSupportedArchs(&count) || count > MOST_ARCHITECTURES || n->GetSupportedArchs(all)) return 0;
    for (int i = 0; i < count; i++)
        if (all[i] == cards || (all[i] < cards && n->version <= cu.version)) best = MAX(best, all[i]);
    return best;
}

/* CUDA 13 begins with Turing, and Blackwell came in 12.8. */
static void advise(writer *notes, const char *card, int architecture, const nvrtc_api *unfit) {
    int major = architecture < 75 ? OLDEST_MAJOR : MAX(cu.version / 1000, OLDEST_MAJOR);
    if (unfit)
        write_format(notes, "NVRTC %d.%d cannot build for %s (sm_%d)", unfit->version / 1000,
                     unfit->version % 1000 / 10, card, architecture);
    else
        write_format(notes, "NVRTC is missing for %s", card);
    write_format(notes, ", so OpenCL C cannot run there through CUDA. %s %s%s, or set CUDA_HOME.\n",
                 cu.version < 1000 * OLDEST_MAJOR ? "Update the driver to CUDA 12, and install" : "Install",
                 nvrtc_file(notes->arena, major),
                 major == OLDEST_MAJOR && architecture >= 100 ? " of 12.8 or later" : "");
}

cuda_target find_target(arena *a, const char *card, int architecture, writer *notes) {
    cuda_target best = {0};
    const nvrtc_api *seen = NULL;
    for (int major = cu.version / 1000; major >= OLDEST_MAJOR; major--) {
        for (const char *const *name = nvrtc_places(a, major); *name && best.architecture != architecture; name++) {
            const nvrtc_api *n = load(a, *name);
            int own = n ? best_architecture(n, architecture) : 0;
            if (own > best.architecture) best = (cuda_target){n, own};
            if (!seen) seen = n;
        }
    }
    if (!best.nvrtc) advise(notes, card, architecture, seen);
    return best;
}
