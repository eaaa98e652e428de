/* The options that commands have in common. */
#ifndef PK_CLI_SHARED_OPTIONS_H
#define PK_CLI_SHARED_OPTIONS_H

#include "cli/parser.h"
#include "instrprof/options.h"
#include "job/job.h"
#include "sampleprof/options.h"

/* Every command takes -o, -j, --verbose and --help, and these groups on request. */
enum pk_option_group {
    PK_MERGING_OPTIONS = 1 << 0, /* weights, lists of inputs, failure mode, --recipe */
    PK_READING_OPTIONS = 1 << 1, /* --names-from, --allow-empty, FS discriminators, --sample */
    PK_PATTERN_OPTIONS = 1 << 2, /* with --demangle */
    PK_EDITING_OPTIONS = 1 << 3,
    PK_WRITING_OPTIONS = 1 << 4,   /* the format of a profile */
    PK_REPORT_OPTIONS = 1 << 5,    /* --format=text|json|yaml, --topn, --detail */
    PK_INSTRPROF_OPTIONS = 1 << 6, /* those of the groups above for instrumentation profiles */
    PK_LOSS_OPTIONS = 1 << 7,      /* --allow-loss, --report */
    PK_COVERAGE_OPTIONS = 1 << 8,  /* --binaries-from, --ignore-filename-regex */

    PK_PROFILE_WRITER_OPTIONS = PK_MERGING_OPTIONS | PK_READING_OPTIONS | PK_PATTERN_OPTIONS |
                                PK_EDITING_OPTIONS | PK_WRITING_OPTIONS | PK_LOSS_OPTIONS,
};

/* What the shared options fill: a job, and what must still be turned into parts of the job. */
struct pk_invocation {
    struct pk_job job;
    struct pk_sampleprof_options sampleprof;
    struct pk_instrprof_options instrprof;

    struct pk_filter_options patterns;
    struct pk_filter *filter; /* compiled from those */
    enum pk_switch require_match;
    pk_sources weighted_inputs;
    pk_strings input_lists, allowed_losses;
    const char *recipe;
    uint64_t threads; /* 0 for the cores available */
    bool verbose, help, version, list_options, dump_arguments;
};

/* The start of a row that fills a field of the invocation. */
#define PK_SHARED_OPTION(name, type, field) PK_OPTION(name, type, struct pk_invocation, field)

/* For the rows of options that only some kinds of profile understand. */
#define PK_FOR_SAMPLEPROF .applies_to.kinds = PK_SAMPLEPROF
#define PK_FOR_INSTRPROF .applies_to.kinds = PK_INSTRPROF
#define PK_FOR_LLVM_KINDS .applies_to.kinds = (PK_SAMPLEPROF | PK_INSTRPROF)
/* For one that only the FORMATS can honour, each a PK_TO. */
#define PK_ONLY_IN(formats) .applies_to.outputs = (formats), .applies_to.is_request = true

#define PK_IGNORE_SUFFIXES_OPTION                                                                  \
    PK_SHARED_OPTION("ignore-suffixes", SWITCH, job.options.ignore_suffixes), NULL,                \
        "add up all names that differ only in suffixes,\nABI tags or crate hashes; =false "        \
        "compares exact\n"                                                                         \
        "names (default: pair only renamed functions)"

/* Commands differ in what they take from binaries. */
#define PK_BINARY_OPTION(help_text)                                                                \
    PK_SHARED_OPTION("binary", LIST, job.binaries), "FILE", help_text, .is_path = true

#define PK_FOR_COVERAGE PK_FOR_INSTRPROF, .applies_to.needs = PK_NEEDS_COVERAGE
#define PK_IGNORE_FILENAME_OPTION                                                                  \
    PK_SHARED_OPTION("ignore-filename-regex", LIST, job.coverage.ignored_files), "REGEX",          \
        "leave out the source files whose paths match"
#define PK_MIN_LINES_OPTION                                                                        \
    PK_SHARED_OPTION("min-lines", PERCENT, job.coverage.min_lines), "PERCENT",                     \
        "exit with status 3 if fewer lines are covered", PK_FOR_COVERAGE

/* For the commands that compare two profiles. */
#define PK_CS_OPTION                                                                               \
    PK_SHARED_OPTION("cs", FLAG, instrprof.compares_cs_records), NULL,                             \
        "compare the context-sensitive records of\ninstrumentation profiles", PK_FOR_INSTRPROF

/* Commands differ in their default for this one, and so in its help. */
#define PK_COLD_CUTOFF_OPTION(help_text)                                                           \
    PK_SHARED_OPTION("profile-summary-cutoff-cold", NUMBER, sampleprof.cold_cutoff), "N",          \
        help_text, .most = PK_COLD_CUTOFF, PK_FOR_SAMPLEPROF,                                      \
                   .applies_to.needs = PK_NEEDS_COLD_THRESHOLD | PK_NEEDS_NO_COLD_COUNT

/* Commands differ in the OUTPUTS that show the flag which this one sets. */
#define PK_ISFS_OPTION(output_ids)                                                                 \
    PK_SHARED_OPTION("profile-isfs", CONSTANT, sampleprof.assume_fs), NULL,                        \
        "all inputs have flow-sensitive (FS)\ndiscriminators",                                     \
        .constant = PK_FS_IN_ALL,                                                                  \
        .applies_to = {.kinds = PK_SAMPLEPROF,                                                     \
                       .outputs = (output_ids),                                                    \
                       .or_with = PK_NEEDS_FS_PASS,                                                \
                       .needs = PK_NEEDS_PROFILE_INPUTS}

extern const struct pk_option pk_instr_reading_options[], pk_instr_merging_options[];

struct pk_invocation pk_default_invocation(struct pk_log *log);
/* Adds the tables of GROUPS, and the general options, in the order of --help. */
void pk_parser_add_groups(struct pk_parser *parser, unsigned groups,
                          struct pk_invocation *invocation);

#endif
