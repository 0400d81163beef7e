#include "flow/whole.h"

#include "base/callback.h"
#include "base/os.h"

yoke_status check_whole(const launch *l, const char *owner) {
    if (!l->options.chunks && !l->options.shares) return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT, "a %s's launch runs whole on one device, so it takes no chunks or shares", owner);
}

bool can_run_on(const launch *l, uint32_t index) {
    return launch_may_use(l, index) && !l->program->context->devices[index].spec.is_remote &&
           program_may_build(l->program, index) && !check_device(l, index);
}

uint32_t device_that_ran(const command *c) {
    const device_outcome *all = c->job.outcome.devices;
    uint32_t most = c->job.launch->first_choice;
    for (uint32_t i = 0; i < c->job.context->device_count; i++)
        if (all[i].items > all[most].items) most = i;
    return most;
}

yoke_status check_may_wait(const void *flow, const char *owner) {
    TRY(os_enter());
    for (const callback_scope *s = current_callback(); s; s = s->outer)
        if (((const command *)s->command)->flow == flow)
            return fail(YOKE_ERROR_ARGUMENT, "a launch's callback cannot wait for the %s that the launch belongs to",
                        owner);
    return before_blocking(false);
}
