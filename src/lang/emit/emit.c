#include "lang/deep.h"
#include "lang/emit/printer.h"

typedef struct job {
    kernel_printer print;
    arena *arena;
    const unit *unit;
    const ir_function *kernel;
    yoke_math math;
    emitted result;
} job;

static void run_job(void *user) {
    job *j = user;
    j->result = j->print(j->arena, j->unit, j->kernel, j->math);
}

emitted emit_with(kernel_printer print, arena *a, const unit *u, const ir_function *kernel, yoke_math math) {
    job j = {print, a, u, kernel, .math = math};
    run_deep(a, run_job, &j);
    return j.result;
}
