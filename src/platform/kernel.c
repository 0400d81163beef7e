/* Kernels and their arguments. */
#include "platform/image.h"
#include "platform/program.h"

static void destroy(void *self) {
    cl_kernel k = self;
    for (uint32_t i = 0; i < k->info->param_count; i++) free(k->args[i].value);
    lock_all();
    k->program->kernels--;
    unlock_all();
    drop(k->program);
}

/* The caller holds the lock, so that no build replaces the executable meanwhile. */
static cl_kernel new_kernel(cl_program p, const yoke_kernel_info *info) {
    cl_kernel k = object_create(KERNEL, sizeof *k + info->param_count * sizeof(argument), destroy);
    if (!k) return NULL;
    k->program = hold(p);
    k->info = info;
    p->kernels++;
    return k;
}

/* Of a large library a program uses few kernels, and would wait for those behind all the others. */
static void prepare(cl_kernel k) {
    enum { MOST_PREPARED = 8 };
    yoke_program *p = k->program->executable;
    if (yoke_kernel_count(p) <= MOST_PREPARED) yoke_kernel_prepare(p, k->info->name);
}

cl_kernel clCreateKernel(cl_program p, const char *name, cl_int *errcode) {
    if (!is_a(p, PROGRAM)) return made(NULL, CL_INVALID_PROGRAM, errcode);
    lock_all();
    cl_int code = !p->executable || p->status ? CL_INVALID_PROGRAM_EXECUTABLE : name ? CL_SUCCESS : CL_INVALID_VALUE;
    const yoke_kernel_info *info = code ? NULL : yoke_kernel_find(p->executable, name);
    cl_kernel k = info ? new_kernel(p, info) : NULL;
    unlock_all();
    if (k) prepare(k);
    return made(k, code || info ? code : CL_INVALID_KERNEL_NAME, errcode);
}

cl_int clCreateKernelsInProgram(cl_program p, cl_uint room, cl_kernel *kernels, cl_uint *count) {
    if (!is_a(p, PROGRAM)) return CL_INVALID_PROGRAM;
    lock_all();
    cl_uint all = yoke_kernel_count(p->executable), done = 0;
    cl_int code = !p->executable || p->status ? CL_INVALID_PROGRAM_EXECUTABLE
                  : kernels && room < all     ? CL_INVALID_VALUE
                                              : CL_SUCCESS;
    while (!code && kernels && done < all)
        if ((kernels[done] = new_kernel(p, yoke_kernel_at(p->executable, done))))
            done++;
        else
            code = CL_OUT_OF_HOST_MEMORY;
    unlock_all();
    while (code && done) drop(kernels[--done]);
    for (cl_uint i = 0; i < done; i++) prepare(kernels[i]);
    if (!code && count) *count = all;
    return code;
}

static cl_int set_value(argument *arg, size_t bytes, const void *value) {
    void *room = bytes == arg->bytes ? arg->value : realloc(arg->value, bytes);
    if (!room) return CL_OUT_OF_HOST_MEMORY;
    *arg = (argument){true, .bytes = bytes, .value = memcpy(room, value, bytes)};
    return CL_SUCCESS;
}

cl_kernel clCloneKernel(cl_kernel from, cl_int *errcode) {
    if (!is_a(from, KERNEL)) return made(NULL, CL_INVALID_KERNEL, errcode);
    lock_all();
    cl_kernel k = new_kernel(from->program, from->info);
    unlock_all();
    cl_int code = CL_SUCCESS;
    for (uint32_t i = 0; k && i < k->info->param_count && !code; i++)
        if (from->args[i].value)
            code = set_value(&k->args[i], from->args[i].bytes, from->args[i].value);
        else
            k->args[i] = from->args[i];
    return made(k, code, errcode);
}

cl_int clRetainKernel(cl_kernel k) { return retain(k, KERNEL, CL_INVALID_KERNEL); }
cl_int clReleaseKernel(cl_kernel k) { return release(k, KERNEL, CL_INVALID_KERNEL); }

static cl_int check_suits(const yoke_param_info *param, cl_mem m) {
    static const char *const types[] = {"image2d_t", "image3d_t",       "image2d_array_t",
                                        "image1d_t", "image1d_array_t", "image1d_buffer_t"};
    if (param->kind != YOKE_PARAM_IMAGE) return m && is_image(m) ? CL_INVALID_MEM_OBJECT : CL_SUCCESS;
    if (!m || !is_image(m) || !same_text(param->type_name, types[m->type - CL_MEM_OBJECT_IMAGE2D]))
        return CL_INVALID_MEM_OBJECT;
    return m->flags & (param->is_const ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY) ? CL_INVALID_ARG_VALUE : CL_SUCCESS;
}

static cl_int set_memory(argument *arg, const yoke_param_info *param, size_t bytes, const void *value) {
    cl_mem m = NULL;
    if (bytes != sizeof m) return CL_INVALID_ARG_SIZE;
    if (value) memcpy(&m, value, sizeof m);
    lock_all();
    cl_int code = !m || is_live_buffer(m) ? check_suits(param, m) : CL_INVALID_MEM_OBJECT;
    unlock_all();
    if (!code) *arg = (argument){true, .buffer = m};
    return code;
}

static cl_int set_sampler(argument *arg, size_t bytes, const void *value) {
    cl_sampler s = NULL;
    if (bytes != sizeof s) return CL_INVALID_ARG_SIZE;
    if (!value) return CL_INVALID_ARG_VALUE;
    memcpy(&s, value, sizeof s);
    if (!is_a(s, SAMPLER)) return CL_INVALID_SAMPLER;
    *arg = (argument){true, .sampling = s->sampling};
    return CL_SUCCESS;
}

