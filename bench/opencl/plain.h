/* Plain OpenCL programs, written the way that tutorials teach. They know nothing of Yoke. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern cl_command_queue queue;

void check(cl_int code);
void *allocate(size_t bytes); /* zeroed and touched */
uint32_t random_word(void);

/* The clock runs from here to finish(), which takes the result's checksum. */
void begin(void);
void finish(const uint32_t *result, size_t count);
void finish_roughly(const uint8_t *result, size_t count); /* takes samples, which may differ in rounding */

cl_kernel kernel_named(const char *name);
cl_mem buffer_from(const void *contents, size_t bytes);  /* or with none, for NULL */
cl_mem image_of(cl_mem_flags flags, const size_t *size); /* with pixels of four bytes */
void read_buffer(cl_mem buffer, void *out, size_t bytes);
void launch(cl_kernel kernel, cl_uint dimensions, const size_t *global, const size_t *local);
#define SET(kernel, index, value)                                                                                      \
    check(clSetKernelArg(kernel, index, sizeof(__typeof__(value)), &(__typeof__(value)){value}))

/* Each divides its sizes by that much. */
void clusters(int divide);
void alignment(int divide);
void search(int divide);
void life(int divide);
void frames(int divide);
void resize(int divide);
void resize_kept(int divide);
void blur(int divide);
void blur_kept(int divide);
