#include "base/buffer.h"

#include <stdio.h>

#include "base/memory.h"

/* There is always room for one byte more than was asked for: the NUL of pk_buffer_string. */
void pk_buffer_grow(struct pk_buffer *buffer, size_t more)
{
    buffer->capacity = PK_MAX(buffer->size + more + 1, buffer->capacity * 2 + 64);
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

static size_t count_digits(uint64_t value)
{
    static const uint64_t powers[] = {1U,
                                      10U,
                                      100U,
                                      1000U,
                                      10000U,
                                      100000U,
                                      1000000U,
                                      10000000U,
                                      100000000U,
                                      1000000000U,
                                      10000000000U,
                                      100000000000U,
                                      1000000000000U,
                                      10000000000000U,
                                      100000000000000U,
                                      1000000000000000U,
                                      10000000000000000U,
                                      100000000000000000U,
                                      1000000000000000000U,
                                      10000000000000000000U};
    /* log10(2) is about 1233 / 4096. */
    size_t at_least = (size_t)(64 - __builtin_clzll(value | 1)) * 1233 >> 12;
    return at_least + ((value | 1) >= powers[at_least]);
}

/* Two digits at a time, from the end. */
char *pk_encode_decimal(char *at, uint64_t value)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    char *end = at + count_digits(value), *digit = end;
    for (; value >= 10; value /= 100)
        memcpy(digit -= 2, pairs + value % 100 * 2, 2);
    if (digit > at)
        *at = (char)('0' + value);
    return end;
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

void pk_put_printable(struct pk_buffer *buffer, struct pk_text text)
{
    const char *pending = text.start, *end = pk_text_end(text);
    for (const char *at = pk_skip_plain_blocks(pending, end); at < end;) {
        unsigned char first = (unsigned char)*at;
        size_t length = first < 0x80 ? 1 : pk_utf8_length(pk_text_between(at, end));
        bool c1_control = length == 2 && first == 0xc2 && (unsigned char)at[1] < 0xa0;
        if (length && first >= 0x20 && first != 0x7f && !c1_control) {
            at += length;
            continue;
        }
        pk_put_text(buffer, pk_text_between(pending, at));
        pk_put_format(buffer, "\\x%02x", first);
        pending = ++at;
    }
    pk_put_text(buffer, pk_text_between(pending, end));
}

struct pk_grouped pk_grouped(uint64_t value)
{
    char digits[PK_MAX_DECIMAL] = {0};
    size_t count = (size_t)(pk_encode_decimal(digits, value) - digits);
    struct pk_grouped grouped = {{0}};
    for (size_t i = 0, length = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0)
            grouped.text[length++] = ',';
        grouped.text[length++] = digits[i];
    }
    return grouped;
}
