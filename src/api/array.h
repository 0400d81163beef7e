/* The caller's handle of a kept array, or of a slice. */
#pragma once

#include "array/store.h"

struct yoke_array {
    list_link link; /* in the context's list */
    store *store;
    uint64_t first, count, element_size;
    uint32_t type;
};

static inline char *address_of_array(const yoke_array *a) { return a->store->host + a->first * a->element_size; }

yoke_status check_part(const yoke_array *a, uint64_t first, uint64_t count);

/* transfer.c. Makes all of an adopted store the caller's again, whatever has failed. Blocks. */
yoke_status give_back_memory(store *s);