cl_int clSetKernelArg(cl_kernel k, cl_uint index, size_t bytes, const void *value) {
    if (!is_a(k, KERNEL)) return CL_INVALID_KERNEL;
    if (index >= k->info->param_count) return CL_INVALID_ARG_INDEX;
    const yoke_param_info *param = k->info->params[index];
    switch (param->kind) {
    case YOKE_PARAM_VALUE:
        if (!value) return CL_INVALID_ARG_VALUE;
        if (!bytes || (param->element_size && bytes != param->element_size)) return CL_INVALID_ARG_SIZE;
        return set_value(&k->args[index], bytes, value);
    case YOKE_PARAM_LOCAL:
        if (value || !bytes) return value ? CL_INVALID_ARG_VALUE : CL_INVALID_ARG_SIZE;
        k->args[index] = (argument){true, .bytes = bytes};
        return CL_SUCCESS;
    case YOKE_PARAM_SAMPLER: return set_sampler(&k->args[index], bytes, value);
    default: return set_memory(&k->args[index], param, bytes, value);
    }
}

cl_int clGetKernelInfo(cl_kernel k, cl_kernel_info what, size_t room, void *value, size_t *size) {
    query q = query_of(room, value, size);
    if (!is_a(k, KERNEL)) return CL_INVALID_KERNEL;
    switch (what) {
    case CL_KERNEL_FUNCTION_NAME: return answer_text(q, k->info->name);
    case CL_KERNEL_NUM_ARGS: return ANSWER(q, cl_uint, k->info->param_count);
    case CL_KERNEL_REFERENCE_COUNT: return ANSWER(q, cl_uint, k->base.users);
    case CL_KERNEL_CONTEXT: return ANSWER(q, cl_context, k->program->context);
    case CL_KERNEL_PROGRAM: return ANSWER(q, cl_program, k->program);
    case CL_KERNEL_ATTRIBUTES: return answer_text(q, k->info->attributes);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetKernelArgInfo(cl_kernel k, cl_uint index, cl_kernel_arg_info what, size_t room, void *value, size_t *size) {
    static const cl_kernel_arg_address_qualifier spaces[] = {
        [YOKE_PARAM_VALUE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,     [YOKE_PARAM_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [YOKE_PARAM_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT, [YOKE_PARAM_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,
        [YOKE_PARAM_IMAGE] = CL_KERNEL_ARG_ADDRESS_GLOBAL,      [YOKE_PARAM_SAMPLER] = CL_KERNEL_ARG_ADDRESS_PRIVATE};
    query q = query_of(room, value, size);
    if (!is_a(k, KERNEL)) return CL_INVALID_KERNEL;
    if (index >= k->info->param_count) return CL_INVALID_ARG_INDEX;
    const yoke_param_info *p = k->info->params[index];
    bool takes_image = p->kind == YOKE_PARAM_IMAGE;
    /* As on PoCL, a build with no options at all has it too. */
    if (k->program->options && !strstr(k->program->compiled.options, ARG_INFO)) return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    switch (what) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return ANSWER(q, cl_uint, spaces[p->kind]);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return ANSWER(q, cl_uint,
                      !takes_image       ? CL_KERNEL_ARG_ACCESS_NONE
                      : p->is_const      ? CL_KERNEL_ARG_ACCESS_READ_ONLY
                      : p->is_read_write ? CL_KERNEL_ARG_ACCESS_READ_WRITE
                                         : CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
    case CL_KERNEL_ARG_TYPE_NAME: return answer_text(q, p->spelling);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return ANSWER(q, cl_kernel_arg_type_qualifier,
                      (p->is_const && !takes_image ? CL_KERNEL_ARG_TYPE_CONST : 0) |
                          (p->is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
                          (p->is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0));
    case CL_KERNEL_ARG_NAME: return answer_text(q, p->name);
    default: return CL_INVALID_VALUE;
    }
}

/* Of the devices that can build it; the others will sit its launches out. */
static cl_int find_limits(cl_kernel k, yoke_group_limits *all) {
    *all = (yoke_group_limits){.items = UINT64_MAX};
    for (uint32_t i = 0; i < yoke_device_count(open_machine()->context); i++) {
        yoke_group_limits own = {.size = sizeof own};
        if (yoke_kernel_limits(k->program->executable, k->info->name, i, &own)) continue;
        all->items = MIN(all->items, MIN(own.items, open_machine()->common.group_items));
        all->multiple = MAX(all->multiple, own.multiple);
        all->local_used = MAX(all->local_used, own.local_used);
    }
    for (uint32_t i = 0; i < k->info->param_count; i++)
        if (k->info->params[i]->kind == YOKE_PARAM_LOCAL) all->local_used += k->args[i].bytes;
    return all->items == UINT64_MAX ? report_failure(k->program->context) : CL_SUCCESS;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel k, cl_device_id device, cl_kernel_work_group_info what, size_t room,
                                void *value, size_t *size) {
    query q = query_of(room, value, size);
    yoke_group_limits all;
    if (!is_a(k, KERNEL)) return CL_INVALID_KERNEL;
    if (device) CHECK(check_devices(1, &device));
    switch (what) {
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return answer_bytes(q, k->info->required_local, sizeof k->info->required_local);
    case CL_KERNEL_PRIVATE_MEM_SIZE: return ANSWER(q, cl_ulong, 0); /* a lower bound is all that OpenCL asks */
    case CL_KERNEL_WORK_GROUP_SIZE: CHECK(find_limits(k, &all)); return ANSWER(q, size_t, all.items);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        CHECK(find_limits(k, &all));
        return ANSWER(q, size_t, all.multiple);
    case CL_KERNEL_LOCAL_MEM_SIZE: CHECK(find_limits(k, &all)); return ANSWER(q, cl_ulong, all.local_used);
    default: return CL_INVALID_VALUE;
    }
}
