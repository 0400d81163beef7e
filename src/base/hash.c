#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t length) { return XXH3_64bits(bytes, length); }

digest digest_add(digest so_far, const void *bytes, size_t length) {
    XXH128_hash_t part = XXH3_128bits(bytes, length);
    uint64_t both[] = {so_far.low, so_far.high, part.low64, part.high64};
    XXH128_hash_t sum = XXH3_128bits(both, sizeof both);
    return (digest){sum.low64, sum.high64};
}
