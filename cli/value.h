#pragma once

#include "npy.h"

/* words.c */
yoke_status read_sampler(const yoke_param_info *param, const char *text, yoke_arg *arg);
yoke_status read_facts(const char *text, yoke_declaration *out);

/* Makes the argument for the VALUE of PARAM=VALUE. Whatever memory it needs is left in *storage. */
yoke_status read_value(const yoke_param_info *param, const char *text, array *storage, yoke_arg *arg);
