/* A plain loop on two mock cards that are each too small for its arrays. They run no kernel, so what was written must
 * come back as it was. The script judges the order of the driver's calls. */
#include "../support/support.h"

enum { N = 1 << 20, STEPS = 22 };

static const char source[] = SOURCE(kernel void smooth(global const int *in, global int *out, int n) {
    int i = get_global_id(0);
    out[i] = in[max(i - 1, 0)] + in[min(i + 1, n - 1)];
});

static void extents_on_peers_keep_their_bytes(void **unused) {
    (void)unused;
    yoke_context *c = open_or_fail("cuda:mem=5M");
    yoke_program *p = compile_or_fail(c, source, NULL);
    yoke_array *pair[] = {yoke_array_create(c, N, YOKE_I32, 4), yoke_array_create(c, N, YOKE_I32, 4)};
    int *written = patterned_ints(N), *read = patterned_ints(N);
    assert_ok(yoke_array_write(pair[0], 0, N, written) || yoke_array_copy(pair[1], 0, pair[0], 0, N));
    for (int i = 0; i < 2; i++) {
        assert_ok(YOKE_RUN(p, "smooth", N, pair[i], pair[1 - i], N));
        assert_int_equal(devices_that_worked(), 2);
        assert_true(bytes_up() == 8 && !bytes_down());
    }
    /* Timings could shift the shares, and a card would then own results that no kernel has written. */
    for (int i = 0; i < STEPS; i++)
        yoke_event_release(yoke_start(p, YOKE_LAUNCH(.kernel = "smooth", .global = {N}, .shares = (double[]){1, 1},
                                                     .share_count = 2, YOKE_ARGS(pair[i % 2], pair[1 - i % 2], N))));
    for (int i = 0; i < 2; i++) {
        assert_ok(yoke_array_read(pair[i], 0, N, memset(read, 0xFF, N * sizeof *read)));
        assert_memory_equal(read, written, N * sizeof *read);
    }
    yoke_close(c);
    free(written);
    free(read);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(extents_on_peers_keep_their_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
