#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include "../support/support.h"

#define assert_cl(call) assert_int_equal(call, CL_SUCCESS)

extern cl_device_id device;
extern cl_context context;
extern cl_int code;

cl_command_queue queue_with(cl_command_queue_properties properties);
cl_program from_source(const char *text);
cl_kernel kernel_of(cl_program program, const char *name); /* takes over the program */
cl_kernel built(const char *text);                         /* its kernel k */
cl_mem zeros(size_t ints);
cl_int launch(cl_command_queue q, cl_kernel k, cl_mem first, size_t items, cl_event after, cl_event *event);
int int_at(cl_command_queue q, cl_mem m, size_t index);

int test_programs(void);
int test_images(void);
