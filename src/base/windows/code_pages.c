#include "base/code_pages.h"

#include <windows.h>

const x86_convention own_convention = X86_WINDOWS;

enum { MOST_FUNCTIONS = COUNT_OF((machine_code){0}.functions), MOST_STEPS = COUNT_OF((machine_function){0}.steps) };

/* UNWIND_INFO, which no header declares. */
typedef struct unwind_info {
    uint8_t version, prologue_bytes, code_count, frame_register;
    uint16_t codes[2 * MOST_STEPS];
} unwind_info;

/* It lies on a page after the code, since the table's addresses are 32 bits from the start. Debuggers, profilers and
 * .NET's collector walk the stack with it. */
typedef struct unwind_data {
    RUNTIME_FUNCTION table[MOST_FUNCTIONS];
    unwind_info info[MOST_FUNCTIONS];
} unwind_data;

static unwind_data *unwind_data_of(char *pages, size_t bytes) {
    return (unwind_data *)(pages + round_up(bytes, CODE_PAGE_BYTES));
}

/* The codes undo the prologue, so they go from its end. */
static void describe_frame(const machine_function *f, unwind_info *info) {
    enum { PUSH_NONVOL = 0, ALLOC_LARGE = 1, SAVE_XMM128 = 8 };
    *info = (unwind_info){.version = 1, .prologue_bytes = f->step_count ? f->steps[f->step_count - 1].end : 0};
    for (const frame_step *s = f->steps + f->step_count; s-- > f->steps;) {
        int operation = s->what == PUSHES ? PUSH_NONVOL : s->what == DROPS ? ALLOC_LARGE : SAVE_XMM128;
        info->codes[info->code_count++] = (uint16_t)(s->end | operation << 8 | (s->what == DROPS ? 0 : s->reg) << 12);
        if (s->what != PUSHES) info->codes[info->code_count++] = s->bytes / (s->what == DROPS ? 8 : 16);
    }
}

static void describe_functions(const machine_code *code, const char *pages, unwind_data *data) {
    for (uint32_t i = 0; i < code->function_count; i++) {
        const machine_function *f = &code->functions[i];
        describe_frame(f, &data->info[i]);
        data->table[i] = (RUNTIME_FUNCTION){(DWORD)code->data_bytes + f->start, (DWORD)code->data_bytes + f->end,
                                            (DWORD)((char *)&data->info[i] - pages)};
    }
}

static char *map_writable(size_t bytes) { return VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE); }
static bool protect(char *start, size_t bytes, DWORD access) {
    return VirtualProtect(start, bytes, access, &(DWORD){0});
}

static const char *const forbidden = "the system forbids this process to run generated code";

yoke_status code_pages_make(const machine_code *code, const char *name, char **pages) {
    (void)name;
    size_t all = round_up(code->bytes, CODE_PAGE_BYTES) + sizeof(unwind_data), bytes = code->bytes - code->data_bytes;
    if (!(*pages = map_writable(all))) return fail_memory();
    char *start = (char *)memcpy(*pages, code->image, code->bytes) + code->data_bytes;
    unwind_data *data = unwind_data_of(*pages, code->bytes);
    describe_functions(code, *pages, data);
    bool is_sealed = protect(*pages, all, PAGE_READONLY) && protect(start, bytes, PAGE_EXECUTE_READ);
    if (is_sealed && RtlAddFunctionTable(data->table, code->function_count, (DWORD64)*pages)) {
        FlushInstructionCache(GetCurrentProcess(), start, bytes);
        return YOKE_OK;
    }
    VirtualFree(*pages, 0, MEM_RELEASE);
    *pages = NULL;
    return is_sealed ? fail_memory() : fail(YOKE_ERROR_NO_DEVICE, "%s", forbidden);
}

void code_pages_free(char *pages, size_t bytes) {
    if (!pages) return;
    RtlDeleteFunctionTable(unwind_data_of(pages, bytes)->table);
    VirtualFree(pages, 0, MEM_RELEASE);
}

const char *why_no_code_pages(void) {
    char *page = map_writable(CODE_PAGE_BYTES);
    bool is_refused = page && !protect(page, CODE_PAGE_BYTES, PAGE_EXECUTE_READ);
    if (page) VirtualFree(page, 0, MEM_RELEASE);
    return is_refused ? forbidden : NULL;
}
