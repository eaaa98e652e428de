#include "base/buffer.h"

#include <math.h>
#include <stdio.h>

#include "base/hex.h"
#include "base/memory.h"

/* Spares a buffer that was asked for at its exact size a copy when it is terminated or padded. */
enum { SPARE_BYTES = 128 };

void pk_buffer_grow(struct pk_buffer *buffer, size_t more)
{
    buffer->capacity = PK_MAX(buffer->size + more, buffer->capacity * 2) + SPARE_BYTES;
    buffer->data = pk_resize(buffer->data, buffer->capacity, 1);
}

void pk_buffer_fini(struct pk_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct pk_buffer){0};
}

char *pk_buffer_string(struct pk_buffer *buffer)
{
    *pk_buffer_reserve(buffer, 0) = '\0';
    return buffer->data;
}

char *pk_encode_long_decimal(char *at, uint64_t value)
{
    at = pk_encode_decimal(at, value / PK_WORD_DECIMALS);
    return pk_encode_u64(at, pk_decimal_word(value % PK_WORD_DECIMALS) + PK_BYTES('0'));
}

void pk_put_decimal(struct pk_buffer *buffer, uint64_t value)
{
    pk_buffer_commit(buffer, pk_encode_decimal(pk_buffer_reserve(buffer, PK_MAX_DECIMAL), value));
}

void pk_put_formatv(struct pk_buffer *buffer, const char *format, va_list args)
{
    enum { USUAL = 128 };
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(pk_buffer_reserve(buffer, USUAL), USUAL, format, args);
    if (length >= USUAL)
        vsnprintf(pk_buffer_reserve(buffer, (size_t)length), (size_t)length + 1, format, again);
    va_end(again);
    buffer->size += (size_t)PK_MAX(length, 0);
}

void pk_put_format(struct pk_buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    pk_put_formatv(buffer, format, args);
    va_end(args);
}

/* Only printf, which is far slower, can tell which way a value near a half must go. */
char *pk_encode_fixed(char *at, double value, unsigned decimals)
{
    static const uint64_t scales[] = {1, 10, 100, 1000, 10000};
    uint64_t scale = scales[decimals];
    double raised = fabs(value) * (double)scale + 0.5;
    uint64_t units = raised < 1e12 ? (uint64_t)raised : 0;
    double rest = raised - (double)units;
    if (!(rest > 0.001 && rest < 0.999)) {
        int length = snprintf(at, PK_MAX_FIXED, "%.*f", (int)decimals, value);
        return at + PK_MIN(length, PK_MAX_FIXED - 1);
    }
    *at = '-';
    at = pk_encode_short_decimal(at + (signbit(value) != 0), units / scale);
    if (!decimals)
        return at;
    *at++ = '.';
    pk_encode_u64(at, (pk_decimal_word(units % scale) + PK_BYTES('0')) >> 8 * (8 - decimals));
    return at + decimals;
}

char *pk_encode_grouped(char *at, uint64_t value)
{
    if (value < 1000)
        return pk_encode_decimal(at, value);
    at = pk_encode_grouped(at, value / 1000);
    unsigned group = (unsigned)(value % 1000);
    at[0] = ',';
    at[1] = (char)('0' + group / 100);
    at[2] = (char)('0' + group / 10 % 10);
    at[3] = (char)('0' + group % 10);
    return at + 4;
}

struct pk_grouped pk_grouped(uint64_t value)
{
    struct pk_grouped grouped;
    *pk_encode_grouped(grouped.text, value) = '\0';
    return grouped;
}

void pk_buffer_insert(struct pk_buffer *buffer, size_t offset, struct pk_text text)
{
    if (!text.length)
        return;
    pk_buffer_reserve(buffer, text.length);
    memmove(buffer->data + offset + text.length, buffer->data + offset, buffer->size - offset);
    memcpy(buffer->data + offset, text.start, text.length);
    buffer->size += text.length;
}

void pk_buffer_widen_uleb(struct pk_buffer *buffer, size_t offset, uint64_t value)
{
    char bytes[PK_MAX_ULEB];
    const char *end = pk_encode_uleb(bytes, value);
    buffer->data[offset] = bytes[0];
    pk_buffer_insert(buffer, offset + 1, pk_text_between(bytes + 1, end));
}
