/* Copies between global and local memory, which a group's items share. */

/* OpenCL copies three lanes as four. */
#if T_LANES == 3
typedef JOIN(T_LANE, 4) element;
#else
typedef T element;
#endif

static size_t group_items(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }
static size_t place_in_group(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

void yoke_copy_to_local(local T *to, const global T *from, size_t count, size_t stride) {
    for (size_t first = 0; first < count; first += group_items()) {
        size_t i = first + place_in_group();
        if (i < count) ((local element *)to)[i] = ((const global element *)from)[i * stride];
    }
}

void yoke_copy_to_global(global T *to, const local T *from, size_t count, size_t stride) {
    for (size_t first = 0; first < count; first += group_items()) {
        size_t i = first + place_in_group();
        if (i < count) ((global element *)to)[i * stride] = ((const local element *)from)[i];
    }
}
