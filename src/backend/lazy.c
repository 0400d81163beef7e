#include "backend/lazy.h"

typedef struct lazy_module {
    const lazy_kind *kind;
    driver *driver;
    build_input input;
    monitor monitor;
    lazy_kernel *kernels;
} lazy_module;

yoke_status lazy_build(const lazy_kind *kind, driver *d, const build_input *input, module **out) {
    lazy_module *m = NEW(lazy_module, 1);
    if (!m) return YOKE_ERROR_MEMORY;
    *m = (lazy_module){.kind = kind, .driver = d, .input = *input};
    *out = (module *)m;
    return YOKE_OK;
}

void lazy_release(module *base) {
    lazy_module *m = (lazy_module *)base;
    for (lazy_kernel *k = m->kernels, *next; k; k = next) {
        next = k->next;
        m->kind->release(m->driver, k);
        failure_clear(&k->failure);
        mem_free(k);
    }
    mem_free(m);
}

static lazy_kernel *entry_for(lazy_module *m, const char *name) {
    lock(&m->monitor);
    lazy_kernel *k = m->kernels;
    while (k && !same_text(k->name, name)) k = k->next;
    if (!k && (k = mem_zeroed(1, m->kind->kernel_bytes + strlen(name) + 1))) {
        k->name = memcpy((char *)k + m->kind->kernel_bytes, name, strlen(name) + 1);
        k->monitor.rank = RANK_BACKEND;
        k->next = m->kernels;
        m->kernels = k;
    }
    unlock(&m->monitor);
    return k;
}

yoke_status lazy_find(module *base, const char *name, lazy_kernel **out) {
    lazy_module *m = (lazy_module *)base;
    lazy_kernel *k = *out = entry_for(m, name);
    if (!k) return YOKE_ERROR_MEMORY;
    if (k->is_ready) return YOKE_OK;
    lock(&k->monitor);
    yoke_status status =
        k->is_ready || k->failure.status ? failure_raise(&k->failure) : m->kind->compile(m->driver, &m->input, k);
    if (status && status != YOKE_ERROR_MEMORY) failure_keep(&k->failure); /* that one may pass */
    k->is_ready = !status;
    unlock(&k->monitor);
    return status;
}
