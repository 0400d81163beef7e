#pragma once

#include "npy.h"

/* Makes the argument for the VALUE of PARAM=VALUE. Whatever memory it needs is left in *storage. */
yoke_status read_value(const yoke_param_info *param, const char *text, array *storage, yoke_arg *arg);
