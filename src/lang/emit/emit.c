#include "lang/deep.h"
#include "lang/emit/printer.h"

typedef struct printing {
    emitted (*print)(const emit_job *job);
    emit_job job;
    emitted result;
} printing;

static void run_job(void *user) {
    printing *p = user;
    p->result = p->print(&p->job);
}

emitted emit_with(emitted (*print)(const emit_job *job), emit_job job) {
    printing p = {print, .job = job};
    run_deep(job.arena, run_job, &p);
    return p.result;
}
