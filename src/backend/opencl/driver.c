/* Starting a device, its memory, and the back end's table. */
#include "backend/opencl/api.h"

static opencl_driver *own(driver *d) { return (opencl_driver *)d; }

static yoke_status allocate(driver *d, uint64_t bytes, buffer **out) {
    buffer *b = NEW(buffer, 1);
    if (!b) return YOKE_ERROR_MEMORY;
    cl_int code = CL_SUCCESS;
    if (d->works_in_place)
        b->host = mem_aligned(bytes);
    else
        b->memory = CL(CreateBuffer, own(d)->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    if (b->host || b->memory) {
        b->bytes = bytes;
        *out = b;
        return YOKE_OK;
    }
    mem_free(b);
    return code ? checked(code, "allocating a buffer") : YOKE_ERROR_MEMORY;
}

static void release_buffer(driver *d, buffer *b) {
    (void)d;
    if (b->memory) CL(ReleaseMemObject, b->memory);
    mem_free(b->host);
    mem_free(b);
}

/* Mapping a buffer that the driver allocated on the host is OpenCL's only way to page-locked memory. */
static yoke_status allocate_locked(driver *d, uint64_t bytes, char **memory, void **handle) {
    *handle = NULL;
    if (d->works_in_place) return (*memory = mem_aligned(bytes)) ? YOKE_OK : YOKE_ERROR_MEMORY;
    cl_int code;
    cl_mem mapped = CL(CreateBuffer, own(d)->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    if (!code)
        *memory = CL(EnqueueMapBuffer, own(d)->housekeeping, mapped, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes,
                     0, NULL, NULL, &code);
    if (code && mapped) CL(ReleaseMemObject, mapped);
    if (!code) *handle = mapped;
    return checked(code, "allocating page-locked memory");
}

static void release_locked(driver *d, char *memory, void *handle) {
    if (!handle) return mem_free(memory);
    CL(EnqueueUnmapMemObject, own(d)->housekeeping, handle, memory, 0, NULL, NULL);
    CL(Finish, own(d)->housekeeping);
    CL(ReleaseMemObject, handle);
}

/* Stores a buffer's address into it, through a pointer that starts far before it. */
static const char probe_text[] = "__kernel void probe(__global char *p, long shift, long index) {\n"
                                 "    ((__global ulong *)(p + shift))[index] = (ulong)p | 1;\n}\n";

static yoke_status run_probe(opencl_driver *d, cl_kernel kernel, uint64_t *block) {
    cl_int code;
    cl_long shift = -MIB, index = MIB / 8;
    size_t one = 1;
    uint64_t found = *block = 0, seen = 0;
    cl_mem memory =
        CL(CreateBuffer, d->context, d->is_cpu || d->is_integrated ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR,
           PAGE_BYTES, block, &code);
    if (!code) code = CL(SetKernelArg, kernel, 0, sizeof(cl_mem), &memory);
    if (!code) code = CL(SetKernelArg, kernel, 1, sizeof shift, &shift);
    if (!code) code = CL(SetKernelArg, kernel, 2, sizeof index, &index);
    if (!code) code = CL(EnqueueNDRangeKernel, d->housekeeping, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    if (!code && !(code = CL(Finish, d->housekeeping))) seen = *block; /* not if the driver has made a copy */
    if (!code) code = CL(EnqueueReadBuffer, d->housekeeping, memory, CL_TRUE, 0, sizeof found, &found, 0, NULL, NULL);
    CL(Finish, d->housekeeping);
    if (memory) CL(ReleaseMemObject, memory);
    d->base.rebases = found;
    d->base.needs_reach = d->is_integrated && seen;
    d->base.works_in_place = d->base.needs_reach || (d->is_cpu && found == ((uintptr_t)block | 1));
    d->base.only_enqueues = !d->is_cpu && !d->base.works_in_place;
    return checked(code, "trying the device out");
}

static yoke_status probe(opencl_driver *d) {
    module *m;
    opencl_kernel *kernel;
    TRY(opencl_build(&d->base,
                     &(build_input){.format = YOKE_FORMAT_OPENCL_C,
                                    .text = probe_text,
                                    .size = sizeof probe_text - 1,
                                    .is_patched = true,
                                    .options = ""},
                     &m));
    char *pages = NEW(char, 2ULL * PAGE_BYTES);
    yoke_status status = pages ? find_kernel(m, "probe", &kernel) : YOKE_ERROR_MEMORY;
    if (!status) status = run_probe(d, kernel->handle, (uint64_t *)(pages + -(uintptr_t)pages % PAGE_BYTES));
    mem_free(pages);
    opencl_release_module(m);
    return status;
}

static void disconnect(opencl_driver *d) {
    if (d->on_device) CL(ReleaseCommandQueue, d->on_device);
    if (d->housekeeping) CL(ReleaseCommandQueue, d->housekeeping);
    if (d->context) CL(ReleaseContext, d->context);
    d->housekeeping = d->on_device = NULL;
    d->context = NULL;
    d->has_faulted = false;
}

static yoke_status connect_to(opencl_driver *d) {
    /* Without its platform, which one a context gets is the loader's choice. */
    cl_context_properties platform[] = {CL_CONTEXT_PLATFORM, 0, 0};
    cl_int code = CL(GetDeviceInfo, d->id, CL_DEVICE_PLATFORM, sizeof *platform, &platform[1], NULL);
    if (!code) d->context = CL_OF(d->id, CreateContext)(platform, 1, &d->id, NULL, NULL, &code);
    if (!code) d->housekeeping = CL(CreateCommandQueue, d->context, d->id, 0, &code);
    yoke_status status = checked(code, "starting the device");
    if (!status && !d->base.rebases) status = probe(d);
    if (status) disconnect(d);
    return status;
}

/* Sub-devices of separate calls may overlap, so each part also asks for the units before its own. *out is
 * the whole device at first. */
static yoke_status make_part(const device_spec *spec, opencl_driver **out) {
    const opencl_driver *whole = *out;
    bool is_first = !spec->first_unit;
    cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS,
                                             is_first ? spec->info.units : spec->first_unit,
                                             is_first ? 0 : spec->info.units, 0, 0};
    cl_device_id parts[2];
    TRY(checked(CL(CreateSubDevices, whole->id, counts, 2 - is_first, parts, NULL), "making a part of the device"));
    if (!is_first) CL(ReleaseDevice, parts[0]);
    if (!(*out = NEW(opencl_driver, 1))) {
        CL(ReleaseDevice, parts[!is_first]);
        return YOKE_ERROR_MEMORY;
    }
    **out = (opencl_driver){.id = parts[!is_first],
                            whole->identity,
                            whole->is_cpu,
                            whole->rounds_correctly,
                            .is_part = true,
                            .is_integrated = whole->is_integrated,
                            .starting.rank = RANK_DRIVER,
                            .building.rank = RANK_BACKEND};
    return YOKE_OK;
}

static void release_if_part(opencl_driver *d) {
    if (!d->is_part) return;
    CL(ReleaseDevice, d->id);
    mem_free(d);
}

static yoke_status start(const device_spec *spec, driver **out) {
    opencl_driver *d = native_of(spec);
    if (!d) return YOKE_ERROR_DEVICE;
    if (spec->is_part) TRY(make_part(spec, &d));
    lock(&d->starting);
    yoke_status status = d->users ? YOKE_OK : connect_to(d);
    d->users += !status;
    unlock(&d->starting);
    if (status)
        release_if_part(d);
    else
        *out = &d->base;
    return status;
}

static void stop(driver *base) {
    opencl_driver *d = own(base);
    lock(&d->starting);
    if (!--d->users) disconnect(d);
    unlock(&d->starting);
    release_if_part(d);
}

static void give_handles(driver *d, yoke_handles *out) {
    *out = (yoke_handles){.api = YOKE_API_OPENCL, (uintptr_t)own(d)->id, own(d)->context, own(d)->housekeeping};
}

const backend opencl_backend = {
    .name = "opencl",
    .discover = opencl_discover,
    .loads_driver = true,
    .start = start,
    .stop = stop,
    .give_handles = give_handles,
    .build = opencl_build,
    .release_module = opencl_release_module,
    .list_kernels = opencl_list_kernels,
    .query_limits = opencl_query_limits,
    .allocate = allocate,
    .release_buffer = release_buffer,
    .allocate_locked = allocate_locked,
    .release_locked = release_locked,
    .open_queue = opencl_open_queue,
    .close_queue = opencl_close_queue,
    .upload = opencl_upload,
    .download = opencl_download,
    .fill = opencl_fill,
    .copy = opencl_copy,
    .run = opencl_run,
    .flush = opencl_flush,
    .finish = opencl_finish,
    .prepare = opencl_prepare,
    .begin_timing = opencl_begin_timing,
    .place_fence = opencl_place_fence,
    .poll_fence = opencl_poll_fence,
    .release_fence = opencl_release_fence,
    .read_times = opencl_read_times,
    .time_queueing = opencl_time_queueing,
};
