#include "sampleprof/formats/text_comments.h"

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

static const char *read_symbol(struct pk_names *symbols, struct pk_text escaped)
{
    struct pk_buffer name = {0};
    pk_put_unescaped(&name, escaped);
    const char *fault = name.size > PK_MAX_NAME_BYTES                 ? PK_NAME_TOO_LONG
                        : strlen(pk_buffer_string(&name)) < name.size ? "a symbol has a NUL byte"
                                                                      : NULL;
    if (!fault)
        pk_names_intern_verbatim(symbols, pk_buffer_text(&name));
    pk_buffer_fini(&name);
    return fault;
}

const char *pk_read_text_comment(struct pk_text_comments *comments, struct pk_text line)
{
    struct pk_text value;
    uint64_t version;
    if (pk_is_comment(line, "symbol", &value))
        return read_symbol(&comments->symbols, value);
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
    /* Where the names behind all hashes are known, only the bytes of a later merge show the flag.
     */
    unsigned md5 = options->is_partial ? writing->profile->flags & PK_MD5 : 0;
    pk_put_flags_comment(out, FLAG_WORDS, writing->lost_flags | md5);
    if (options->is_partial && options->inputs_gcov_version)
        pk_put_number_comment(out, "gcov-version", options->inputs_gcov_version);
}

void pk_write_closing_comments(const struct pk_writing *writing)
{
    const struct pk_names *symbols = &writing->profile->symbols;
    for (pk_name symbol = 0; symbol < pk_names_count(symbols); symbol++) {
        pk_put_comment(&writing->output->buffer, "symbol", pk_name_text(symbols, symbol));
        pk_output_drain(writing->output);
    }
}
