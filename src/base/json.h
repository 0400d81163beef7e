/* What a trace needs of Jansson. */
#pragma once

#include <jansson.h>

#include "base/status.h"

typedef struct json_functions {
    __typeof__(json_pack) *pack;
    __typeof__(json_dumpb) *dump;
    __typeof__(json_delete) *release;
} json_functions;

yoke_status json_find(json_functions *out);
