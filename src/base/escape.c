#include "base/escape.h"

#include <stdio.h>

#include "base/hex.h"

void pk_put_printable(struct pk_buffer *out, struct pk_text text)
{
    if (pk_put_if_plain(out, text, 0))
        return;
    const char *pending = text.start, *end = pk_text_end(text);
    for (const char *at = pending; at < end;) {
        unsigned char first = (unsigned char)*at;
        size_t length = first < 0x80 ? 1 : pk_utf8_length(pk_text_between(at, end));
        if (length && !pk_is_control((struct pk_text){at, length})) {
            at += length;
            continue;
        }
        pk_put_text(out, pk_text_between(pending, at));
        pk_put_format(out, "\\x%02x", first);
        pending = ++at;
    }
    pk_put_text(out, pk_text_between(pending, end));
}

void pk_put_escaped(struct pk_buffer *out, struct pk_text text)
{
    if (pk_put_if_plain(out, text, 0))
        return;
    for (const char *at; (at = pk_text_find(text, "\\x"));
         text = pk_text_between(at + 1, pk_text_end(text))) {
        pk_put_printable(out, pk_text_between(text.start, at));
        pk_put_string(out, "\\x5c");
    }
    pk_put_printable(out, text);
}

void pk_put_unescaped(struct pk_buffer *out, struct pk_text text)
{
    for (const char *at = text.start, *end = pk_text_end(text); at < end;) {
        uint64_t byte;
        if (end - at >= 4 && at[0] == '\\' && at[1] == 'x' &&
            pk_text_to_hex((struct pk_text){at + 2, 2}, &byte)) {
            pk_put_char(out, (char)byte);
            at += 4;
        } else {
            pk_put_char(out, *at++);
        }
    }
}

void pk_escape_byte(struct pk_buffer *out, size_t offset)
{
    char code[sizeof "x00"];
    snprintf(code, sizeof code, "x%02x", (unsigned char)out->data[offset]);
    out->data[offset] = '\\';
    pk_buffer_insert(out, offset + 1, pk_text_of(code));
}

void pk_guard_literal(struct pk_buffer *out, size_t start)
{
    if (start == out->size)
        return;
    if (out->data[out->size - 1] == ' ')
        pk_escape_byte(out, out->size - 1);
    struct pk_text text = {out->data + start, out->size - start};
    char first = text.start[0];
    if (first == '"' || first == '#' || first == ' ' ||
        (first & 0x80 && pk_text_skip_bom(text).length < text.length))
        pk_escape_byte(out, start);
}
