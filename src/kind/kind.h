/*
 * A kind of profile is a family of files that can be added together: sample profiles,
 * instrumentation profiles, or BOLT's. Each kind has a folder, which ends in one struct pk_kind,
 * and load/kinds.c lists those. Jobs and the loader reach a profile only through these functions,
 * in this order:
 *
 *     sniff      the head of every input, to choose the kind of the whole job
 *     read       each input into a part: a profile of its own
 *     scale      the part by its weight
 *     add        the part to the sum
 *     divide     the sum, if weights are fractions (load/weights.h)
 *     edit       the sum, once: patterns and every other step before the output
 *     prepare    the sum for its format, and then write it; or else show it
 *
 * The loader may start again with a new sum, so only the steps from edit on note losses.
 *
 * A profile is a void pointer here, and only its own kind knows the struct behind it. Recordings
 * are a kind that can only be shown, so they have none of the functions for adding and writing.
 */
#ifndef PK_KIND_KIND_H
#define PK_KIND_KIND_H

#include "base/input.h"
#include "base/output.h"
#include "base/ratio.h"
#include "kind/options.h"
#include "kind/rounding.h"
#include "names/names.h"

/* How much the head of a file looks like a kind. */
enum pk_likeness {
    PK_UNLIKE,
    PK_RESEMBLES, /* it may be a damaged file of the kind, or something else */
    PK_MATCHES,   /* it has the magic number, or a well-formed first line */
};

/* One input on its way into a part. */
struct pk_input_reading {
    struct pk_input *input;
    const struct pk_options *options;
    size_t position, input_count; /* among the inputs, from 0 */

    void *sum; /* that the part is for; it may keep what its readers share */
    unsigned worker;
    /*
     * The input need not be kept apart, because it has no weight and a failure ends the job. The
     * reader may then add records straight to a partial sum that SUM keeps for this WORKER.
     */
    bool may_add;
    bool has_fractions; /* among the weights, or may have by --normalize */

    /* Set by the reader. */
    bool has_records;
    bool may_be_empty; /* a program writes such a file in the normal course of things */
};

/*
 * What a part must have in common with the others of a sum. Each trait completes "the input holds",
 * and is left empty if the part goes with any. The second counts only where the first is equal.
 */
enum { PK_TRAITS = 2 };

struct pk_sort {
    struct pk_buffer traits[PK_TRAITS];
};

/* A report that is asked for. */
struct pk_showing {
    const char *path; /* of the input */
    struct pk_output *output;
    const struct pk_report_options *report;
    const struct pk_options *options;
    const char *binary; /* that was profiled; or NULL */
};

struct pk_kind {
    enum pk_kind_id id;
    const char *name;    /* for messages: "BOLT profile" */
    const char *way_out; /* what to do with such a file where a command does not take it */
    /*
     * If a reader uses one thread, how many inputs are read at once; workers are numbered below
     * this. It is 0 if a reader spreads a large input over all the threads of its part.
     */
    unsigned max_readers;
    bool pipelines;         /* such a reader keeps a second thread busy on a large input */
    uint64_t bytes_at_once; /* of the inputs that are read side by side; this bounds memory */
    bool reads_first_alone; /* so that what its reader leaves in the sum is there for the others */
    const char *ending_if_empty; /* optional: an empty file whose name ends so resembles the kind */

    /* HEAD is what pk_peek_head gives. */
    enum pk_likeness (*sniff)(struct pk_text head);

    /* An empty profile, whose work is done on THREADS threads. */
    void *(*create)(unsigned threads);
    /* Optional. The same for a sum, if that keeps something for its readers to share. */
    void *(*create_sum)(unsigned threads);
    void (*destroy)(void *profile);

    /* Runs on any thread. After a failure, PART is only destroyed. */
    struct pk_error *(*read)(void *part, struct pk_input_reading *reading);
    /* The sum of counts that --normalize shares out. */
    uint64_t (*total)(const void *part);
    void (*describe_sort)(const void *part, struct pk_sort *sort);
    /* Multiplies the counts by FACTOR, which is the input's WEIGHT times the unit of the sum. */
    void (*scale)(void *part, struct pk_ratio factor, struct pk_ratio weight);
    /*
     * Called in the order of the inputs, while later ones are read. Refuses a part of another
     * sort than SUM's. PATH outlives the sum. Afterwards PART is only destroyed.
     */
    struct pk_error *(*add)(void *sum, void *part, const char *path,
                            const struct pk_options *options);
    /* Divides every count by UNIT, and shows it to ROUNDING first. False if one has saturated. */
    bool (*divide)(void *sum, uint64_t unit, struct pk_rounding *rounding);

    /* Optional. Which of enum pk_need the profile meets, before it is edited. */
    unsigned (*needs_met)(const void *sum, const struct pk_options *options);
    /* KNOWN_NAMES are those of --names-from, or NULL. */
    struct pk_error *(*edit)(void *sum, const struct pk_names *known_names,
                             const struct pk_options *options);
    bool (*is_empty)(const void *profile);

    /* The format to write to PATH, which is NULL for standard output. */
    enum pk_format (*choose_format)(const void *profile, const char *path,
                                    const struct pk_options *options);
    /* Optional. Fits the profile to that format, and notes what that loses. */
    struct pk_error *(*prepare)(void *profile, const struct pk_output *output, const char *path,
                                const struct pk_options *options);
    struct pk_error *(*write)(void *profile, struct pk_output *output);

    /* Fails, if at all, before it writes. */
    struct pk_error *(*show)(void *profile, const struct pk_showing *showing);
    /* Optional. */
    struct pk_error *(*show_like_llvm)(void *profile, struct pk_output *output,
                                       const struct pk_llvm_show_options *parts,
                                       const struct pk_options *options);
    /* Optional. Interns the names of functions that a part spells out, for --names-from. */
    void (*list_names)(void *part, struct pk_names *into);
};

static inline void *pk_create_sum(const struct pk_kind *kind, unsigned threads)
{
    return (kind->create_sum ? kind->create_sum : kind->create)(threads);
}

#endif
