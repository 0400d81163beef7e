#include "fiber.h"

/* What fiber_switch() leaves on a stack. Windows checks frames against the three limits in the thread's block. */
typedef struct saved {
    char xmm6_to_15[160];
    void *deallocation_stack, *stack_limit, *stack_base;
    void *r15, *r14, *r13, *r12, *rdi, *rsi, *rbp, *rbx;
    void (*resume)(void);
    void *arguments[4], *no_caller[2];
} saved;

void fiber_begin(void);

__asm__(".text\n"
        ".globl fiber_switch\n"
        "fiber_switch:\n"
        "    .irp r, rbx, rbp, rsi, rdi, r12, r13, r14, r15\n    push %\\r\n    .endr\n"
        "    .irp at, 0x8, 0x10, 0x1478\n    push %gs:\\at\n    .endr\n"
        "    sub $160, %rsp\n"
        "    .irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n    movups %xmm\\n, 16 * (\\n - 6)(%rsp)\n    .endr\n"
        "    mov %rsp, (%rcx)\n"
        "fiber_resume:\n"
        "    mov (%rdx), %rsp\n"
        "    .irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n    movups 16 * (\\n - 6)(%rsp), %xmm\\n\n    .endr\n"
        "    add $160, %rsp\n"
        "    .irp at, 0x1478, 0x10, 0x8\n    pop %gs:\\at\n    .endr\n"
        "    .irp r, r15, r14, r13, r12, rdi, rsi, rbp, rbx\n    pop %\\r\n    .endr\n"
        "    ret\n"
        ".globl fiber_begin\n"
        ".seh_proc fiber_begin\n"
        "fiber_begin:\n"
        ".seh_stackalloc 32\n" /* so that an unwinder comes to `no_caller` */
        ".seh_endprologue\n"
        "    call *%rbx\n"
        "    mov %rsi, %rdx\n"
        "    jmp fiber_resume\n"
        ".seh_endproc\n");

void fiber_prepare(fiber *f, void (*body)(void), void *stack, size_t bytes, fiber *home) {
    char *top = (char *)stack + bytes - ((uintptr_t)stack + bytes) % 16;
    saved *first = f->stack_pointer = (saved *)top - 1;
    *first = (saved){.deallocation_stack = stack, stack, top, .rsi = home, .rbx = (void *)body, .resume = fiber_begin};
}
