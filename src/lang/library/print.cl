/* Writing printf's records (print.h). */

global ulong *yoke_print_reserve(global ulong *buffer, uint words) {
    volatile global uint *reserved = (volatile global uint *)buffer, *dropped = reserved + 1;
    /* A full buffer's count stays as it is, or it could wrap. */
    uint at = *reserved < PRINT_WORDS ? atomic_add(reserved, words) : PRINT_WORDS;
    if (at + words <= PRINT_WORDS) return buffer + 1 + at;
    atomic_inc(dropped);
    if (at < PRINT_WORDS) buffer[1 + at] = ~0UL; /* no site has this index, so the host stops here */
    return 0;
}

uint yoke_text_length(constant char *text) {
    uint length = 0;
    while (text[length]) length++;
    return length;
}

global ulong *yoke_print_text(global ulong *at, constant char *text) {
    uint length = yoke_text_length(text);
    *at++ = length;
    for (uint i = 0; i < length; i++) ((global char *)at)[i] = text[i];
    return at + (length + 7) / 8;
}
