#include "sampleprof/formats/formats.h"

#include "base/lines.h"
#include "sampleprof/formats/codecs.h"
#include "sampleprof/formats/llvm_binary.h"

struct format {
    const char *magic; /* NULL for text */
    struct pk_error *(*read)(const struct pk_reading *reading);
    struct pk_error *(*write)(const struct pk_writing *writing);
    unsigned flags, features; /* those that the format can hold */
};

enum {
    KEYING = PK_CONTEXTS | PK_PROBES,
    METADATA = PK_HAS_VTABLES | PK_HAS_ATTRIBUTES | PK_HAS_INLINEE_METADATA | PK_HAS_HASHES,
    WIDE = PK_HAS_WIDE_SITES | PK_HAS_WIDE_DISCRIMINATORS,
};

static const struct format FORMATS[] = {
    [PK_TEXT] = {NULL, pk_read_text, pk_write_text, KEYING | PK_PREINLINED, METADATA | WIDE},
    [PK_RAW_BINARY] = {PK_RAW_MAGIC, pk_read_raw_binary, pk_write_raw_binary, 0, WIDE},
    [PK_EXTBINARY] = {PK_EXT_MAGIC, pk_read_extbinary, pk_write_extbinary, ~0U, METADATA | WIDE},
    [PK_COMPACT_BINARY] = {PK_COMPACT_MAGIC, pk_read_compact_binary, NULL, 0, 0},
    [PK_GCOV] = {"adcg", pk_read_gcov, pk_write_gcov, 0, 0},
};

static enum pk_format detect(struct pk_text head)
{
    /* A function's name could begin as gcov's magic does, but text has no NUL. */
    if (pk_looks_like_text_profile(head) && !memchr(head.start, '\0', head.length))
        return PK_TEXT;
    for (size_t i = 0; i < PK_COUNT(FORMATS); i++)
        if (FORMATS[i].magic && pk_text_starts_with(head, FORMATS[i].magic))
            return (enum pk_format)i;
    return PK_TEXT;
}

/* LLVM's three magic numbers differ only in their first two bytes. */
static bool ends_inside_magic(struct pk_text head)
{
    return head.length > 1 && head.length < PK_MAGIC_BYTES &&
           memcmp(head.start + 1, &PK_EXT_MAGIC[1], head.length - 1) == 0;
}

enum pk_likeness pk_profile_sniff(struct pk_text head)
{
    if (detect(head) != PK_TEXT || pk_looks_like_text_profile(head))
        return PK_MATCHES;
    return ends_inside_magic(head) ? PK_RESEMBLES : PK_UNLIKE;
}

struct pk_error *pk_profile_read(struct pk_profile *profile, struct pk_input *input,
                                 const struct pk_read_options *options, struct pk_file_info *info)
{
    *info = (struct pk_file_info){0};
    struct pk_text head;
    PK_TRY(pk_peek_head(input, &head));
    if (ends_inside_magic(head))
        return pk_fail("%s: offset 0x0: truncated inside the magic number of a binary profile",
                       input->path);

    enum pk_format format = info->encoding.format = detect(head);
    struct pk_error *error =
        FORMATS[format].read(&(struct pk_reading){profile, input, options, info});
    if (!error && (!options->packs || profile->flags & KEYING))
        pk_profile_unpack(profile);
    info->size = PK_MAX(input->size, input->fetched);
    info->has_functions |= profile->functions.count > 0;
    if (profile->names.hash_count)
        profile->flags |= PK_MD5;
    else
        profile->flags &= ~(unsigned)PK_HASHED_UNIQ;
    return error;
}

void pk_file_info_fini(struct pk_file_info *info)
{
    pk_vector_fini(&info->sections);
}

