/* Bytes under construction. A zeroed buffer is empty. */
#ifndef PK_BASE_BUFFER_H
#define PK_BASE_BUFFER_H

#include <endian.h>
#include <stdarg.h>

#include "base/text.h"

enum { PK_MAX_DECIMAL = 20, PK_MAX_ULEB = 10, PK_MAX_FIXED = 64, PK_MAX_GROUPED = 28 };

struct pk_buffer {
    char *data;
    size_t size, capacity;
};

void pk_buffer_grow(struct pk_buffer *buffer, size_t more);
void pk_buffer_fini(struct pk_buffer *buffer);
/* The contents, NUL-terminated. They still belong to the buffer, and free() releases both. */
PK_NOT_NULL char *pk_buffer_string(struct pk_buffer *buffer);

static inline struct pk_text pk_buffer_text(const struct pk_buffer *buffer)
{
    return (struct pk_text){buffer->data ? buffer->data : "", buffer->size};
}

/* Where up to MORE bytes may be written; pk_buffer_commit then takes the end of what was. */
PK_INLINE char *pk_buffer_reserve(struct pk_buffer *buffer, size_t more)
{
    if (PK_UNLIKELY(!buffer->data || buffer->capacity - buffer->size <= more))
        pk_buffer_grow(buffer, more);
    return buffer->data + buffer->size;
}

PK_INLINE void pk_buffer_commit(struct pk_buffer *buffer, const char *end)
{
    buffer->size = (size_t)(end - buffer->data);
}

/* Puts COUNT zeros past the end, for a reader that takes whole words. They are not contents. */
static inline void pk_buffer_pad(struct pk_buffer *buffer, size_t count)
{
    memset(pk_buffer_reserve(buffer, count), 0, count);
}

/* The encoders write into reserved room, and return the end of what they wrote. */
char *pk_encode_long_decimal(char *at, uint64_t value);

enum { PK_WORD_DECIMALS = 100000000 };

