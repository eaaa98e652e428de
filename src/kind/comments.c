#include "kind/comments.h"

static void put_value(struct pk_buffer *out, struct pk_text value, bool is_word)
{
    for (size_t i = 0; i < value.length; i++) {
        unsigned char byte = (unsigned char)value.start[i];
        if (byte < ' ' || byte == '\\' ||
            (byte == ' ' && (is_word || i == 0 || i + 1 == value.length)))
            pk_put_format(out, "\\x%02x", byte);
        else
            pk_put_char(out, (char)byte);
    }
    pk_put_char(out, is_word ? ' ' : '\n');
}

void pk_put_comment(struct pk_buffer *out, const char *key, struct pk_text value)
{
    pk_put_format(out, PK_COMMENT_PREFIX "%s ", key);
    put_value(out, value, false);
}

void pk_put_pair_comment(struct pk_buffer *out, const char *key, struct pk_text first,
                         struct pk_text second)
{
    pk_put_format(out, PK_COMMENT_PREFIX "%s ", key);
    put_value(out, first, true);
    put_value(out, second, false);
}

void pk_put_number_comment(struct pk_buffer *out, const char *key, uint64_t value)
{
    pk_put_format(out, PK_COMMENT_PREFIX "%s %" PRIu64 "\n", key, value);
}

bool pk_is_comment(struct pk_text line, const char *key, struct pk_text *value)
{
    const char *at = line.start, *end = pk_text_end(line);
    if (!pk_scan_literal(&at, end, PK_COMMENT_PREFIX) || !pk_scan_literal(&at, end, key) ||
        (at < end && !pk_is_blank(*at)))
        return false;
    *value = pk_text_trim(pk_text_between(at, end));
    return true;
}

void pk_put_flags_comment(struct pk_buffer *out, const struct pk_flag_word *words, uint32_t flags)
{
    struct pk_buffer list = {0};
    for (; words->word; words++)
        if (flags & words->flag)
            pk_put_format(&list, "%s%s", list.size ? " " : "", words->word);
    if (list.size)
        pk_put_comment(out, "flags", pk_buffer_text(&list));
    pk_buffer_fini(&list);
}

const char *pk_read_flags_comment(struct pk_text line, const struct pk_flag_word *words,
                                  uint32_t *flags)
{
    struct pk_text list;
    if (!pk_is_comment(line, "flags", &list))
        return NULL;
    for (struct pk_text word; pk_next_word(&list, &word);) {
        const struct pk_flag_word *known = words;
        while (known->word && !pk_text_equal(pk_text_of(known->word), word))
            known++;
        if (!known->word)
            return "an unknown flag after '" PK_COMMENT_PREFIX
                   "flags': the file is damaged, or of a newer profkit";
        *flags |= known->flag;
    }
    return NULL;
}
