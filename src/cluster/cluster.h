/* One launch across ranks. To the root, each other rank is a device, whose memory is that rank's own and whose kernels
 * are parts of the same launch on that rank's devices. */
#pragma once

#include "api/check.h"
#include "api/event.h"
#include "cluster/link.h"
#include "device/selector.h"

enum { MOST_QUEUES = 64 };

/* What the root tells a rank during a launch. */
typedef enum order_kind {
    ORDER_ALLOCATE, /* it replies with the address, or NULL */
    ORDER_RELEASE,
    ORDER_UPLOAD, /* the bytes follow */
    ORDER_DOWNLOAD,
    ORDER_FILL,
    ORDER_COPY,
    ORDER_RUN, /* each argument's address follows. A result comes later, with the queue's tag */
    ORDER_PRINTS,
    ORDER_END
} order_kind;

typedef struct order {
    order_kind kind;
    int queue;
    char *at, *from;
    int64_t length, rows, pitch;
    uint64_t pattern, pattern_bytes;
    chunk units;
    bool has_tables; /* its shared regions are there whole, and stay as they are */
} order;

typedef struct part_result {
    yoke_status status;
    size_t printed_bytes;
    char text[1024];
} part_result;

/* The root's view of another rank. It lives in the context, and so may outlast the cluster. */
typedef struct remote_rank {
    int rank;
    size_t device;   /* its index in the context */
    monitor monitor; /* held from an order to its reply */
    rank_link *link; /* during a launch; else NULL */
    const job *job;
    atomic_int queues;
} remote_rank;

struct yoke_cluster {
    rank_link link;
    yoke_context *context;
    uint64_t programs;    /* compiled so far */
    remote_rank *ranks;   /* on the root, from rank 1 */
    LIST(char *) buffers; /* on the others */
};

extern const backend remote_backend;

/* hosts.c: collective. Divides each host's cores and GPUs among its ranks, and leaves this rank's in the selection. */
yoke_status share_hosts(rank_link *l, selection *own);

/* serve.c: a rank's side of a launch. */
void describe_launch(parcel *out, const launch *l);
yoke_status serve_launch(yoke_cluster *c, yoke_program *p);
