// All pairs. A body is its position and its mass.
kernel void nbody(global const float4 *bodies, global float4 *forces, int n) {
    int i = get_global_id(0);
    float4 own = bodies[i], sum = own;
    sum.x = sum.y = sum.z = 0;
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f), pull = other.w * inverse * inverse * inverse;
        sum.x += pull * dx;
        sum.y += pull * dy;
        sum.z += pull * dz;
    }
    forces[i] = sum;
}
