/* The VALUE of PARAM=VALUE. */
#pragma once

#include "array.h"

/* Numbers that lie at one place in each of a file's elements, and at another in the kernel's. Both have one count. */
typedef struct move {
    field in_file, in_kernel;
} move;

typedef struct value {
    array array;  /* as it is saved */
    char *memory; /* as the kernel has it: array.data, or, if there are moves, owned */
    uint64_t bytes;
    LIST(move) moves;
    uint64_t file_stride, kernel_stride; /* between the elements that the moves apply to */
    record members;                      /* of a struct, if Yoke knows them */
    yoke_image image;                    /* if it is one */
} value;

/* Makes the argument. Whatever memory it needs is left in *storage, also after a failure. */
yoke_status read_value(const yoke_param_info *param, const char *text, value *storage, yoke_arg *arg);
void value_release(value *v);

/* words.c */
yoke_status read_sampler(const yoke_param_info *param, const char *text, yoke_arg *arg);
yoke_status read_facts(const char *text, yoke_declaration *out);

/* load.c, for FILE, FILE.npz:NAME and raw:FILE. A raw file gives a flat array of the parameter's type. */
bool names_file(const char *text);
yoke_status load_array(const yoke_param_info *param, const char *text, array *out);

/* fit.c. Gives the kernel its memory from v->array, which came from the file `text`. */
yoke_status fit_array(const yoke_param_info *param, const char *text, value *v);
yoke_status convert_array(const char *param, const char *text, yoke_type type, array *a);
bool has_padded_triples(const yoke_param_info *param);

/* Brings the kernel's results into v->array. */
yoke_status update_array(const char *param, value *v);

/* members.c. Lists a struct's members, a vector's lanes, or a scalar under the parameter's name. */
yoke_status list_members(const yoke_param_info *param, record *out);
yoke_status match_members(const yoke_param_info *param, const char *text, value *v); /* makes the moves for records */
