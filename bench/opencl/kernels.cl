/* All but those on images are in integers, so that every platform must give the same bits. */

kernel void assign(global const uchar4 *points, constant int4 *centres, int count, global int *nearest, global uint *sums,
                   local uint *own) {
    int i = get_global_id(0), best = 0, least = INT_MAX;
    for (int j = get_local_id(0); j < 4 * count; j += get_local_size(0)) own[j] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int4 p = convert_int4(points[i]);
    for (int c = 0; c < count; c++) {
        int4 d = p - centres[c];
        int distance = d.x * d.x + d.y * d.y + d.z * d.z;
        if (distance < least) least = distance, best = c;
    }
    nearest[i] = best;
    atomic_add(&own[4 * best], p.x);
    atomic_add(&own[4 * best + 1], p.y);
    atomic_add(&own[4 * best + 2], p.z);
    atomic_inc(&own[4 * best + 3]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = get_local_id(0); j < 4 * count; j += get_local_size(0)) atomic_add(&sums[j], own[j]);
}

kernel void diagonal(global const uchar *a, global const uchar *b, global int *scores, int n, int sum, int first) {
    int i = first + get_global_id(0), j = sum - i;
    if (i >= n || j < 1) return;
    int across = scores[(i - 1) * n + j - 1] + (a[i] == b[j] ? 2 : -1);
    scores[i * n + j] = max(max(across, 0), max(scores[(i - 1) * n + j], scores[i * n + j - 1]) - 1);
}

kernel void visit(global const int *starts, global const int *edges, global int *levels, int level, global int *changed) {
    int node = get_global_id(0);
    if (levels[node] != level) return;
    for (int e = starts[node]; e < starts[node + 1]; e++)
        if (levels[edges[e]] < 0) levels[edges[e]] = level + 1, *changed = 1;
}

kernel void generation(global const uchar *from, global uchar *to, int side) {
    int x = get_global_id(0), y = get_global_id(1), around = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) around += from[(y + dy + side) % side * side + (x + dx + side) % side];
    to[y * side + x] = around == 3 || (around == 4 && from[y * side + x]);
}

kernel void blend(global const uchar4 *frame, global uchar4 *background, global uchar *moving) {
    size_t i = get_global_id(0);
    uchar4 change = abs_diff(frame[i], background[i]);
    moving[i] = change.x + change.y + change.z > 200;
    background[i] = hadd(frame[i], background[i]);
}

kernel void resize(read_only image2d_t from, write_only image2d_t to) {
    const sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, smooth, (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(to))));
}

constant float weights[] = {1 / 16.0f, 4 / 16.0f, 6 / 16.0f, 4 / 16.0f, 1 / 16.0f};

kernel void blur(read_only image2d_t from, write_only image2d_t to) {
    const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int y = 0; y < 5; y++)
        for (int x = 0; x < 5; x++) sum += weights[y] * weights[x] * read_imagef(from, edge, at + (int2)(x - 2, y - 2));
    write_imagef(to, at, sum);
}
