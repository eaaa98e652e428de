#include "base/cursor.h"

#include <stdio.h>

void pk_cursor_fail(struct pk_cursor *in, const char *format, ...)
{
    if (in->failed)
        return;
    in->failed = true;
    in->failed_offset = (size_t)pk_cursor_offset(in);
    in->at = in->end;
    va_list args;
    va_start(args, format);
    vsnprintf(in->cause, sizeof in->cause, format, args);
    va_end(args);
}

struct pk_error *pk_cursor_error(const struct pk_cursor *in)
{
    if (!in->failed)
        return NULL;
    return pk_fail("%s: %s, offset 0x%zx: %s", in->path, in->part, in->failed_offset, in->cause);
}

uint64_t pk_read_long_uleb(struct pk_cursor *in)
{
    uint64_t value = 0;
    unsigned shift = 0;
    for (const uint8_t *at = in->at; at < in->end; at++, shift += 7) {
        if (shift == 63 && *at > 1) {
            pk_cursor_fail(in, "a number does not fit 64 bits");
            return 0;
        }
        value |= (uint64_t)(*at & 0x7f) << shift;
        if (*at < 0x80) {
            in->at = at + 1;
            return value;
        }
    }
    pk_cursor_fail(in, "truncated: the data ends where a number is expected");
    return 0;
}

void pk_cursor_fail_truncated(struct pk_cursor *in, uint64_t expected)
{
    pk_cursor_fail(in, "truncated: %" PRIu64 " bytes are expected and %zu are left", expected,
                   pk_cursor_left(in));
}

void pk_cursor_fail_index(struct pk_cursor *in, const char *noun, uint64_t index, size_t count)
{
    pk_cursor_fail(in, "%s index %" PRIu64 " is outside a table of %zu", noun, index, count);
}

struct pk_cursor pk_read_part(struct pk_cursor *in, uint64_t size, const char *part)
{
    const uint8_t *start = in->at;
    if (!in->failed)
        in->part = part;
    pk_read_bytes(in, size);
    struct pk_cursor inside = *in;
    inside.end = in->at;
    inside.at = in->failed ? in->at : start;
    return inside;
}

struct pk_text pk_read_string(struct pk_cursor *in)
{
    const uint8_t *start = in->at, *nul = memchr(start, 0, pk_cursor_left(in));
    if (!nul) {
        pk_cursor_fail(in, "truncated: the data ends inside a name");
        return pk_text_of("");
    }
    in->at = nul + 1;
    return (struct pk_text){(const char *)start, (size_t)(nul - start)};
}
