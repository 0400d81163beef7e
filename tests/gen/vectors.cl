#include "scale.inc"

kernel void stretch(global float4 *v, float2 by, local float *spare) {
    spare[get_local_id(0)] = by.y;
    v[get_global_id(0)] = v[get_global_id(0)].wzyx * by.x * SCALE + spare[get_local_id(0)];
}
