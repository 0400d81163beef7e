/* How the CPU device calls a compiled kernel. This text also starts each kernel's C, so it includes nothing. */
#ifndef YOKE_NATIVE_H
#define YOKE_NATIVE_H

enum { NATIVE_GROUP_ITEMS = 8192 }; /* at most */

/* Programs carry kernels that were built ahead of time. Raise this with any change to these structs, to
 * yoke_embedded_kernel or to printf's records. */
enum { NATIVE_FORMAT = 1 };

/* `count` items from id `first`, within the launch that the other fields describe. */
typedef struct native_range {
    __UINT64_TYPE__ first[3], count[3], local[3], global[3], offset[3], groups[3];
    unsigned dimensions;
} native_range;

/* A step is a group if the kernel can observe groups, and else a gang. Steps count along dimension 0 first. */
typedef struct native_kernel {
    __UINT64_TYPE__ gang_items, frame_bytes;
    unsigned has_groups, has_barriers;
    /* An argument is a pointer, or the address of a value. With barriers, each gang of a group needs its own frame. */
    void (*run)(const native_range *range, const __UINT64_TYPE__ *args, __UINT64_TYPE__ first_step,
                __UINT64_TYPE__ end_step, void *local_memory, void *frames);
} native_kernel;

#endif
