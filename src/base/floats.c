#include "base/os.h"

/* <fenv.h> would also save the x87 unit, which costs as much as a small launch. */
#ifdef __x86_64__
float_state os_default_floats(void) {
    float_state before = {__builtin_ia32_stmxcsr()};
    __builtin_ia32_ldmxcsr(0x1f80);
    return before;
}

void os_restore_floats(float_state before) { __builtin_ia32_ldmxcsr((unsigned)before.bits); }
#else
float_state os_default_floats(void) {
    float_state before;
    __asm__ volatile("mrs %0, fpcr\n\tmsr fpcr, xzr" : "=r"(before.bits));
    return before;
}

void os_restore_floats(float_state before) { __asm__ volatile("msr fpcr, %0" : : "r"(before.bits)); }
#endif
