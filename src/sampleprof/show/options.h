/* The options of "profkit show" that only sample profiles understand. */
#ifndef PK_SAMPLEPROF_SHOW_OPTIONS_H
#define PK_SAMPLEPROF_SHOW_OPTIONS_H

#include "object/source_map.h"

enum pk_name_list { PK_LIST_NOTHING, PK_LIST_FUNCTIONS, PK_LIST_ALL_NAMES };

struct pk_show_options {
    /* Each of these chooses a view, so at most one is set. */
    pk_strings calls; /* patterns */
    bool lines, by_function, source;
    enum pk_name_list list;

    struct pk_binary_paths paths;
    pk_strings source_dirs;
};

static inline unsigned pk_views_chosen(const struct pk_show_options *options)
{
    return (options->calls.count > 0U) + (unsigned)options->lines + options->by_function +
           options->source + (options->list != PK_LIST_NOTHING);
}

#endif
