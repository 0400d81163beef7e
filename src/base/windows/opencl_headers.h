/* Khronos' headers. A library that defines their functions exports them. */
#pragma once

#include <emmintrin.h>
#include <stddef.h>
#include <stdint.h>

#ifdef DEFINES_OPENCL
#define CL_API_ENTRY __declspec(dllexport)
#endif

/* With _WIN32 they include Direct3D's headers, and so <windows.h>. The table's layout is the same without. */
#pragma push_macro("_WIN32")
#undef _WIN32
#include <CL/cl_icd.h>
#pragma pop_macro("_WIN32")
