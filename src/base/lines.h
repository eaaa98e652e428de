/* Streams text that holds samples, a line at a time, and takes the lines apart. */
#ifndef PK_BASE_LINES_H
#define PK_BASE_LINES_H

#include "base/input.h"

struct pk_line_of_text {
    struct pk_text text; /* without its newline or a carriage return before that */
    size_t number;
    bool has_newline;
};

typedef struct pk_error *pk_text_line_fn(void *context, const struct pk_line_of_text *line);

/*
 * Calls VISIT for every line, in memory that follows the longest. Passes over a byte order mark,
 * and refuses by name what is not text. An error gets the file and line put before it.
 */
PK_MUST_USE struct pk_error *pk_stream_lines(struct pk_input *input, pk_text_line_fn *visit,
                                             void *context);

/* Cuts the next word off REST. False if only blanks are left. */
PK_INLINE bool pk_next_word(struct pk_text *rest, struct pk_text *word)
{
    const char *at = rest->start, *end = pk_text_end(*rest);
    while (at < end && pk_is_blank(*at))
        at++;
    const char *start = at;
    while (at < end && !pk_is_blank(*at))
        at++;
    *word = pk_text_between(start, at);
    *rest = pk_text_between(at, end);
    return at > start;
}

/* Moves past PREFIX if that is what comes next. */
PK_INLINE bool pk_scan_literal(const char **at, const char *end, const char *prefix)
{
    bool found = pk_text_starts_with(pk_text_between(*at, end), prefix);
    *at += found ? strlen(prefix) : 0;
    return found;
}

/* One more than each hexadecimal digit's value; 0 for any other byte. */
extern const uint8_t pk_hex_digits[256];

/* Like pk_scan_decimal. No 0x is expected. */
PK_INLINE bool pk_scan_hex(const char **at, const char *end, uint64_t *value)
{
    const char *next = *at;
    uint64_t sum = 0;
    for (unsigned digit; next < end && (digit = pk_hex_digits[(unsigned char)*next]); next++)
        sum = sum << 4 | (digit - 1);
    if (next == *at || next - *at > 16)
        return false;
    *at = next;
    *value = sum;
    return true;
}

/* Whether all of TEXT is one hexadecimal number. */
PK_INLINE bool pk_text_to_hex(struct pk_text text, uint64_t *value)
{
    const char *at = text.start;
    return pk_scan_hex(&at, pk_text_end(text), value) && at == pk_text_end(text);
}

/* In lower case, without 0x. */
static inline void pk_put_hex(struct pk_buffer *buffer, uint64_t value)
{
    int digits = (67 - __builtin_clzll(value | 1)) / 4;
    char *at = pk_buffer_reserve(buffer, 16);
    while (digits--)
        *at++ = "0123456789abcdef"[value >> 4 * digits & 15];
    pk_buffer_commit(buffer, at);
}

#endif
