#pragma once

#include "base/common.h"

typedef struct digest {
    uint64_t low, high;
} digest;

uint64_t hash_bytes(const void *bytes, size_t length);

/* Folds bytes into a running digest, which starts as zeros. */
digest digest_add(digest so_far, const void *bytes, size_t length);
static inline digest digest_text(digest so_far, const char *text) { return digest_add(so_far, text, strlen(text)); }
static inline bool digest_equal(digest a, digest b) { return a.low == b.low && a.high == b.high; }