static struct pk_error *check_writable(const struct pk_writing *writing)
{
    const char *name = pk_format_name(writing->options->encoding.format);
    const struct format *format = &FORMATS[writing->options->encoding.format];
    unsigned flags = writing->profile->flags & ~format->flags;
    unsigned features = writing->usage.features & ~format->features;
    if (!format->write)
        return pk_fail("the %s format is only read; use --extbinary", name);
    if (flags & PK_CONTEXTS)
        return pk_fail("the %s format cannot hold calling contexts; use --extbinary, or "
                       "--convert-sample-profile-layout=nest",
                       name);
    if (flags & PK_PROBES)
        return pk_fail("the %s format cannot hold a probe-based profile; use --extbinary", name);
    if (features & PK_HAS_WIDE_SITES)
        return pk_fail("the %s format cannot hold an inlinee at a line offset above 65535", name);
    if (features & PK_HAS_WIDE_LINES)
        return pk_fail(PK_OFFSET_TOO_LARGE);
    return features & PK_HAS_EXCESS_DEPTH ? pk_fail(PK_TOO_DEEP) : NULL;
}

static void list_loss(struct pk_buffer *losses, bool lost, const char *what)
{
    if (lost)
        pk_put_format(losses, "%s%s", losses->size ? ", " : "", what);
}

static struct pk_error *report_losses(const struct pk_writing *writing)
{
    const struct pk_profile *profile = writing->profile;
    enum pk_format id = writing->options->encoding.format;
    unsigned flags = profile->flags & ~FORMATS[id].flags;
    unsigned features = writing->usage.features & ~FORMATS[id].features;
    struct pk_buffer losses = {0};
    list_loss(&losses, id != PK_EXTBINARY && pk_names_count(&profile->symbols), "the symbol list");
    list_loss(&losses, flags & PK_PARTIAL, "the partial flag");
    list_loss(&losses, flags & PK_FS_DISCRIMINATORS, "the FS discriminator flag");
    list_loss(&losses, flags & PK_PREINLINED, "the pre-inlined flag");
    list_loss(&losses, flags & PK_HASHED_UNIQ && writing->usage.features & PK_HAS_HASHES,
              "the uniq suffix flag");
    list_loss(&losses, features & PK_HAS_VTABLES, "vtable counts");
    list_loss(&losses, features & PK_HAS_ATTRIBUTES, "attributes");
    list_loss(&losses, features & PK_HAS_WIDE_DISCRIMINATORS, "discriminator bits past 16");
    list_loss(&losses, features & PK_HAS_HASHES,
              "MD5 names (they are written as digits, which no compiler matches)");
    list_loss(&losses,
              id == PK_EXTBINARY && profile->flags & PK_CONTEXTS &&
                  writing->usage.features & PK_HAS_INLINEE_METADATA,
              "the checksums and attributes of inlinees in a context profile");
    struct pk_error *error = NULL;
    if (losses.size && writing->options->lossless)
        error =
            pk_fail("the %s format cannot hold %s", pk_format_name(id), pk_buffer_string(&losses));
    else if (losses.size)
        pk_log_warning(writing->options->log, "%s: the %s format cannot hold %s",
                       writing->output->path, pk_format_name(id), pk_buffer_string(&losses));
    pk_buffer_fini(&losses);
    return error;
}

struct pk_error *pk_profile_write(struct pk_profile *profile, struct pk_output *output,
                                  const struct pk_write_options *options)
{
    if (options->encoding.format == PK_GCOV || pk_packs_may_saturate(profile->packs))
        pk_profile_unpack(profile);
    struct pk_writing writing = {profile, output, options, pk_profile_usage_of(profile),
                                 pk_unpackers_new(profile->threads)};
    struct pk_error *error = check_writable(&writing);
    if (!error)
        error = FORMATS[options->encoding.format].write(&writing);
    if (!error && !output->failure)
        error = report_losses(&writing);
    pk_profile_usage_fini(&writing.usage);
    pk_unpackers_free(writing.unpackers, profile->threads);
    return pk_error_at(error, "%s", output->path);
}
