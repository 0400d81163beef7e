/* Reads an array from a file. Its content decides how, and its name only where the content says nothing. */
#include "command.h"
#include "format.h"
#include "npy.h"
#include "value.h"

typedef struct input {
    const yoke_param_info *param;
    char *path;       /* owned */
    const char *name; /* of an array in an archive */
    bool is_raw, is_mapped;
    blob content;
} input;

/* A file's own name may hold a colon, so the longest path that exists wins. */
static yoke_status split_text(const char *text, input *in) {
    in->is_raw = starts_with(text, "raw:") && !file_exists(text);
    text += in->is_raw ? strlen("raw:") : 0;
    if (!(in->path = mem_format("%s", text))) return YOKE_ERROR_MEMORY;
    for (size_t i = strlen(text); i-- && !in->is_raw && !file_exists(in->path);) {
        if (text[i] != ':') continue;
        in->path[i] = 0;
        if (file_exists(in->path) || format_of_name(in->path) == FORMAT_NPZ) return in->name = text + i + 1, YOKE_OK;
        in->path[i] = ':';
    }
    return YOKE_OK;
}

bool names_file(const char *text) {
    input in = {0};
    bool is_file = !split_text(text, &in) &&
                   (in.is_raw || facts_of_file(in.path).kind || format_of_name(in.path) > FORMAT_UNKNOWN);
    mem_free(in.path);
    return is_file;
}

/* A map spares a large file a second copy in memory. A pipe must be opened only once. */
static yoke_status get_content(input *in) {
    in->is_mapped = file_map(in->path, &in->content);
    return in->is_mapped ? YOKE_OK : file_read(in->path, SIZE_MAX / 2, &in->content);
}

static bool promises_raw(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (!strcasecmp(dot, ".bin") || !strcasecmp(dot, ".raw"));
}

/* Numbers may look like anything by chance, so a name that promises them gets only a warning. */
static yoke_status check_raw(const input *in, file_format named) {
    const char *what = describe_content(&in->content), *param = in->param->name;
    if (in->param->kind == YOKE_PARAM_IMAGE)
        return fail(
            YOKE_ERROR_ARGUMENT,
            "'%s' is an image, so it takes a .npy or .npz file, which '%s' is not. Save its pixels with numpy.save().",
            param, in->path);
    if (what && promises_raw(in->path))
        print_warning("'%s' looks like %s, but is read as raw %s. If that is meant, write %s=raw:%s.", in->path, what,
                      in->param->type_name, param, in->path);
    else if (what || named > FORMAT_RAW)
        return fail(YOKE_ERROR_FILE,
                    "'%s' %s %s, and Yoke reads only .npy, .npz and raw numbers. Convert it with numpy.save()%s, or "
                    "write %s=raw:%s to pass its bytes as they are.",
                    in->path, what ? "looks like" : "has the name of", what ? what : "another format",
                    what && same_text(what, "text") ? " and numpy.loadtxt()" : "", param, in->path);
    return YOKE_OK;
}

static yoke_status read_raw(const input *in, array *a) {
    uint64_t each = MAX(in->param->element_size, 1);
    if (in->content.size % each)
        return fail(YOKE_ERROR_FILE, "'%s' has %zu bytes, which is no whole number of %s (%" PRIu64 " bytes each)",
                    in->path, in->content.size, in->param->type_name, each);
    *a = (array){mem_aligned(in->content.size), in->content.size, .axes = 1};
    if (!a->data) return YOKE_ERROR_MEMORY;
    memcpy(a->data, in->content.bytes, a->bytes);
    a->type = in->param->type == YOKE_STRUCT ? YOKE_BYTES : in->param->type;
    a->shape[0] = a->bytes / size_of_type(a->type);
    return YOKE_OK;
}

static yoke_status read_content(const input *in, array *a) {
    file_format named = format_of_name(in->path);
    if (in->is_raw) return read_raw(in, a);
    if (is_npz(&in->content)) return npz_read(&in->content, in->path, in->name, in->param->name, a);
    if (in->name || (named == FORMAT_NPZ && !is_npy(&in->content)))
        return fail(YOKE_ERROR_FILE, "'%s' is not a whole .npz file: it is no zip archive of .npy files", in->path);
    if (is_npy(&in->content) || named == FORMAT_NPY) return npy_read(&in->content, in->path, a);
    TRY(check_raw(in, named));
    return read_raw(in, a);
}

yoke_status load_array(const yoke_param_info *param, const char *text, array *out) {
    input in = {.param = param};
    yoke_status status = split_text(text, &in);
    if (!status) status = get_content(&in);
    if (!status) status = read_content(&in, out);
    if (in.is_mapped)
        file_unmap(in.content);
    else
        mem_free(in.content.bytes);
    mem_free(in.path);
    return status;
}
