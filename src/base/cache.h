/* Compiled code on disk, by the digest of all that went into it. Any entry may be missing or damaged, and the folder
 * may be read-only: each of these is only a miss. Past its cap, the entries that were used longest ago go. */
#pragma once

#include "base/file.h"
#include "base/hash.h"

bool cache_load(digest key, blob *code);
void cache_store(digest key, const void *code, size_t size);
