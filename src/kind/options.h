/* What the user asks of a profile, whatever its kind. */
#ifndef PK_KIND_OPTIONS_H
#define PK_KIND_OPTIONS_H

#include "kind/applicability.h"
#include "report/document.h"

/* A number that was not given. */
#define PK_UNSET UINT64_MAX

enum pk_failure_mode { PK_FAIL_IF_ANY, PK_FAIL_IF_ALL, PK_FAIL_NEVER };

struct pk_options {
    unsigned threads;
    struct pk_log *log;
    pk_given_options *given; /* to be checked against what the job turns out to do */
    unsigned needs_met;      /* of enum pk_need: those that the command line alone decides */

    bool allow_empty, normalize;
    bool partial_merge; /* refuse a result that would not merge further exactly */
    enum pk_failure_mode failure_mode;

    pk_strings names_from;
    const struct pk_filter_options *patterns;
    struct pk_filter *filter; /* compiled from those; NULL without patterns */
    bool measures_whole;      /* a report needs the figures from before the patterns */

    enum pk_format format; /* of the output; PK_FORMAT_UNSET unless an option chose it */
    bool keeps_format;     /* if nothing else decides, write the first input's format */

    /* The options that only one kind understands. */
    const struct pk_sampleprof_options *sampleprof;
};

/* For a job that applies the patterns itself, after loading. */
static inline struct pk_options pk_options_without_patterns(const struct pk_options *options)
{
    struct pk_options copy = *options;
    copy.filter = NULL;
    return copy;
}

struct pk_report_options {
    enum pk_report_format format;
    uint64_t topn; /* PK_UNSET if not given */
    bool detail, demangle;
};

enum { PK_SCREEN_ROWS = 15 };

/* How many rows a report lists: --topn, or all with --detail, or else BY_DEFAULT. */
static inline uint64_t pk_report_rows(const struct pk_report_options *report, uint64_t by_default)
{
    return report->topn == PK_UNSET && !report->detail ? by_default : report->topn;
}

/* The parts of a report in llvm-profdata's layout. */
struct pk_llvm_show_options {
    bool records, hot_list, summary, sections, symbols;
    enum pk_report_format format; /* of the records: text or JSON */
    uint64_t hot_rows;            /* PK_UNSET for all */

    struct pk_filter *record_filter; /* narrows the records, but not the tables; may be NULL */
    bool prints_missing_function;    /* an empty record stands for a function that is not there */
};

#endif
