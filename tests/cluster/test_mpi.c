/* Runs on three ranks. A failed check ends the job, because the other ranks would wait. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke_mpi.h>

#define CHECK(holds)                                                                                                   \
    if (!(holds))                                                                                                      \
    fprintf(stderr, "rank %d, line %d: not so: %s\n%s\n", rank, __LINE__, #holds, yoke_error()),                       \
        MPI_Abort(MPI_COMM_WORLD, 1)
#define SAYS(part) strstr(yoke_error(), part)
#define OVER(name, ...) YOKE_LAUNCH(.kernel = (name), .global = {N}, __VA_ARGS__)

static const char source[] =
    "kernel void saxpy(int a, global const int *x, global int *y) { y[get_global_id(0)] += a * x[get_global_id(0)]; }\n"
    "kernel void column(global int *m) { for (int r = 0; r < 4; r++) m[r * get_global_size(0) + get_global_id(0)] += "
    "r; }\n"
    "kernel void scatter(global const int *x, global int *y, global int *sum) {\n"
    "    y[x[get_global_id(0)] * 7 % get_global_size(0)] += 1;\n"
    "    atomic_add(sum, 2);\n"
    "}\n"
    "kernel void gather(global const int *x, global const int *table, global int *y) {\n"
    "    y[get_global_id(0)] = table[x[get_global_id(0)]];\n"
    "}\n"
    "kernel void tile(global const int *x, global int *y) {\n"
    "    size_t at = get_global_id(1) * 200 + get_global_id(0);\n"
    "    y[at] += x[at - 200] + get_global_offset(1);\n"
    "}\n"
    "kernel void ticket(global int *next, global int *y) { y[atomic_inc(next)] = 5; }\n"
    "kernel void say(void) { printf(\"%d\", (int)get_global_id(0)); }\n"
    "kernel void chatter(void) { for (int i = 0; i < 2200000; i++) printf(\"\"); }\n"
    "kernel void ends(global const char *big, ulong each, global int *y) {\n"
    "    y[get_global_id(0)] = big[get_global_id(0) * each] + big[get_global_id(0) * each + each - 1];\n"
    "}\n";

enum { N = 60000 };
static int rank, x[N], y[4 * N];
static yoke_cluster *cluster;
static yoke_program *program;

static void open_with(const char *on_root, const char *on_first, const char *on_second) {
    yoke_mpi_close(cluster);
    cluster = yoke_mpi_open(MPI_COMM_WORLD, (const char *[]){on_root, on_first, on_second}[rank]);
    CHECK((program = yoke_mpi_compile(cluster, rank == 1 ? NULL : source, NULL)));
    for (int i = 0; i < N; i++) x[i] = i;
    memset(y, 0, sizeof y);
}

static void only_footprints_cross_and_every_device_is_listed(void) {
    open_with("cpu", "sim,sim", "cpu");
    CHECK(!yoke_mpi_run(cluster, program,
                        rank ? NULL : OVER("saxpy", .chunks = 6, YOKE_ARGS(3, yoke_host(x, N), yoke_host(y, N)))));
    const yoke_report *r = yoke_last_report();
    CHECK(!r == !!rank);
    for (int i = 0; r && i < N; i++) CHECK(y[i] == 3 * i);
    CHECK(!r || (r->device_count == 4 && r->rank_count == 2 && !strcmp(r->devices[2]->name, "rank 1: sim 1") &&
                 r->devices[3]->rank == 2));
    CHECK(!r || (r->devices[1]->items + r->devices[2]->items == N / 3 && r->ranks[0]->bytes_up == 8 * N / 3 &&
                 r->ranks[0]->bytes_down == 4 * N / 3));
}

static void keep_text(void *user, const char *text, uint64_t length) { strncat(user, text, length); }

static void every_class_and_printf_work(void) {
    int sum = 1;
    char text[16] = "";
    open_with("sim", "sim,cpu", "sim,sim");
    CHECK(!yoke_mpi_run(cluster, program, OVER("column", .chunks = 7, YOKE_ARGS(yoke_host(y, 4UL * N)))));
    CHECK(!yoke_mpi_run(cluster, program,
                        OVER("scatter", .chunks = 7, YOKE_ARGS(yoke_host(x, N), yoke_host(y, N), yoke_host(&sum, 1)))));
    for (int i = 0; !rank && i < 4 * N; i++) CHECK(y[i] == (i < N ? 1 : i / N) && sum == 2 * N + 1);
    CHECK(!yoke_mpi_run(cluster, program, OVER("ticket", YOKE_ARGS(yoke_host(x, 1), yoke_host(y, N)))));
    CHECK(rank || (*x == N && y[N - 1] == 5 && strstr(yoke_last_report()->ranks[0]->why_idle, "stays on the root")));
    CHECK(!yoke_mpi_run(cluster, program,
                        YOKE_LAUNCH(.kernel = "say", .global = {3}, .chunks = 3, .print = keep_text, .user = text)));
    CHECK(rank || (strlen(text) == 3 && strchr(text, '0') && strchr(text, '1') && strchr(text, '2')));
    CHECK(!yoke_mpi_run(cluster, program, YOKE_LAUNCH(.kernel = "chatter", .global = {1}, .devices = "rank:2")));
    CHECK(rank || (yoke_last_report()->warning && strstr(yoke_last_report()->warning, "found their buffer full")));
    CHECK(!YOKE_RUN(program, "column", N, yoke_host(y, 4UL * N)) &&
          y[3L * N] == (rank ? 3 : 6)); /* on its own devices */
}

