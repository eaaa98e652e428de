#include "sampleprof/encoding.h"

enum { DEFAULT_GCOV_VERSION = 2 };

static enum pk_format choose_format(const char *path, const struct pk_encoding_hints *hints,
                                    const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    const struct pk_encoding *first = hints->first_input;
    enum pk_format named = pk_ending_of(path)->format;
    if (options->format != PK_FORMAT_UNSET)
        return options->format;
    if (own->gcov_version)
        return PK_GCOV;
    if (named == PK_TEXT)
        return PK_TEXT;
    if (named == PK_GCOV && !(hints->profile_flags & (PK_CONTEXTS | PK_PROBES)))
        return PK_GCOV;
    if (!first || first->format == PK_COMPACT_BINARY || own->use_md5 || own->compress)
        return PK_EXTBINARY;
    return first->format;
}

struct pk_encoding pk_encoding_choose(const char *path, const struct pk_encoding_hints *hints,
                                      const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    const struct pk_encoding *first = hints->first_input;
    struct pk_encoding encoding = {.format = choose_format(path, hints, options),
                                   .compressed = own->compress,
                                   .split = own->split,
                                   .gcov_version = own->gcov_version};
    if (options->format == PK_FORMAT_UNSET) {
        uint32_t inherited = hints->gcov_version;
        if (first && first->format == encoding.format) {
            encoding.compressed |= first->compressed;
            encoding.split |= first->split;
            inherited = first->gcov_version;
        }
        if (!encoding.gcov_version)
            encoding.gcov_version = inherited;
    }
    if (!encoding.gcov_version)
        encoding.gcov_version = DEFAULT_GCOV_VERSION;
    return encoding;
}
