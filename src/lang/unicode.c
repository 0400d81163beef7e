#include "lang/unicode.h"

/* The first that fits counts. */
static const struct odd_range {
    uint32_t first, last;
    look look;
    const char *name;
} odd[] = {
    {0x01, 0x08, LOOKS_EMPTY, "a control character"},
    {0x0E, 0x1F, LOOKS_EMPTY, "a control character"},
    {0x85, 0x85, LOOKS_BLANK, "a line break"},
    {0x7F, 0x9F, LOOKS_EMPTY, "a control character"},
    {0xA0, 0xA0, LOOKS_BLANK, "a no-break space"},
    {0xAD, 0xAD, LOOKS_EMPTY, "a soft hyphen"},
    {0x37E, 0x37E, LOOKS_LIKE_ANOTHER, "a Greek question mark"},
    {0x1680, 0x1680, LOOKS_BLANK, "a space"},
    {0x180E, 0x180E, LOOKS_EMPTY, "a zero-width space"},
    {0x2000, 0x200A, LOOKS_BLANK, "a typographic space"},
    {0x200B, 0x200B, LOOKS_EMPTY, "a zero-width space"},
    {0x200C, 0x200F, LOOKS_EMPTY, "an invisible mark"},
    {0x2010, 0x2015, LOOKS_LIKE_ANOTHER, "a typographic dash"},
    {0x2018, 0x201F, LOOKS_LIKE_ANOTHER, "a typographic quote"},
    {0x2028, 0x2029, LOOKS_BLANK, "a line break"},
    {0x202A, 0x202E, LOOKS_EMPTY, "an invisible mark"},
    {0x202F, 0x202F, LOOKS_BLANK, "a no-break space"},
    {0x205F, 0x205F, LOOKS_BLANK, "a typographic space"},
    {0x2060, 0x206F, LOOKS_EMPTY, "an invisible mark"},
    {0x2212, 0x2217, LOOKS_LIKE_ANOTHER, "a typographic operator"},
    {0x3000, 0x3000, LOOKS_BLANK, "a wide space"},
    {0xFE00, 0xFE0F, LOOKS_EMPTY, "an invisible mark"},
    {0xFEFF, 0xFEFF, LOOKS_EMPTY, "a byte-order mark"},
    {0xFF01, 0xFF5E, LOOKS_LIKE_ANOTHER, "a full-width character"},
};

character read_utf8(const char *text) {
    const unsigned char *bytes = (const unsigned char *)text;
    uint32_t length = *bytes < 0x80 ? 1 : *bytes < 0xC2 || *bytes > 0xF4 ? 0 : 2 + (*bytes >= 0xE0) + (*bytes >= 0xF0);
    uint32_t code = length > 1 ? *bytes & 0x7FU >> length : *bytes;
    for (uint32_t i = 1; i < length; i++) {
        code = code << 6 | (bytes[i] & 0x3F);
        if ((bytes[i] & 0xC0) != 0x80) length = 0;
    }
    if (!length) return (character){*bytes, 1, NOT_UTF8, "a byte that is not UTF-8"};
    for (const struct odd_range *r = odd; r < odd + COUNT_OF(odd); r++)
        if (code >= r->first && code <= r->last) return (character){code, length, r->look, r->name};
    return (character){code, length, LOOKS_RIGHT, NULL};
}
