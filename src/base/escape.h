/* Any bytes as a line of text, in which \xNN stands for a byte. */
#ifndef PK_BASE_ESCAPE_H
#define PK_BASE_ESCAPE_H

#include "base/buffer.h"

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
