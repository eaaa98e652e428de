#include "sampleprof/encoding.h"

enum { DEFAULT_GCOV_VERSION = 2 };

/* Whether extbinary would lose something that a later merge needs, and that text carries. */
static bool needs_text_for_later(const struct pk_encoding_hints *hints)
{
    const struct pk_profile *profile = hints->profile;
    return hints->gcov_version || (profile && profile->flags & PK_MD5 &&
                                   profile->names.hash_count < pk_names_count(&profile->names));
}

static enum pk_format choose_format(const char *path, const struct pk_encoding_hints *hints,
                                    const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    const struct pk_encoding *first = hints->first_input;
    const struct pk_ending *ending = pk_ending_of(path);
    if (options->format != PK_FORMAT_UNSET)
        return options->format;
    if (own->gcov_version)
        return PK_GCOV;
    if (ending->format == PK_TEXT || ending->format == PK_GCOV)
        return ending->format;
    if (own->use_md5 || own->compress == PK_SWITCHED_ON)
        return PK_EXTBINARY;
    if (options->partial_merge && !ending->kinds && needs_text_for_later(hints))
        return PK_TEXT;
    if (!first || first->format == PK_COMPACT_BINARY ||
        (first->format == PK_TEXT &&
         (options->keeps_summary || pk_text_falls_short(hints->profile))))
        return PK_EXTBINARY;
    return first->format;
}

struct pk_encoding pk_encoding_choose(const char *path, const struct pk_encoding_hints *hints,
                                      const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    const struct pk_encoding *first = hints->first_input;
    enum pk_format format = choose_format(path, hints, options);
    bool inherits = options->format == PK_FORMAT_UNSET,
         is_like_first = inherits && first && first->format == format;
    struct pk_encoding encoding = {.format = format,
                                   .compressed =
                                       pk_is_on(own->compress, is_like_first && first->compressed),
                                   .split = pk_is_on(own->split, is_like_first && first->split),
                                   .gcov_version = own->gcov_version};
    if (!encoding.gcov_version && inherits)
        encoding.gcov_version = is_like_first ? first->gcov_version : hints->gcov_version;
    if (!encoding.gcov_version)
        encoding.gcov_version = DEFAULT_GCOV_VERSION;
    return encoding;
}
