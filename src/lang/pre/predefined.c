/* The macros that exist before the first line: the language's, the device's and the user's. */
#include "lang/pre/preprocessor.h"

#include "lang/builtin.h"

static const char language_macros[] =
    "__STDC__ __STDC_VERSION__=199901L __ENDIAN_LITTLE__ __LP64__ __SIZEOF_POINTER__=8 "
    "CL_VERSION_1_0=100 CL_VERSION_1_1=110 CL_VERSION_1_2=120 CL_VERSION_2_0=200 CL_VERSION_3_0=300 "
    "__OPENCL_C_VERSION__=120 __IMAGE_SUPPORT__ NULL=((void*)0) "
    "__has_include=__has_include __has_include_next=__has_include_next "
    "ATOMIC_VAR_INIT(value)=(value) ATOMIC_FLAG_INIT=0 "
    "__kernel_exec(n,type)=__kernel kernel_exec(n,type)=__kernel "
    "CHAR_BIT=8 SCHAR_MAX=127 SCHAR_MIN=(-128) UCHAR_MAX=255 CHAR_MAX=127 CHAR_MIN=(-128) "
    "SHRT_MAX=32767 SHRT_MIN=(-32768) USHRT_MAX=65535 INT_MAX=2147483647 INT_MIN=(-2147483647-1) UINT_MAX=0xffffffff "
    "LONG_MAX=0x7fffffffffffffffL LONG_MIN=(-0x7fffffffffffffffL-1) ULONG_MAX=0xffffffffffffffffUL "
    "FLT_DIG=6 FLT_MANT_DIG=24 FLT_MAX_10_EXP=38 FLT_MAX_EXP=128 FLT_MIN_10_EXP=(-37) FLT_MIN_EXP=(-125) FLT_RADIX=2 "
    "DBL_DIG=15 DBL_MANT_DIG=53 DBL_MAX_10_EXP=308 DBL_MAX_EXP=1024 DBL_MIN_10_EXP=(-307) DBL_MIN_EXP=(-1021) "
    "DBL_RADIX=2";

/* Clang's hints, which change no result. */
static const char hint_macros[] = "__extension__= _Noreturn= __builtin_expect(value,likely)=((long)(value)) "
                                  "__builtin_assume(fact)=((void)0) __builtin_unreachable()=((void)0)";

/* What Yoke supplies on every device. */
static const char extension_macros[] = "cl_khr_fp16 cl_khr_3d_image_writes";
static const char feature_macros[] =
    "__opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device "
    "__opencl_c_work_group_collective_functions cl_ext_float_atomics __opencl_c_ext_fp32_global_atomic_add "
    "__opencl_c_ext_fp32_local_atomic_add __opencl_c_ext_fp32_global_atomic_min_max "
    "__opencl_c_ext_fp32_local_atomic_min_max __opencl_c_generic_address_space __opencl_c_images "
    "__opencl_c_3d_image_writes __opencl_c_read_write_images";
static const char double_atomic_macros[] =
    "__opencl_c_ext_fp64_global_atomic_add __opencl_c_ext_fp64_local_atomic_add "
    "__opencl_c_ext_fp64_global_atomic_min_max __opencl_c_ext_fp64_local_atomic_min_max";

static const char half_macros[] = "HALF_DIG=3 HALF_MANT_DIG=11 HALF_MAX_10_EXP=4 HALF_MAX_EXP=16 HALF_MIN_10_EXP=(-4) "
                                  "HALF_MIN_EXP=(-13) HALF_RADIX=2";

/* NAME, NAME=VALUE or NAME(a)=VALUE. Being tokens of one line, a value can never start a directive. */
static void define_from_text(preprocessor *pp, const char *text, size_t length) {
    char *line = arena_format(pp->arena, "%.*s%s", (int)length, text, memchr(text, '=', length) ? "" : "=1");
    *strchr(line, '=') = ' ';
    const char *origin = arena_format(pp->arena, "-D %.*s", (int)strcspn(line, " "), line);
    token_list tokens = tokenize(pp->words, origin, line, strlen(line));
    define_macro(pp, (slice){tokens.items, tokens.items + tokens.count - 1}, tokens.items[0].at);
}

/* Leaves alone what the user has defined. */
static void define_each(preprocessor *pp, const char *text) {
    while (text && *(text += strspn(text, " "))) {
        size_t length = strcspn(text, " ");
        if (!intern(pp->words, text, strcspn(text, " =("))->macro) define_from_text(pp, text, length);
        text += length;
    }
}

static void define_special(preprocessor *pp, const char *name, macro_kind kind) {
    intern_text(pp->words, name)->macro = arena_copy(pp->arena, &(macro){.kind = kind}, sizeof(macro));
}

static bool is_defined(preprocessor *pp, const char *name) { return intern_text(pp->words, name)->macro; }

static void supply(preprocessor *pp, const char *names) {
    for (const char *name = names; *(name += strspn(name, " ")); name += strcspn(name, " ")) {
        word *w = intern(pp->words, name, strcspn(name, " "));
        if (w->macro) continue;
        define_each(pp, w->text);
        w->is_spelled = false;
        ARENA_PUSH(pp->arena, pp->words->supplied, w);
    }
}

/* As in drivers, features are announced from OpenCL C 2.0 on. */
static void define_supplied(preprocessor *pp) {
    supply(pp, extension_macros);
    slice version = intern_text(pp->words, "__OPENCL_C_VERSION__")->macro->body;
    if (version.first == version.end || *version.first->word->text < '2') return;
    define_each(pp, is_defined(pp, "cl_khr_fp64") ? "__opencl_c_int64 __opencl_c_fp64" : "__opencl_c_int64");
    supply(pp, feature_macros);
    if (is_defined(pp, "cl_khr_fp64") && is_defined(pp, "cl_khr_int64_base_atomics")) supply(pp, double_atomic_macros);
}

void define_predefined(preprocessor *pp) {
    define_special(pp, "__LINE__", MACRO_LINE);
    define_special(pp, "__FILE__", MACRO_FILE);
    define_special(pp, "__FILE_NAME__", MACRO_FILE_NAME);
    define_special(pp, "__INCLUDE_LEVEL__", MACRO_INCLUDE_LEVEL);
    define_special(pp, "__COUNTER__", MACRO_COUNTER);
    for (const char *const *define = pp->input->defines; define && *define; define++)
        define_from_text(pp, *define, strlen(*define));
    define_each(pp, pp->input->device_macros);
    define_each(pp, language_macros);
    define_each(pp, hint_macros);
    if (!pp->input->is_for_drivers) define_supplied(pp);
    bool has_half = is_defined(pp, "cl_khr_fp16");
    if (has_half) define_each(pp, half_macros);
    /* These stand for themselves: #ifdef finds them, and each driver keeps its own value. */
    for (const named_constant *constant = named_constants; constant->name; constant++) {
        token *self = ARENA_NEW(pp->arena, token, 1);
        *self = (token){.word = intern_text(pp->words, constant->name), .kind = TOKEN_NAME};
        if (self->word->macro || starts_with(constant->name, "memory_") || (constant->type == T_HALF && !has_half))
            continue;
        self->word->macro = arena_copy(pp->arena, &(macro){.body = {self, self + 1}}, sizeof(macro));
    }
}
