/* All that the cluster's code needs of a network, and all that libyoke_mpi needs of that code. Not installed, and not
 * versioned: the two libraries come from one build. */
#pragma once

#include "base/common.h"
#include "yoke.h"

/* `rows` runs of `length` bytes, of at most 1 GiB in all. Those between two ranks with one tag arrive in order. */
typedef struct packet {
    int peer, tag;
    bool is_sent; /* else received */
    char *start;
    int64_t length, rows, pitch;
    uint64_t request; /* the transport's own */
} packet;

/* Only the thread that is in a collective call uses it. A failure ends the job. */
typedef struct transport {
    int rank, size;
    const char *host;
    void (*start)(const struct transport *t, packet *p);
    bool (*is_done)(packet *p);
    void (*close)(struct transport *t);
    uint64_t network; /* the transport's own */
} transport;

typedef struct yoke_cluster yoke_cluster;

/* These are yoke_mpi.h's. Opening takes over the transport, also if it fails. */
YOKE_EXPORT yoke_cluster *yoke_private_cluster_open(transport t, const char *selector);
YOKE_EXPORT yoke_program *yoke_private_cluster_compile(yoke_cluster *c, const char *source, const char *path,
                                                       const yoke_compile_options *options);
YOKE_EXPORT yoke_status yoke_private_cluster_run(yoke_cluster *c, yoke_program *program, const yoke_launch *launch);
YOKE_EXPORT yoke_context *yoke_private_cluster_context(const yoke_cluster *c);
YOKE_EXPORT void yoke_private_cluster_close(yoke_cluster *c);
YOKE_EXPORT void yoke_private_refuse(const char *why);

/* In libyoke_mpi, for the command: starts MPI. Closing the transport finalises it. */
YOKE_EXPORT transport yoke_private_world(void);
