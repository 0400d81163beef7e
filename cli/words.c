/* Values that are lists of words: samplers and declarations. */
#include "command.h"
#include "value.h"

static bool is_word(const char *text, const char *word) {
    return starts_with(text, word) && (text[strlen(word)] == ',' || !text[strlen(word)]);
}
static const char *next_word(const char *text) { return strchr(text, ',') ? strchr(text, ',') + 1 : NULL; }

static size_t index_of(const char *text, const char *const *words, size_t count) {
    size_t i = 0;
    while (i < count && !is_word(text, words[i])) i++;
    return i;
}

yoke_status read_sampler(const yoke_param_info *param, const char *text, yoke_arg *arg) {
    /* The addressing words are in the order of yoke_sampling. */
    static const char *const words[] = {"none",    "clamp-to-edge", "clamp",     "repeat", "mirrored-repeat",
                                        "nearest", "linear",        "normalized"};
    enum { NEAREST = YOKE_ADDRESS_MIRRORED_REPEAT + 1, LINEAR, NORMALIZED };
    uint32_t sampling = 0, groups_seen = 0;
    for (const char *word = text; word; word = next_word(word)) {
        uint32_t i = (uint32_t)index_of(word, words, COUNT_OF(words)), group = i < NEAREST ? 1 : i < NORMALIZED ? 2 : 4;
        if (i == COUNT_OF(words) || groups_seen & group)
            return fail(YOKE_ERROR_ARGUMENT,
                        "'%s' is a sampler, so it takes one of none, clamp-to-edge, clamp, repeat and mirrored-repeat, "
                        "one of nearest and linear, and perhaps normalized, with commas between; not '%s'",
                        param->name, text);
        groups_seen |= group;
        sampling |= i < NEAREST       ? i
                    : i == LINEAR     ? YOKE_FILTER_LINEAR
                    : i == NORMALIZED ? YOKE_NORMALIZED_COORDINATES
                                      : 0;
    }
    *arg = yoke_arg_sampler(sampling);
    return YOKE_OK;
}

/* To the library a zero means that nothing was declared, and a second count would hide the first. */
static yoke_status read_amount(const char *word, const char *fact, uint64_t *out) {
    if (*out) return fail(YOKE_ERROR_ARGUMENT, "--declare gives %s twice", fact);
    TRY(read_count(word + strlen(fact) + 1, ',', fact, out));
    return *out ? YOKE_OK : fail(YOKE_ERROR_ARGUMENT, "%s:0 declares nothing. Give 1 or more, or leave it out.", fact);
}

yoke_status read_facts(const char *text, yoke_declaration *out) {
    static const char *const reductions[] = {"add", "min", "max", "and", "or", "xor"};
    for (const char *word = strchr(text, '=') ? strchr(text, '=') + 1 : ""; word; word = next_word(word)) {
        size_t reduction = index_of(word, reductions, COUNT_OF(reductions));
        if (reduction < COUNT_OF(reductions) && !out->reduction)
            out->reduction = YOKE_REDUCE_ADD + (uint32_t)reduction;
        else if (is_word(word, "output"))
            out->output_only = true;
        else if (starts_with(word, "per-item:"))
            TRY(read_amount(word, "per-item", &out->per_item));
        else if (starts_with(word, "halo:"))
            TRY(read_amount(word, "halo", &out->halo));
        else
            return fail(YOKE_ERROR_ARGUMENT,
                        "--declare takes PARAM= and a list of output, per-item:K and halo:K, or one of add, min, max, "
                        "and, or, xor; not '%s'",
                        text);
    }
    return YOKE_OK;
}
