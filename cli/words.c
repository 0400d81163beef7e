/* Values that are lists of words: samplers and declarations. */
#include "command.h"
#include "value.h"

static bool is_word(const char *text, const char *word) {
    return starts_with(text, word) && strchr(",:", text[strlen(word)]);
}
static const char *next_word(const char *text) { return strchr(text, ',') ? strchr(text, ',') + 1 : NULL; }

static size_t index_of(const char *text, const char *const *words, size_t count) {
    size_t i = 0;
    while (i < count && !is_word(text, words[i])) i++;
    return i;
}

yoke_status read_sampler(const yoke_param_info *param, const char *text, yoke_arg *arg) {
    static const char *const words[] = {"none",    "clamp-to-edge", "clamp",     "repeat", "mirrored-repeat",
                                        "nearest", "linear",        "normalized"};
    static const uint32_t flags[] = {YOKE_ADDRESS_NONE,   YOKE_ADDRESS_CLAMP_TO_EDGE,   YOKE_ADDRESS_CLAMP,
                                     YOKE_ADDRESS_REPEAT, YOKE_ADDRESS_MIRRORED_REPEAT, 0,
                                     YOKE_FILTER_LINEAR,  YOKE_NORMALIZED_COORDINATES};
    uint32_t sampling = 0;
    for (const char *word = text; word; word = next_word(word)) {
        size_t i = index_of(word, words, COUNT_OF(words));
        if (i == COUNT_OF(words) || (flags[i] % 8 && sampling % 8))
            return fail(YOKE_ERROR_ARGUMENT,
                        "'%s' is a sampler, so it takes one of none, clamp-to-edge, clamp, repeat and mirrored-repeat, "
                        "and any of linear and normalized, with commas between; not '%s'",
                        param->name, text);
        sampling |= flags[i];
    }
    *arg = yoke_sampler(sampling);
    return YOKE_OK;
}

yoke_status read_facts(const char *text, yoke_declaration *out) {
    static const char *const reductions[] = {"add", "min", "max", "and", "or", "xor"};
    for (const char *word = strchr(text, '=') ? strchr(text, '=') + 1 : ""; word; word = next_word(word)) {
        size_t reduction = index_of(word, reductions, COUNT_OF(reductions));
        if (reduction < COUNT_OF(reductions))
            out->reduction = YOKE_REDUCE_ADD + (uint32_t)reduction;
        else if (is_word(word, "output"))
            out->output_only = true;
        else if (starts_with(word, "per-item:"))
            TRY(read_count(word + strlen("per-item:"), ',', "per-item", &out->per_item));
        else if (starts_with(word, "halo:"))
            TRY(read_count(word + strlen("halo:"), ',', "halo", &out->halo));
        else
            return fail(YOKE_ERROR_ARGUMENT,
                        "--declare takes PARAM= and a list of output, per-item:K, halo:K, add, min, max, and, or, xor; "
                        "not '%s'",
                        text);
    }
    return YOKE_OK;
}
