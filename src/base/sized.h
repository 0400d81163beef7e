/* Structs that start with their own size, from callers that were built against any release. */
#pragma once

#include "base/status.h"

/* Copies a caller's option struct, of any release's size, into a zeroed one of today's. */
yoke_status copy_options(void *ours, size_t our_size, const void *theirs, const char *type_name);

/* A later release may give a reserved field a meaning, which this one must not ignore. */
yoke_status check_unused(uint32_t field, const char *type_name);

yoke_status check_struct_size(const void *theirs, const char *type_name);

/* Fills a caller's result struct, of any release's size, that check_struct_size() has passed. */
void copy_result(void *theirs, const void *ours, size_t our_size);
