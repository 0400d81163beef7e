/* What the commands on buffers and on images share. The callers have checked the queue and the memory objects. */
#pragma once

#include "platform/buffer.h"
#include "platform/command.h"

/* One side as OpenCL gives it, in bytes: a memory object, or else the program's memory. */
typedef struct side {
    bool is_object;
    cl_mem object;
    const void *host;
    const size_t *origin;
    size_t row_pitch, slice_pitch;
} side;

#define IN_OBJECT(m, origin, row_pitch, slice_pitch) ((side){true, m, NULL, origin, row_pitch, slice_pitch})
#define IN_MEMORY(host, origin, row_pitch, slice_pitch) ((side){false, NULL, host, origin, row_pitch, slice_pitch})
#define AT(offset) ((size_t[]){offset, 0, 0})

/* transfer.c */
cl_int enqueue_rect(const enqueuing *how, cl_command_type type, side to, side from, const size_t *region);
cl_int enqueue_fill(const enqueuing *how, cl_command_type type, side to, const size_t *region, const void *pattern,
                    size_t pattern_bytes);

/* map.c. With gaps, what lies in the range but not in the map must keep its value. */
cl_int enqueue_map(const enqueuing *how, cl_mem m, cl_map_flags flags, size_t offset, size_t bytes, bool has_gaps,
                   void **out);

static inline unsigned access_of_map(cl_map_flags flags) {
    return (flags & CL_MAP_READ ? YOKE_READ : 0) | (flags & ~CL_MAP_READ ? YOKE_WRITE : 0);
}
