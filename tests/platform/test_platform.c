/* The OpenCL platform's queues, events and buffers. Outside suites cover the calls one by one; these are about what the
 * platform does in its own way. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "common.h"

cl_device_id device;
cl_context context;
cl_int code;
static char told[1024];

static const char step[] = "kernel void k(global int *x) { size_t i = get_global_id(0); x[i] = x[i] % 1000 * 3 + 1; }";

static int stepped(int value, int times) {
    while (times--) value = value % 1000 * 3 + 1;
    return value;
}

cl_command_queue queue_with(cl_command_queue_properties properties) {
    return clCreateCommandQueueWithProperties(context, device,
                                              (cl_queue_properties[]){CL_QUEUE_PROPERTIES, properties, 0}, NULL);
}

cl_program from_source(const char *text) { return clCreateProgramWithSource(context, 1, &text, NULL, NULL); }

cl_kernel kernel_of(cl_program program, const char *name) {
    cl_kernel k = clCreateKernel(program, name, &code);
    assert_cl(code);
    clReleaseProgram(program);
    return k;
}

cl_kernel built(const char *text) {
    cl_program program = from_source(text);
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return kernel_of(program, "k");
}

cl_mem zeros(size_t ints) { return clCreateBuffer(context, 0, ints * sizeof(int), NULL, NULL); }

cl_int launch(cl_command_queue q, cl_kernel k, cl_mem first, size_t items, cl_event after, cl_event *event) {
    clSetKernelArg(k, 0, sizeof first, &first);
    return clEnqueueNDRangeKernel(q, k, 1, NULL, &items, NULL, after != NULL, after ? &after : NULL, event);
}

int int_at(cl_command_queue q, cl_mem m, size_t index) {
    int value = -1;
    clEnqueueReadBuffer(q, m, CL_TRUE, index * sizeof value, sizeof value, &value, 0, NULL, NULL);
    return value;
}

static cl_int status_of(cl_event e) {
    cl_int status = 99;
    assert_cl(clGetEventInfo(e, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

typedef struct fixture {
    cl_command_queue q;
    cl_kernel k;
    cl_mem x;
} fixture;

enum { N = 4096 };

static int set_up(void **state) {
    static fixture f;
    f = (fixture){queue_with(0), built(step), zeros(N)};
    return *state = &f, 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    return clFinish(f->q) | clReleaseMemObject(f->x) | clReleaseKernel(f->k) | clReleaseCommandQueue(f->q);
}

static void a_user_event_holds_what_follows(void **state) {
    fixture *f = *state;
    cl_event gate = clCreateUserEvent(context, NULL), last;
    cl_mem other = zeros(N);
    int value = 5;
    assert_cl(clEnqueueWriteBuffer(f->q, f->x, CL_FALSE, 0, sizeof value, &value, 1, &gate, NULL));
    assert_cl(launch(f->q, f->k, f->x, N, NULL, NULL));
    assert_cl(launch(f->q, f->k, other, N, NULL, &last)); /* the first launch keeps its own argument */
    assert_int_equal(status_of(last), CL_QUEUED);
    value = 7;
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    assert_int_equal(int_at(f->q, f->x, 0), 22);
    assert_int_equal(status_of(last), CL_COMPLETE);
    assert_int_equal(int_at(f->q, other, 0), 1);
    assert_cl(clReleaseEvent(gate) | clReleaseEvent(last) | clReleaseMemObject(other));
}

