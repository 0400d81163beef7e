/* The built-ins that are written in OpenCL C, for the lowering to inline. A topic's file is parsed for one type at a
 * time, when a kernel first needs it.
 *
 * A built-in is asked for by its own name, with its first parameter's type as `t`:
 *
 *   element-wise ones   Scalar; call them for each lane. Relationals give the int 0 or 1. Second results (fract, modf,
 *                       sincos, frexp, lgamma_r, remquo) go through a private pointer.
 *   geometric ones      Whole vectors of up to 4 lanes, or scalars.
 *
 * The others have names of their own:
 *
 *   convert_sat, convert_rtX, convert_sat_rtX   Scalar `t` to scalar `result`. NULL where a cast does the same.
 *   load_half                                   float (ushort bits), where `t` is float
 *   nearest_half, bits_of_half                  float (float), and ushort (float that is a half)
 *   store_half_rtX                              ushort (float or double)
 *   copy_to_local, copy_to_global               void (t *to, const t *from, ulong count, ulong stride); the stride is
 *                                               the global side's. Each item does its part, with no barrier.
 *   work_group_*                                t (local ulong *scratch, t x), and three local ids for a broadcast
 *
 * X is e, z, p or n. For printf's records (print.h), `t` is NULL:
 *
 *   global ulong *print_reserve(global ulong *buffer, uint words)   where the site's index goes; null if there is no
 * room uint text_length(constant char *text)                           in bytes; it takes 1 + (length + 7) / 8 words
 *   global ulong *print_text(global ulong *at, constant char *text) stores those words, and returns their end
 *
 * These functions call built-ins by their ordinary names: others of the library, and the primitives that it leaves to
 * each target. Those are operators and casts; the built-ins that move bits or touch memory or ids; and
 *
 *   float, double       sqrt rsqrt fma mad fabs floor ceil trunc rint fmin fmax acos acosh asin asinh atan atan2 atanh
 *                       cbrt cos cosh erf erfc exp exp2 exp10 expm1 hypot log log10 log1p log2 pow sin sinh tan tanh
 *                       tgamma lgamma fmod remainder, and native_* but for native_recip
 *   32 and 64 bits      min max clz popcount
 *   ulong               mul_hi
 *
 * For a target with no maths of its own in vectors, the library also has those from acos to remainder, but for lgamma
 * and tgamma of doubles. Where one calls its own ordinary name, that is the primitive.
 *
 * No result depends on whether a*b+c is contracted, beyond OpenCL's bounds. */
#pragma once

#include "lang/ir.h"

enum { SCRATCH_SIDE = 16, SCRATCH_WORDS = SCRATCH_SIDE * (SCRATCH_SIDE + 1) };

typedef struct library library;

library *library_open(arena *a, bool has_fma);

/* The function, lowered with all that it calls, or NULL if there is none. Only conversions look at `result`. Indices of
 * functions count within the library, not the user's program. Errors leave through the arena. One thread at a time. */
const ir_function *library_find(library *l, const char *name, const type *t, const type *result);

/* A topic for one type, as text for a driver. Each function is named as in yoke_work_group_any_int. */
void library_write(writer *w, const char *file, const type *t);

/* The function of floats whose result, once rounded, is that of a built-in on halves. */
const char *library_name_for_half(arena *a, const char *name);
