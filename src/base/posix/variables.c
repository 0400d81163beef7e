/* The host program may call setenv at any time, which frees what another thread is reading. So Yoke's own threads read
 * a copy. Copies last until the process exits, and are made only when something has changed. */
#include "base/posix/variables.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/callback.h"
#include "base/os.h"

typedef struct variables {
    struct variables *earlier;
    char *items[]; /* up to a NULL, and then their text */
} variables;

static variables *_Atomic latest;
static _Thread_local bool reads_copy;

void read_copied_variables(void) { reads_copy = true; }

char **variables_to_read(void) {
    variables *copy = reads_copy ? latest : NULL;
    return copy ? copy->items : environ;
}

static bool is_current(const variables *copy, char *const *now) {
    size_t i = 0;
    while (now[i] && copy->items[i] && same_text(now[i], copy->items[i])) i++;
    return !now[i] && !copy->items[i];
}

void os_copy_variables(void) {
    variables *earlier = latest;
    if (reads_copy && !current_callback()) return;
    char *const *now = environ ? environ : (char *[]){NULL}; /* after clearenv */
    if (earlier && is_current(earlier, now)) return;
    size_t count = 0, bytes = 0;
    while (now[count]) bytes += strlen(now[count++]) + 1;
    variables *copy = malloc(sizeof *copy + (count + 1) * sizeof *copy->items + bytes);
    if (!copy) return; /* the earlier one serves */
    char *text = (char *)(copy->items + count + 1);
    for (size_t i = 0; i < count; i++) text = stpcpy(copy->items[i] = text, now[i]) + 1;
    copy->items[count] = NULL;
    for (copy->earlier = earlier; !atomic_compare_exchange_weak(&latest, &copy->earlier, copy);) continue;
}

/* A set-user-ID program trusts none, as with secure_getenv. */
const char *os_variable(const char *name) {
    size_t length = strlen(name);
    for (char **own = getauxval(AT_SECURE) ? NULL : variables_to_read(); own && *own; own++)
        if (starts_with(*own, name) && (*own)[length] == '=') return (*own)[length + 1] ? *own + length + 1 : NULL;
    return NULL;
}
