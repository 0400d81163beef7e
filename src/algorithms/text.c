/* The text of an algorithm's program, and the programs that a context has made of such texts. */
#include "algorithms/algorithm.h"
#include "sched/tuning.h"

const char *unsigned_of(uint64_t bytes) { return name_of_number(YOKE_U8 + 2 * (uint32_t)__builtin_ctzll(bytes)); }

/* A real number is a float beside floats, as in NumPy, and where a device has no double. */
uint32_t type_of_input(const algorithm *a, uint32_t index) {
    const yoke_arg *arg = &a->given.args[index];
    if (arg->kind != YOKE_ARG_REAL)
        return arg->kind == YOKE_ARG_INT ? YOKE_I64 : arg->kind == YOKE_ARG_UINT ? YOKE_U64 : arg->type;
    bool has_floats = false, has_double = false;
    for (uint32_t i = 0; i < a->context->device_count; i++) has_double |= a->context->devices[i].spec.info.fp64;
    for (const yoke_arg *other = a->given.args; other < a->given.args + a->input_count; other++) {
        if (is_array_arg(other) && other->type == YOKE_F64) return YOKE_F64;
        has_floats |= is_array_arg(other) && is_real_type(other->type);
    }
    return has_floats || !has_double ? YOKE_F32 : YOKE_F64;
}

/* Moves past it and its comma. */
static const char *next_name(algorithm *a, const char **list) {
    const char *start = *list + strspn(*list, " ");
    size_t length = strspn(start, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    const char *end = start + length + strspn(start + length, " ");
    if (!*start) REFUSE(a, "the expression has %u inputs, but fewer names. List them in `names`.", a->input_count);
    if (!length || (*start >= '0' && *start <= '9') || (*end && *end != ','))
        REFUSE(a, "the inputs' names must be C's names with commas between, but are \"%.200s\"", a->given.names);
    if (length == 1 && *start == 'i') REFUSE(a, "an input cannot be called 'i', which is the element's index");
    *list = end + !!*end;
    return arena_text(&a->arena, start, length);
}

void write_users_code(writer *w, const char *name, const char *code) {
    write_format(w, " { return (\n#line 1 \"%s\"\n%s\n); }\n", name, code);
}

/* The expression comes before any macro, so its names are its own. */
void write_inputs(algorithm *a, writer *w, const char *expression) {
    const char *names = a->given.expression && a->given.names ? a->given.names : "x, y, z";
    writer params = {.arena = w->arena}, values = {.arena = w->arena};
    write_format(w, "#line 1 \"names\"\nstatic %s value_of(", a->given.operation == YOKE_SELECT ? "bool" : "V");
    for (uint32_t i = 0; i < a->input_count; i++) {
        const yoke_arg *arg = &a->given.args[i];
        const char *type = name_of_number(type_of_input(a, i));
        write_format(w, "%s %s, ", name_of_number(working_type(type_of_input(a, i))), next_name(a, &names));
        write_format(&params, is_array_arg(arg) ? "%sglobal const %s *input%u" : "%s%s input%u", i ? ", " : "", type,
                     i);
        write_format(&values, "input%u%s, ", i, !is_array_arg(arg) ? "" : arg->count == a->count ? "[i]" : "[0]");
    }
    write_text(w, "long i)");
    write_users_code(w, "expression", expression);
    write_format(w, "#define INPUTS %s\n#define VALUE(i) (V)value_of(%si)\n", params.text, values.text);
}

/* With a reference. The list is in the order of use, and *oldest is set if it is too long. */
static yoke_program *find_program(yoke_context *c, digest text, yoke_program **oldest) {
    yoke_program *found = NULL, *first = NULL;
    unsigned count = 0;
    lock(&c->monitor);
    for (list_link *link = c->programs.last; link && !found; link = link->previous) {
        yoke_program *p = ITEM(link, yoke_program, link);
        if (digest_equal(p->algorithm_text, text)) found = p;
        if (p->algorithm_text.low | p->algorithm_text.high) first = p, count++;
    }
    if (found) {
        found->references++;
        list_remove(&c->programs, &found->link);
        list_append(&c->programs, &found->link);
    }
    if (!found && oldest && count >= MOST_ALGORITHM_PROGRAMS) (*oldest = first)->algorithm_text = (digest){0};
    unlock(&c->monitor);
    return found;
}

static yoke_program *compile_once(yoke_context *c, digest name, const char *text, yoke_program **oldest) {
    lock(&c->embedding);
    yoke_program *p = find_program(c, name, oldest);
    if (!p &&
        (p = yoke_compile(c, text, YOKE_COMPILE_OPTIONS(.math = YOKE_MATH_STRICT, .format = YOKE_FORMAT_OPENCL_C)))) {
        lock(&c->monitor);
        p->algorithm_text = name;
        p->references++;
        unlock(&c->monitor);
    }
    unlock(&c->embedding);
    return p;
}

void use_program(algorithm *a, writer *text, const char *const *files) {
    digest name = digest_text((digest){0}, text->text);
    if ((a->program = find_program(a->context, name, NULL))) return;
    write_format(text, "#define GROUP %d\n#define BLOCK %d\n#line 1 \"algorithm\"\n", GROUP, BLOCK);
    for (; *files; files++) write_text(text, *files);
    yoke_program *oldest = NULL;
    a->program = compile_once(a->context, name, text->text, &oldest);
    yoke_program_release(oldest);
    if (!a->program) arena_escape(&a->arena);
}
