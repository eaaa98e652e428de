/* The options of "profkit show" that only sample profiles understand. */
#ifndef PK_SAMPLEPROF_SHOW_OPTIONS_H
#define PK_SAMPLEPROF_SHOW_OPTIONS_H

#include "object/source_map.h"

struct pk_show_options {
    /* Each of these chooses a view, so at most one is set. */
    pk_strings calls; /* patterns */
    bool lines, by_function, source;

    struct pk_binary_paths paths;
    pk_strings source_dirs;
};

static inline unsigned pk_views_chosen(const struct pk_show_options *options)
{
    return (options->calls.count > 0U) + (unsigned)options->lines + options->by_function +
           options->source;
}

#endif
