/* The hidden argument of a kernel that is printed as CUDA. This text also starts each one, so it includes nothing. */
#ifndef YOKE_GRID_H
#define YOKE_GRID_H

/* One grid: `count` items from id `first` and group `first_group`, within the launch that the other fields describe. */
typedef struct grid_range {
    unsigned long long first[3], first_group[3], global[3], offset[3], groups[3];
    unsigned count[3], dimensions;
} grid_range;

/* Kernels get a prefix, because their names may mean something to C++. */
#define GRID_KERNEL_PREFIX "kernel_"

#endif
