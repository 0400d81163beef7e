#pragma once

#include "backend/backend.h"

extern const backend cuda_backend;

/* Loads NVIDIA's driver and NVRTC, if they are there. Appends the cards, and a line for each thing that is amiss. */
void cuda_discover(arena *a, spec_list *found, writer *notes);
