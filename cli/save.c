#include "save.h"

#include "command.h"
#include "npy.h"
#include "output.h"

static bool is_raw(file_format format) { return format == FORMAT_RAW || format == FORMAT_UNKNOWN; }
static bool is_text(file_format format) { return format >= FORMAT_CSV && format <= FORMAT_TXT; }

static yoke_status check_text(const char *path, saved_array what) {
    value *v = what.value;
    if (what.param->layout && !v->members.fields.count) TRY(list_members(what.param, &v->members));
    bool is_untyped = !v->array.type || v->array.type == YOKE_STRUCT || what.param->type == YOKE_STRUCT;
    if (v->members.fields.count || !is_untyped) return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT,
                "Yoke cannot see what numbers '%s' holds, so '%s' cannot be text. Save it as .npy or .bin.", what.name,
                path);
}

static yoke_status check_format(const saved_file *file, saved_array what) {
    if (file->format >= FORMAT_JSON)
        return fail(
            YOKE_ERROR_ARGUMENT,
            "--save cannot write the format of '%s'. End the name in .npy, .npz, .csv, .tsv or .txt, or in .bin "
            "for raw bytes.",
            file->path);
    if (file->format == FORMAT_UNKNOWN)
        print_warning(
            "'%s' gets raw bytes, as Yoke knows no format of that name. End it in .npy to keep the type and shape.",
            file->path);
    for (size_t i = 0; i < file->arrays.count; i++)
        if (same_text(file->arrays.items[i].name, what.name))
            return fail(YOKE_ERROR_ARGUMENT, "'%s' would get two arrays named '%s'. Name one with %s:NAME.", file->path,
                        what.name, file->path);
    return is_text(file->format) ? check_text(file->path, what) : YOKE_OK;
}

/* Takes the path. */
static saved_file *find_or_add(saved_files *files, char *path) {
    file_format format = format_of_name(path);
    for (size_t i = 0; i < files->count; i++) {
        bool is_same = is_same_target(files->items[i].path, path);
        if (!is_same && !same_text(files->items[i].path, path)) continue;
        if (format == FORMAT_NPZ && files->items[i].format == FORMAT_NPZ) return mem_free(path), &files->items[i];
        if (is_same)
            print_warning("'%s' is saved twice, and keeps only the last array. A .npz file holds several.", path);
    }
    if (LIST_PUSH(*files, (saved_file){.path = path, .format = format})) return &files->items[files->count - 1];
    mem_free(path);
    return NULL;
}

yoke_status plan_save(saved_files *files, const char *text, saved_array what) {
    const char *end = strcasestr(text, ".npz:");
    size_t length = end && base_name(text) <= end ? (size_t)(end - text) + strlen(".npz") : strlen(text);
    if (text[length] && text[length + 1]) what.name = text + length + 1;
    char *path = mem_format("%.*s", (int)length, text);
    saved_file *file = path ? find_or_add(files, path) : NULL;
    if (!file) return YOKE_ERROR_MEMORY;
    TRY(check_format(file, what));
    return LIST_PUSH(file->arrays, what) ? YOKE_OK : YOKE_ERROR_MEMORY;
}

void saved_files_release(saved_files *files) {
    for (size_t i = 0; i < files->count; i++) {
        mem_free(files->items[i].path);
        mem_free(files->items[i].arrays.items);
    }
    mem_free(files->items);
}

typedef struct table {
    const char *data;
    uint64_t bytes, row_bytes;
    const field *columns;
    size_t column_count;
    char separator;
} table;

static bool write_rows(FILE *file, void *content) {
    const table *t = content;
    for (uint64_t row = 0; row < t->bytes && !ferror(file); row += t->row_bytes) {
        for (const field *f = t->columns; f < t->columns + t->column_count; f++)
            for (uint64_t i = 0; i < f->count; i++) {
                char text[NUMBER_TEXT];
                number_format(number_load(t->data + row + f->offset + i * size_of_type(f->type), f->type), f->type,
                              text);
                if (i || f != t->columns) fputc(t->separator, file);
                fputs(text, file);
            }
        fputc('\n', file);
    }
    return !ferror(file);
}

/* A line is a struct, the last axis, or, in a flat array, one of the parameter's elements. */
static yoke_status write_text(const char *path, const saved_file *file) {
    const value *v = file->arrays.items->value;
    const yoke_param_info *param = file->arrays.items->param;
    const array *a = &v->array;
    char separator = (char)(file->format == FORMAT_CSV ? ',' : file->format == FORMAT_TSV ? '\t' : ' ');
    table t = {v->memory, v->bytes, v->members.size, v->members.fields.items, v->members.fields.count, separator};
    if (t.column_count) return write_stream(path, write_rows, &t);
    uint64_t size = size_of_type(a->type), parts = 1U + a->is_complex;
    field row = {.count = a->axes > 1 || v->moves.count ? a->shape[a->axes - 1] * parts
                                                        : MAX(param->element_size / size, parts),
                 .type = param->type == YOKE_F16 ? YOKE_F16 : a->type};
    return write_stream(path, write_rows, &(table){a->data, a->bytes, row.count * size, &row, 1, separator});
}

static yoke_status write_archive(const char *path, const saved_file *file) {
    named_array *arrays = NEW(named_array, file->arrays.count);
    if (!arrays) return YOKE_ERROR_MEMORY;
    for (size_t i = 0; i < file->arrays.count; i++)
        arrays[i] = (named_array){file->arrays.items[i].name, &file->arrays.items[i].value->array};
    yoke_status status = npz_write(path, arrays, file->arrays.count);
    mem_free(arrays);
    return status;
}

yoke_status write_saved(const char *path, const void *content) {
    const saved_file *file = content;
    const value *v = file->arrays.items->value;
    if (is_raw(file->format)) return file_replace(path, NULL, 0, v->memory, v->bytes);
    if (is_text(file->format)) return write_text(path, file);
    return file->format == FORMAT_NPZ ? write_archive(path, file) : npy_write(path, &v->array);
}

yoke_status update_saved(const saved_files *files) {
    for (const saved_file *file = files->items; file && file < files->items + files->count; file++) {
        for (size_t i = 0; i < file->arrays.count && !is_raw(file->format); i++) {
            const saved_array *what = &file->arrays.items[i];
            if (!is_text(file->format) || !what->value->members.fields.count)
                TRY(update_array(what->param->name, what->value));
        }
    }
    return YOKE_OK;
}
