/* A thousand work-items each print a line, on whichever devices the machine has. */
#include <stdio.h>
#include <yoke.h>

static const char source[] = "kernel void hello(void) { printf(\"Hello from item %d\\n\", (int)get_global_id(0)); }";

int main(void) {
    yoke_context *devices = yoke_open(NULL);
    yoke_status status = YOKE_RUN(yoke_compile(devices, source, NULL), "hello", 1000);
    if (status) fprintf(stderr, "%s\n", yoke_error());
    yoke_close(devices);
    return status != YOKE_OK;
}
