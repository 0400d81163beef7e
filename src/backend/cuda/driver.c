/* Starting a card or a part of one, its memory, and the back end's table. */
#include "backend/cuda/card.h"

enum { FOR_ALL_CONTEXTS = 1 };

static cuda_driver *own(driver *d) { return (cuda_driver *)d; }

int create_stream(const cuda_driver *d, void **stream) {
    enum { NON_BLOCKING = 1 };
    return d->green && cu.GreenCtxStreamCreate ? cu.GreenCtxStreamCreate(stream, d->green, NON_BLOCKING, 0)
                                               : IN_CONTEXT(d, cu.StreamCreate(stream, NON_BLOCKING));
}

static atomic_uint users[64]; /* of each card */

static void open_to_peer(const cuda_driver *d, int device, const cuda_driver *peer, int peers_device) {
    int can = 0;
    if (!cu.DeviceCanAccessPeer(&can, device, peers_device) && can)
        IN_CONTEXT(d, cu.CtxEnablePeerAccess(peer->context, 0));
}

/* Else a copy between two cards passes through the host. It stays on, since the host program may rely on it too, and
 * failing costs only time. */
static void meet_peers(const cuda_driver *d) {
    for (int i = 0, device; i < (int)COUNT_OF(users) && cu.DeviceCanAccessPeer && cu.CtxEnablePeerAccess; i++) {
        cuda_driver other = {0};
        if (i == d->card->ordinal || !users[i] || cu.DeviceGet(&device, i) ||
            cu.DevicePrimaryCtxRetain(&other.context, device))
            continue;
        open_to_peer(d, d->card->device, &other, device);
        open_to_peer(&other, device, d, d->card->device);
        cu.DevicePrimaryCtxRelease(device);
    }
}

/* Every part splits the card the same way, into its smallest groups, and takes its own run of them. */
static yoke_status make_part(cuda_driver *d, const device_spec *spec) {
    enum { MULTIPROCESSORS = 1, IGNORE_CLUSTERS = 1, WITH_DEFAULT_STREAM = 1, MOST_GROUPS = 512 };
    unsigned count = MOST_GROUPS, first = spec->first_unit, units = spec->info.units;
    cuda_resource *groups = NEW(cuda_resource, count + 2), *whole = groups + count;
    if (!groups) return YOKE_ERROR_MEMORY;
    void *description;
    int code = cu.DeviceGetDevResource(d->card->device, whole, MULTIPROCESSORS);
    if (!code) code = cu.DevSmResourceSplitByCount(groups, &count, whole, whole + 1, IGNORE_CLUSTERS, spec->unit_step);
    unsigned each = MAX(groups->units, 1);
    bool fits = first % each == 0 && units % each == 0 && first + units <= count * each;
    if (!code && fits) code = cu.DevResourceGenerateDesc(&description, groups + first / each, units / each);
    if (!code && fits) code = cu.GreenCtxCreate(&d->green, description, d->card->device, WITH_DEFAULT_STREAM);
    if (!code && fits) code = cu.CtxFromGreenCtx(&d->context, d->green);
    mem_free(groups);
    if (code || fits) return cuda_checked(code, "making a part of the card");
    return fail(YOKE_ERROR_NO_DEVICE, "the card divides into %u groups of %u units, so it has no part of %u", count,
                each, units);
}

/* A fault that is there before this driver has run anything is not its kernels'. */
static yoke_status blame_card(yoke_status status) {
    if (status != YOKE_ERROR_KERNEL) return status;
    return fail(YOKE_ERROR_DEVICE, "an earlier kernel of this process faulted, and CUDA needs a new process: %s",
                yoke_error());
}

static void stop(driver *base) {
    cuda_driver *d = own(base);
    if (d->stream) IN_CONTEXT(d, cu.StreamDestroy(d->stream));
    if (d->green) cu.GreenCtxDestroy(d->green);
    users[d->card->ordinal % COUNT_OF(users)]--;
    if (d->context) cu.DevicePrimaryCtxRelease(d->card->device);
    mem_free(d);
}

