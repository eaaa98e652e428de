#include "kind/format.h"

static const struct {
    const char *name;
    bool is_text;
} FORMATS[PK_FORMAT_UNSET] = {
    [PK_TEXT] = {"text", true},
    [PK_RAW_BINARY] = {"binary", false},
    [PK_EXTBINARY] = {"extbinary", false},
    [PK_COMPACT_BINARY] = {"compact binary", false},
    [PK_GCOV] = {"gcov", false},
    [PK_FDATA] = {"fdata", true},
    [PK_PREAGG] = {"pre-aggregated", true},
    [PK_INDEXED] = {"indexed", false},
    [PK_PROPELLER] = {"Propeller", true},
};

static const struct pk_ending ENDINGS[] = {
    {".txt", 0, PK_TEXT},
    {".proftext", 0, PK_TEXT},
    {".afdo", PK_SAMPLEPROF, PK_FORMAT_UNSET},
    {".gcov", PK_SAMPLEPROF, PK_GCOV},
    {".fdata", PK_BOLT, PK_FDATA},
    {".preagg", PK_BOLT, PK_PREAGG},
};

const char *pk_format_name(enum pk_format format)
{
    assert(format != PK_FORMAT_UNSET);
    return FORMATS[format].name;
}

bool pk_format_is_text(enum pk_format format)
{
    assert(format != PK_FORMAT_UNSET);
    return FORMATS[format].is_text;
}

enum pk_text_use pk_text_use_of(const struct pk_output *output, const char *path,
                                enum pk_format chosen)
{
    if (!output->is_file)
        return PK_TEXT_IN_PASSING;
    return chosen == PK_FORMAT_UNSET && pk_is_standard_output(path) ? PK_TEXT_BY_DEFAULT
                                                                    : PK_TEXT_ON_REQUEST;
}

const struct pk_ending *pk_ending_of(const char *path)
{
    static const struct pk_ending standard_output = {"", 0, PK_TEXT};
    static const struct pk_ending unknown = {"", 0, PK_FORMAT_UNSET};
    if (pk_is_standard_output(path))
        return &standard_output;
    for (size_t i = 0; i < PK_COUNT(ENDINGS); i++)
        if (pk_path_has_ending(path, ENDINGS[i].suffix))
            return &ENDINGS[i];
    return &unknown;
}

const char *pk_ending_for(enum pk_format format)
{
    for (size_t i = 0; i < PK_COUNT(ENDINGS); i++)
        if (ENDINGS[i].format == format)
            return ENDINGS[i].suffix;
    return format == PK_PROPELLER ? "" : format == PK_INDEXED ? ".profdata" : ".afdo";
}