static void a_failed_user_event_ends_those_that_list_it(void **state) {
    fixture *f = *state;
    cl_event gate = clCreateUserEvent(context, NULL), first, second;
    assert_cl(launch(f->q, f->k, f->x, N, gate, &first));
    assert_cl(launch(f->q, f->k, f->x, N, first, &second));
    assert_cl(clSetUserEventStatus(gate, -1));
    assert_int_equal(clWaitForEvents(1, &second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_true(status_of(first) < 0 && status_of(second) < 0);
    assert_int_equal(int_at(f->q, f->x, 0), 0);
    assert_cl(clReleaseEvent(gate) | clReleaseEvent(first) | clReleaseEvent(second));
}

static void a_blocking_read_ends_all_before_it(void **state) {
    fixture *f = *state;
    enum { LARGE = 1 << 23 };
    cl_mem large = zeros(LARGE);
    int *out = calloc(LARGE, sizeof *out);
    assert_cl(launch(f->q, f->k, large, LARGE, NULL, NULL));
    assert_cl(clEnqueueReadBuffer(f->q, large, CL_FALSE, 0, LARGE * sizeof *out, out, 0, NULL, NULL));
    assert_int_equal(int_at(f->q, f->x, 0), 0);
    assert_true(out[0] == 1 && out[LARGE - 1] == 1);
    free(out);
    assert_cl(clReleaseMemObject(large));
}

static void out_of_order_only_lists_and_barriers_hold(void **state) {
    fixture *f = *state;
    cl_command_queue q = queue_with(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = clCreateUserEvent(context, NULL), behind;
    assert_cl(launch(q, f->k, f->x, N, gate, NULL));
    assert_int_equal(int_at(q, f->x, 0), 0);
    assert_cl(clEnqueueBarrierWithWaitList(q, 0, NULL, NULL));
    assert_cl(launch(q, f->k, f->x, N, NULL, &behind));
    assert_int_equal(status_of(behind), CL_QUEUED);
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE) | clFinish(q));
    assert_int_equal(int_at(f->q, f->x, 0), 4);
    assert_cl(clReleaseEvent(gate) | clReleaseEvent(behind) | clReleaseCommandQueue(q));
}

static void set_event(cl_event e, cl_int status, void *user) { (void)e, clSetUserEventStatus(user, status); }
static void set_event_for_buffer(cl_mem m, void *user) { (void)m, clSetUserEventStatus(user, CL_COMPLETE); }

/* Nothing waits for the launch itself. */
static void callbacks_come_unasked(void **state) {
    fixture *f = *state;
    cl_event heard[] = {clCreateUserEvent(context, NULL), clCreateUserEvent(context, NULL)}, run;
    cl_mem large = zeros(1 << 22);
    assert_cl(launch(f->q, f->k, f->x, N, NULL, &run));
    assert_cl(clSetEventCallback(run, CL_COMPLETE, set_event, heard[0]) | clReleaseEvent(run));
    assert_cl(launch(f->q, f->k, large, 1 << 22, NULL, NULL));
    assert_cl(clSetMemObjectDestructorCallback(large, set_event_for_buffer, heard[1]) | clReleaseMemObject(large));
    assert_cl(clWaitForEvents(2, heard));
    assert_cl(clReleaseEvent(heard[0]) | clReleaseEvent(heard[1]));
}

static cl_ulong time_of(cl_event e, cl_profiling_info moment) {
    cl_ulong time = 0;
    assert_cl(clGetEventProfilingInfo(e, moment, sizeof time, &time, NULL));
    return time;
}

/* Were the two to overlap, each would seem to take the time of both, or the second none. */
static void profiled_commands_take_turns(void **state) {
    (void)state;
    cl_kernel k = built("kernel void k(global int *x) { for (int i = 0; i < 3000; i++) x[get_global_id(0)] ^= "
                        "x[get_global_id(0)] * 5 + i; }");
    cl_command_queue q = queue_with(CL_QUEUE_PROFILING_ENABLE);
    cl_mem arrays[] = {zeros(N), zeros(N)};
    cl_event runs[2];
    for (int i = 0; i < 2; i++) assert_cl(launch(q, k, arrays[i], N, NULL, &runs[i]));
    assert_cl(clFinish(q));
    for (int i = 0; i < 2; i++) {
        assert_true(time_of(runs[i], CL_PROFILING_COMMAND_QUEUED) <= time_of(runs[i], CL_PROFILING_COMMAND_START));
        assert_true(time_of(runs[i], CL_PROFILING_COMMAND_START) + 5000 < time_of(runs[i], CL_PROFILING_COMMAND_END));
    }
    assert_true(time_of(runs[0], CL_PROFILING_COMMAND_END) <= time_of(runs[1], CL_PROFILING_COMMAND_START));
    for (int i = 0; i < 2; i++) assert_cl(clReleaseEvent(runs[i]) | clReleaseMemObject(arrays[i]));
    assert_cl(clReleaseKernel(k) | clReleaseCommandQueue(q));
}

static void maps_and_sub_buffers_see_one_array(void **state) {
    fixture *f = *state;
    cl_mem part = clCreateSubBuffer(f->x, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 256}, &code);
    assert_cl(clEnqueueFillBuffer(f->q, part, (int[]){1, 2, 3, 4}, 16, 16, 32, 0, NULL, NULL));
    assert_cl(launch(f->q, f->k, part, 64, NULL, NULL));
    int *all =
        clEnqueueMapBuffer(f->q, f->x, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, N * sizeof(int), 0, NULL, NULL, &code);
    assert_memory_equal(all + 31, ((int[]){0, 1, 1, 1, 1, 4, 7, 10, 13, 4}), 10 * sizeof(int));
    all[32] = 9;
    assert_cl(clEnqueueUnmapMemObject(f->q, f->x, all, 0, NULL, NULL));
    assert_int_equal(clEnqueueUnmapMemObject(f->q, f->x, all, 0, NULL, NULL), CL_INVALID_VALUE);
    assert_cl(launch(f->q, f->k, part, 64, NULL, NULL));
    assert_int_equal(int_at(f->q, f->x, 32), 28);
    assert_int_equal(clEnqueueCopyBuffer(f->q, f->x, part, 120, 0, 16, 0, NULL, NULL), CL_MEM_COPY_OVERLAP);
    assert_cl(clReleaseMemObject(part));
}

