/* A buffer is a kept array of bytes, and a sub-buffer a slice of it. An image is either, with a layout. */
#pragma once

#include "platform/platform.h"

typedef struct mapping {
    struct mapping *next;
    void *start;
    size_t offset, bytes;
    bool writes;
} mapping;

struct _cl_mem { // NOLINT(bugprone-reserved-identifier)
    object base;
    cl_context context;
    cl_mem_object_type type;
    cl_mem_flags flags;
    size_t size, origin;
    cl_mem parent; /* of a sub-buffer, or of an image in a buffer */
    cl_mem owner;  /* an earlier buffer over the same memory of the program's, whose array it shares */
    char *host;    /* with CL_MEM_USE_HOST_PTR */
    bool has_properties;
    yoke_array *array;

    cl_image_format format;
    yoke_image image;       /* with its pitches, and a height */
    size_t given_row_pitch; /* which differs where layers are its rows */

    list_link adopted;
    mapping *mappings;
    destructor *destructors;
};

static inline bool is_image(cl_mem m) { return m->type != CL_MEM_OBJECT_BUFFER; }

/* As OpenCL reports it. */
static inline size_t slice_pitch_of(cl_mem m) {
    return m->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? m->image.row_pitch : m->image.depth ? m->image.slice_pitch : 0;
}

cl_int check_flags(cl_mem_flags flags);

/* Each makes a buffer. `contents` says where in `host` they are, for CL_MEM_COPY_HOST_PTR. */
cl_mem create_memory(cl_context c, cl_mem_flags flags, size_t size, void *host, const yoke_rect *contents,
                     cl_int *errcode);
cl_mem create_part(cl_mem parent, cl_mem_flags flags, const cl_buffer_region *region, cl_int *errcode);

/* That the queue's commands may use it, and that the host may too, for the yoke_access in `by_host`. */
cl_int check_memory(cl_command_queue q, cl_mem m, unsigned by_host);
cl_int check_buffer(cl_command_queue q, cl_mem m, unsigned by_host); /* and that it is no image */

static inline bool lies_in(cl_mem m, size_t offset, size_t bytes) {
    return offset <= m->size && bytes <= m->size - offset;
}

/* Without reading it: a kernel does not keep its arguments alive, so they may be gone. The caller holds the lock. */
bool is_live_buffer(cl_mem m);
