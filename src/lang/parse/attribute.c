/* Attributes, and the pragmas that act like them. */
#include "lang/parse/parser.h"

#include "lang/literal.h"

static bool attribute_is(const token *t, const char *name) {
    const char *text = t->word->text;
    return same_text(text, name) ||
           (starts_with(text, "__") && starts_with(text + 2, name) && same_text(text + 2 + strlen(name), "__"));
}

/* Drivers ignore an attribute that they do not know. Of those that their compilers know, these change a type, a layout,
 * what a name means or what runs. */
static bool has_meaning(const token *name) {
    // clang-format off
    static const char *const names[] = {
        "address_space", "opencl_global", "opencl_global_device", "opencl_global_host", "opencl_local",
        "opencl_constant", "opencl_private", "opencl_generic", "global", "local", "constant", "shared", "blocks",
        "mode", "vector_size", "neon_vector_type", "neon_polyvector_type", "arm_sve_vector_bits",
        "riscv_rvv_vector_bits", "matrix_type", "transparent_union", "ms_struct", "gcc_struct", "scalar_storage_order",
        "randomize_layout", "alias", "weak", "weakref", "weak_import", "ifunc", "clang_builtin_alias", "cpu_dispatch",
        "cpu_specific", "target_version", "enable_if", "diagnose_if", "unavailable", "error", "pass_object_size",
        "pass_dynamic_object_size", "cleanup", "constructor", "destructor", "naked", "section", "loader_uninitialized",
        "autorun", "io"};
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (attribute_is(name, names[i])) return true;
    return false;
}

static void raise_alignment(parser *p, const token *at, attributes *into, int64_t alignment) {
    if (alignment < 1 || alignment > 65536 || alignment & (alignment - 1))
        REJECT(p, at, "an alignment must be a power of two, up to 65536");
    into->alignment = MAX(into->alignment, (uint32_t)alignment);
}

static int64_t parse_operand(parser *p) {
    expect(p, '(');
    int64_t value = parse_constant(p);
    expect(p, ')');
    return value;
}

static void keep_text(parser *p, const token *name, attributes *into) {
    writer text = {.arena = p->arena};
    if (into->of_kernel) write_format(&text, "%s ", into->of_kernel);
    for (const token *t = name; t <= last_taken(p); t++)
        write_format(&text, "%s%s", t > name && t->kind == TOKEN_NAME && t[-1].kind == TOKEN_NAME ? " " : "",
                     t->word->text);
    into->of_kernel = text.text;
}

static void parse_attribute(parser *p, attributes *into) {
    const token *name = advance(p);
    if (attribute_is(name, "aligned")) {
        if (next_code(p) != '(') REJECT(p, name, "'aligned' needs a number: its default differs between drivers");
        raise_alignment(p, name, into, parse_operand(p));
    } else if (attribute_is(name, "ext_vector_type")) {
        if ((into->lanes = parse_operand(p)) < 2) REJECT(p, name, "a vector has at least two lanes");
    } else if (attribute_is(name, "reqd_work_group_size")) {
        for (int d = 0; d < 3; d++) {
            expect(p, d ? ',' : '(');
            int64_t size = parse_constant(p);
            if (size < 1) REJECT(p, name, "a group's size must be at least 1");
            into->required_local[d] = (uint64_t)size;
        }
        expect(p, ')');
    } else if (attribute_is(name, "packed")) {
        into->packed = true;
    } else if (attribute_is(name, "overloadable")) {
        into->overloadable = true;
    } else if (has_meaning(name)) {
        REJECT(p, name, "the attribute '%s' is not supported", name->word->text);
    } else if (next_code(p) == '(') {
        skip_brackets(p);
    }
    if (attribute_is(name, "reqd_work_group_size") || attribute_is(name, "work_group_size_hint") ||
        attribute_is(name, "vec_type_hint"))
        keep_text(p, name, into);
}

void parse_attributes(parser *p, attributes *into) {
    while (accept(p, K_ATTRIBUTE)) {
        expect(p, '(');
        expect(p, '(');
        do
            if (p->next->kind == TOKEN_NAME) parse_attribute(p, into);
        while (accept(p, ','));
        expect(p, ')');
        expect(p, ')');
    }
}

void parse_alignas(parser *p, attributes *into) {
    const token *open = expect(p, '(');
    int64_t alignment = starts_type(p->next) ? alignment_of(parse_type_name(p)) : parse_constant(p);
    if (alignment) raise_alignment(p, open, into, alignment);
    expect(p, ')');
}

/* pack(N), pack(), pack(push), pack(push, N) or pack(pop). */
static void obey_pack(parser *p, const token *pragma, const char *text) {
    const token *t = tokenize(p->words, "", text, strlen(text)).items;
    bool opens = t->word->code == '(';
    t += opens;
    bool pushes = same_text(t->word->text, "push"), pops = same_text(t->word->text, "pop");
    t += pushes || pops;
    t += pushes && t->word->code == ',';
    int64_t size = t->kind == TOKEN_NUMBER
                       ? read_number(p->arena, &(token){.word = t++->word, .at = pragma->at}).integer
                   : pushes ? p->pack
                            : 0;
    if (!opens || t->word->code != ')' || t[1].kind != TOKEN_END || size < 0 || size > 16 || size & (size - 1))
        REJECT(p, pragma, "this form of #pragma pack is not supported");
    if (pushes) ARENA_PUSH(p->arena, p->outer_packs, p->pack);
    if (!pops)
        p->pack = (uint32_t)size;
    else if (p->outer_packs.count)
        p->pack = p->outer_packs.items[--p->outer_packs.count];
}

/* Most pragmas are the driver's business. Those that change a layout or what a name means are not. */
void obey_pragma(parser *p, const token *pragma) {
    static const char *const unsupported[] = {"align ",          "options ",          "ms_struct ",
                                              "clang attribute", "redefine_extname ", "weak "};
    const char *text = pragma->word->text + strlen("#pragma ");
    if (starts_with(text, "pack ")) obey_pack(p, pragma, text + strlen("pack "));
    for (size_t i = 0; i < COUNT_OF(unsupported); i++)
        if (starts_with(text, unsupported[i])) REJECT(p, pragma, "%s is not supported", pragma->word->text);
}
