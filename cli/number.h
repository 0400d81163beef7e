/* Single numbers of each type. */
#pragma once

#include "private.h"

enum { NUMBER_TEXT = 32 };

uint64_t size_of_type(yoke_type type); /* 1 for bytes and structs */
const char *name_of_type(yoke_type type);
static inline bool is_whole(yoke_type type) { return type >= YOKE_I8 && type <= YOKE_U64; }

void swap_bytes(char *number, uint64_t size);
yoke_arg number_load(const char *at, yoke_type type);

/* Rounds a real to a narrower one. False if the number is out of range, or is a fraction and the type is whole. */
bool number_store(yoke_arg number, yoke_type type, char *at);

/* With enough digits to give the same value back in that type. */
void number_format(yoke_arg number, yoke_type type, char text[NUMBER_TEXT]);
