/* One launch across the ranks of an MPI communicator (docs/cluster.md). Link with libyoke_mpi.
 *
 * Every function but yoke_mpi_context() is collective: all ranks call it, in the same order, and all get the same
 * status and message. Yoke calls MPI only on the calling thread, so MPI_THREAD_FUNNELED is enough. Rank 0 is the root.
 */
#ifndef YOKE_MPI_H
#define YOKE_MPI_H

#include <mpi.h>

#include "yoke.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct yoke_cluster yoke_cluster;

/* Each rank gives a selector for its own devices, as to yoke_open(). Ranks on one host divide its cores and GPUs. */
YOKE_EXPORT yoke_cluster *yoke_mpi_open(MPI_Comm ranks, const char *selector);

/* Builds the root's source on every rank. The others may give NULL, and else must give the same. */
YOKE_EXPORT yoke_program *yoke_mpi_compile(yoke_cluster *cluster, const char *source,
                                           const yoke_compile_options *options);

/* The same for a file, which only the root reads. */
YOKE_EXPORT yoke_program *yoke_mpi_compile_file(yoke_cluster *cluster, const char *path,
                                                const yoke_compile_options *options);

/* Runs the root's launch on the root's arrays, and blocks. The other ranks' descriptions are not read, and may be NULL.
 * NULL on the root fails the call everywhere, with the root's latest failure. Only the root gets a report. */
YOKE_EXPORT yoke_status yoke_mpi_run(yoke_cluster *cluster, yoke_program *program, const yoke_launch *launch);

/* This rank's devices, for work of its own. On the root, one for each other rank follows them. Do not close it. */
YOKE_EXPORT yoke_context *yoke_mpi_context(const yoke_cluster *cluster);

/* Before MPI_Finalize(). It releases the cluster's programs. NULL is fine. */
YOKE_EXPORT void yoke_mpi_close(yoke_cluster *cluster);

#ifdef __cplusplus
}
#endif

#endif
