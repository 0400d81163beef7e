/* The user's callbacks that a command waits for. One that blocks in a call to Yoke could be waiting for what its own
 * thread was doing. So before it blocks, that work goes to another thread, and with it all that the work holds. */
#pragma once

#include "base/pool.h"

typedef struct callback_scope {
    struct callback_scope *outer;
    void *command;                        /* that cannot end until the callback returns; or NULL */
    yoke_status (*hand_over)(void *user); /* NULL if the thread holds nothing */
    void *user;
    bool has_blocked; /* and so the work is no longer this thread's */
} callback_scope;

void callback_enter(callback_scope *scope);
void callback_leave(callback_scope *scope);
const callback_scope *current_callback(void); /* the innermost, or NULL */

/* Every call that may block makes this one first, with no lock held. Each blocked callback costs a thread, so past a
 * limit it is refused, unless it `must` go on. */
yoke_status before_blocking(bool must);
