/* The options of "profkit show" that only sample profiles understand. */
#ifndef PK_SAMPLEPROF_SHOW_OPTIONS_H
#define PK_SAMPLEPROF_SHOW_OPTIONS_H

#include "kind/options.h"

struct pk_show_options {
    /* Each of these chooses a view, as the report's "source" does, so at most one is set. */
    pk_strings calls; /* patterns */
    bool lines, by_function;

    const char *debug_binary;
};

static inline unsigned pk_views_chosen(const struct pk_show_options *options,
                                       const struct pk_report_options *report)
{
    return (options->calls.count > 0U) + (unsigned)options->lines + options->by_function +
           report->source;
}

#endif
