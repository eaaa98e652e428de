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
    METADATA = PK_HAS_VTABLES | PK_HAS_ATTRIBUTES | PK_HAS_INLINEE_METADATA,
    WIDE = PK_HAS_WIDE_SITES | PK_HAS_WIDE_DISCRIMINATORS,
};

static const struct format FORMATS[] = {
    [PK_TEXT] = {NULL, pk_read_text, pk_write_text, KEYING | PK_PREINLINED, METADATA | WIDE},
    [PK_RAW_BINARY] = {PK_RAW_MAGIC, pk_read_raw_binary, pk_write_raw_binary, 0, WIDE},
    [PK_EXTBINARY] = {PK_EXT_MAGIC, pk_read_extbinary, pk_write_extbinary, ~0U,
                      METADATA | WIDE | PK_HAS_HASHES},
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
                                 struct pk_file_info *info)
{
    *info = (struct pk_file_info){0};
    pk_input_limit_growth(input);
    struct pk_text head;
    PK_TRY(pk_peek_head(input, &head));
    if (ends_inside_magic(head))
        return pk_fail("%s: offset 0x0: truncated inside the magic number of a binary profile",
                       input->path);

    enum pk_format format = info->encoding.format = detect(head);
    struct pk_error *error = FORMATS[format].read(&(struct pk_reading){profile, input, info});
    info->size = PK_MAX(input->size, input->fetched);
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

/* In text, two flags follow from the records, if those have what the flags stand for. */
static unsigned flags_lost_in(enum pk_format format, const struct pk_profile *profile,
                              unsigned features)
{
    unsigned lost = profile->flags & ~FORMATS[format].flags & ~(unsigned)PK_MD5;
    if (format == PK_TEXT && profile->functions.count)
        lost |= profile->flags & ((features & PK_HAS_CHECKSUMS ? 0U : PK_PROBES) |
                                  (features & PK_HAS_INLINING_MARKS ? 0U : PK_PREINLINED));
    return features & PK_HAS_HASHES ? lost : lost & ~(unsigned)PK_HASHED_UNIQ;
}

bool pk_text_falls_short(const struct pk_profile *profile)
{
    if (!(profile->flags & ~(unsigned)PK_CONTEXTS))
        return pk_names_count(&profile->symbols);
    struct pk_profile_usage usage = pk_profile_usage_of(profile);
    unsigned features = usage.features;
    pk_profile_usage_fini(&usage);
    return pk_names_count(&profile->symbols) || features & PK_HAS_HASHES ||
           flags_lost_in(PK_TEXT, profile, features);
}

static struct pk_error *check_writable(const struct pk_writing *writing)
{
    const char *name = pk_format_name(writing->options.encoding.format);
    const struct format *format = &FORMATS[writing->options.encoding.format];
    unsigned flags = writing->profile->flags & ~format->flags, features = writing->lost_features;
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

struct pk_error *pk_writing_init(struct pk_writing *writing, struct pk_profile *profile,
                                 const struct pk_write_options *options)
{
    enum pk_format format = options->encoding.format;
    *writing = (struct pk_writing){profile, *options, .usage = pk_profile_usage_of(profile),
                                   .pieces = pk_pieces_of(profile)};
    writing->lost_flags = flags_lost_in(format, profile, writing->usage.features);
    writing->lost_features = writing->usage.features & ~FORMATS[format].features;
    return check_writable(writing);
}

struct pk_error *pk_writing_run(struct pk_writing *writing, struct pk_output *output)
{
    writing->output = output;
    struct pk_error *error = FORMATS[writing->options.encoding.format].write(writing);
    return pk_error_at(error, "%s", output->path);
}

void pk_writing_fini(struct pk_writing *writing)
{
    pk_profile_usage_fini(&writing->usage);
    pk_vector_fini(&writing->pieces);
}

struct pk_error *pk_profile_write(struct pk_profile *profile, struct pk_output *output,
                                  const struct pk_write_options *options)
{
    struct pk_writing writing;
    struct pk_error *error =
        pk_error_at(pk_writing_init(&writing, profile, options), "%s", output->path);
    if (!error)
        error = pk_writing_run(&writing, output);
    pk_writing_fini(&writing);
    return error;
}