static yoke_status start(const device_spec *spec, driver **out) {
    const card *found = native_of(spec);
    if (!found) return YOKE_ERROR_DEVICE;
    cuda_driver *d = NEW(cuda_driver, 1);
    if (!d) return YOKE_ERROR_MEMORY;
    *d = (cuda_driver){{.works_in_place = spec->info.shares_host_memory,
                        .rebases = true,
                        .only_enqueues = true,
                        .shares_locked_memory = true,
                        .family = &cuda_backend},
                       .card = found};
    yoke_status status = cuda_checked(cu.DevicePrimaryCtxRetain(&d->context, d->card->device), "starting the card");
    users[found->ordinal % COUNT_OF(users)]++;
    if (!status) meet_peers(d);
    if (!status && spec->is_part) status = make_part(d, spec);
    if (!status) status = cuda_checked(create_stream(d, &d->stream), "making a stream");
    if (status)
        stop(&d->base);
    else
        *out = &d->base;
    return blame_card(status);
}

static void give_handles(driver *d, yoke_handles *out) {
    *out = (yoke_handles){.api = YOKE_API_CUDA, (uint64_t)own(d)->card->device, own(d)->context, own(d)->stream};
}

static bool reaches(const device_spec *spec, const void *memory, uint64_t bytes) {
    enum { MEMORY_TYPE = 2, ORDINAL = 9, RANGE_START = 11, RANGE_SIZE = 12 };
    int memory_type = 0, ordinal = -1;
    uint64_t start = 0, size = 0, at = (uintptr_t)memory;
    const card *found = native_of(spec);
    return found &&
           !cu.PointerGetAttributes(4, (int[]){MEMORY_TYPE, ORDINAL, RANGE_START, RANGE_SIZE},
                                    (void *[]){&memory_type, &ordinal, &start, &size}, memory) &&
           memory_type == CUDA_DEVICE_MEMORY && ordinal == found->ordinal && bytes <= size &&
           at - start <= size - bytes;
}

/* A part's own context has another default stream. */
static yoke_status await_caller(driver *d) {
    cuda_driver primary = {.card = own(d)->card};
    TRY(cuda_checked(cu.DevicePrimaryCtxRetain(&primary.context, primary.card->device), "starting the card"));
    int code = IN_CONTEXT(&primary, cu.StreamSynchronize(NULL));
    cu.DevicePrimaryCtxRelease(primary.card->device);
    return cuda_checked(code, "waiting for the default stream");
}

static yoke_status allocate(driver *d, uint64_t bytes, buffer **out) {
    return cuda_checked(IN_CONTEXT(own(d), cu.MemAlloc((char **)out, bytes)), "allocating a buffer");
}

static void release_buffer(driver *d, buffer *b) { IN_CONTEXT(own(d), cu.MemFree((char *)b)); }

static yoke_status allocate_locked(driver *d, uint64_t bytes, char **memory, void **handle) {
    *handle = NULL;
    return cuda_checked(IN_CONTEXT(own(d), cu.MemHostAlloc(memory, bytes, FOR_ALL_CONTEXTS)),
                        "allocating page-locked memory");
}

static void release_locked(driver *d, char *memory, void *handle) {
    (void)handle;
    IN_CONTEXT(own(d), cu.MemFreeHost(memory));
}

static yoke_status lock_pages(driver *d, char *memory, uint64_t bytes) {
    return cuda_checked(IN_CONTEXT(own(d), cu.MemHostRegister(memory, bytes, FOR_ALL_CONTEXTS)), "page-locking memory");
}

static void unlock_pages(driver *d, char *memory) { IN_CONTEXT(own(d), cu.MemHostUnregister(memory)); }

const backend cuda_backend = {
    .name = "cuda",
    .discover = cuda_discover,
    .loads_driver = true,
    .start = start,
    .stop = stop,
    .give_handles = give_handles,
    .reaches = reaches,
    .await_caller = await_caller,
    .build = cuda_build,
    .release_module = cuda_release_module,
    .list_kernels = cuda_list_kernels,
    .query_limits = cuda_query_limits,
    .allocate = allocate,
    .release_buffer = release_buffer,
    .allocate_locked = allocate_locked,
    .release_locked = release_locked,
    .lock_pages = lock_pages,
    .unlock_pages = unlock_pages,
    .open_queue = cuda_open_queue,
    .close_queue = cuda_close_queue,
    .upload = cuda_upload,
    .download = cuda_download,
    .fill = cuda_fill,
    .copy = cuda_copy,
    .follow = cuda_follow,
    .run = cuda_run,
    .flush = cuda_flush,
    .finish = cuda_finish,
    .prepare = cuda_prepare,
    .begin_timing = cuda_begin_timing,
    .place_fence = cuda_place_fence,
    .poll_fence = cuda_poll_fence,
    .read_times = cuda_read_times,
    .release_fence = cuda_release_fence,
    .record = cuda_record,
    .replay = cuda_replay,
    .release_recording = cuda_release_recording,
};
