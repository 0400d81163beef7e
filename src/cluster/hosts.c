/* Ranks on one host share its cores and GPUs. Each tells the root what it has found, and hears what it may keep. */
#include "cluster/cluster.h"

#include "base/os.h"

/* Equal claims are to the same hardware. A CPU is the cores that the rank is bound to, and a `sim` is nobody else's. */
typedef struct claim {
    digest hardware;
    bool is_cpu, is_private;
    uint32_t turn, sharers; /* the root's answer: this rank's place among those that claim it */
    uint32_t on_host;       /* and how many GPUs of the host come before it */
} claim;

typedef struct claims {
    digest host;
    size_t count;
    claim items[MOST_DEVICES];
} claims;

static void list_claims(const rank_link *l, const selection *own, claims *out) {
    *out = (claims){digest_text((digest){0}, l->transport.host), own->count, .items = {{.turn = 0}}};
    for (size_t i = 0; i < own->count; i++) {
        const device_spec *spec = &own->items[i];
        claim *c = &out->items[i];
        c->is_cpu = spec->info.kind == YOKE_CPU;
        c->is_private = spec->real || spec->is_part || (c->is_cpu && spec->info.units != os_cores());
        if (!c->is_private)
            c->hardware = digest_add(digest_text(out->host, spec->hardware), &(uint64_t){c->is_cpu ? os_affinity() : 0},
                                     sizeof(uint64_t));
    }
}

static void answer(claim *c, const claims *all, int ranks, int own) {
    c->sharers = c->is_private;
    for (int rank = 0; rank < ranks && !c->is_private; rank++) {
        uint32_t gpus = 0;
        const claim *other = all[rank].items, *end = other + all[rank].count;
        for (; other < end && !digest_equal(other->hardware, c->hardware); other++)
            gpus += !other->is_cpu && !other->is_private;
        if (other == end) continue;
        if (!c->sharers++) c->on_host = gpus;
        c->turn += rank < own;
    }
}

/* GPUs are dealt in turn. A rank that would be left with nothing shares one. */
static void keep_own(selection *own, const claims *answers) {
    size_t kept = 0;
    for (size_t i = 0; i < own->count; i++) {
        const claim *c = &answers->items[i];
        device_spec spec = own->items[i];
        uint32_t sharers = MAX(c->sharers, 1);
        if (c->is_cpu && spec.needs_lowering)
            spec.items_at_once = spec.info.units = MAX((spec.info.units + sharers - 1 - c->turn) / sharers, 1);
        if (c->is_cpu || c->on_host % sharers == c->turn) own->items[kept++] = spec;
    }
    if (!kept) own->items[kept++] = own->items[answers->items->turn % own->count];
    own->count = kept;
}

yoke_status share_hosts(rank_link *l, selection *own) {
    int ranks = l->transport.rank ? 1 : l->transport.size;
    claims *all = NEW(claims, ranks);
    yoke_status status = agree(l, all ? YOKE_OK : YOKE_ERROR_MEMORY);
    if (status || !all) return mem_free(all), status;
    list_claims(l, own, all);
    if (l->transport.rank) {
        link_send(l, 0, TAG_REPLY, all, sizeof *all);
        link_receive(l, 0, TAG_COMMAND, all, sizeof *all);
    }
    for (int rank = 1; rank < ranks; rank++) link_receive(l, rank, TAG_REPLY, &all[rank], sizeof *all);
    for (int rank = 0; rank < ranks && !l->transport.rank; rank++) {
        for (size_t i = 0; i < all[rank].count; i++) answer(&all[rank].items[i], all, ranks, rank);
        if (rank) link_send(l, rank, TAG_COMMAND, &all[rank], sizeof *all);
    }
    keep_own(own, all);
    mem_free(all);
    return YOKE_OK;
}
