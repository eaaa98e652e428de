#include "sampleprof/formats/text_comments.h"

#include <stdio.h>

#include "base/escape.h"
#include "kind/comments.h"

static const struct pk_flag_word FLAG_WORDS[] = {
    {PK_PARTIAL, "partial"},
    {PK_FS_DISCRIMINATORS, "fs-discriminators"},
    {PK_HASHED_UNIQ, "uniq"},
    {PK_PREINLINED, "pre-inlined"},
    {PK_PROBES, "probes"},
    {PK_MD5, "md5"},
    {0},
};

void pk_text_comments_fini(struct pk_text_comments *comments)
{
    pk_names_fini(&comments->symbols);
    pk_origins_fini(&comments->origins);
    *comments = (struct pk_text_comments){0};
}

/* Returns NULL, or what is wrong with the name. */
static const char *unescape(struct pk_buffer *name, struct pk_text escaped)
{
    pk_put_unescaped(name, escaped);
    return name->size > PK_MAX_NAME_BYTES                ? PK_NAME_TOO_LONG
           : strlen(pk_buffer_string(name)) < name->size ? "a name in this comment has a NUL byte"
                                                         : NULL;
}

static const char *read_symbol(struct pk_names *symbols, struct pk_text escaped)
{
    struct pk_buffer name = {0};
    const char *fault = unescape(&name, escaped);
    if (!fault)
        pk_names_intern_verbatim(symbols, pk_buffer_text(&name));
    pk_buffer_fini(&name);
    return fault;
}

static const char *read_origin(struct pk_origins *origins, struct pk_text value, bool is_timestamp)
{
    struct pk_text word;
    struct pk_origin origin = {0};
    pk_next_word(&value, &word);
    value = pk_text_trim(value);
    if (is_timestamp ? !pk_text_to_u64(value, &origin.timestamp) : !value.length)
        return is_timestamp ? "expected a name and a number after '" PK_COMMENT_PREFIX "timestamp'"
                            : "expected a name and a path after '" PK_COMMENT_PREFIX "source-file'";
    struct pk_buffer name = {0}, path = {0};
    const char *fault = unescape(&name, word);
    if (!fault && !is_timestamp)
        fault = unescape(&path, value);
    origin.path = pk_buffer_text(&path);
    if (!fault)
        pk_origins_add(origins, pk_buffer_text(&name), origin);
    pk_buffer_fini(&name);
    pk_buffer_fini(&path);
    return fault;
}

const char *pk_read_text_comment(struct pk_text_comments *comments, struct pk_text line)
{
    struct pk_text value;
    uint64_t version;
    if (pk_is_comment(line, "symbol", &value))
        return read_symbol(&comments->symbols, value);
    bool is_timestamp = pk_is_comment(line, "timestamp", &value);
    if (is_timestamp || pk_is_comment(line, "source-file", &value))
        return read_origin(&comments->origins, value, is_timestamp);
    if (!pk_is_comment(line, "gcov-version", &value))
        return pk_read_flags_comment(line, FLAG_WORDS, &comments->flags);
    if (!pk_text_to_u64(value, &version) || !version || (version > 3 && version != PK_GCOV_LLVM))
        return "an unknown gcov version: the file is damaged, or of a newer profkit";
    comments->gcov_version = PK_MAX(comments->gcov_version, (uint32_t)version);
    return NULL;
}

void pk_write_opening_comments(const struct pk_writing *writing)
{
    const struct pk_write_options *options = &writing->options;
    struct pk_buffer *out = &writing->output->buffer;
    /* If all hashes have names, the MD5 flag affects only the format of a later merge. */
    unsigned md5 = options->is_partial ? writing->profile->flags & PK_MD5 : 0;
    pk_put_flags_comment(out, FLAG_WORDS, writing->lost_flags | md5);
    if (options->is_partial && options->inputs_gcov_version)
        pk_put_number_comment(out, "gcov-version", options->inputs_gcov_version);
}

static void put_origins(struct pk_buffer *out, struct pk_text name, pk_origin_list list)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].path.length)
            pk_put_pair_comment(out, "source-file", name, list.items[i].path);
    uint64_t timestamp = pk_joint_origin(list).timestamp;
    char digits[sizeof "18446744073709551615"];
    if (timestamp && snprintf(digits, sizeof digits, "%" PRIu64, timestamp) > 0)
        pk_put_pair_comment(out, "timestamp", name, pk_text_of(digits));
}

void pk_write_closing_comments(const struct pk_writing *writing)
{
    struct pk_profile *profile = writing->profile;
    for (pk_name name = 0; profile->origins.lists.count && name < pk_names_count(&profile->names);
         name++) {
        struct pk_text text = pk_name_text(&profile->names, name);
        if (writing->usage.roles[name] && text.length)
            put_origins(&writing->output->buffer, text, pk_origins_of(&profile->origins, text));
        pk_output_drain(writing->output);
    }
    const struct pk_names *symbols = &writing->profile->symbols;
    for (pk_name symbol = 0; symbol < pk_names_count(symbols); symbol++) {
        pk_put_comment(&writing->output->buffer, "symbol", pk_name_text(symbols, symbol));
        pk_output_drain(writing->output);
    }
}
