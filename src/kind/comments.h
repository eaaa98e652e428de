/*
 * A text format carries what its grammar lacks in comments, which LLVM skips:
 *
 *     # profkit: KEY VALUE
 *
 * They may stand anywhere, so that joined files keep them. One with an unknown key is an ordinary
 * comment. Later versions of profkit must go on reading all that is written so.
 */
#ifndef PK_KIND_COMMENTS_H
#define PK_KIND_COMMENTS_H

#include "base/buffer.h"

#define PK_COMMENT_PREFIX "# profkit: "

/* A list of these ends with a row of zeros. */
struct pk_flag_word {
    uint32_t flag;
    const char *word;
};

/* Escapes as \xNN the bytes of VALUE that a line would not keep, and backslashes. */
void pk_put_comment(struct pk_buffer *out, const char *key, struct pk_text value);
/* For a value of two parts. FIRST has its blanks escaped too, and so is one word. */
void pk_put_pair_comment(struct pk_buffer *out, const char *key, struct pk_text first,
                         struct pk_text second);
void pk_put_number_comment(struct pk_buffer *out, const char *key, uint64_t value);
/* Whether the trimmed LINE is a comment with KEY. Sets *VALUE, which is still escaped. */
bool pk_is_comment(struct pk_text line, const char *key, struct pk_text *value);

/* Appends nothing if none of the WORDS is among FLAGS. */
void pk_put_flags_comment(struct pk_buffer *out, const struct pk_flag_word *words, uint32_t flags);
/* If LINE is such a comment, adds its flags to *FLAGS. Returns NULL, or what is wrong with it. */
const char *pk_read_flags_comment(struct pk_text line, const struct pk_flag_word *words,
                                  uint32_t *flags);

#endif
