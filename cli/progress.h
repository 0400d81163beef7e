/* A live bar on standard error, if that is a terminal. */
#pragma once

#include "private.h"

/* Has the launch, which will run that many times, draw the bar and keep its printf clear of it. */
void progress_attach(yoke_launch *launch, uint64_t repeats);

/* Takes the bar away for good. Any thread. */
void progress_stop(void);

/* The same for a signal handler, which cannot wait for another thread's drawing. */
void progress_wipe(void);
