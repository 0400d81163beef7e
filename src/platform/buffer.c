/* Making buffers and sub-buffers. */
#include "platform/buffer.h"

#include <search.h>

#include "platform/command.h"

enum {
    KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    HOST_POINTER = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR
};

static void *live;
static linked_list adopters; /* that the program has not released */

static int compare(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}
bool is_live_buffer(cl_mem m) { return tfind(m, &live, compare) && m->base.users; }

static void destroy(void *self) {
    cl_mem m = self;
    lock_all();
    tdelete(m, &live, compare);
    if (list_holds(&adopters, &m->adopted)) list_remove(&adopters, &m->adopted);
    unlock_all();
    /* Programs free their memory before they release its buffer, so nothing may be written back. */
    if (m->array && m->host && !m->parent && !m->owner) yoke_array_view(m->array, 0, m->size, YOKE_WRITE);
    yoke_array_release(m->array);
    for (mapping *gone; (gone = m->mappings); free(gone)) m->mappings = gone->next;
    for (destructor *d; (d = m->destructors); free(d)) {
        m->destructors = d->next;
        ((void(CL_CALLBACK *)(cl_mem, void *))d->function)(m, d->user);
    }
    drop(m->parent);
    drop(m->owner);
    drop(m->context);
}

static cl_mem new_buffer(cl_context c, cl_mem_flags flags, size_t size) {
    cl_mem m = object_create(MEMORY, sizeof *m, destroy);
    if (!m) return NULL;
    m->context = hold(c);
    m->type = CL_MEM_OBJECT_BUFFER;
    m->flags = flags;
    m->size = size;
    lock_all();
    bool is_listed = tsearch(m, &live, compare);
    unlock_all();
    return is_listed ? m : made(m, CL_OUT_OF_HOST_MEMORY, NULL);
}

static bool has_several(cl_mem_flags flags) { return flags & (flags - 1); }

cl_int check_flags(cl_mem_flags flags) {
    if (flags & ~(cl_mem_flags)(KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER)) return CL_INVALID_VALUE;
    if (has_several(flags & KERNEL_ACCESS) || has_several(flags & HOST_ACCESS)) return CL_INVALID_VALUE;
    return flags & CL_MEM_USE_HOST_PTR && has_several(flags & HOST_POINTER) ? CL_INVALID_VALUE : CL_SUCCESS;
}

/* Two arrays over the same bytes could not be arguments of one launch. */
static cl_mem owner_of(const char *host, size_t size) {
    cl_mem found = NULL;
    lock_all();
    for (list_link *link = adopters.first; link && !found; link = link->next) {
        cl_mem m = ITEM(link, struct _cl_mem, adopted);
        if (size <= m->size && (uintptr_t)host - (uintptr_t)m->host <= m->size - size) found = hold(m);
    }
    unlock_all();
    return found;
}

static bool adopt(cl_mem m, char *host) {
    m->host = host;
    if ((m->owner = owner_of(host, m->size))) {
        m->array = yoke_array_slice(m->owner->array, (uint64_t)(host - m->owner->host), m->size);
        return yoke_array_view(m->array, 0, m->size, YOKE_WRITE); /* it starts with what the memory holds now */
    }
    if (!(m->array = yoke_array_adopt(open_machine()->context, host, m->size, YOKE_BYTES, 1))) return false;
    lock_all();
    list_append(&adopters, &m->adopted);
    unlock_all();
    return true;
}

static bool allocate(cl_mem m, const void *host, const yoke_rect *contents) {
    if (!(m->array = yoke_array_create(open_machine()->context, m->size, YOKE_BYTES, 1))) return false;
    if (!host) return true;
    yoke_event *write = yoke_start_write_rect(m->array, contents, host); /* a blocking one has no report */
    bool is_written = !yoke_event_wait(write);
    if (is_written) add_to_summary("writes", false);
    yoke_event_release(write);
    return is_written;
}

cl_mem create_memory(cl_context c, cl_mem_flags flags, size_t size, void *host, const yoke_rect *contents,
                     cl_int *errcode) {
    cl_mem m = new_buffer(c, flags ? flags : CL_MEM_READ_WRITE, size);
    bool has_failed = m && !(flags & CL_MEM_USE_HOST_PTR ? adopt(m, host) : allocate(m, host, contents));
    return made(m, has_failed ? report_failure(c) : CL_SUCCESS, errcode);
}

cl_mem clCreateBuffer(cl_context c, cl_mem_flags flags, size_t size, void *host, cl_int *errcode) {
    cl_int code = is_a(c, CONTEXT) ? check_flags(flags) : CL_INVALID_CONTEXT;
    if (!code && (!size || size > open_machine()->common.largest_buffer)) code = CL_INVALID_BUFFER_SIZE;
    if (!code && !host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR))) code = CL_INVALID_HOST_PTR;
    if (code) return made(NULL, code, errcode);
    return create_memory(c, flags, size, host, YOKE_RECT(.count = {size, 1}), errcode);
}

cl_mem clCreateBufferWithProperties(cl_context c, const cl_mem_properties *properties, cl_mem_flags flags, size_t size,
                                    void *host, cl_int *errcode) {
    if (is_a(c, CONTEXT) && properties && *properties) return made(NULL, CL_INVALID_PROPERTY, errcode);
    cl_mem m = clCreateBuffer(c, flags, size, host, errcode);
    if (m) m->has_properties = properties;
    return m;
}

