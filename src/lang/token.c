#include "lang/token.h"

#include "base/hash.h"
#include "lang/unicode.h"

static word **bucket_of(word_table *words, const char *text, size_t length) {
    return &words->buckets[hash_bytes(text, length) & (words->bucket_count - 1)];
}

static void rehash(word_table *words, size_t bucket_count) {
    word_table old = *words;
    words->buckets = ARENA_NEW(words->arena, word *, bucket_count);
    words->bucket_count = bucket_count;
    for (size_t i = 0; i < old.bucket_count; i++)
        for (word *w = old.buckets[i], *next; w; w = next) {
            word **bucket = bucket_of(words, w->text, w->length);
            next = w->next;
            w->next = *bucket;
            *bucket = w;
        }
}

word *intern(word_table *words, const char *text, size_t length) {
    word **bucket = bucket_of(words, text, length);
    for (word *w = *bucket; w; w = w->next)
        if (w->length == length && !memcmp(w->text, text, length)) return w;
    word *made = ARENA_NEW(words->arena, word, 1);
    *made = (word){.text = arena_text(words->arena, text, length), .length = length, .next = *bucket};
    *bucket = made;
    if (++words->count > words->bucket_count) rehash(words, words->bucket_count * 4);
    return made;
}

static const struct spelling {
    int code;
    const char *text;
} punctuators[] =
    {
#define X(id, text) {P_##id, text},
        PUNCTUATORS(X)
#undef X
            {P_PASTE, "%:%:"},
        {'#', "%:"},
        {'[', "<:"},
        {']', ":>"},
        {'{', "<%"},
        {'}', "%>"},
},
  keywords[] = {
#define X(id, text) {K_##id, text},
      KEYWORDS(X)
#undef X
};

static const char single_punctuators[] = "[](){}.&*+-~!/%<>^|?:;=,#";

void words_start(word_table *words, arena *a) {
    *words = (word_table){.arena = a};
    rehash(words, 1024);
    for (const char *c = single_punctuators; *c; c++) intern(words, c, 1)->code = (unsigned char)*c;
    for (size_t i = 0; i < COUNT_OF(punctuators); i++)
        intern_text(words, punctuators[i].text)->code = punctuators[i].code;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        for (const char *text = keywords[i].text; *text; text += *text == ' ') {
            size_t length = strcspn(text, " ");
            intern(words, text, length)->code = keywords[i].code;
            text += length;
        }
}

/* The text with its line ends made uniform and its continued lines joined, and where each line of the file starts. */
typedef struct scanner {
    const char *file;
    char *text;
    LIST(uint32_t) line_starts;
    size_t line;
} scanner;

static size_t line_end_length(const char *c, const char *end) {
    if (c == end) return 0;
    return *c == '\r' ? 1 + (size_t)(c + 1 < end && c[1] == '\n') : *c == '\n';
}

static void reject_wide_encodings(arena *a, const char *file, const char *text, size_t length) {
    bool marked = length >= 2 && (!memcmp(text, "\xFF\xFE", 2) || !memcmp(text, "\xFE\xFF", 2));
    if (marked || memchr(text, 0, MIN(length, 2)))
        error_at(a, start_of(file), "this file is saved as %s. Save it as UTF-8.",
                 length >= 4 && (!memcmp(text, "\0", 2) || !memcmp(text + 2, "\0", 2)) ? "UTF-32" : "UTF-16");
}

/* Takes one character, which a trigraph may spell. */
static char take_character(const char **cursor, const char *end) {
    static const char thirds[] = "=()/'<>!-", meanings[] = "#[]\\^{}|~";
    const char *c = *cursor, *third = c[0] == '?' && end - c > 2 && c[1] == '?' && c[2] ? strchr(thirds, c[2]) : NULL;
    *cursor += third ? 3 : 1;
    return *(third ? &meanings[third - thirds] : c);
}

