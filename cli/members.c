/* Pairs the fields of a file's records with the members of a kernel's struct. */
#include <ctype.h>
#include <stdio.h>

#include "command.h"
#include "value.h"

static yoke_status add_struct(const yoke_struct_info *layout, field outer, record *out);

static yoke_status add_member(const yoke_member_info *m, field outer, record *out) {
    const char *dot = *outer.name && *m->name ? "." : "";
    field f = {
        .offset = outer.offset + m->offset, .type = m->layout ? YOKE_STRUCT : m->type, .in_union = outer.in_union};
    if (!m->layout) {
        f.name = mem_format("%s%s%s", outer.name, dot, m->name);
        f.count = m->bytes / size_of_type(f.type);
        return record_add(out, f);
    }
    for (uint64_t i = 0; i < m->count; i++, f.offset += m->bytes / m->count) {
        f.name = m->count > 1 ? mem_format("%s%s%s[%" PRIu64 "]", outer.name, dot, m->name, i)
                              : mem_format("%s%s%s", outer.name, dot, m->name);
        yoke_status status = f.name ? add_struct(m->layout, f, out) : YOKE_ERROR_MEMORY;
        mem_free(f.name);
        TRY(status);
    }
    return YOKE_OK;
}

static yoke_status add_struct(const yoke_struct_info *layout, field outer, record *out) {
    if (layout->is_union && !outer.in_union) outer.in_union = (uint32_t)out->fields.count + 1;
    for (uint32_t i = 0; i < layout->member_count; i++) TRY(add_member(layout->members[i], outer, out));
    return YOKE_OK;
}

yoke_status list_members(const yoke_param_info *param, record *out) {
    out->size = param->element_size;
    if (param->layout) {
        out->size /= MAX(param->lanes, 1); /* a pointer to rows of structs */
        return add_struct(param->layout, (field){.name = ""}, out);
    }
    for (uint32_t i = 0; i < param->lanes; i++) {
        uint64_t slot = has_padded_triples(param) ? i + i / 3 : i;
        char *name = param->lanes == 1   ? mem_format("%s", param->name)
                     : param->lanes <= 4 ? mem_format("%c", "xyzw"[i])
                                         : mem_format("s%x", i);
        TRY(record_add(out, (field){name, slot * size_of_type(param->type), 1, .type = param->type}));
    }
    return YOKE_OK;
}

/* The search starts at `hint`, where the field is if the orders agree. */
static const field *find_field(const record *r, const char *name, size_t hint) {
    for (size_t i = 0; i < r->fields.count; i++) {
        const field *f = &r->fields.items[(hint + i) % r->fields.count];
        if (same_text(f->name, name)) return f;
    }
    return NULL;
}

static void list_names(const record *r, char *text, size_t size) {
    *text = 0;
    for (size_t i = 0, used = 0; i < r->fields.count && used < size; i++)
        used += (size_t)snprintf(text + used, size - used, "%s%s", i ? ", " : "", r->fields.items[i].name);
}

static yoke_status add_moves(const char *text, const field *in_file, const field *member, value *v) {
    move m = {*in_file, *member};
    if (!in_file->type && size_of_type(member->type) == 1) m.in_kernel.type = YOKE_BYTES; /* a string for char[] */
    bool are_triples = in_file->has_triples && in_file->count / 3 * 4 == member->count;
    if (!m.in_file.type != !m.in_kernel.type || (in_file->count != member->count && !are_triples))
        return fail(YOKE_ERROR_ARGUMENT,
                    "field '%s' of '%s' holds %" PRIu64 " of %s, but the kernel's '%s' holds %" PRIu64
                    " of %s. Give the field that type and shape.",
                    in_file->name, text, in_file->count, name_of_type(in_file->type), member->name, member->count,
                    name_of_type(member->type));
    if (are_triples) m.in_file.count = m.in_kernel.count = 3;
    for (uint64_t done = 0; done < in_file->count; done += m.in_file.count) {
        if (!LIST_PUSH(v->moves, m)) return YOKE_ERROR_MEMORY;
        m.in_file.offset += 3 * size_of_type(m.in_file.type);
        m.in_kernel.offset += 4 * size_of_type(m.in_kernel.type);
    }
    return YOKE_OK;
}

/* Order is all there is to go by if the two have no name in common, and then the types must agree too. */
static bool match_in_order(const record *file, const record *kernel) {
    if (file->fields.count != kernel->fields.count) return false;
    for (size_t i = 0; i < file->fields.count; i++) {
        const field *f = &file->fields.items[i], *member = &kernel->fields.items[i];
        if (member->in_union || is_whole(f->type) != is_whole(member->type)) return false;
        for (size_t k = 0; k < kernel->fields.count; k++)
            if (!strcasecmp(f->name, kernel->fields.items[k].name)) return false;
    }
    return true;
}

/* Of a union, one member will do. */
static const field *find_missing(const record *file, const record *kernel) {
    const field *members = kernel->fields.items;
    for (size_t i = 0, next = 0; i < kernel->fields.count; i = next) {
        bool is_found = false;
        do is_found |= find_field(file, members[next].name, next) != NULL;
        while (++next < kernel->fields.count && members[i].in_union && members[next].in_union == members[i].in_union);
        if (!is_found) return &members[i];
    }
    return NULL;
}

yoke_status match_members(const yoke_param_info *param, const char *text, value *v) {
    const record *file = &v->array.record, *kernel = &v->members;
    const field *missing = find_missing(file, kernel);
    char fields[256], members[256];
    list_names(file, fields, sizeof fields);
    list_names(kernel, members, sizeof members);
    if (missing && !match_in_order(file, kernel))
        return fail(
            YOKE_ERROR_ARGUMENT,
            "'%s' has no field '%s', which '%s' (%s) needs. It has: %s. Name its fields as the kernel does: %s.", text,
            missing->name, param->name, param->type_name, fields, members);
    if (missing && !starts_with(fields, "f0, f1")) /* NumPy's names for fields that were given none */
        print_warning("the fields of '%s' (%s) are taken in order for those of '%s' (%s). Name them alike to be sure.",
                      text, fields, param->name, members);
    for (size_t i = 0; i < kernel->fields.count; i++) {
        const field *member = &kernel->fields.items[i];
        const field *f = missing ? &file->fields.items[i] : find_field(file, member->name, i);
        if (f) TRY(add_moves(text, f, member, v));
    }
    v->file_stride = file->size;
    v->kernel_stride = kernel->size;
    return YOKE_OK;
}