static void the_programs_memory_may_go_before_its_buffer(void **state) {
    fixture *f = *state;
    size_t bytes = N * sizeof(int);
    int *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memory[N - 1] = 2;
    cl_mem all = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, memory, &code);
    cl_mem again = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes / 2, memory + N / 2, &code);
    cl_kernel k = built("kernel void k(global int *x, global const int *y) { for (int i = 0; i < 2; i++) "
                        "x[get_global_id(0)] += y[2047]; }");
    assert_cl(clSetKernelArg(k, 1, sizeof again, &again));
    assert_cl(launch(f->q, k, all, N / 2, NULL, NULL));
    assert_int_equal(int_at(f->q, all, 0), 4);
    assert_cl(mprotect(memory, bytes, PROT_NONE));
    assert_cl(clReleaseMemObject(again) | clReleaseMemObject(all));
    assert_int_equal(launch(f->q, k, f->x, 1, NULL, NULL), CL_INVALID_KERNEL_ARGS);
    assert_cl(clReleaseKernel(k) | munmap(memory, bytes));
}

static void an_overrun_is_refused_and_explained(void **state) {
    fixture *f = *state;
    assert_int_equal(launch(f->q, f->k, f->x, N + 1, NULL, NULL), CL_OUT_OF_RESOURCES);
    assert_contains(told, "x[4096]");
    assert_cl(clFinish(f->q));

    /* Held back, it can fail only later, and then the next call that blocks says so. */
    cl_event gate = clCreateUserEvent(context, NULL);
    assert_cl(launch(f->q, f->k, f->x, N + 1, gate, NULL));
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate));
    assert_int_equal(clEnqueueReadBuffer(f->q, f->x, CL_TRUE, 0, 4, &(int){0}, 0, NULL, NULL), CL_OUT_OF_RESOURCES);
    assert_int_equal(int_at(f->q, f->x, 0), 0);
}

enum { THREADS = 4, ROUNDS = 700 };
static atomic_int failures;

static void *launch_many(void *user) {
    fixture *f = user;
    cl_command_queue own = queue_with(CL_QUEUE_PROFILING_ENABLE);
    cl_kernel k = clCloneKernel(f->k, NULL);
    cl_mem x = zeros(N);
    cl_event last = NULL;
    for (int i = 0; i < ROUNDS; i++) {
        cl_event next = NULL;
        failures += launch(f->q, k, f->x, N, NULL, NULL) != 0;
        failures += launch(i % 50 ? f->q : own, k, x, N, last, &next) != 0;
        if (last) clReleaseEvent(last);
        last = next;
    }
    failures += clWaitForEvents(1, &last) || int_at(own, x, N - 1) != stepped(0, ROUNDS);
    failures += clReleaseEvent(last) || clReleaseMemObject(x) || clReleaseKernel(k) || clReleaseCommandQueue(own);
    return NULL;
}

static void threads_share_a_queue(void **state) {
    fixture *f = *state;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, launch_many, f);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    assert_int_equal(failures, 0);
    assert_int_equal(int_at(f->q, f->x, 7), stepped(0, THREADS * ROUNDS));
}

static void limits_hold_for_every_device(void **state) {
    (void)state;
    cl_ulong memory, local;
    size_t items;
    assert_cl(clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof memory, &memory, NULL));
    assert_cl(clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local, &local, NULL));
    assert_cl(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof items, &items, NULL));
    yoke_context *all = open_or_fail(NULL);
    for (uint32_t i = 0; i < yoke_device_count(all); i++) {
        assert_in_range(memory, 1, yoke_device_at(all, i)->largest_buffer);
        assert_in_range(local, 1, yoke_device_at(all, i)->local_bytes);
        assert_in_range(items, 1, yoke_device_at(all, i)->group_items);
    }
    yoke_close(all);
    assert_null(clCreateBuffer(context, 0, memory + 1, NULL, &code));
    assert_int_equal(code, CL_INVALID_BUFFER_SIZE);
}

static void hear(const char *text, const void *info, size_t bytes, void *user) {
    (void)info, (void)bytes, (void)user;
    snprintf(told, sizeof told, "%s", text);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_user_event_holds_what_follows),
                                       TEST(a_failed_user_event_ends_those_that_list_it),
                                       TEST(a_blocking_read_ends_all_before_it),
                                       TEST(out_of_order_only_lists_and_barriers_hold),
                                       TEST(callbacks_come_unasked),
                                       TEST(profiled_commands_take_turns),
                                       TEST(maps_and_sub_buffers_see_one_array),
                                       TEST(the_programs_memory_may_go_before_its_buffer),
                                       TEST(an_overrun_is_refused_and_explained),
                                       TEST(threads_share_a_queue),
                                       TEST(limits_hold_for_every_device)};
    clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    if (!(context = clCreateContext(NULL, 1, &device, hear, NULL, NULL))) return puts(told), 1;
    return cmocka_run_group_tests(tests, NULL, NULL) + test_programs() + test_images() + clReleaseContext(context);
}