/* The eight digits of a VALUE below PK_WORD_DECIMALS, one in each byte and the first one lowest. */
PK_INLINE uint64_t pk_decimal_word(uint64_t value)
{
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

/* Needs room for PK_MAX_DECIMAL bytes, however short the number is. */
PK_INLINE char *pk_encode_decimal(char *at, uint64_t value)
{
    if (PK_UNLIKELY(value >= PK_WORD_DECIMALS))
        return pk_encode_long_decimal(at, value);
    uint64_t digits = pk_decimal_word(value);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    return pk_encode_u64(at, (digits + PK_BYTES('0')) >> 8 * zeros) - zeros;
}

/* The same for a number that usually has one digit or two. */
PK_INLINE char *pk_encode_short_decimal(char *at, uint64_t value)
{
    if (PK_UNLIKELY(value >= 100))
        return pk_encode_decimal(at, value);
    unsigned tens = (unsigned)value * 103 >> 10;
    at[0] = (char)('0' + tens);
    at += tens != 0;
    at[0] = (char)('0' + value - 10 * tens);
    return at + 1;
}

/* Needs room for PK_HEX_DIGITS bytes, however short the number is. */
PK_INLINE char *pk_encode_hex(char *at, uint64_t value)
{
    unsigned width = pk_hex_width(value);
    value <<= 4 * (PK_HEX_DIGITS - width);
    for (unsigned done = 0; done < width; done += 8, value <<= 32) {
        /* Spreads eight digits over the bytes of a word. */
        uint64_t digits = value >> 32;
        digits = (digits >> 16 | digits << 32) & 0x0000ffff0000ffff;
        digits = (digits >> 8 | digits << 16) & 0x00ff00ff00ff00ff;
        digits = (digits >> 4 | digits << 8) & PK_BYTES(15);
        uint64_t letters = (digits + PK_BYTES(6)) >> 4 & PK_BYTES(1);
        pk_encode_u64(at + done, digits + PK_BYTES('0') + letters * ('a' - '0' - 10));
    }
    return at + width;
}

/* As "%.*f", with up to four DECIMALS. Needs room for PK_MAX_FIXED bytes. */
char *pk_encode_fixed(char *at, double value, unsigned decimals);
/* 1,234,567 for people to read. Needs room for PK_MAX_GROUPED bytes. */
char *pk_encode_grouped(char *at, uint64_t value);

static inline size_t pk_grouped_width(uint64_t value)
{
    size_t width = 1;
    for (; value >= 1000; value /= 1000)
        width += 4;
    return width + (value >= 10) + (value >= 100);
}

PK_INLINE char *pk_encode_text(char *at, struct pk_text text)
{
    return (char *)memcpy(at, text.start, text.length) + text.length;
}

PK_INLINE char *pk_encode_string(char *at, const char *string)
{
    return pk_encode_text(at, pk_text_of(string));
}

/* The same without a call, for a text that is usually a word or two. */
PK_INLINE char *pk_encode_short_text(char *at, struct pk_text text)
{
    size_t length = text.length;
    if (length >= 8 && length <= 16) {
        memcpy(at, text.start, 8);
        memcpy(at + length - 8, text.start + length - 8, 8);
    } else if (length >= 4 && length < 8) {
        memcpy(at, text.start, 4);
        memcpy(at + length - 4, text.start + length - 4, 4);
    } else if (length > 16) {
        memcpy(at, text.start, length);
    } else if (length) {
        at[0] = text.start[0];
        at[length / 2] = text.start[length / 2];
        at[length - 1] = text.start[length - 1];
    }
    return at + length;
}

/* Needs room for PK_BLANK_BLOCK bytes more than COUNT. */
enum { PK_BLANK_BLOCK = 32 };

PK_INLINE char *pk_encode_blanks(char *at, size_t count)
{
    size_t done = 0;
    do
        memset(at + done, ' ', PK_BLANK_BLOCK);
    while ((done += PK_BLANK_BLOCK) < count);
    return at + count;
}

PK_INLINE char *pk_encode_uleb(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

PK_INLINE void pk_put_bytes(struct pk_buffer *buffer, const void *bytes, size_t size)
{
    if (size)
        memcpy(pk_buffer_reserve(buffer, size), bytes, size);
    buffer->size += size;
}

PK_INLINE void pk_put_text(struct pk_buffer *buffer, struct pk_text text)
{
    pk_put_bytes(buffer, text.start, text.length);
}

PK_INLINE void pk_put_string(struct pk_buffer *buffer, const char *string)
{
    pk_put_bytes(buffer, string, strlen(string));
}

PK_INLINE void pk_put_char(struct pk_buffer *buffer, char c)
{
    pk_put_bytes(buffer, &c, 1);
}

PK_INLINE void pk_put_repeated(struct pk_buffer *buffer, char c, size_t count)
{
    memset(pk_buffer_reserve(buffer, count), c, count);
    buffer->size += count;
}

PK_INLINE void pk_put_blanks(struct pk_buffer *buffer, size_t count)
{
    pk_buffer_commit(buffer,
                     pk_encode_blanks(pk_buffer_reserve(buffer, count + PK_BLANK_BLOCK), count));
}

void pk_put_decimal(struct pk_buffer *buffer, uint64_t value);

static inline void pk_put_fixed(struct pk_buffer *buffer, double value, unsigned decimals)
{
    pk_buffer_commit(buffer,
                     pk_encode_fixed(pk_buffer_reserve(buffer, PK_MAX_FIXED), value, decimals));
}

static inline void pk_put_grouped(struct pk_buffer *buffer, uint64_t value)
{
    pk_buffer_commit(buffer, pk_encode_grouped(pk_buffer_reserve(buffer, PK_MAX_GROUPED), value));
}

/* In lower case, without 0x. */
static inline void pk_put_hex(struct pk_buffer *buffer, uint64_t value)
{
    pk_buffer_commit(buffer, pk_encode_hex(pk_buffer_reserve(buffer, PK_HEX_DIGITS), value));
}

PK_INLINE void pk_put_uleb(struct pk_buffer *buffer, uint64_t value)
{
    pk_buffer_commit(buffer, pk_encode_uleb(pk_buffer_reserve(buffer, PK_MAX_ULEB), value));
}

/* Moves the bytes from OFFSET on to make room for TEXT. */
void pk_buffer_insert(struct pk_buffer *buffer, size_t offset, struct pk_text text);
/* Replaces the one byte at OFFSET with VALUE, however many bytes that takes. */
void pk_buffer_widen_uleb(struct pk_buffer *buffer, size_t offset, uint64_t value);

/* Fixed-width integers are little-endian. */
static inline void pk_put_u32(struct pk_buffer *buffer, uint32_t value)
{
    value = htole32(value);
    pk_put_bytes(buffer, &value, sizeof value);
}

static inline void pk_put_u64(struct pk_buffer *buffer, uint64_t value)
{
    value = htole64(value);
    pk_put_bytes(buffer, &value, sizeof value);
}

void pk_put_format(struct pk_buffer *buffer, const char *format, ...) PK_PRINTF(2, 3);
void pk_put_formatv(struct pk_buffer *buffer, const char *format, va_list args) PK_PRINTF(2, 0);
/* For printf. pk_grouped(n).text lasts to the end of the calling statement. */
struct pk_grouped {
    char text[PK_MAX_GROUPED];
};
struct pk_grouped pk_grouped(uint64_t value);

/* The ending of a counted noun. */
static inline const char *pk_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* "a" or "an", for a NOUN that is said as it is spelt. */
static inline const char *pk_article(const char *noun)
{
    return strchr("aeiou", noun[0]) ? "an" : "a";
}

/* Moves to COLUMN of the line that began at START, or one further if that is already taken. */
static inline void pk_pad_to(struct pk_buffer *out, size_t start, size_t column)
{
    size_t used = out->size - start;
    pk_put_repeated(out, ' ', used < column ? column - used : 1);
}

/* 0 when WHOLE is. */
static inline double pk_percent(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

#endif
