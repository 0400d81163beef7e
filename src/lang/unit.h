/* The front end's face: source in; signatures, IR and text for OpenCL drivers out. */
#pragma once

#include "base/hash.h"
#include "lang/ir.h"
#include "lang/pre/preprocess.h"

typedef struct unit_kernel {
    yoke_kernel_info info;
    const ir_function *function;
} unit_kernel;

/* One call of printf. A record in the output buffer is the site's index and then its arguments (print.h). */
typedef struct print_site {
    const char *format;
    LIST(const type *) args;
} print_site;

typedef struct unit {
    arena arena;
    word_table words;
    token_list tokens;
    digest text_digest; /* equal for two devices whose macros lead to the same text */
    tree tree;
    ir_program ir;
    const struct relevance *relevance;
    LIST(unit_kernel) kernels;
    LIST(print_site) print_sites;
    const char *code; /* for a driver: patched OpenCL C, or what the user gave in another format */
    size_t code_bytes;
    bool launches_kernels;
    bool is_cpp;
    verdict verdict;
    const char *recursive;    /* a function that made it fail */
    bool forbids_contraction; /* perhaps only in one block, but contraction is never required */
    struct unit *outline;     /* holds the signatures, after unit_read_outline() */
    bool followed;            /* else the text is as the user wrote it, preprocessed, and the rest is empty */
} unit;

unit *unit_preprocess(const source *input);

/* Parses, lowers and patches. If that fails, the unit still has text for a driver, unless its verdict rules that
 * out. */
yoke_status unit_analyse(unit *u, bool contracts);

/* For source that is beyond the front end only inside its functions. Lists its kernels where NVIDIA's driver cannot:
 * it tells nothing of kernels that launch kernels, and fails a build that asks about one with no parameters. */
void unit_read_outline(unit *u, const source *input);
void unit_release(unit *u);

const unit_kernel *unit_find_kernel(const unit *u, const char *name);
