/* What the user asks of a profile, whatever its kind. */
#ifndef PK_KIND_OPTIONS_H
#define PK_KIND_OPTIONS_H

#include "kind/applicability.h"
#include "kind/conflicts.h"
#include "kind/summary.h"
#include "loss/ledger.h"
#include "report/document.h"

/* A number that was not given. */
#define PK_UNSET UINT64_MAX

/* A flag whose default depends on the inputs. */
enum pk_switch { PK_BY_DEFAULT, PK_SWITCHED_ON, PK_SWITCHED_OFF };

static inline bool pk_is_on(enum pk_switch setting, bool by_default)
{
    return setting == PK_BY_DEFAULT ? by_default : setting == PK_SWITCHED_ON;
}

enum pk_failure_mode { PK_FAIL_IF_ANY, PK_FAIL_IF_ALL, PK_FAIL_NEVER };

struct pk_input_reading;

/* Is shown each PART that has been read (kind.h), on the thread that read it. */
struct pk_input_watcher {
    void (*watch)(void *context, const void *part, const struct pk_input_reading *reading);
    void *context;
};

struct pk_options {
    unsigned threads;
    struct pk_log *log;
    struct pk_ledger *ledger;
    pk_given_options *given; /* to be checked against what the job turns out to do */
    unsigned needs_met;      /* of enum pk_need: those that the command line alone decides */

    int excluded_kinds;   /* of enum pk_kind_id: those that --sample or --instr rules out */
    unsigned likely_kind; /* to assume if no input tells; else the first that is accepted */

    bool allow_empty, normalize;
    bool writes_profile;
    bool partial_merge;    /* the result is to be merged further, so it keeps all that it can */
    bool reads_all_inputs; /* even after one has failed the job, to name each that is bad */
    bool sums_own_output;  /* an old output that is found among the inputs gets only a warning */
    enum pk_failure_mode failure_mode;
    enum pk_checksum_policy checksum_policy;

    struct pk_input_watcher watcher; /* optional */

    pk_strings names_from;
    pk_strings for_binaries; /* the builds whose records are kept */
    const char *remapping_file;
    enum pk_switch ignore_suffixes; /* by default, a comparison only follows renames */
    const struct pk_filter_options *patterns;
    struct pk_filter *filter; /* compiled from those; NULL without patterns */
    bool keeps_summary;       /* the output stores the summary from before the patterns */
    bool measures_whole;      /* a report needs the figures from before the patterns */

    const struct pk_llvm_show_options *llvm_report; /* if the job is one; else NULL */
    struct pk_output *llvm_output; /* of that report, which may begin while the input is read */

    enum pk_format format; /* of the output; PK_FORMAT_UNSET unless an option chose it */
    uint64_t llvm_release; /* that will read the output; 0 if it is not known */
    bool keeps_format;     /* if nothing else decides, write the first input's format */
    bool never_compresses; /* whatever the ending of the output's name */
    bool omits_comments;   /* text has none of profkit's own (comments.h) */

    /* The options that only one kind understands. */
    const struct pk_sampleprof_options *sampleprof;
    const struct pk_instrprof_options *instrprof;
};

/* The release of LLVM that the output must suit, or 0. Only profkit reads a partial merge. */
static inline uint64_t pk_reading_release(const struct pk_options *options)
{
    return options->partial_merge ? 0 : options->llvm_release;
}

/* For a job that applies the patterns itself, after loading. */
static inline struct pk_options pk_options_without_patterns(const struct pk_options *options)
{
    struct pk_options copy = *options;
    copy.filter = NULL;
    return copy;
}

enum pk_name_list { PK_LIST_NOTHING, PK_LIST_FUNCTIONS, PK_LIST_ALL_NAMES, PK_LIST_PATHS };

struct pk_report_options {
    enum pk_report_format format;
    enum pk_name_list name_list; /* in place of a report */
    uint64_t topn;               /* PK_UNSET if not given */
    double min_percent;
    bool detail, demangle;
    bool source;            /* counts beside the source */
    pk_strings source_dirs; /* where to look for that first */
};

enum { PK_SCREEN_ROWS = 15 };

/* How many rows a report lists: --topn, or else BY_DEFAULT if it is a brief one for people. */
static inline uint64_t pk_report_rows(const struct pk_report_options *report, uint64_t by_default)
{
    bool lists_all = report->format != PK_REPORT_TEXT || report->detail || report->min_percent > 0;
    return report->topn == PK_UNSET && !lists_all ? by_default : report->topn;
}

/* Whether --min-percent omits a row that has PART of WHOLE. */
static inline bool pk_report_omits(const struct pk_report_options *report, uint64_t part,
                                   uint64_t whole)
{
    return report->min_percent > 0 && pk_percent(part, whole) < report->min_percent;
}

enum { PK_MAX_GIVEN_CUTOFFS = 100 };

struct pk_cutoff_list {
    struct pk_cutoff items[PK_MAX_GIVEN_CUTOFFS];
    size_t count;
};

/* Those of the parts below that only an instrumentation profile has. */
struct pk_llvm_instr_show_options {
    const char *substring; /* of the names of the records to print; or NULL */
    bool cs_records;       /* in place of the plain ones */
    bool counts, call_targets, memop_sizes, vtables;
    bool as_text, covered, lists_below_cutoff; /* each in place of the usual records */
    bool binary_ids, version, traces;
    uint64_t value_cutoff;
    struct pk_cutoff_list cutoffs; /* of the summary, if they are not the usual ones */
};

/* The parts of a report in llvm-profdata's style. */
struct pk_llvm_show_options {
    bool records, hot_list, summary, sections, symbols;
    enum pk_report_format format; /* of the records: text or JSON */
    uint64_t hot_rows;            /* that --topn asks for, also without a hot list; else PK_UNSET */

    struct pk_filter *record_filter; /* narrows the records, but not the tables; may be NULL */
    bool prints_missing_function;    /* an empty record stands for a function that is not there */

    struct pk_llvm_instr_show_options instr;
};

/* For a sample profile, --topn alone asks for the list too. */
static inline bool pk_shows_hot_samples(const struct pk_llvm_show_options *parts)
{
    return parts->hot_list || parts->hot_rows != PK_UNSET;
}

#endif
