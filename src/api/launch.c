/* The public calls that run and start launches. */
#include "api/check.h"
#include "api/event.h"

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
