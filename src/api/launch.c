/* The public calls that run, start and analyse launches. */
#include "api/check.h"
#include "api/event.h"
#include "base/sized.h"

yoke_status yoke_run(yoke_program *p, const yoke_launch *options) {
    launch *l = NULL;
    clear_report();
    TRY(check_launch(p, options, NULL, &l));
    if (l->options.verify && l->items) {
        yoke_status status = verify_launch(l);
        launch_release(l);
        return status;
    }
    command *c = launch_command(l);
    if (!c) return YOKE_ERROR_MEMORY;
    yoke_status status = run_and_report(c);
    command_release(c);
    return status;
}

yoke_event *yoke_start(yoke_program *p, const yoke_launch *options) {
    launch *l = NULL;
    return check_plain_launch(p, options, NULL, &l) ? NULL : start_with_event(launch_command(l));
}

static void store_range(uint64_t *out, byte_range in_region, const argument_view *view) {
    byte_range own = overlap_of(shifted(in_region, -view->offset), (byte_range){0, view->bytes});
    if (length_of(own)) out[0] = (uint64_t)own.start, out[1] = (uint64_t)own.end;
}

yoke_status yoke_launch_footprints(yoke_program *p, const yoke_launch *given, yoke_footprint *each) {
    yoke_launch options;
    launch *l = NULL;
    if (!given || !each)
        return fail(YOKE_ERROR_ARGUMENT, "the launch's description, or the room for its footprints, is NULL");
    TRY(copy_options(&options, sizeof options, given, "yoke_launch"));
    options.size = sizeof options;
    options.chunks |= !options.shares; /* which gets the footprints of these very scalars */
    TRY(check_plain_launch(p, &options, NULL, &l));
    memset(each, 0, options.arg_count * sizeof *each);
    for (uint32_t i = 0; l->analysis && i < options.arg_count; i++) {
        if (l->views[i].region < 0) continue;
        store_range(each[i].touched, l->analysis->hulls[l->views[i].region].touched, &l->views[i]);
        store_range(each[i].written, l->analysis->hulls[l->views[i].region].written, &l->views[i]);
    }
    launch_release(l);
    return YOKE_OK;
}
