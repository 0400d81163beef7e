#include "output.h"

#include <errno.h>
#include <stdlib.h>

#include "base/descriptor.h"
#include "base/thread.h"
#include "progress.h"

/* It has a folder of its own beside the target, so that removing that catches whatever its writer has made. */
typedef struct draft {
    char *target, *folder, *path;
} draft;

static monitor guard; /* of the drafts; held while they replace their targets */
static LIST(draft) drafts;
static char *temporary; /* the process's temporary folder */

/* A writer may add a file meanwhile, but not once the folder is gone. */
static void remove_for_good(const char *folder) {
    for (int tries = 0; folder && tries < 100 && facts_of_file(folder).kind; tries++) folder_remove(folder);
}

/* Nothing waits for the launch, whose chunk may never end. */
void stop_if_signalled(void) {
    if (!is_asked_to_stop()) return;
    progress_stop();
    lock(&guard);
    for (size_t i = 0; i < drafts.count; i++) remove_for_good(drafts.items[i].folder);
    remove_for_good(temporary);
    stop_as_asked();
}

/* As after a kernel's wild pointer on the CPU. */
static void on_crash(void) {
    progress_wipe();
    if (temporary) folder_remove_if_empty(temporary);
}

static void on_exiting(void) {
    stop_if_signalled();
    remove_for_good(temporary);
}

yoke_status guard_outputs(void) {
    if (atexit(on_exiting)) return fail_memory();
    lock(&guard);
    yoke_status status = watch_for_stops(stop_if_signalled, on_crash);
    if (!status && (temporary = folder_make_temporary())) set_temporary_folder(temporary);
    unlock(&guard);
    return status;
}

static yoke_status fail_write(const char *path, const char *reason) {
    return fail(YOKE_ERROR_FILE, "cannot write '%s': %s", path, reason);
}

/* A pipe or a terminal cannot be replaced. */
static bool is_stream(const char *path) { return facts_of_file(path).kind > PLAIN_FILE; }

static char *folder_of(const char *path) { return mem_format("%.*s.", (int)(base_name(path) - path), path); }

static uint64_t folder_identity(const char *path) {
    char *folder = folder_of(path);
    uint64_t identity = folder ? file_identity(folder) : 0;
    mem_free(folder);
    return identity;
}

bool is_same_target(const char *a, const char *b) {
    if (file_identity(a)) return !is_stream(a) && file_identity(a) == file_identity(b);
    return folder_identity(a) == folder_identity(b) && same_file_name(base_name(a), base_name(b));
}

yoke_status write_stream(const char *path, bool (*write)(FILE *file, void *content), void *content) {
    FILE *file = file_open_to_write(path);
    if (!file) return fail_write(path, reason_of(errno));
    yoke_status status = write(file, content) ? YOKE_OK : fail_write(path, reason_of(errno));
    return fclose(file) && !status ? fail_write(path, reason_of(errno)) : status;
}

yoke_status check_writable(const char *path) {
    file_kind kind = facts_of_file(path).kind;
    if (!kind && errno != ENOENT) return fail_write(path, reason_of(errno));
    if (kind == FOLDER || (kind && !is_writable(path))) return fail_write(path, "it is a folder or read-only");
    if (kind == PIPE_OR_DEVICE) return YOKE_OK;
    char *target = real_path(path), *folder = target ? folder_of(target) : NULL;
    mem_free(target);
    if (!folder) return YOKE_ERROR_MEMORY;
    bool has_folder = *base_name(path) && is_writable(folder);
    mem_free(folder);
    return has_folder ? YOKE_OK : fail_write(path, "its folder is missing or read-only");
}

/* The caller holds the guard. */
static yoke_status add_draft(const char *path) {
    if (!LIST_PUSH(drafts, (draft){0})) return YOKE_ERROR_MEMORY;
    draft *d = &drafts.items[drafts.count - 1];
    if (is_stream(path)) return YOKE_OK;
    if (!(d->target = real_path(path))) return YOKE_ERROR_MEMORY;
    char *folder = mem_format("%.*s.yoke-XXXXXX", (int)(base_name(d->target) - d->target), d->target);
    if (!folder) return YOKE_ERROR_MEMORY;
    if (!folder_make_unique(folder)) {
        yoke_status status = fail_write(path, reason_of(errno));
        mem_free(folder);
        return status;
    }
    d->path = mem_format("%s/draft", d->folder = folder);
    return d->path ? YOKE_OK : YOKE_ERROR_MEMORY;
}

static yoke_status write_draft(const output *o, const draft *d) {
    yoke_status status = o->write(d->path, o->content);
    const char *reason = strrchr(yoke_error(), ':'); /* the message names the draft */
    return status == YOKE_ERROR_FILE && reason ? fail_write(o->path, reason + 2) : status;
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
        if (!status && d->path && !file_rename(d->path, d->target))
            status = fail_write(outputs[i].path, reason_of(errno));
        remove_for_good(d->folder);
        mem_free(d->target);
        mem_free(d->folder);
        mem_free(d->path);
    }
    drafts.count = 0;
    unlock(&guard);
    return status;
}
