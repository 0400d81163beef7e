/* Image arguments. Each becomes an array of bytes, for a kernel that has been rewritten for their formats. */
#pragma once

#include "plan/launch.h"

/* Checks the images and samplers, and gives the program that runs the kernel on them. NULL after a failure. */
yoke_program *program_for_arguments(yoke_program *p, variant *v, const unit_kernel *kernel, const yoke_launch *options);

/* The room that the next call needs. */
size_t bytes_for_image_arguments(const yoke_kernel_info *rewritten);

/* Puts the rewritten kernel's arguments in `room`, in place of the caller's. */
yoke_status rewrite_arguments(const yoke_kernel_info *original, yoke_launch *options, void *room);

/* For code that only a driver reads, which gets the driver's own images and samplers. */
yoke_status read_sampler_argument(const yoke_kernel_info *kernel, uint32_t index, const yoke_arg *arg);

/* Gives the description with no size or pitch left at zero, and its pixels as an array. */
yoke_status read_image_argument(const yoke_kernel_info *kernel, uint32_t index, const yoke_arg *arg, yoke_image *image,
                                yoke_arg *pixels);
