/* Kernels with goto split, and give what the host's compiler makes of the same text. */
#include "../support/support.h"

enum { N = 4096, GROUP = 32 };

#define SHAPE(name, ...)                                                                                               \
    static unsigned name(unsigned v) { __VA_ARGS__ }                                                                   \
    static const char name##_text[] = "unsigned " #name "(unsigned v) {" #__VA_ARGS__ "}";

// clang-format off
SHAPE(early, unsigned r = 0; if (v < 10) goto end; r = v * v; end: return r + 1;)
SHAPE(crossed, if (v & 1) goto one; if (v & 2) goto two; v += 5; one: v *= 3; if (v & 8) goto three; two: v ^= 9;
      three: return v;)
SHAPE(out_of_loops, for (unsigned i = 0; i < 5; i++) for (unsigned j = 0; j < i; j++) if ((v += j) % 7 == 0) goto out;
      v = ~v; out: return v;)
SHAPE(overlapping, unsigned n = 0; first: v += 3; second: v *= 5; if (n++ < 3 && v & 2) goto first;
      if (n++ < 9 && v & 4) goto second; return v + n;)
SHAPE(into_loop, unsigned i = v % 3; if (v & 4) goto inside; for (i = 0; i < 4; i++) { v *= 3; inside: v += i; }
      return v;)
SHAPE(between_arms, unsigned n = 0; if (v & 1) { yes: v += 7; } else { v /= 2; if (n++ < 1 && v & 1) goto yes; v--; }
      return v;)
SHAPE(into_switch, if (v & 8) goto inside; switch (v % 4) { case 0: v += 2; inside: v += 64; __attribute__((fallthrough));
      case 1: v *= 5; break; default: v = 1; } return v;)
SHAPE(unrolled, unsigned n = v % 5 + 1; switch (v % 2) { case 0: do { v += n; __attribute__((fallthrough));
      case 1: v *= 3; } while (--n); } return v;)
SHAPE(outlives, unsigned n = 0; again: if (n) goto past; unsigned kept = v * 3; past: v += kept;
      if (++n < 3) goto again; return v;)
// clang-format on

#define ROW(name)                                                                                                      \
    { #name, name##_text, name }

static void check_split(yoke_program *p, const int *x, int *y) {
    assert_ok(yoke_run(p, YOKE_LAUNCH(.kernel = "k", .global = {N}, .local = {GROUP}, .chunks = 8,
                                      YOKE_ARGS(yoke_host(x, N), yoke_host(y, N)))));
    assert_null(yoke_last_report()->why_whole);
    assert_string_equal(class_of("y"), "window");
}

static void every_shape_splits(void **context) {
    static const struct {
        const char *name, *text;
        unsigned (*on_host)(unsigned);
    } all[] = {ROW(early),        ROW(crossed),     ROW(out_of_loops), ROW(overlapping), ROW(into_loop),
               ROW(between_arms), ROW(into_switch), ROW(unrolled),     ROW(outlives)};
    int *x = patterned_ints(N), y[N];
    for (size_t s = 0; s < COUNT(all); s++) {
        char source[1024];
        snprintf(source, sizeof source,
                 "%s kernel void k(global const int *x, global int *y) { int i = get_global_id(0); y[i] = %s(x[i]); }",
                 all[s].text, all[s].name);
        check_split(compile_or_fail(*context, source, NULL), x, y);
        for (int i = 0; i < N; i++)
            if ((unsigned)y[i] != all[s].on_host((unsigned)x[i])) fail_msg("%s is wrong for %d", all[s].name, x[i]);
    }
    free(x);
}

static void a_loop_of_jumps_has_a_tight_footprint(void **unused) {
    (void)unused;
    yoke_context *context = open_or_fail("sim,sim");
    // clang-format off
    yoke_program *p = compile_or_fail(context, SOURCE(
        kernel void k(global const int *x, global int *y) {
            int i = get_global_id(0), j = 0, sum = 0;
        next:
            if (j == 3 || i + j >= get_global_size(0)) goto done;
            sum += x[i + j++];
            goto next;
        done:
            y[i] = sum;
        }), NULL);
    // clang-format on
    int *x = patterned_ints(N + 2), y[N];
    x[N] = x[N + 1] = 0;
    check_split(p, x, y);
    for (int i = 0; i < N; i++) assert_int_equal(y[i], x[i] + x[i + 1] + x[i + 2]);
    assert_in_range(bytes_up(), N * sizeof(int), N * sizeof(int) * 21 / 10);
    yoke_close(context);
    free(x);
}

/* Odd items go round once more before each barrier, and the two halves come back by different jumps. */
static void items_meet_at_a_barrier_whichever_way_they_came(void **context) {
    // clang-format off
    yoke_program *p = compile_or_fail(*context, SOURCE(
        int pass_round(local int *tile, int v) {
            int me = get_local_id(0), rounds = 0, turns = 0;
        again:
            if (me & 1 && ++turns & 1) goto again;
            tile[me] = v;
            barrier(CLK_LOCAL_MEM_FENCE);
            v += tile[(me + 1) % 32];
            barrier(CLK_LOCAL_MEM_FENCE);
            if (++rounds < 2 && me & 2) goto again;
            if (rounds < 2) goto again;
            return v;
        }
        kernel void k(global const int *x, global int *y) {
            local int tile[32];
            y[get_global_id(0)] = pass_round(tile, x[get_global_id(0)]);
        }), NULL);
    // clang-format on
    int *x = patterned_ints(N), y[N];
    check_split(p, x, y);
    for (int i = 0; i < N; i++) {
        const int *group = x + (i - i % GROUP);
        assert_int_equal(y[i], x[i] + 2 * group[(i + 1) % GROUP] + group[(i + 2) % GROUP]);
    }
    free(x);
}

static int open_cpu(void **context) { return !(*context = open_or_fail("cpu")); }

static int close_context(void **context) {
    yoke_close(*context);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_shape_splits),
                                       cmocka_unit_test(a_loop_of_jumps_has_a_tight_footprint),
                                       cmocka_unit_test(items_meet_at_a_barrier_whichever_way_they_came)};
    return cmocka_run_group_tests(tests, open_cpu, close_context);
}
