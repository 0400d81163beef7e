#pragma OPENCL EXTENSION cl_khr_fp16 : enable
constant half table[] = {0.1h, -3};
kernel void k(global half4 *y, global half *x, half by) {
    half4 v = y[get_global_id(0)], whole;
    v.lo *= table[!by] + sizeof(by * by);
    x[0]++;
    y[1] = v < by ? fract(v, &whole) : convert_half4_rtz(vload_half4(1, x)) + work_group_reduce_add(by);
}