static void normalise(arena *a, scanner *s, const char *text, size_t length) {
    const char *end = text + length;
    if (length >= 3 && !memcmp(text, "\xEF\xBB\xBF", 3)) text += 3;
    char *out = s->text = (char *)arena_alloc(a, length + 5) + 1; /* a zero ends the search for a line's start */
    ARENA_PUSH(a, s->line_starts, 0);
    while (text < end) {
        const char *after = text;
        char c = take_character(&after, end);
        if (!c) error_at(a, (place){s->file, (uint32_t)s->line_starts.count, 1, NULL}, "a zero byte: this is not text");
        const char *line_end = c == '\\' ? after : text;
        while (c == '\\' && line_end < end && (*line_end == ' ' || *line_end == '\t')) line_end++;
        size_t ending = line_end_length(line_end, end);
        if (!ending) {
            *out++ = c;
            text = after;
            continue;
        }
        if (c != '\\') *out++ = '\n';
        text = line_end + ending;
        ARENA_PUSH(a, s->line_starts, (uint32_t)(out - s->text));
    }
}

static place place_of(scanner *s, const char *c) {
    size_t offset = (size_t)(c - s->text);
    while (s->line + 1 < s->line_starts.count && s->line_starts.items[s->line + 1] <= offset) s->line++;
    return (place){s->file, (uint32_t)s->line + 1, (uint32_t)(offset - s->line_starts.items[s->line]) + 1, c};
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_name_part(const char *c) {
    if (*c & 0x80) return read_utf8(c).look != LOOKS_BLANK;
    return is_digit(*c) || ((*c | 32) >= 'a' && (*c | 32) <= 'z') || *c == '_' || *c == '$';
}

/* Pasted or joined text brings these. Within a name, what has no width is part of it, as in clang. */
static size_t unseen_length(const char *c) {
    character first = *c & 0x80 ? read_utf8(c) : (character){0};
    return first.look == LOOKS_BLANK || first.look == LOOKS_EMPTY ? first.length : 0;
}

static const char *scan(const char *c, uint8_t *kind) {
    if (is_digit(*c) || (*c == '.' && is_digit(c[1]))) {
        *kind = TOKEN_NUMBER;
        for (c++; is_name_part(c) || *c == '.' || ((*c == '+' || *c == '-') && strchr("eEpP", c[-1]));) c++;
        return c;
    }
    const char *quote = c + (*c == 'L');
    if (*quote == '"' || *quote == '\'') {
        const char *end = quote + 1;
        while (*end && *end != '\n' && *end != *quote) end += 1 + (*end == '\\' && end[1]);
        *kind = *end != *quote ? TOKEN_STRAY : *quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
        return end + (*end == *quote); /* an open quote takes its line, so no comment starts there */
    }
    if (is_name_part(c)) {
        *kind = TOKEN_NAME;
        while (is_name_part(c)) c++;
        return c;
    }
    *kind = strchr(single_punctuators, *c) ? TOKEN_PUNCTUATOR : TOKEN_STRAY;
    for (size_t i = 0; i < COUNT_OF(punctuators); i++)
        if (*c == *punctuators[i].text && starts_with(c, punctuators[i].text)) return c + strlen(punctuators[i].text);
    return c + 1;
}

token_list tokenize(word_table *words, const char *file, const char *text, size_t length) {
    return tokenize_some(words, file, text, length, SIZE_MAX);
}

token_list tokenize_some(word_table *words, const char *file, const char *text, size_t length, size_t most) {
    arena *a = words->arena;
    scanner s = {.file = file};
    reject_wide_encodings(a, file, text, length);
    normalise(a, &s, text, length);
    token_list tokens = {0};
    token next = {.starts_line = true};
    const char *c = s.text;
    while (*c && tokens.count <= most) {
        if (*c == ' ' || (*c >= '\t' && *c <= '\r')) {
            next.starts_line |= *c++ == '\n';
        } else if (unseen_length(c)) {
            c += unseen_length(c);
        } else if (c[0] == '/' && c[1] == '/') {
            c += strcspn(c, "\n");
        } else if (c[0] == '/' && c[1] == '*') {
            const char *end = c + 2;
            while (*end && (end[0] != '*' || end[1] != '/')) end++;
            if (!*end) error_at(a, place_of(&s, c), "this comment never ends");
            c = end + 2;
        } else {
            const char *end = scan(c, &next.kind);
            next.word = intern(words, c, (size_t)(end - c));
            next.word->is_spelled = true;
            next.at = place_of(&s, c);
            ARENA_PUSH(a, tokens, next);
            next = (token){0};
            c = end;
            continue;
        }
        next.after_space = true;
    }
    ARENA_PUSH(a, tokens, (token){.word = intern_text(words, ""), .at = place_of(&s, c), .starts_line = true});
    return tokens;
}
