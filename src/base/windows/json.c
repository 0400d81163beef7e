#include "base/json.h"

/* Windows has no Jansson, so it is linked in. */
yoke_status json_find(json_functions *out) {
    json_object_seed(1); /* or its first object loads a DLL, which cannot be done as the process exits */
    *out = (json_functions){json_pack, json_dumpb, json_delete};
    return YOKE_OK;
}