static void ranges_with_offsets_and_aliased_or_kept_arrays_work(void) {
    const uint64_t side = 200;
    open_with("sim", "sim,cpu", "cpu");
    CHECK(!yoke_mpi_run(cluster, program, OVER("saxpy", .chunks = 5, YOKE_ARGS(2, yoke_host(x, N), yoke_host(x, N)))));
    yoke_array *kept = yoke_array_adopt(yoke_mpi_context(cluster), y, N, YOKE_I32, sizeof *y);
    for (uint64_t height = 0; height < side; height += side - 3)
        CHECK(!yoke_mpi_run(cluster, program,
                            YOKE_LAUNCH(.dimensions = 2, .kernel = "tile", .global = {side - 1, height},
                                        .offset = {1, 3}, .chunks = 5, YOKE_ARGS(yoke_host(x, N), yoke_kept(kept)))));
    CHECK(!yoke_array_release(kept));
    for (int i = 0; !rank && i < 200 * 200; i++) CHECK(y[i] == (i % 200 && i >= 3 * 200 ? 3 * (i - 200) + 3 : 0));
}

/* The other ranks have only the text that the root's first device reads. */
static void another_devices_program_stays_on_the_root(void) {
    yoke_context *opencl = yoke_open("opencl");
    yoke_close(opencl);
    if (!opencl) return (void)puts("skipped: it needs an OpenCL driver");
    open_with("cpu,opencl", "cpu", "cpu");
    yoke_program *two = yoke_mpi_compile(cluster,
                                         "#ifdef cl_khr_3d_image_writes\nkernel void own(global int *y) { *y = "
                                         "__builtin_popcount(127); }\n#endif\nkernel void k() {}",
                                         NULL);
    CHECK(!yoke_mpi_run(cluster, two,
                        YOKE_LAUNCH(.kernel = "own", .global = {1}, .devices = "opencl", YOKE_ARGS(yoke_host(y, 1)))));
    CHECK(*y == (rank ? 0 : 7));
}

static void a_table_goes_to_a_ranks_device_once_a_launch(void) {
    int *table = y + N;
    open_with("cpu", "sim", "cpu");
    for (int round = 1; round < 3; round++) {
        for (int i = 0; i < N; i++) table[i] = round * i;
        CHECK(!yoke_mpi_run(
            cluster, program,
            OVER("gather", .chunks = 12, YOKE_ARGS(yoke_host(x, N), yoke_host(table, N), yoke_host(y, N)))));
        CHECK(rank ||
              (!memcmp(y, table, sizeof x) && yoke_last_report()->devices[1]->bytes_up == sizeof x + sizeof x / 3));
    }
}

static void lost_devices_are_survived(void) {
    open_with("sim", "sim:lose=2,sim", "sim:lose=2");
    for (int round = 0; round < 2; round++) {
        CHECK(!yoke_mpi_run(cluster, program,
                            OVER("saxpy", .chunks = 30, YOKE_ARGS(1, yoke_host(x, N), yoke_host(y, N)))));
        CHECK(rank || round || (yoke_last_report()->devices[3]->lost && yoke_last_report()->ranks[0]->items >= N / 3));
    }
    for (int i = 0; !rank && i < N; i++) CHECK(y[i] == 2 * i);
}

