/* The system's locks. All zeros is ready for use, and needs no clean-up. <windows.h> claims too many names to be
 * included everywhere, so the functions are in locks.c. */
#pragma once

#include <stdbool.h>

typedef struct os_word {
    void *state;
} os_mutex, os_condition, os_once;

void mutex_take(os_mutex *m);
void mutex_give(os_mutex *m);
void condition_wait(os_condition *c, os_mutex *m);
void condition_wake_all(os_condition *c);
void run_once(os_once *once, void (*function)(void));

/* For an atexit() handler. A DLL's runs after the other threads were ended, perhaps with the lock held. */
bool mutex_take_at_exit(os_mutex *m);
