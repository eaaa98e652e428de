/* The summary of an instrumentation profile's counters. */
#ifndef PK_INSTRPROF_MODEL_SUMMARY_H
#define PK_INSTRPROF_MODEL_SUMMARY_H

#include "instrprof/model/profile.h"
#include "kind/summary.h"

/* A profile has one summary for each of these. */
enum pk_record_class { PK_PLAIN_RECORDS, PK_CS_RECORDS, PK_RECORD_CLASSES };

static inline enum pk_record_class pk_class_of(uint32_t flags, const struct pk_instr_record *record)
{
    return pk_is_cs_record(flags, record) ? PK_CS_RECORDS : PK_PLAIN_RECORDS;
}

/* A summary in the making, to which several threads can add. */
struct pk_counter_tally {
    unsigned threads;
    struct pk_histogram *histograms; /* or NULL */
    struct pk_counter_sums *sums;
};

/* Without FINDS_CUTOFFS, which is most of the work, the summary has none. */
struct pk_counter_tally pk_counter_tally_new(unsigned threads, bool finds_cutoffs);
/* Returns pk_counter_max of RECORD. Passes over a record with pseudo counts. */
uint64_t pk_counter_tally_add(const struct pk_counter_tally *tally,
                              const struct pk_instr_record *record, unsigned worker);
/* Releases TALLY. Completes the CUTOFFS too, as pk_summarise does. */
struct pk_summary pk_counter_tally_finish(struct pk_counter_tally *tally, struct pk_cutoff *cutoffs,
                                          size_t cutoff_count);

/* The classes are told apart as in a profile with FLAGS. */
struct pk_summary pk_instr_summary_of(const struct pk_instr_profile *profile, uint32_t flags,
                                      enum pk_record_class class);
/* Fills SUMMARIES, by class, with what a compiler sees: those STORED, unless that is NULL. */
void pk_instr_summaries_seen(struct pk_summary *summaries, const struct pk_instr_profile *profile,
                             const struct pk_summary *stored);

#endif
