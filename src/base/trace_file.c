#include "base/trace_file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/descriptor.h"
#include "base/file.h"
#include "base/json.h"
#include "base/os.h"

static const char head[] = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", tail[] = "\n]}\n";

static json_functions json;

static struct {
    descriptor handle;
    int error;
    int64_t written, committed; /* without the tail */
    bool has_events;
    size_t used;
    char text[64 * KIB];
} file;

static yoke_status fail_trace(const char *path, int error) {
    return fail(YOKE_ERROR_FILE, "cannot write the trace '%s': %s", path,
                error == ESPIPE || error == ENXIO ? "it must be a file, not a pipe or a terminal" : reason_of(error));
}

static void write_at(int64_t at, const char *bytes, size_t size) {
    if (!file.error && !descriptor_write(file.handle, at, bytes, size)) file.error = errno;
}

static void write_text(void) {
    write_at(file.written, file.text, file.used);
    file.written += (int64_t)file.used;
    file.used = 0;
}

void trace_file_roll_back(void) {
    if (file.committed && descriptor_resize(file.handle, file.committed + (int64_t)strlen(tail)))
        descriptor_write(file.handle, file.committed, tail, strlen(tail));
}

void trace_file_commit(void) {
    write_text();
    write_at(file.written, tail, strlen(tail));
    if (file.error) return trace_file_roll_back();
    file.committed = file.written;
}

static void append(json_t *event) {
    enum { LONGEST_EVENT = 2 * KIB };
    if (sizeof file.text - file.used < LONGEST_EVENT + 2) write_text();
    char *at = file.text + file.used;
    size_t size = event ? json.dump(event, at + 2, LONGEST_EVENT, JSON_COMPACT | JSON_REAL_PRECISION(15)) : 0;
    if (event) json.release(event);
    if (!size || size > LONGEST_EVENT) return;
    at[0] = file.has_events ? ',' : ' ';
    at[1] = '\n';
    file.used += size + 2;
    file.has_events = true;
}

/* A name need not be UTF-8, but JSON must be. */
static json_t *text(const char *bytes) {
    char plain[256];
    json_t *value = json.pack("s", bytes);
    if (value) return value;
    os_format(plain, sizeof plain, "%s", bytes);
    for (char *c = plain; *c; c++)
        if (*c & 0x80) *c = '?';
    return json.pack("s", plain);
}

void trace_file_name(uint32_t group, uint32_t track, uint32_t order, const char *name) {
    static const char format[] = "{ss ss si si s{so}}";
    append(json.pack(format, "ph", "M", "name", track ? "thread_name" : "process_name", "pid", (int)group, "tid",
                     (int)track, "args", "name", text(name)));
    append(json.pack(format, "ph", "M", "name", track ? "thread_sort_index" : "process_sort_index", "pid", (int)group,
                     "tid", (int)track, "args", "sort_index", json.pack("i", (int)order)));
}

void trace_file_add(const trace_event *e) {
    json_t *args = e->unit ? json.pack("{sI}", e->unit, (json_int_t)e->amount) : json.pack("{}");
    append(json.pack("{ss so ss si si sf sf so}", "ph", "X", "name", text(e->name), "cat", e->category, "pid",
                     (int)e->group, "tid", (int)e->track, "ts", (double)e->start / 1e3, "dur", (double)e->length / 1e3,
                     "args", args));
}

static char *with_tag(const char *path, const char *tag, long number) {
    size_t stem = strlen(path) - (strlen(path) > 5 && same_text(path + strlen(path) - 5, ".json") ? 5 : 0);
    return mem_format("%.*s.%s%ld%s", (int)stem, path, tag, number, path + stem);
}

char *trace_path_of_rank(const char *path) {
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
    const char *given = NULL;
    for (size_t i = 0; i < COUNT_OF(names) && !given; i++) given = os_variable(names[i]);
    long rank = given ? strtol(given, NULL, 10) : 0;
    return rank > 0 && !starts_with(path, "/dev/") ? with_tag(path, "rank", rank) : mem_format("%s", path);
}

static yoke_status open_named(const char *path, bool may_be_taken) {
    file.handle = descriptor_open(path, OPEN_TO_UPDATE);
    if (file.handle < 0) return fail_trace(path, errno);
    if (!may_be_taken || starts_with(path, "/dev/") || descriptor_claim(file.handle)) {
        descriptor_resize(file.handle, 0); /* where it cannot, the first write says why */
        return YOKE_OK;
    }
    descriptor_close(file.handle); /* another process is writing there */
    char *own = with_tag(path, "pid", getpid());
    yoke_status status = own ? open_named(own, false) : YOKE_ERROR_MEMORY;
    mem_free(own);
    return status;
}

static yoke_status open_unnamed(void) {
    file.handle = descriptor_open_unnamed();
    return file.handle < 0 ? fail_trace(temporary_folder(), errno) : YOKE_OK;
}

yoke_status trace_file_open(const char *path) {
    TRY(json_find(&json));
    TRY(path ? open_named(path, true) : open_unnamed());
    file.error = 0;
    file.written = 0;
    memcpy(file.text, head, file.used = strlen(head));
    trace_file_commit();
    if (!file.error) return YOKE_OK;
    descriptor_close(file.handle);
    return fail_trace(path ? path : temporary_folder(), file.error);
}

/* Returns an error's number, or 0. */
static int copy_to(descriptor out) {
    for (int64_t at = 0, got, end = file.committed + (int64_t)strlen(tail); at < end; at += got) {
        got = descriptor_read(file.handle, at, file.text, sizeof file.text);
        if (got <= 0 || !descriptor_write(out, -1, file.text, (size_t)got)) return got ? errno : EIO;
    }
    return 0;
}

yoke_status trace_file_save(const char *path) {
    if (file.error) return fail_trace(path, file.error);
    descriptor out = descriptor_open(path, OPEN_TO_REWRITE);
    if (out < 0) return fail_trace(path, errno);
    int error = copy_to(out);
    if (!descriptor_close(out) && !error) error = errno;
    return error ? fail_trace(path, error) : YOKE_OK;
}
