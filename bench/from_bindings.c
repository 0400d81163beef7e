/* The C side of bindings/dotnet/bench and of algorithms.py, which load it. */
#include "measure.h"

static yoke_context *devices;
static yoke_program *program;

void open_in_c(const char *selector, const char *source) {
    yoke_close(devices);
    devices = yoke_open(selector);
    check(!(program = yoke_compile(devices, source, NULL)));
}

void run_in_c(const float *x, float *y, int n, int launches) {
    while (launches--) check(YOKE_RUN(program, "saxpy", n, 2.0F, yoke_host(x, n), yoke_host(y, n)));
}
