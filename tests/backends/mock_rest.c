/* The functions that mock_driver.c leaves out do nothing: the linker takes the first of two definitions. */
#include "backend/cuda/api.h"

#define DO_NOTHING(name, suffix, ...)                                                                                  \
    int cu##name##suffix(void) { return 0; }
CUDA_FUNCTIONS(DO_NOTHING)
PART_FUNCTIONS(DO_NOTHING)
LISTING_FUNCTIONS(DO_NOTHING)
#ifndef MOCK_12_4 /* which lacks cuGreenCtxStreamCreate */
OPTIONAL_FUNCTIONS(DO_NOTHING)
#endif
