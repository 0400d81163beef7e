/* For bench/analysis.py: takes a file through each pass, with no driver or compiler. Prints the milliseconds of CPU
 * time to compile, to explain, and to print checked text, C and CUDA; and then the peak memory in KiB. */
#include <time.h>

#include "fuzz.h"
#include "lang/checked_text.h"
#include "private.h"
#include "program/lower.h"

static void print_lap(void) {
    static clock_t start;
    if (start) printf("%f ", 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC);
    start = clock();
}

static void print_checked(arena *a, void *u) { write_checked_text(a, u); }

static void print_kernels(const yoke_program *p, const gang_request *request) {
    for (size_t i = 0; i < p->main->unit->kernels.count; i++) {
        arena scratch = {0};
        if (emit_kernel(&scratch, p->main, &p->main->unit->kernels.items[i], 0, request, &(emitted){0}))
            fprintf(stderr, "%s\n", yoke_error());
        arena_release(&scratch);
    }
}

/* getrusage() would count the parent's pages from before exec. */
static void print_peak(void) {
    blob status;
    REQUIRE(!file_read("/proc/self/status", MIB, &status));
    printf("%ld\n", strtol(strstr(status.bytes, "VmHWM:") + strlen("VmHWM:"), NULL, 10));
    mem_free(status.bytes);
}

int main(int count, char **args) {
    REQUIRE(count == 2);
    yoke_context *context = open_without_devices();
    print_lap();
    yoke_program *p = yoke_compile_file(context, args[1], NULL);
    print_lap();
    char *explanation = p ? explain_program(p, false) : NULL;
    if (!explanation) return fprintf(stderr, "%s\n", yoke_error()), 1;
    print_lap();
    attempt_in_scratch(print_checked, p->main->unit);
    print_lap();
    print_kernels(p, &(gang_request){any_launch(USUAL_PREMISES), .lanes = 16});
    print_lap();
    print_kernels(p, NULL);
    print_lap();
    print_peak();
    if (strstr(explanation, "Runs whole")) fprintf(stderr, "%s", strstr(explanation, "Runs whole"));
    mem_free(explanation);
    yoke_close(context);
    return 0;
}
