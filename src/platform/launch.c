/* Enqueuing a kernel. The command has its own copy of the arguments, because it may start later. */
#include "platform/buffer.h"
#include "platform/command.h"
#include "platform/program.h"

typedef struct request {
    yoke_program *program;
    yoke_launch launch;
    yoke_arg args[]; /* and then the values */
} request;

static yoke_event *start_launch(cl_event e) {
    request *r = e->request;
    r->launch.in_order = order_of(e);
    return yoke_start(r->program, &r->launch);
}

static cl_int read_range(cl_kernel k, cl_uint dimensions, const size_t *offset, const size_t *global,
                         const size_t *local, yoke_launch *l) {
    const yoke_device_info *limits = &open_machine()->common;
    const uint64_t *required = k->info->required_local;
    uint64_t group = 1;
    if (dimensions < 1 || dimensions > 3) return CL_INVALID_WORK_DIMENSION;
    if (!global) return CL_INVALID_GLOBAL_WORK_SIZE;
    *l = (yoke_launch){sizeof *l, .dimensions = dimensions};
    for (cl_uint d = 0; d < 3; d++) {
        uint64_t size = d >= dimensions ? 1 : local ? local[d] : MAX(required[d], 1);
        if (required[0] && size != required[d]) return CL_INVALID_WORK_GROUP_SIZE;
        if (d >= dimensions) continue;
        if (offset && offset[d] > SIZE_MAX - global[d]) return CL_INVALID_GLOBAL_OFFSET;
        if (size > limits->group_extent[d]) return CL_INVALID_WORK_ITEM_SIZE;
        if (!size || global[d] % size || (group *= size) > limits->group_items) return CL_INVALID_WORK_GROUP_SIZE;
        l->global[d] = global[d];
        l->offset[d] = offset ? offset[d] : 0;
        l->local[d] = local ? size : 0;
    }
    return CL_SUCCESS;
}

static cl_int measure_arguments(cl_kernel k, size_t *value_bytes) {
    uint64_t local_left = open_machine()->common.local_bytes;
    for (const argument *arg = k->args; arg < k->args + k->info->param_count; arg++) {
        if (!arg->is_set) return CL_INVALID_KERNEL_ARGS;
        if (!arg->value && arg->bytes > local_left) return CL_OUT_OF_RESOURCES;
        if (arg->value)
            *value_bytes += arg->bytes;
        else
            local_left -= arg->bytes;
    }
    return CL_SUCCESS;
}

static cl_int hold_buffers(cl_event e, cl_kernel k) {
    cl_int code = CL_SUCCESS;
    lock_all();
    for (const argument *arg = k->args; arg < k->args + k->info->param_count && !code; arg++) {
        if (!arg->buffer) continue;
        code = !is_live_buffer(arg->buffer)         ? CL_INVALID_KERNEL_ARGS
               : arg->buffer->context != e->context ? CL_INVALID_CONTEXT
                                                    : CL_SUCCESS;
        if (!code) hold_for(e, arg->buffer);
    }
    unlock_all();
    return code;
}

static void copy_arguments(cl_kernel k, request *r) {
    char *room = (char *)(r->args + k->info->param_count);
    for (uint32_t i = 0; i < k->info->param_count; i++) {
        const argument *arg = &k->args[i];
        if (arg->value) {
            r->args[i] = yoke_arg_value(memcpy(room, arg->value, arg->bytes), arg->bytes);
            room += arg->bytes;
        } else if (k->info->params[i]->kind == YOKE_PARAM_SAMPLER) {
            r->args[i] = yoke_arg_sampler(arg->sampling);
        } else if (k->info->params[i]->kind == YOKE_PARAM_IMAGE) {
            r->args[i] = yoke_arg_image(&arg->buffer->image);
        } else if (arg->bytes) {
            r->args[i] = yoke_arg_local(divide_up(arg->bytes, MAX(k->info->params[i]->element_size, 1)));
        } else {
            r->args[i] = arg->buffer ? yoke_arg_kept(arg->buffer->array) : yoke_arg_host(NULL, 0, YOKE_BYTES, 1);
        }
    }
    r->launch.args = r->args;
    r->launch.arg_count = k->info->param_count;
}

static cl_int enqueue_launch(enqueuing how, cl_command_type type, cl_kernel k, cl_uint dimensions, const size_t *offset,
                             const size_t *global, const size_t *local) {
    yoke_launch launch;
    size_t value_bytes = 0;
    CHECK(check_enqueuing(&how));
    if (!is_a(k, KERNEL)) return CL_INVALID_KERNEL;
    if (k->program->context != how.queue->context) return CL_INVALID_CONTEXT;
    CHECK(measure_arguments(k, &value_bytes));
    CHECK(read_range(k, dimensions, offset, global, local, &launch));
    size_t count = k->info->param_count;
    cl_event e =
        new_command(&how, type, start_launch, sizeof(request) + count * sizeof(yoke_arg) + value_bytes, count + 1);
    if (!e) return CL_OUT_OF_HOST_MEMORY;
    hold_for(e, k);
    cl_int code = hold_buffers(e, k);
    if (code) return drop(e), code;
    request *r = e->request;
    r->program = k->program->executable;
    r->launch = launch;
    e->name = r->launch.kernel = k->info->name;
    e->is_serial |= k->info->may_print;
    copy_arguments(k, r);
    return submit(e, &how);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue q, cl_kernel k, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint count, const cl_event *list,
                              cl_event *event) {
    return enqueue_launch((enqueuing){q, count, list, event, false}, CL_COMMAND_NDRANGE_KERNEL, k, dimensions, offset,
                          global, local);
}

cl_int clEnqueueTask(cl_command_queue q, cl_kernel k, cl_uint count, const cl_event *list, cl_event *event) {
    return enqueue_launch((enqueuing){q, count, list, event, false}, CL_COMMAND_TASK, k, 1, NULL, &(size_t){1},
                          &(size_t){1});
}
