#include "base/thread.h"

#include <process.h>
#include <windows.h>

#include "base/alloc.h"
#include "base/os.h"
#include "host.h"

/* As on Linux. A program's own default is 1 MiB. */
enum { STACK_BYTES = 8 << 20 };

/* A condition's timeout ends at a tick of the system's clock. */
#define TICK_SECONDS 0.016

void await_change_for(monitor *m, double most_seconds) {
    if (most_seconds > TICK_SECONDS) {
        SleepConditionVariableSRW((CONDITION_VARIABLE *)&m->changed, (SRWLOCK *)&m->mutex,
                                  (DWORD)(1e3 * MIN(most_seconds, 3600)), 0);
        return;
    }
    mutex_give(&m->mutex);
    os_sleep(MIN(most_seconds, 500e-6));
    mutex_take(&m->mutex);
}

typedef struct start {
    void (*body)(void *user);
    void *user;
} start;

static unsigned begin(void *given) {
    start own = *(start *)given;
    mem_free(given);
    own.body(own.user);
    note_thread_end();
    return 0;
}

bool thread_start(void (*body)(void *user), void *user) {
    start *given = NEW(start, 1);
    if (!given) return false;
    *given = (start){body, user};
    watch_for_exit();
    uintptr_t thread = _beginthreadex(NULL, STACK_BYTES, begin, given, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!thread) return mem_free(given), false;
    CloseHandle((HANDLE)thread);
    return true;
}

typedef struct storage {
    char *bytes;
    size_t capacity;
} storage;

static void free_storage(void *own) {
    if (own) mem_free(((storage *)own)->bytes);
    mem_free(own);
}

static DWORD storage_key;
static void make_storage_key(void) { storage_key = FlsAlloc(free_storage); }

void *thread_storage(size_t bytes) {
    static os_once once;
    run_once(&once, make_storage_key);
    storage *own = FlsGetValue(storage_key);
    if (!own && (own = NEW(storage, 1)) && !FlsSetValue(storage_key, own)) return mem_free(own), fail_memory(), NULL;
    return own && mem_reserve(&own->bytes, &own->capacity, bytes, 1) ? own->bytes : NULL;
}

size_t default_stack_bytes(void) {
    const IMAGE_DOS_HEADER *program = (const IMAGE_DOS_HEADER *)GetModuleHandleW(NULL);
    return ((const IMAGE_NT_HEADERS *)((const char *)program + program->e_lfanew))->OptionalHeader.SizeOfStackReserve;
}

const void *thread_stack(size_t *bytes) {
    ULONG_PTR bottom, top;
    GetCurrentThreadStackLimits(&bottom, &top);
    *bytes = top - bottom;
    return (const void *)bottom;
}
