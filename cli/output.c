#include "output.h"

#include <errno.h>
#include <libgen.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/thread.h"
#include "progress.h"

/* It has a folder of its own beside the target, so that removing that catches whatever its writer has made. */
typedef struct draft {
    char *target, *folder, *path;
} draft;

static monitor guard; /* of the drafts; held while they replace their targets */
static LIST(draft) drafts;
static char *temporary; /* the process's $TMPDIR */
static atomic_int signalled;
static sem_t has_signal;

/* A writer may add a file meanwhile, but not once the folder is gone. */
static void remove_for_good(const char *folder) {
    for (int tries = 0; folder && tries < 100 && !access(folder, F_OK); tries++) folder_remove(folder);
}

/* Nothing waits for the launch, whose chunk may never end. Dying of the signal itself lets a shell's loop stop too. */
void stop_if_signalled(void) {
    if (!signalled) return;
    progress_stop();
    lock(&guard);
    for (size_t i = 0; i < drafts.count; i++) remove_for_good(drafts.items[i].folder);
    remove_for_good(temporary);
    signal(signalled, SIG_DFL);
    raise(signalled);
    _exit(128 + signalled); /* a container's first process survives that */
}

static void *watch(void *unused) {
    while (sem_wait(&has_signal)) continue;
    stop_if_signalled();
    return unused;
}

static void on_stop(int number) {
    int before = errno;
    signalled = number;
    sem_post(&has_signal);
    errno = before;
}

/* As after a kernel's wild pointer on the CPU. */
static void on_crash(int number) {
    progress_wipe();
    if (temporary) rmdir(temporary);
    signal(number, SIG_DFL);
    raise(number);
}

static void on_exiting(void) {
    stop_if_signalled();
    remove_for_good(temporary);
}

/* One that is ignored, as under nohup, stays so. */
static void handle(int number, void (*handler)(int)) {
    struct sigaction now;
    if (!sigaction(number, NULL, &now) && now.sa_handler == SIG_DFL)
        sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

yoke_status guard_outputs(void) {
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE}, crashes[] = {SIGSEGV, SIGBUS, SIGABRT};
    pthread_t watcher;
    if (sem_init(&has_signal, 0, 0) || atexit(on_exiting) || pthread_create(&watcher, NULL, watch, NULL))
        return fail_memory();
    pthread_detach(watcher);
    lock(&guard);
    for (size_t i = 0; i < COUNT_OF(stops); i++) handle(stops[i], on_stop);
    for (size_t i = 0; i < COUNT_OF(crashes); i++) handle(crashes[i], on_crash);
    handle(SIGXFSZ, SIG_IGN); /* so that the write fails instead */
    if ((temporary = folder_make_temporary())) setenv("TMPDIR", temporary, true);
    unlock(&guard);
    return YOKE_OK;
}

static yoke_status fail_write(const char *path, const char *reason) {
    return fail(YOKE_ERROR_FILE, "cannot write '%s': %s", path, reason);
}

/* A pipe or a terminal cannot be replaced. */
static bool is_stream(const char *path) {
    struct stat status;
    return !stat(path, &status) && !S_ISREG(status.st_mode);
}

/* A link's file is replaced, not the link. */
static char *target_of(const char *path) {
    char *real = realpath(path, NULL), *target = mem_format("%s", real ? real : path);
    free(real);
    return target;
}

static uint64_t folder_identity(const char *path, const char **name) {
    *name = base_name(path);
    char *folder = mem_format("%.*s.", (int)(*name - path), path);
    uint64_t identity = folder ? file_identity(folder) : 0;
    mem_free(folder);
    return identity;
}

bool is_same_target(const char *a, const char *b) {
    if (file_identity(a)) return !is_stream(a) && file_identity(a) == file_identity(b);
    return folder_identity(a, &a) == folder_identity(b, &b) && same_text(a, b);
}

yoke_status write_stream(const char *path, bool (*write)(FILE *file, void *content), void *content) {
    FILE *file = fopen(path, "we");
    if (!file) return fail_write(path, strerror(errno));
    yoke_status status = write(file, content) ? YOKE_OK : fail_write(path, strerror(errno));
    return fclose(file) && !status ? fail_write(path, strerror(errno)) : status;
}

yoke_status check_writable(const char *path) {
    if (!access(path, F_OK) && (!file_exists(path) || access(path, W_OK)))
        return fail_write(path, "it is a folder or read-only");
    if (is_stream(path)) return YOKE_OK;
    if (access(path, F_OK) && errno != ENOENT) return fail_write(path, strerror(errno));
    char *target = target_of(path);
    if (!target) return YOKE_ERROR_MEMORY;
    bool has_folder = *path && path[strlen(path) - 1] != '/' && !access(dirname(target), W_OK);
    mem_free(target);
    return has_folder ? YOKE_OK : fail_write(path, "its folder is missing or read-only");
}

/* The caller holds the guard. */
static yoke_status add_draft(const char *path) {
    if (!LIST_PUSH(drafts, (draft){0})) return YOKE_ERROR_MEMORY;
    draft *d = &drafts.items[drafts.count - 1];
    if (is_stream(path)) return YOKE_OK;
    if (!(d->target = target_of(path))) return YOKE_ERROR_MEMORY;
    const char *slash = strrchr(d->target, '/');
    char *folder = mem_format("%.*s.yoke-XXXXXX", slash ? (int)(slash + 1 - d->target) : 0, d->target);
    if (!folder) return YOKE_ERROR_MEMORY;
    if (!mkdtemp(folder)) {
        yoke_status status = fail_write(path, strerror(errno));
        mem_free(folder);
        return status;
    }
    d->path = mem_format("%s/draft", d->folder = folder);
    return d->path ? YOKE_OK : YOKE_ERROR_MEMORY;
}

static yoke_status write_draft(const output *o, const draft *d) {
    struct stat old;
    yoke_status status = o->write(d->path, o->content);
    const char *reason = strrchr(yoke_error(), ':'); /* the message names the draft */
    if (status) return status == YOKE_ERROR_FILE && reason ? fail_write(o->path, reason + 2) : status;
    if (!stat(d->target, &old)) chmod(d->path, old.st_mode & 0777);
    return YOKE_OK;
}

yoke_status write_outputs(const output *outputs, size_t count) {
    yoke_status status = YOKE_OK;
    lock(&guard);
    for (size_t i = 0; i < count && !status; i++) status = add_draft(outputs[i].path);
    unlock(&guard);
    for (size_t i = 0; i < count && !status; i++)
        if (drafts.items[i].path) status = write_draft(&outputs[i], &drafts.items[i]);
    for (size_t i = 0; i < count && !status; i++)
        if (!drafts.items[i].path) status = outputs[i].write(outputs[i].path, outputs[i].content);
    stop_if_signalled();
    lock(&guard);
    for (size_t i = 0; i < drafts.count; i++) {
        draft *d = &drafts.items[i];
        if (!status && d->path && rename(d->path, d->target)) status = fail_write(outputs[i].path, strerror(errno));
        remove_for_good(d->folder);
        mem_free(d->target);
        mem_free(d->folder);
        mem_free(d->path);
    }
    drafts.count = 0;
    unlock(&guard);
    return status;
}
