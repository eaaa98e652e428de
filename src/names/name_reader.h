/* A position in a mangled name, and the qualified name that is being read from it. */
#ifndef PK_NAMES_NAME_READER_H
#define PK_NAMES_NAME_READER_H

#include "base/buffer.h"

/* After a failure the reader is at the end, so every loop stops and nothing more is added. */
struct pk_name_reader {
    const char *at, *end;
    bool has_failed;
    unsigned depth;

    struct pk_buffer *out; /* NULL in the parts that are only skipped, such as types */
    size_t start;          /* of the qualified name in OUT */
    size_t enough;         /* of its bytes: the reader stops once it has more */
};

static inline struct pk_name_reader pk_name_reader_of(struct pk_text text, struct pk_buffer *out,
                                                      size_t enough)
{
    return (struct pk_name_reader){text.start, pk_text_end(text), .out = out,
                                   .start = out ? out->size : 0, .enough = enough};
}

static inline void pk_name_fail(struct pk_name_reader *in)
{
    in->has_failed = true;
    in->at = in->end;
}

/* The byte that is AHEAD, or NUL past the end. */
static inline char pk_name_peek(const struct pk_name_reader *in, size_t ahead)
{
    return (char)(ahead < (size_t)(in->end - in->at) ? in->at[ahead] : '\0');
}

static inline char pk_name_next(struct pk_name_reader *in)
{
    if (in->at < in->end)
        return *in->at++;
    pk_name_fail(in);
    return '\0';
}

PK_INLINE bool pk_name_take(struct pk_name_reader *in, const char *word)
{
    return pk_scan_literal(&in->at, in->end, word);
}

/* Takes one byte, if it is among CHOICES. */
PK_INLINE bool pk_name_take_any(struct pk_name_reader *in, const char *choices)
{
    bool is_there = pk_is_one_of(pk_name_peek(in, 0), choices);
    in->at += is_there;
    return is_there;
}

PK_INLINE void pk_name_expect(struct pk_name_reader *in, const char *word)
{
    if (!pk_name_take(in, word))
        pk_name_fail(in);
}

/* For a loop over a list that CLOSER ends. Takes that too. */
PK_INLINE bool pk_name_has_more(struct pk_name_reader *in, const char *closer)
{
    return !in->has_failed && !pk_name_take(in, closer);
}

/* Moves past the next CLOSER. */
static inline void pk_name_skip_past(struct pk_name_reader *in, char closer)
{
    while (pk_name_next(in) != closer && !in->has_failed)
        continue;
}

/* The next LENGTH bytes. */
static inline struct pk_text pk_name_bytes(struct pk_name_reader *in, uint64_t length)
{
    if (length > (size_t)(in->end - in->at)) {
        pk_name_fail(in);
        length = 0;
    }
    in->at += length;
    return pk_text_between(in->at - length, in->at);
}

/* Each rule that can recur starts with this, and lowers the depth at its end. */
static inline void pk_name_descend(struct pk_name_reader *in)
{
    enum { MAX_DEPTH = 500 };
    if (++in->depth > MAX_DEPTH)
        pk_name_fail(in);
}

/* Adds a scope, or lastly the own name, as the two texts joined. */
static inline void pk_name_add(struct pk_name_reader *in, const char *prefix, struct pk_text text)
{
    if (!in->out || in->has_failed)
        return;
    if (in->out->size > in->start)
        pk_put_string(in->out, "::");
    pk_put_string(in->out, prefix);
    pk_put_text(in->out, text);
    if (in->out->size - in->start > in->enough)
        pk_name_fail(in);
}

static inline void pk_name_add_word(struct pk_name_reader *in, const char *word)
{
    pk_name_add(in, "", pk_text_of(word));
}

/* Follows RULE without adding anything. */
PK_INLINE void pk_name_skip(struct pk_name_reader *in, void (*rule)(struct pk_name_reader *))
{
    struct pk_buffer *out = in->out;
    in->out = NULL;
    rule(in);
    in->out = out;
}

#endif
