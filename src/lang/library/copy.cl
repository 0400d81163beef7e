/* Copies between global and local memory, which a group's items share. */

/* OpenCL copies three lanes as four. */
#if T_LANES == 3
typedef JOIN(T_LANE, 4) element;
#else
typedef T element;
#endif

void yoke_copy_to_local(local T *to, const global T *from, size_t count, size_t stride) {
    for (size_t first = 0; first < count; first += GROUP_ITEMS) {
        size_t i = first + PLACE_IN_GROUP;
        if (i < count) ((local element *)to)[i] = ((const global element *)from)[i * stride];
    }
}

void yoke_copy_to_global(global T *to, const local T *from, size_t count, size_t stride) {
    for (size_t first = 0; first < count; first += GROUP_ITEMS) {
        size_t i = first + PLACE_IN_GROUP;
        if (i < count) ((global element *)to)[i * stride] = ((const local element *)from)[i];
    }
}
