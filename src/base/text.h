/* Pieces of text that are not NUL-terminated, and the numbers in them. */
#ifndef PK_BASE_TEXT_H
#define PK_BASE_TEXT_H

#include <string.h>

#include "base/byte_vector.h"

struct pk_text {
    const char *start;
    size_t length;
};

/* For "%.*s" in a message. A name can be a megabyte long, so it is cut. */
#define PK_TEXT_ARGS(text) (int)PK_MIN((text).length, (size_t)400), (text).start

/* Initialises a struct pk_text from a string literal, which may hold NUL bytes. */
#define PK_LITERAL(literal)                                                                        \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }

static inline struct pk_text pk_text_of(const char *string)
{
    return (struct pk_text){string, strlen(string)};
}

static inline struct pk_text pk_text_between(const char *start, const char *end)
{
    return (struct pk_text){start, (size_t)(end - start)};
}

static inline const char *pk_text_end(struct pk_text text)
{
    return text.start + text.length;
}

/* Starts to fetch all of a text of up to three cache lines, which most names are. */
PK_INLINE void pk_text_prefetch(struct pk_text text)
{
    enum { CACHE_LINE = 64 };
    __builtin_prefetch(text.start);
    __builtin_prefetch(text.start + PK_MIN(text.length, CACHE_LINE));
    __builtin_prefetch(pk_text_end(text));
}

static inline bool pk_text_equal(struct pk_text a, struct pk_text b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* Bytewise, a prefix first. */
static inline int pk_text_compare(struct pk_text a, struct pk_text b)
{
    int order = memcmp(a.start, b.start, PK_MIN(a.length, b.length));
    return order ? order : PK_COMPARE(a.length, b.length);
}

static inline bool pk_text_has_prefix(struct pk_text text, struct pk_text prefix)
{
    return text.length >= prefix.length && memcmp(text.start, prefix.start, prefix.length) == 0;
}

static inline bool pk_text_starts_with(struct pk_text text, const char *prefix)
{
    return pk_text_has_prefix(text, pk_text_of(prefix));
}

static inline bool pk_text_ends_with(struct pk_text text, const char *suffix)
{
    size_t length = strlen(suffix);
    return text.length >= length && memcmp(pk_text_end(text) - length, suffix, length) == 0;
}

/* PATH without its folders. */
static inline struct pk_text pk_base_name(struct pk_text path)
{
    const char *slash = path.length ? memrchr(path.start, '/', path.length) : NULL;
    return slash ? pk_text_between(slash + 1, pk_text_end(path)) : path;
}

/* The first NEEDLE in TEXT, or NULL. */
static inline const char *pk_text_find(struct pk_text text, const char *needle)
{
    return memmem(text.start, text.length, needle, strlen(needle));
}

static inline bool pk_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Never true of NUL. */
PK_INLINE bool pk_is_one_of(char c, const char *choices)
{
    while (*choices && *choices != c)
        choices++;
    return *choices;
}

static inline bool pk_is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

PK_INLINE const char *pk_skip_blanks(const char *at, const char *end)
{
    while (at < end && pk_is_blank(*at))
        at++;
    return at;
}

enum { PK_HEX_DIGITS = 16 }; /* of the largest number */

/* The digits of VALUE in hexadecimal. */
PK_INLINE unsigned pk_hex_width(uint64_t value)
{
    return (unsigned)(67 - __builtin_clzll(value | 1)) / 4;
}

/* BYTE in each byte of a word. */
#define PK_BYTES(byte) (UINT64_C(0x0101010101010101) * (byte))

/*
 * Reads the digits that start the eight bytes at AT, without a branch on their number, which it
 * returns. If that is 0, *VALUE means nothing.
 */
PK_INLINE size_t pk_scan_decimal_word(const char *at, uint64_t *value)
{
    uint64_t digits = pk_load_u64(at, PK_LITTLE_ENDIAN) ^ PK_BYTES('0');
    uint64_t others = ((digits + PK_BYTES(0x80 - 10)) | digits) & PK_BYTES(0x80);
    unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    digits <<= -(8 * count) & 63;
    digits = (digits * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    digits = (digits * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    *value = digits * (UINT64_C(10000) << 32 | 1) >> 32;
    return count;
}

/* Reads decimal digits at *AT and moves past them. False if there are none, or past 64 bits. */
PK_INLINE bool pk_scan_decimal(const char **at, const char *end, uint64_t *value)
{
    const char *next = *at;
    uint64_t sum = 0;
    if (end - next >= (ptrdiff_t)sizeof(uint64_t)) {
        size_t count = pk_scan_decimal_word(next, &sum);
        if (count == 0)
            return false;
        next += count;
        if (PK_LIKELY(count < sizeof(uint64_t))) {
            *at = next;
            *value = sum;
            return true;
        }
    }
    for (; next < end && pk_is_digit(*next); next++) {
        unsigned digit = (unsigned)(*next - '0');
        if (PK_UNLIKELY(sum >= UINT64_MAX / 10) && sum > (UINT64_MAX - digit) / 10)
            return false;
        sum = sum * 10 + digit;
    }
    if (next == *at)
        return false;
    *at = next;
    *value = sum;
    return true;
}

/* Whether all of TEXT is one decimal number. */
PK_INLINE bool pk_text_to_u64(struct pk_text text, uint64_t *value)
{
    const char *at = text.start;
    return pk_scan_decimal(&at, pk_text_end(text), value) && at == pk_text_end(text);
}

/* Cuts the next word off REST. False if only blanks are left. */
PK_INLINE bool pk_next_word(struct pk_text *rest, struct pk_text *word)
{
    const char *end = pk_text_end(*rest), *start = pk_skip_blanks(rest->start, end), *at = start;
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

/* Cuts the next field off REST, without its SEPARATOR. False at the end. */
PK_INLINE bool pk_text_next_field(struct pk_text *rest, char separator, struct pk_text *field)
{
    if (rest->length == 0)
        return false;
    const char *end = pk_text_end(*rest), *found = memchr(rest->start, separator, rest->length);
    *field = pk_text_between(rest->start, found ? found : end);
    *rest = pk_text_between(found ? found + 1 : end, end);
    return true;
}

/* Whether a terminal may act on a well-formed CHARACTER: the C0 and C1 controls, and DEL. */
static inline bool pk_is_control(struct pk_text character)
{
    const unsigned char *bytes = (const unsigned char *)character.start;
    return bytes[0] < 0x20 || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

/* Without the blanks at either end. */
struct pk_text pk_text_trim(struct pk_text text);
/* Without a UTF-8 byte order mark. */
struct pk_text pk_text_skip_bom(struct pk_text text);
/* The length of the UTF-8 character that starts TEXT, which is not empty; 0 if it is malformed. */
size_t pk_utf8_length(struct pk_text text);

#endif
