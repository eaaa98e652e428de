/* Any bytes as a line of text, in which \xNN stands for a byte. */
#ifndef PK_BASE_ESCAPE_H
#define PK_BASE_ESCAPE_H

#include "base/buffer.h"

/*
 * Appends TEXT if it is plain: printable ASCII, without a backslash and without the byte SPECIAL.
 * Nearly every name is, so each way of escaping starts with this.
 */
PK_INLINE bool pk_put_if_plain(struct pk_buffer *out, struct pk_text text, uint8_t special)
{
    char *at = pk_buffer_reserve(out, text.length + PK_VECTOR_BYTES);
    pk_byte_matches odd = {0};
    const char *from = text.start;
    size_t last = text.length - PK_VECTOR_BYTES;
    if (text.length < PK_VECTOR_BYTES) {
        pk_encode_short_text(memset(at, '_', PK_VECTOR_BYTES), text);
        from = at;
        last = 0;
    }
    for (size_t i = 0;; i = PK_MIN(i + PK_VECTOR_BYTES, last)) {
        pk_byte_vector bytes = pk_load_vector(from + i);
        odd |= ((pk_byte_matches)(bytes + 1) <= ' ') | (bytes == '\\') | (bytes == special);
        memcpy(at + i, &bytes, sizeof bytes);
        if (i == last)
            break;
    }
    if (pk_match_bits(odd))
        return false;
    out->size += text.length;
    return true;
}

/* For people to read: control characters and malformed UTF-8 are escaped. */
void pk_put_printable(struct pk_buffer *out, struct pk_text text);
/* For reading back: so is the backslash of what only looks like an escape. */
void pk_put_escaped(struct pk_buffer *out, struct pk_text text);
void pk_put_unescaped(struct pk_buffer *out, struct pk_text text);

/* Replaces the byte at OFFSET with its escape. */
void pk_escape_byte(struct pk_buffer *out, size_t offset);
/*
 * Escapes the first and the last byte of the text that starts at START, where those would keep it
 * from being read back from a file of patterns: a quote, the sign of a comment, or a blank.
 */
void pk_guard_literal(struct pk_buffer *out, size_t start);

#endif
