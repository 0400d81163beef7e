/* Commands as the caller sees them: events and reports. */
#pragma once

#include "queue/command.h"

/* Takes over the command, which may be NULL after a failure. */
yoke_event *start_with_event(command *c);

/* Runs it, and makes it this thread's last report. */
yoke_status run_and_report(command *c);

/* report.c. The command has ended. */

/* What other ranks did of a cluster's launch. */
typedef struct far_report {
    const yoke_device_report *devices;
    uint32_t count;
    uint64_t dropped_prints;
} far_report;

yoke_device_report report_of(const command *c, uint32_t device); /* it points into the command */
void publish_report(const command *c, const far_report *far);    /* `far` may be NULL */
void publish_last_step(const command *c, const char *chains);    /* of a sequence */
void clear_report(void);
