/* A kernel that takes images runs as a program of its own for each list of formats (lang/image/image.h). */
#pragma once

#include "lang/image/image.h"
#include "program/program.h"

/* Made by the first call, and kept with the kernel. NULL after a failure. */
yoke_program *program_for_images(yoke_program *p, variant *v, const unit_kernel *kernel, image_formats formats);

/* For questions that come before any launch. The program itself if the kernel takes no image; else the one for the
 * latest formats, or for four floats. NULL after a failure. */
yoke_program *program_to_ask(yoke_program *p, const char *kernel);

void release_image_programs(kernel_memory *k);
