/* A libnvrtc.so.12 of version 12.$MOCK_NVRTC that knows the cards of 12.0, and compiles nothing. */
#include "backend/cuda/api.h"
#include "mock.h"

static const int architectures[] = {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90};

int nvrtcVersion(int *major, int *minor) { return *major = 12, *minor = (int)setting("MOCK_NVRTC", 0), 0; }
int nvrtcGetNumSupportedArchs(int *count) { return *count = COUNT_OF(architectures), 0; }
int nvrtcGetSupportedArchs(int *all) { return !memcpy(all, architectures, sizeof architectures); }

#define REFUSE(name)                                                                                                   \
    int nvrtc##name(void) { return 6; }
// clang-format off
REFUSE(CreateProgram) REFUSE(CompileProgram) REFUSE(GetProgramLogSize) REFUSE(GetProgramLog) REFUSE(GetCUBINSize)
REFUSE(GetCUBIN) REFUSE(GetPTXSize) REFUSE(GetPTX) REFUSE(DestroyProgram)
