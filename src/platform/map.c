/* Maps and migration. A map is a view of the array's host copy, which stays at one address. */
#include "platform/transfer.h"

typedef struct view {
    yoke_array *array;
    size_t offset, bytes;
    uint32_t access;
} view;

static yoke_event *start_view(cl_event e) {
    const view *v = e->request;
    return yoke_start_view(v->array, v->offset, v->bytes, v->access, NULL);
}

static cl_int enqueue_view(const enqueuing *how, cl_command_type type, cl_mem m, view v) {
    cl_event e = new_command(how, type, v.access ? start_view : NULL, sizeof v, 1);
    if (!e) return CL_OUT_OF_HOST_MEMORY;
    *(view *)e->request = v;
    hold_for(e, m);
    e->name = "maps";
    return submit(e, how);
}

/* A view of nothing waits for nothing. */
static char *address_of(cl_mem m) {
    void *start;
    yoke_event_release(yoke_start_view(m->array, 0, 0, YOKE_READ, &start));
    return start;
}

cl_int enqueue_map(const enqueuing *how, cl_mem m, cl_map_flags flags, size_t offset, size_t bytes, bool has_gaps,
                   void **out) {
    bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION && !has_gaps, writes = flags != CL_MAP_READ;
    if (flags > CL_MAP_WRITE_INVALIDATE_REGION || !bytes || !lies_in(m, offset, bytes)) return CL_INVALID_VALUE;
    char *start = address_of(m);
    mapping *own = start ? malloc(sizeof *own) : NULL;
    if (!own) return CL_OUT_OF_HOST_MEMORY;
    view v = {m->array, offset, bytes, (discards ? 0 : YOKE_READ) | (writes ? YOKE_WRITE : 0)};
    cl_int code = enqueue_view(how, is_image(m) ? CL_COMMAND_MAP_IMAGE : CL_COMMAND_MAP_BUFFER, m, v);
    if (code) return free(own), code;
    lock_all();
    *own = (mapping){m->mappings, *out = start + offset, offset, bytes, writes};
    m->mappings = own;
    unlock_all();
    return CL_SUCCESS;
}

void *clEnqueueMapBuffer(cl_command_queue q, cl_mem m, cl_bool blocks, cl_map_flags flags, size_t offset, size_t bytes,
                         cl_uint count, const cl_event *list, cl_event *event, cl_int *errcode) {
    void *start = NULL;
    enqueuing how = {q, count, list, event, blocks};
    cl_int code = check_enqueuing(&how);
    if (!code) code = check_buffer(q, m, access_of_map(flags));
    if (!code) code = enqueue_map(&how, m, flags, offset, bytes, false, &start);
    if (errcode) *errcode = code;
    return start;
}

/* The host claims what it may have written once more, in case a device has fetched some of it meanwhile. */
cl_int clEnqueueUnmapMemObject(cl_command_queue q, cl_mem m, void *start, cl_uint count, const cl_event *list,
                               cl_event *event) {
    enqueuing how = {q, count, list, event, false};
    CHECK(check_enqueuing(&how));
    CHECK(check_memory(q, m, 0));
    lock_all();
    mapping **link = &m->mappings;
    while (*link && (*link)->start != start) link = &(*link)->next;
    mapping *own = *link;
    if (own) *link = own->next;
    unlock_all();
    if (!own) return CL_INVALID_VALUE;
    view v = {m->array, own->offset, own->bytes, own->writes ? YOKE_READ | YOKE_WRITE : 0};
    free(own);
    return enqueue_view(&how, CL_COMMAND_UNMAP_MEM_OBJECT, m, v);
}

/* Which device will want them is not known until a launch, which then moves just what each needs. */
cl_int clEnqueueMigrateMemObjects(cl_command_queue q, cl_uint buffer_count, const cl_mem *buffers,
                                  cl_mem_migration_flags flags, cl_uint count, const cl_event *list, cl_event *event) {
    enqueuing how = {q, count, list, event, false};
    CHECK(check_enqueuing(&how));
    if (!buffer_count || !buffers || flags >= 2ULL * CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < buffer_count; i++) CHECK(check_memory(q, buffers[i], 0));
    return submit(new_command(&how, CL_COMMAND_MIGRATE_MEM_OBJECTS, NULL, 0, 0), &how);
}
