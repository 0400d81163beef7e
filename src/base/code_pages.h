/* Memory that holds generated code. No page is ever writable and executable at once. */
#pragma once

#include "base/status.h"
#include "base/x86.h"

extern const x86_convention own_convention;

/* Copies the image to pages of its own, and seals them. YOKE_ERROR_NO_DEVICE means that the system forbids that. */
yoke_status code_pages_make(const machine_code *code, const char *name, char **pages);
void code_pages_free(char *pages, size_t bytes);

/* With a page of no code. Returns why the system forbids it, or NULL. */
const char *why_no_code_pages(void);
