/* A kernel's printf. Devices append records to a buffer, and the host formats them when the chunk commits.
 *
 * The buffer is 64-bit words. Word 0 holds two 32-bit counts: words reserved, and calls that found no room. A record is
 * its site's index, then a word for each lane of each argument; a string is its length and then its bytes. */
#pragma once

#include "lang/format.h"
#include "lang/unit.h"

enum { PRINT_WORDS = 2 << 20, PRINT_BUFFER_BYTES = 8 * (PRINT_WORDS + 1) };

typedef struct print_head {
    uint32_t words, dropped;
} print_head;

typedef LIST(char) printed_text;

/* Appends the records' text. The words come from a device, so none is trusted. */
yoke_status format_records(const unit *u, const uint64_t *words, size_t count, printed_text *out);
