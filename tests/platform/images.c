/* Images, which are buffers with a layout. */
#include "common.h"

static cl_mem image_of(cl_mem_flags flags, cl_image_format format, cl_image_desc shape, void *host) {
    return clCreateImage(context, flags, &format, &shape, host, &code);
}

static const cl_image_format grey = {CL_R, CL_UNSIGNED_INT8};
static const size_t corner[3];

static void rows_with_gaps_are_written_filled_and_mapped(void **state) {
    (void)state;
    uint8_t rows[3][4] = {{1, 2, 3, 99}, {4, 5, 6, 99}, {7, 8, 9, 99}}, got[9];
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 3, 3, .image_row_pitch = 4};
    cl_mem from = image_of(CL_MEM_COPY_HOST_PTR, grey, shape, rows),
           to = image_of(CL_MEM_USE_HOST_PTR, grey, shape, rows);
    cl_sampler edge = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
    cl_kernel k = built("kernel void k(image2d_t from, write_only image2d_t to, sampler_t s) {"
                        "    int2 at = (int2)(get_global_id(0), get_global_id(1));"
                        "    write_imageui(to, at, 10 * read_imageui(from, s, at + 1)); }");
    cl_command_queue q = queue_with(0);
    assert_cl(clSetKernelArg(k, 0, sizeof from, &from) | clSetKernelArg(k, 1, sizeof to, &to) |
              clSetKernelArg(k, 2, sizeof edge, &edge));
    assert_cl(clEnqueueNDRangeKernel(q, k, 2, NULL, (size_t[]){3, 3}, NULL, 0, NULL, NULL));
    assert_cl(clEnqueueFillImage(q, to, (cl_uint[4]){300}, (size_t[]){2, 1, 0}, (size_t[]){1, 2, 1}, 0, NULL, NULL));
    assert_cl(clEnqueueCopyImage(q, from, to, corner, (size_t[]){0, 2, 0}, (size_t[]){2, 1, 1}, 0, NULL, NULL));
    assert_cl(clEnqueueReadImage(q, to, CL_TRUE, corner, (size_t[]){3, 3, 1}, 0, 0, got, 0, NULL, NULL));
    assert_memory_equal(got, ((uint8_t[]){50, 60, 60, 80, 90, 255, 1, 2, 255}), sizeof got);

    size_t pitch;
    uint8_t *column = clEnqueueMapImage(q, to, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, (size_t[]){1, 0, 0},
                                        (size_t[]){1, 2, 1}, &pitch, NULL, 0, NULL, NULL, &code);
    assert_ptr_equal(column, &rows[0][1]);
    column[0] = 11, column[pitch] = 12;
    assert_cl(clEnqueueUnmapMemObject(q, to, column, 0, NULL, NULL));
    assert_cl(clEnqueueReadImage(q, to, CL_TRUE, corner, (size_t[]){3, 2, 1}, 0, 0, got, 0, NULL, NULL));
    assert_memory_equal(got, ((uint8_t[]){50, 11, 60, 80, 12, 255}), 6);
    assert_int_equal(rows[0][3], 99);
    assert_cl(clReleaseKernel(k) | clReleaseSampler(edge) | clReleaseMemObject(from) | clReleaseMemObject(to) |
              clReleaseCommandQueue(q));
}

static void an_image_in_a_buffer_is_that_buffer(void **state) {
    (void)state;
    cl_command_queue q = queue_with(0);
    cl_mem buffer = zeros(4);
    cl_mem line = image_of(0, (cl_image_format){CL_BGRA, CL_UNORM_INT8},
                           (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 4, .buffer = buffer}, NULL);
    assert_cl(clEnqueueFillImage(q, line, (float[]){1, 0.5F, -3, 0.2F}, (size_t[]){1, 0, 0}, (size_t[]){1, 1, 1}, 0,
                                 NULL, NULL));
    assert_int_equal(int_at(q, buffer, 1), 0x33FF8000);
    assert_int_equal(int_at(q, buffer, 2), 0);
    assert_cl(clReleaseMemObject(buffer) | clReleaseMemObject(line) | clReleaseCommandQueue(q));
}

static void images_and_buffers_are_told_apart(void **state) {
    (void)state;
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 2, .image_height = 2};
    cl_command_queue q = queue_with(0);
    cl_mem buffer = zeros(4), image = image_of(CL_MEM_WRITE_ONLY, grey, shape, NULL);
    cl_kernel k = built("kernel void k(image2d_t in, global int *x, write_only image3d_t solid) {}");
    char bytes[8];
    assert_int_equal(clSetKernelArg(k, 0, sizeof buffer, &buffer), CL_INVALID_MEM_OBJECT);
    assert_int_equal(clSetKernelArg(k, 0, sizeof image, &image), CL_INVALID_ARG_VALUE);
    assert_int_equal(clSetKernelArg(k, 1, sizeof image, &image), CL_INVALID_MEM_OBJECT);
    assert_int_equal(clSetKernelArg(k, 2, sizeof image, &image), CL_INVALID_MEM_OBJECT);
    assert_int_equal(clEnqueueReadBuffer(q, image, CL_TRUE, 0, 1, bytes, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
    assert_int_equal(clEnqueueReadImage(q, image, CL_TRUE, corner, (size_t[]){3, 1, 1}, 0, 0, bytes, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_null(image_of(0, (cl_image_format){CL_RGB, CL_UNORM_SHORT_565}, shape, NULL));
    assert_int_equal(code, CL_IMAGE_FORMAT_NOT_SUPPORTED);
    assert_cl(clReleaseKernel(k) | clReleaseMemObject(buffer) | clReleaseMemObject(image) | clReleaseCommandQueue(q));
}

static void an_image_argument_tells_its_access(void **state) {
    (void)state;
    cl_program p = from_source("kernel void k(image2d_t a, write_only image2d_t b, __read_write image2d_t c) {}");
    assert_cl(clBuildProgram(p, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    cl_kernel k = kernel_of(p, "k");
    for (cl_uint i = 0, access = 0; i < 3; i++) {
        assert_cl(clGetKernelArgInfo(k, i, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL));
        assert_int_equal(access, CL_KERNEL_ARG_ACCESS_READ_ONLY + i);
    }
    assert_cl(clReleaseKernel(k));
}

int test_images(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_with_gaps_are_written_filled_and_mapped),
                                       cmocka_unit_test(an_image_in_a_buffer_is_that_buffer),
                                       cmocka_unit_test(an_image_argument_tells_its_access),
                                       cmocka_unit_test(images_and_buffers_are_told_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
