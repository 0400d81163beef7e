#include "locks.h"

#include <windows.h>

void mutex_take(os_mutex *m) { AcquireSRWLockExclusive((SRWLOCK *)m); }
void mutex_give(os_mutex *m) { ReleaseSRWLockExclusive((SRWLOCK *)m); }
bool mutex_take_at_exit(os_mutex *m) { return TryAcquireSRWLockExclusive((SRWLOCK *)m); }

void condition_wait(os_condition *c, os_mutex *m) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)c, (SRWLOCK *)m, INFINITE, 0);
}

void condition_wake_all(os_condition *c) { WakeAllConditionVariable((CONDITION_VARIABLE *)c); }

void run_once(os_once *once, void (*function)(void)) {
    BOOL is_first;
    if (!InitOnceBeginInitialize((INIT_ONCE *)once, 0, &is_first, NULL) || !is_first) return;
    function();
    InitOnceComplete((INIT_ONCE *)once, 0, NULL);
}
