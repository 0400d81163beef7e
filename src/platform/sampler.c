/* Samplers. */
#include "platform/image.h"

static void destroy(void *self) { drop(((cl_sampler)self)->context); }

cl_sampler clCreateSampler(cl_context c, cl_bool is_normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int *errcode) {
    if (!is_a(c, CONTEXT)) return made(NULL, CL_INVALID_CONTEXT, errcode);
    if (addressing < CL_ADDRESS_NONE || addressing > CL_ADDRESS_MIRRORED_REPEAT || is_normalized > CL_TRUE ||
        (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR))
        return made(NULL, CL_INVALID_VALUE, errcode);
    cl_sampler s = object_create(SAMPLER, sizeof *s, destroy);
    if (!s) return made(NULL, CL_OUT_OF_HOST_MEMORY, errcode);
    s->context = hold(c);
    s->sampling = (addressing - CL_ADDRESS_NONE) | (filter == CL_FILTER_LINEAR ? YOKE_FILTER_LINEAR : 0) |
                  (is_normalized ? YOKE_NORMALIZED_COORDINATES : 0);
    return made(s, CL_SUCCESS, errcode);
}

cl_sampler clCreateSamplerWithProperties(cl_context c, const cl_sampler_properties *properties, cl_int *errcode) {
    cl_uint values[] = {CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
    size_t count = 0;
    for (unsigned seen = 0; is_a(c, CONTEXT) && properties && properties[count]; count += 2) {
        uint64_t which = properties[count] - CL_SAMPLER_NORMALIZED_COORDS;
        if (which >= COUNT_OF(values) || seen >> which & 1) return made(NULL, CL_INVALID_VALUE, errcode);
        seen |= 1U << which;
        values[which] = (cl_uint)MIN(properties[count + 1], UINT32_MAX);
    }
    cl_sampler s = clCreateSampler(c, values[0], values[1], values[2], errcode);
    if (s && properties) memcpy(s->properties, properties, (s->property_count = count + 1) * sizeof *properties);
    return s;
}

cl_int clRetainSampler(cl_sampler s) { return retain(s, SAMPLER, CL_INVALID_SAMPLER); }
cl_int clReleaseSampler(cl_sampler s) { return release(s, SAMPLER, CL_INVALID_SAMPLER); }

cl_int clGetSamplerInfo(cl_sampler s, cl_sampler_info what, size_t room, void *value, size_t *size) {
    query q = query_of(room, value, size);
    if (!is_a(s, SAMPLER)) return CL_INVALID_SAMPLER;
    switch (what) {
    case CL_SAMPLER_REFERENCE_COUNT: return ANSWER(q, cl_uint, s->base.users);
    case CL_SAMPLER_CONTEXT: return ANSWER(q, cl_context, s->context);
    case CL_SAMPLER_NORMALIZED_COORDS: return ANSWER(q, cl_bool, !!(s->sampling & YOKE_NORMALIZED_COORDINATES));
    case CL_SAMPLER_ADDRESSING_MODE: return ANSWER(q, cl_uint, CL_ADDRESS_NONE + s->sampling % YOKE_FILTER_LINEAR);
    case CL_SAMPLER_FILTER_MODE:
        return ANSWER(q, cl_uint, s->sampling & YOKE_FILTER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
    case CL_SAMPLER_PROPERTIES: return answer_bytes(q, s->properties, s->property_count * sizeof *s->properties);
    default: return CL_INVALID_VALUE;
    }
}