static void a_message_may_pass_two_gibibytes(void) {
    const uint64_t each = (2UL << 30) + 8;
    char *big = rank ? NULL : calloc(2, each);
    open_with("cpu", "cpu", "cpu");
    if (big) big[0] = 1, big[each - 1] = 2, big[2 * each - 1] = 7;
    CHECK(!yoke_mpi_run(cluster, program,
                        YOKE_LAUNCH(.kernel = "ends", .global = {2}, .shares = (double[]){1, 1, 0}, .share_count = 3,
                                    YOKE_ARGS(yoke_host(big, 2 * each), each, yoke_host(y, 2)),
                                    YOKE_DECLARATIONS(YOKE_DECLARE("big", .per_item = each)))));
    CHECK(rank || (y[0] == 3 && y[1] == 7 && yoke_last_report()->ranks[0]->bytes_up >= each));
    free(big);
}

static void an_error_on_one_rank_returns_on_all(void) {
    CHECK(!yoke_mpi_open(MPI_COMM_WORLD, rank == 2 ? "no such card" : "cpu") && SAYS("no device matches") &&
          SAYS("(on rank 2)"));
    CHECK(!yoke_mpi_open(MPI_COMM_NULL, NULL) && SAYS("ordinary communicator"));
    open_with("cpu", "cpu", "cpu");
    CHECK(!yoke_mpi_compile(cluster, rank ? NULL : "kernel void k() { y; }", NULL) && SAYS("'y' is not declared"));
    CHECK(!yoke_mpi_compile(cluster, rank == 1 ? "kernel void k() {}" : source, NULL) &&
          SAYS("differ from the root's\n(on rank 1)"));
    CHECK(yoke_mpi_run(cluster, program, OVER("saxpy", YOKE_ARGS(1, yoke_host(x, N), yoke_host(y, 5)))) ==
              YOKE_ERROR_BOUNDS &&
          SAYS("holds 5"));
    yoke_program *other = yoke_mpi_compile(cluster, source, NULL);
    CHECK(yoke_mpi_run(cluster, rank == 2 ? other : program, OVER("column", YOKE_ARGS(yoke_host(y, 4UL * N)))) &&
          SAYS("not the one"));
    CHECK(!yoke_mpi_run(cluster, other, OVER("column", YOKE_ARGS(yoke_host(y, 4UL * N)))) && y[N] == !rank);
}

static void ranks_on_one_host_divide_its_cores(void) {
    yoke_context *alone = yoke_open("cpu");
    int cores = (int)yoke_device_at(alone, 0)->units, own = (int)yoke_device_at(yoke_mpi_context(cluster), 0)->units,
        all = 0;
    MPI_Allreduce(&own, &all, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK(all == (cores < 3 ? 3 : cores));
    yoke_close(alone);
}

static void a_pool_uses_only_its_own_rank(void) {
    yoke_context *own = yoke_mpi_context(cluster);
    yoke_pool *pool = yoke_pool_create(own, NULL, 0);
    y[N] = 0;
    CHECK(!yoke_pool_submit(pool, program, OVER("column", YOKE_ARGS(yoke_host(y, 4UL * N))),
                            YOKE_TASK(.on_every_device = 1)));
    CHECK(!yoke_pool_release(pool) && y[N] == 1);
}

static void any_communicator_serves(void) {
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, -rank, &half);
    yoke_cluster *own = yoke_mpi_open(half, rank ? "sim" : ""); /* the root is alone, and takes the default */
    y[N] = 0;
    CHECK(!yoke_mpi_run(own, yoke_mpi_compile(own, source, NULL),
                        OVER("column", .chunks = 2, YOKE_ARGS(yoke_host(y, 4UL * N)))));
    CHECK(y[N] == (rank != 1));
    yoke_mpi_close(own);
    MPI_Comm_free(&half);
}

int main(int argc, char **argv) {
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    only_footprints_cross_and_every_device_is_listed();
    every_class_and_printf_work();
    ranges_with_offsets_and_aliased_or_kept_arrays_work();
    another_devices_program_stays_on_the_root();
    a_table_goes_to_a_ranks_device_once_a_launch();
    lost_devices_are_survived();
    a_message_may_pass_two_gibibytes();
    an_error_on_one_rank_returns_on_all();
    ranks_on_one_host_divide_its_cores();
    a_pool_uses_only_its_own_rank();
    any_communicator_serves();
    yoke_mpi_close(cluster);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
