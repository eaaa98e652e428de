/*
 * A job is the work of one command, as a list of steps. It takes what every command has, in a
 * struct pk_job, and a struct with the command's own options. Jobs know nothing of the command
 * line, and the steps here work on every kind of profile.
 */
#ifndef PK_JOB_JOB_H
#define PK_JOB_JOB_H

#include "load/identify.h"

struct pk_coverage_options {
    pk_strings binary_folders;
    pk_strings ignored_files; /* regular expressions */
    double min_lines;         /* in percent */

    /* As in llvm-cov. */
    pk_strings architectures;
    const char *compilation_folder;
};

struct pk_job {
    struct pk_options options;
    struct pk_report_options report;
    pk_sources sources;
    pk_strings binaries; /* that were profiled */
    struct pk_coverage_options coverage;
    const char *output;      /* NULL for standard output */
    const char *loss_report; /* the file of --report, or NULL */
    pk_strings command;      /* to run: the words after "--", for a job that takes one */
};

/* A profile of any kind. A zeroed one is empty, and needs no releasing. */
struct pk_any_profile {
    const struct pk_kind *kind;
    void *data;
    unsigned needs_met; /* of enum pk_need, before the profile was edited */
};

void pk_any_profile_fini(struct pk_any_profile *profile);

/* Replaces the folders among the inputs by their files. Fails if one is the job's output. */
PK_MUST_USE struct pk_error *pk_job_find_inputs(struct pk_job *job);

static inline bool pk_job_names_binaries(const struct pk_job *job)
{
    return job->binaries.count || job->coverage.binary_folders.count;
}

/* For a sample profile, which is of one binary. Sets *PATH to that, or to NULL. */
PK_MUST_USE struct pk_error *pk_job_only_binary(const struct pk_job *job, const char **path);

/* Fails with status 3 if STALE is more than MOST percent of TOTAL. */
PK_MUST_USE struct pk_error *pk_check_max_stale(uint64_t stale, uint64_t total, double most);

/*
 * Identifies SOURCES as one of the ACCEPTED kinds, sums them and edits the sum. PROFILE starts
 * zeroed, and needs releasing even after a failure.
 */
PK_MUST_USE struct pk_error *pk_job_load(struct pk_any_profile *profile, pk_sources *sources,
                                         unsigned accepted, const struct pk_options *options);
/* The same in two calls, for a job that depends on the kind. */
PK_MUST_USE struct pk_error *pk_job_identify(struct pk_identity *identity, pk_sources *sources,
                                             unsigned accepted, const struct pk_options *options);
PK_MUST_USE struct pk_error *pk_job_load_as(struct pk_any_profile *profile, pk_sources *sources,
                                            const struct pk_identity *identity,
                                            const struct pk_options *options);
/* The first half of that, which leaves PROFILE to pk_job_edit. */
PK_MUST_USE struct pk_error *pk_job_read_as(struct pk_any_profile *profile, pk_sources *sources,
                                            const struct pk_identity *identity,
                                            const struct pk_options *options);
/* The last two steps of loading, for profiles that were made in another way. */
PK_MUST_USE struct pk_error *pk_job_edit(struct pk_any_profile *profile,
                                         const struct pk_options *options);
/* Once every profile is edited: tells of the patterns that matched nothing. */
PK_MUST_USE struct pk_error *pk_job_report_patterns(const struct pk_options *options);

/* Checks the options against PROFILE and the OUTPUTS that it goes to, of enum pk_output_id. */
PK_MUST_USE struct pk_error *pk_job_check_options(const struct pk_any_profile *profile,
                                                  unsigned outputs,
                                                  const struct pk_options *options);

/* Checks the options, judges losses and writes PROFILE to PATH; an empty one only if allowed. */
PK_MUST_USE struct pk_error *pk_job_write(struct pk_any_profile *profile, const char *path,
                                          const struct pk_options *options);
/*
 * Fails if the name PATH promises something else than a profile of KIND in FORMAT. If an option has
 * chosen the format, that is only a warning.
 */
PK_MUST_USE struct pk_error *pk_job_check_ending(const char *path, enum pk_kind_id kind,
                                                 enum pk_format format,
                                                 const struct pk_options *options);

/* PATH is NULL for standard output. A reader that leaves early is no failure. */
PK_MUST_USE struct pk_error *pk_open_report(struct pk_output *output, const char *path);

static inline unsigned pk_report_output_id(const struct pk_report_options *report)
{
    return report->format == PK_REPORT_TEXT ? PK_TO_SCREEN : PK_TO_DOCUMENT;
}

#endif