static cl_int check_part(cl_mem parent, cl_mem_flags flags, const cl_buffer_region *region) {
    cl_mem_flags kernels = parent->flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY), hosts = parent->flags & HOST_ACCESS;
    CHECK(check_flags(flags));
    if (flags & HOST_POINTER || (kernels && flags & KERNEL_ACCESS & ~kernels)) return CL_INVALID_VALUE;
    if (hosts && flags & HOST_ACCESS & ~(hosts | CL_MEM_HOST_NO_ACCESS)) return CL_INVALID_VALUE;
    if (!region || region->origin > parent->size || region->size > parent->size - region->origin)
        return CL_INVALID_VALUE;
    if (!region->size) return CL_INVALID_BUFFER_SIZE;
    return region->origin % BASE_ALIGNMENT ? CL_MISALIGNED_SUB_BUFFER_OFFSET : CL_SUCCESS;
}

cl_mem create_part(cl_mem parent, cl_mem_flags flags, const cl_buffer_region *region, cl_int *errcode) {
    cl_int code = check_part(parent, flags, region);
    if (code) return made(NULL, code, errcode);
    flags |= parent->flags &
             (HOST_POINTER | (flags & KERNEL_ACCESS ? 0 : KERNEL_ACCESS) | (flags & HOST_ACCESS ? 0 : HOST_ACCESS));
    cl_mem m = new_buffer(parent->context, flags, region->size);
    if (!m) return made(NULL, CL_OUT_OF_HOST_MEMORY, errcode);
    m->parent = hold(parent);
    m->origin = region->origin;
    m->host = parent->host ? parent->host + m->origin : NULL;
    m->array = yoke_array_slice(parent->array, m->origin, m->size);
    return made(m, m->array ? CL_SUCCESS : report_failure(m->context), errcode);
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *info,
                         cl_int *errcode) {
    if (!is_a(parent, MEMORY) || parent->parent || is_image(parent)) return made(NULL, CL_INVALID_MEM_OBJECT, errcode);
    return create_part(parent, flags, type == CL_BUFFER_CREATE_TYPE_REGION ? info : NULL, errcode);
}

cl_int clRetainMemObject(cl_mem m) { return retain(m, MEMORY, CL_INVALID_MEM_OBJECT); }

/* Commands may still hold it. A callback, or much memory, should not wait until the program next asks about those. */
cl_int clReleaseMemObject(cl_mem m) {
    if (!is_a(m, MEMORY)) return CL_INVALID_MEM_OBJECT;
    lock_all();
    if (m->base.users == 1) {
        if (list_holds(&adopters, &m->adopted)) list_remove(&adopters, &m->adopted);
        if (m->base.references > 1 && (m->destructors || m->parent || m->size > MIB)) watch_commands();
    }
    unlock_all();
    return release(m, MEMORY, CL_INVALID_MEM_OBJECT);
}

cl_int clSetMemObjectDestructorCallback(cl_mem m, void(CL_CALLBACK *function)(cl_mem, void *), void *user) {
    return is_a(m, MEMORY) ? add_destructor(&m->destructors, (destructor_fn)function, user) : CL_INVALID_MEM_OBJECT;
}

cl_int check_memory(cl_command_queue q, cl_mem m, unsigned by_host) {
    if (!is_a(m, MEMORY)) return CL_INVALID_MEM_OBJECT;
    if (m->context != q->context) return CL_INVALID_CONTEXT;
    if (by_host & YOKE_READ && m->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) return CL_INVALID_OPERATION;
    if (by_host & YOKE_WRITE && m->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) return CL_INVALID_OPERATION;
    return CL_SUCCESS;
}

cl_int check_buffer(cl_command_queue q, cl_mem m, unsigned by_host) {
    return is_a(m, MEMORY) && is_image(m) ? CL_INVALID_MEM_OBJECT : check_memory(q, m, by_host);
}

static cl_uint count_mappings(cl_mem m) {
    cl_uint count = 0;
    lock_all();
    for (const mapping *each = m->mappings; each; each = each->next) count++;
    unlock_all();
    return count;
}

cl_int clGetMemObjectInfo(cl_mem m, cl_mem_info what, size_t room, void *value, size_t *size) {
    query q = query_of(room, value, size);
    if (!is_a(m, MEMORY)) return CL_INVALID_MEM_OBJECT;
    switch (what) {
    case CL_MEM_TYPE: return ANSWER(q, cl_mem_object_type, m->type);
    case CL_MEM_FLAGS: return ANSWER(q, cl_mem_flags, m->flags);
    case CL_MEM_SIZE: return ANSWER(q, size_t, is_image(m) ? m->image.slice_pitch * MAX(m->image.depth, 1) : m->size);
    case CL_MEM_HOST_PTR: return ANSWER(q, void *, m->host);
    case CL_MEM_MAP_COUNT: return ANSWER(q, cl_uint, count_mappings(m));
    case CL_MEM_REFERENCE_COUNT: return ANSWER(q, cl_uint, m->base.users);
    case CL_MEM_CONTEXT: return ANSWER(q, cl_context, m->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return ANSWER(q, cl_mem, m->parent);
    case CL_MEM_OFFSET: return ANSWER(q, size_t, m->origin);
    case CL_MEM_USES_SVM_POINTER: return ANSWER(q, cl_bool, CL_FALSE);
    case CL_MEM_PROPERTIES:
        return answer_bytes(q, &(cl_mem_properties){0}, m->has_properties * sizeof(cl_mem_properties));
    default: return CL_INVALID_VALUE;
    }
}
