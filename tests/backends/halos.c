/* A sequence whose two devices trade their edges at each step. The shares are fixed, so no timing decides that. */
#include <stdio.h>
#include <yoke.h>

enum { N = 1000 };

static const char source[] = "kernel void smooth(global const int *in, global int *out, int n) {\n"
                             "    int i = get_global_id(0);\n"
                             "    out[i] = in[max(i - 1, 0)] + in[min(i + 1, n - 1)];\n"
                             "}\n";

int main(void) {
    yoke_context *context = yoke_open("sim,sim");
    yoke_program *program = yoke_compile(context, source, NULL);
    yoke_array *pair[] = {yoke_array_create(context, N, YOKE_I32, 4), yoke_array_create(context, N, YOKE_I32, 4)};
    const yoke_launch *step = YOKE_LAUNCH(.kernel = "smooth", .global = {N}, .shares = (double[]){1, 1},
                                          .share_count = 2, YOKE_ARGS(yoke_kept(pair[0]), yoke_kept(pair[1]), N));
    yoke_status status = yoke_sequence_run(
        program, YOKE_SEQUENCE(.steps = step, .step_count = 1, .rounds = 20, .swaps = pair, .swap_count = 1), NULL);
    if (status) fprintf(stderr, "%s\n", yoke_error());
    yoke_close(context);
    return status != YOKE_OK;
}
