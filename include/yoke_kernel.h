/* Kernels as ordinary C functions. `yoke gen` makes them run on every device (docs/c-kernels.md).
 *
 *     YOKE_KERNEL void saxpy(float a, const float *x, float *y) {
 *         size_t i = get_global_id(0);
 *         y[i] += a * x[i];
 *     }
 *
 * The names below mean what they do in OpenCL C. Outside a launch, a kernel runs as the only work-item. */
#ifndef YOKE_KERNEL_H
#define YOKE_KERNEL_H

#include "yoke.h"

#ifdef YOKE_FOR_DEVICES /* while `yoke gen` reads the file */

#define YOKE_KERNEL __yoke_kernel
#define YOKE_LOCAL __yoke_local
#define CLK_LOCAL_MEM_FENCE __yoke_CLK_LOCAL_MEM_FENCE
#define CLK_GLOBAL_MEM_FENCE __yoke_CLK_GLOBAL_MEM_FENCE
#define yoke_length(param) __yoke_length(param)
#define YOKE_ASK_(name, dimension) __yoke_get_##name(dimension)
#define YOKE_ATOMIC_(name, ...) __yoke_atom_##name(__VA_ARGS__)
#define get_work_dim() __yoke_get_work_dim()
#define barrier(fences) __yoke_barrier(fences)
#define mem_fence(fences) __yoke_mem_fence(fences)

#else

#define YOKE_KERNEL

/* On a variable in a kernel's outermost block: the items of a group share it. */
#define YOKE_LOCAL static __thread

enum { CLK_LOCAL_MEM_FENCE = 1, CLK_GLOBAL_MEM_FENCE = 2 };

/* The number of elements in the array that the kernel's parameter was given. */
#define yoke_length(param) YOKE_LENGTH_(param)
#define YOKE_LENGTH_(param) ((void)(param), (size_t)yoke_item_length_(#param))

#define YOKE_ASK_(name, dimension) ((size_t)yoke_item_()->name[yoke_dimension_(dimension)])
static inline unsigned yoke_dimension_(unsigned dimension) { return dimension < 3 ? dimension : 3; }

#define get_work_dim() (yoke_item_()->dimensions + 0U)
#define barrier(fences) ((void)(fences), yoke_item_barrier_())
#define mem_fence(fences) ((void)(fences), __atomic_thread_fence(__ATOMIC_ACQ_REL))

#define YOKE_ATOMIC_(name, ...) YOKE_ATOMIC_##name##_(__VA_ARGS__)
#define YOKE_ATOMIC_add_(at, value) __atomic_fetch_add(at, value, __ATOMIC_ACQ_REL)
#define YOKE_ATOMIC_sub_(at, value) __atomic_fetch_sub(at, value, __ATOMIC_ACQ_REL)
#define YOKE_ATOMIC_and_(at, value) __atomic_fetch_and(at, value, __ATOMIC_ACQ_REL)
#define YOKE_ATOMIC_or_(at, value) __atomic_fetch_or(at, value, __ATOMIC_ACQ_REL)
#define YOKE_ATOMIC_xor_(at, value) __atomic_fetch_xor(at, value, __ATOMIC_ACQ_REL)
#define YOKE_ATOMIC_xchg_(at, value) __atomic_exchange_n(at, value, __ATOMIC_ACQ_REL)
#define YOKE_ATOMIC_cmpxchg_(at, expected, value) __sync_val_compare_and_swap(at, expected, value)
#define YOKE_ATOMIC_min_(at, value) YOKE_ATOMIC_IF_(at, <, value)
#define YOKE_ATOMIC_max_(at, value) YOKE_ATOMIC_IF_(at, >, value)
#define YOKE_ATOMIC_IF_(at, beats, value)                                                                              \
    __extension__({                                                                                                    \
        __typeof__(&*(at)) yoke_at_ = (at);                                                                            \
        __typeof__(*yoke_at_ + 0) yoke_new_ = (value), yoke_old_ = __atomic_load_n(yoke_at_, __ATOMIC_ACQUIRE);        \
        while (yoke_new_ beats yoke_old_ &&                                                                            \
               !__atomic_compare_exchange_n(yoke_at_, &yoke_old_, yoke_new_, 1, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))   \
            continue;                                                                                                  \
        yoke_old_;                                                                                                     \
    })

#endif

#define get_global_id(dimension) YOKE_ASK_(global_id, dimension)
#define get_global_size(dimension) YOKE_ASK_(global_size, dimension)
#define get_global_offset(dimension) YOKE_ASK_(global_offset, dimension)
#define get_local_id(dimension) YOKE_ASK_(local_id, dimension)
#define get_local_size(dimension) YOKE_ASK_(local_size, dimension)
#define get_group_id(dimension) YOKE_ASK_(group_id, dimension)
#define get_num_groups(dimension) YOKE_ASK_(num_groups, dimension)

/* On integers of 32 or 64 bits. Each gives the old value. */
#define atomic_add(at, value) YOKE_ATOMIC_(add, at, value)
#define atomic_sub(at, value) YOKE_ATOMIC_(sub, at, value)
#define atomic_inc(at) YOKE_ATOMIC_(add, at, 1)
#define atomic_dec(at) YOKE_ATOMIC_(sub, at, 1)
#define atomic_min(at, value) YOKE_ATOMIC_(min, at, value)
#define atomic_max(at, value) YOKE_ATOMIC_(max, at, value)
#define atomic_and(at, value) YOKE_ATOMIC_(and, at, value)
#define atomic_or(at, value) YOKE_ATOMIC_(or, at, value)
#define atomic_xor(at, value) YOKE_ATOMIC_(xor, at, value)
#define atomic_xchg(at, value) YOKE_ATOMIC_(xchg, at, value)
#define atomic_cmpxchg(at, expected, value) YOKE_ATOMIC_(cmpxchg, at, expected, value)

#include "yoke_embedded.h"

#endif
