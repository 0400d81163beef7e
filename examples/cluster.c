/* Finds the longest Collatz chain below a limit, on every device of every rank. Start it with mpirun. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <yoke_mpi.h>

static const char source[] = "kernel void longest(global uint *most) {\n"
                             "    uint steps = 0;\n"
                             "    for (ulong n = get_global_id(0); n > 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;\n"
                             "    atomic_max(most, steps);\n"
                             "}\n";

int main(int argc, char **argv) {
    enum { LIMIT = 10000000 };
    uint32_t most = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    yoke_cluster *cluster = yoke_mpi_open(MPI_COMM_WORLD, NULL);
    yoke_program *program = yoke_mpi_compile(cluster, source, NULL);
    yoke_status status = yoke_mpi_run(
        cluster, program, YOKE_LAUNCH(.kernel = "longest", .global = {LIMIT}, YOKE_ARGS(yoke_host(&most, 1))));
    if (status) fprintf(stderr, "%s\n", yoke_error());

    const yoke_report *report = status ? NULL : yoke_last_report(); /* only the root has one */
    for (uint32_t d = 0; report && d < report->device_count; d++)
        printf("%5.1f%% on %s\n", 100.0 * (double)report->devices[d]->items / LIMIT, report->devices[d]->name);
    if (report) printf("The longest chain has %" PRIu32 " steps.\n", most);
    yoke_mpi_close(cluster);
    MPI_Finalize();
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
