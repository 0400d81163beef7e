kernel void k(global int *a) {
    const float4 c0 = (float4)(1, 2, a[0], 4), c1 = c0 + c0.yxww, c2 = c1 * c1;
    const int table[8] = {[0 ... 3] = (int)c2.x, [6] = 1};
    a[get_global_id(0) + table[2]] = 0;
}
