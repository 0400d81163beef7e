/* yoke devices */
#include <stdio.h>

#include "command.h"

yoke_status list_devices(const command *c) {
    static const char *const kinds[] = {
        [YOKE_GPU] = "gpu", [YOKE_CPU] = "cpu", [YOKE_ACCELERATOR] = "accelerator", [YOKE_SIM] = "sim"};
    if (c->words.count)
        return fail(YOKE_ERROR_ARGUMENT, "'yoke devices' takes no '%s'. To try a selector, use --devices.",
                    c->words.items[0]);
    yoke_driver_notes(); /* first, so that the list is the drivers' own and not a remembered one */
    yoke_context *context = yoke_open(c->devices);
    if (!context) return yoke_error_status();
    for (uint32_t i = 0; i < yoke_device_count(context); i++) {
        const yoke_device_info *d = yoke_device_at(context, i);
        bool is_large = d->memory >= 1000000000;
        printf("%-9s %s\n          %s, %u units, %.1f %s%s%s\n          %s, %s\n", d->id, d->name, kinds[d->kind],
               d->units, (double)d->memory / (is_large ? 1e9 : 1e6), is_large ? "GB" : "MB", d->fp64 ? ", fp64" : "",
               d->shares_host_memory ? ", shares host memory" : "", d->vendor, d->driver);
    }
    if (*yoke_driver_notes()) printf("\n%s", yoke_driver_notes());
    yoke_close(context);
    return YOKE_OK;
}
