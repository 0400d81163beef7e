#include "lang/built/built.h"

static const char spirv_magic[] = "\x03\x02\x23\x07", elf_magic[] = "\177ELF";

const char *format_name(yoke_format format) {
    static const char *const names[] = {[YOKE_FORMAT_OPENCL_C] = "OpenCL C",
                                        [YOKE_FORMAT_SPIRV] = "SPIR-V",
                                        [YOKE_FORMAT_PTX] = "PTX",
                                        [YOKE_FORMAT_CUBIN] = "CUBIN",
                                        [YOKE_FORMAT_CUDA_C] = "CUDA C"};
    return names[format];
}

static bool has_suffix(const char *name, const char *suffix) {
    return name && strrchr(name, '.') && same_text(strrchr(name, '.'), suffix);
}

yoke_format guess_format(const char *bytes, size_t size, const char *name) {
    if (size >= 4 && !memcmp(bytes, spirv_magic, 4)) return YOKE_FORMAT_SPIRV;
    if (size >= 4 && !memcmp(bytes, elf_magic, 4)) return YOKE_FORMAT_CUBIN;
    return has_suffix(name, ".spv")     ? YOKE_FORMAT_SPIRV
           : has_suffix(name, ".cubin") ? YOKE_FORMAT_CUBIN
           : has_suffix(name, ".ptx")   ? YOKE_FORMAT_PTX
           : has_suffix(name, ".cu")    ? YOKE_FORMAT_CUDA_C
                                        : YOKE_FORMAT_OPENCL_C;
}

static bool lies_within(uint64_t start, uint64_t length, size_t size) {
    return start <= size && length <= size - start;
}

/* Of 64-bit ELF, as far as they are needed. */
typedef struct elf_header {
    char identification[16];
    uint16_t type, machine;
    uint64_t entry, segments_at, sections_at;
    uint32_t flags;
    uint16_t bytes, segment_bytes, segment_count, section_bytes, section_count;
} elf_header;

typedef struct elf_section {
    uint32_t name, type;
    uint64_t flags, address, at, bytes, rest[3];
} elf_section;

/* The driver is given no size, so it would read past the end of a cut file. */
static bool is_whole_cubin(const char *bytes, size_t size) {
    enum { FOR_CUDA = 190, SEGMENT_BYTES = 56, HAS_CONTENT = 1 };
    elf_header head;
    elf_section section;
    if (size < sizeof head) return false;
    memcpy(&head, bytes, sizeof head);
    if (head.machine != FOR_CUDA || !lies_within(head.sections_at, head.section_count * sizeof section, size) ||
        !lies_within(head.segments_at, (uint64_t)head.segment_count * SEGMENT_BYTES, size))
        return false;
    for (size_t i = 0; i < head.section_count; i++) {
        memcpy(&section, bytes + head.sections_at + i * sizeof section, sizeof section);
        if (section.type == HAS_CONTENT && !lies_within(section.at, section.bytes, size)) return false;
    }
    return true;
}

static const char *why_misfits(const source *input, yoke_format format) {
    if (format == YOKE_FORMAT_PTX || format == YOKE_FORMAT_CUDA_C)
        return memchr(input->text, 0, input->length) ? "it has zero bytes, as UTF-16 does. Save it as UTF-8." : NULL;
    if (guess_format(input->text, input->length, NULL) != format) return "it does not start as such a file does";
    bool is_whole = format == YOKE_FORMAT_SPIRV ? input->length % 4 == 0 && input->length > 20
                                                : is_whole_cubin(input->text, input->length);
    return is_whole ? NULL : "it is cut short, damaged or for another processor";
}

static bool fill(unit *u, const source *input, yoke_format format) {
    jmp_buf escape;
    u->arena.escape = &escape;
    if (setjmp(escape)) return false;
    size_t mark = input->length >= 3 && !memcmp(input->text, "\xEF\xBB\xBF", 3) ? 3 : 0, size = input->length;
    while (format == YOKE_FORMAT_PTX && size > mark && !input->text[size - 1]) size--; /* as NVRTC gives it */
    const char *why = why_misfits(&(source){.text = input->text, .length = size}, format);
    if (why) return !fail(YOKE_ERROR_COMPILE, "'%s' is not %s: %s", input->name, format_name(format), why);
    u->code_bytes = size - mark;
    u->code = arena_text(&u->arena, input->text + mark, u->code_bytes);
    words_start(&u->words, &u->arena);
    if (format == YOKE_FORMAT_SPIRV) read_spirv(u, input->name);
    return true;
}

unit *unit_from_code(const source *input, yoke_format format) {
    unit *u = NEW(unit, 1);
    if (!u || fill(u, input, format)) return u;
    unit_release(u);
    return NULL;
}
