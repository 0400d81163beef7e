kernel void count(global const uchar *pixels, global uint *bins) {
    atomic_inc(&bins[pixels[get_global_id(0)]]);
}
