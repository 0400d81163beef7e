/* libyoke_mpi: the cluster's transport, on MPI. */
#include "yoke_mpi.h"

#include "cluster/transport.h"

_Static_assert(sizeof(MPI_Comm) <= sizeof(uint64_t) && sizeof(MPI_Request) <= sizeof(uint64_t),
               "MPI's handles must fit");

static MPI_Comm network_of(const transport *t) {
    MPI_Comm network;
    memcpy(&network, &t->network, sizeof(MPI_Comm));
    return network;
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): is_done() completes the request
static void start(const transport *t, packet *p) {
    MPI_Request request;
    MPI_Datatype rows;
    MPI_Type_create_hvector((int)p->rows, (int)p->length, p->pitch, MPI_BYTE, &rows);
    MPI_Type_commit(&rows);
    if (p->is_sent)
        MPI_Isend(p->start, 1, rows, p->peer, p->tag, network_of(t), &request);
    else
        MPI_Irecv(p->start, 1, rows, p->peer, p->tag, network_of(t), &request);
    MPI_Type_free(&rows);
    memcpy(&p->request, &request, sizeof(MPI_Request));
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

static bool is_done(packet *p) {
    MPI_Request request;
    int has_ended;
    memcpy(&request, &p->request, sizeof(MPI_Request));
    MPI_Test(&request, &has_ended, MPI_STATUS_IGNORE);
    return has_ended;
}

static void close_network(transport *t) { MPI_Comm_free((MPI_Comm[]){network_of(t)}); }

/* With a communicator of its own, Yoke's messages never meet the caller's. */
static transport transport_over(MPI_Comm ranks) {
    static _Thread_local char host[MPI_MAX_PROCESSOR_NAME];
    transport t = {.host = host, .start = start, .is_done = is_done, .close = close_network};
    MPI_Comm own;
    MPI_Comm_dup(ranks, &own);
    MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(own, &t.rank);
    MPI_Comm_size(own, &t.size);
    MPI_Get_processor_name(host, &(int){0});
    memcpy(&t.network, &own, sizeof(MPI_Comm));
    return t;
}

static void close_world(transport *t) {
    close_network(t);
    MPI_Finalize();
}

transport yoke_private_world(void) {
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    transport t = transport_over(MPI_COMM_WORLD);
    t.close = close_world;
    return t;
}

yoke_cluster *yoke_mpi_open(MPI_Comm ranks, const char *selector) {
    int has_started, has_ended, is_between = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (!has_started || has_ended) return yoke_private_refuse("MPI is not running. Call MPI_Init() first."), NULL;
    if (ranks != MPI_COMM_NULL) MPI_Comm_test_inter(ranks, &is_between);
    if (ranks == MPI_COMM_NULL || is_between)
        return yoke_private_refuse("a cluster needs an ordinary communicator, such as MPI_COMM_WORLD"), NULL;
    return yoke_private_cluster_open(transport_over(ranks), selector);
}

yoke_program *yoke_mpi_compile(yoke_cluster *c, const char *source, const yoke_compile_options *options) {
    return yoke_private_cluster_compile(c, source, NULL, options);
}

yoke_program *yoke_mpi_compile_file(yoke_cluster *c, const char *path, const yoke_compile_options *options) {
    return yoke_private_cluster_compile(c, NULL, path, options);
}

yoke_status yoke_mpi_run(yoke_cluster *c, yoke_program *p, const yoke_launch *launch) {
    return yoke_private_cluster_run(c, p, launch);
}
yoke_context *yoke_mpi_context(const yoke_cluster *c) { return yoke_private_cluster_context(c); }
void yoke_mpi_close(yoke_cluster *c) { yoke_private_cluster_close(c); }
