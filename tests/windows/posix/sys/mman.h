#pragma once

#include <stddef.h>

enum { PROT_NONE, PROT_READ, PROT_WRITE };
enum { MAP_PRIVATE = 1, MAP_ANONYMOUS = 2, MAP_NORESERVE = 4 };
#define MAP_FAILED NULL

void *mmap(void *wanted, size_t bytes, int access, int flags, int file, long offset);
int mprotect(void *start, size_t bytes, int access);
int munmap(void *start, size_t bytes);
