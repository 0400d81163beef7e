/* In the style of a first program. */

kernel void life(global const uchar *now, global uchar *next, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1), around = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (dx || dy) around += now[(y + dy + h) % h * w + (x + dx + w) % w];
    next[y * w + x] = around == 3 || (around == 2 && now[y * w + x]);
}

kernel void edges_by_one_id(global const uchar *from, global float *to, int w, int h) {
    int i = get_global_id(0), x = i % w, y = i / w;
    if (x == 0 || y == 0 || x == w - 1 || y == h - 1) return;
    float across = from[y * w + x + 1] - from[y * w + x - 1], down = from[(y + 1) * w + x] - from[(y - 1) * w + x];
    to[i] = sqrt(across * across + down * down);
}

kernel void softmax_rows(global const float *from, global float *to, int n) {
    int row = get_global_id(0);
    float most = -INFINITY, sum = 0;
    for (int j = 0; j < n; j++) most = fmax(most, from[row * n + j]);
    for (int j = 0; j < n; j++) sum += to[row * n + j] = exp(from[row * n + j] - most);
    for (int j = 0; j < n; j++) to[row * n + j] /= sum;
}

kernel void throw_darts(global uint *hits, int throws) {
    ulong state = get_global_id(0) * 2654435761u + 1;
    uint own = 0;
    for (int i = 0; i < throws; i++) {
        state = state * 6364136223846793005ul + 1442695040888963407ul;
        float x = (state >> 54) / 1024.0f, y = (state >> 44 & 1023) / 1024.0f;
        if (x * x + y * y < 1) own++;
    }
    atomic_add(hits, own);
}

kernel void overlay(global const uchar4 *top, global uchar4 *picture, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    int4 over = convert_int4(top[i]), under = convert_int4(picture[i]);
    picture[i] = convert_uchar4((over * over.w + under * (255 - over.w)) / 255);
}

kernel void convolve_layer(global const float *from, global const float *weights, global float *to, int n, int layers) {
    int i = get_global_id(0), x = i % n, y = i / n % n, layer = i / (n * n);
    float sum = 0;
    for (int c = 0; c < layers; c++)
        for (int v = 0; v < 3; v++)
            for (int u = 0; u < 3; u++) {
                int column = x + u - 1, row = y + v - 1;
                if (column >= 0 && column < n && row >= 0 && row < n)
                    sum += from[(c * n + row) * n + column] * weights[((layer * layers + c) * 3 + v) * 3 + u];
            }
    to[i] = max(sum, 0.0f);
}

kernel void count_word(global const char *text, global const char *word, global int *count, int n, int length) {
    int i = get_global_id(0);
    if (i + length > n) return;
    for (int j = 0; j < length; j++)
        if (text[i + j] != word[j]) return;
    atomic_inc(count);
}

kernel void halve_rgb(global const uchar *from, global uchar *to, int w) {
    int x = get_global_id(0), y = get_global_id(1);
    for (int c = 0; c < 3; c++) {
        int at = (2 * y * w + 2 * x) * 3 + c;
        to[(y * (w / 2) + x) * 3 + c] = (from[at] + from[at + 3] + from[at + 3 * w] + from[at + 3 * w + 3]) / 4;
    }
}

kernel void shortest_paths(global int *far, int n, int by) {
    int i = get_global_id(0), j = get_global_id(1);
    if (far[i * n + by] + far[by * n + j] < far[i * n + j]) far[i * n + j] = far[i * n + by] + far[by * n + j];
}

kernel void brighten_channels(global const uchar *from, global uchar *to, int channels, int more) {
    int i = get_global_id(0);
    for (int c = 0; c < channels; c++) to[i * channels + c] = min(from[i * channels + c] + more, 255);
}

kernel void plain_transpose(global const float *from, global float *to, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < w && y < h) to[x * h + y] = from[y * w + x];
}

kernel void add_by_strides(global const float *a, global const float *b, global float *sum, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum[i] = a[i] + b[i];
}
