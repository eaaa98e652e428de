/* Loading for the jobs that set one profile against another. */
#ifndef PK_JOB_PAIR_H
#define PK_JOB_PAIR_H

#include "instrprof/instrprof.h"
#include "instrprof/model/pairing.h"
#include "instrprof/model/renamings.h"
#include "job/job.h"
#include "sampleprof/compare/pair.h"
#include "sampleprof/formats/formats.h"

/* Checks that JOB has two inputs, and finds which of the ACCEPTED kinds they are. */
PK_MUST_USE struct pk_error *pk_pair_identify(struct pk_identity *identity, struct pk_job *job,
                                              unsigned accepted);

/* Two instrumentation profiles. Starts zeroed. */
struct pk_instr_pair {
    struct pk_any_profile sides[PK_SIDES]; /* the first has the needs that either meets */
    const char *paths[PK_SIDES];
    pk_renamings renamings;
    struct pk_instr_pairing pairing;
};

static inline struct pk_instrprof *pk_instr_side(const struct pk_instr_pair *pair, int side)
{
    return pair->sides[side].data;
}

/* Loads one of the two inputs of JOB with its own OPTIONS, but applies no patterns yet. */
PK_MUST_USE struct pk_error *pk_instr_pair_load(struct pk_instr_pair *pair, enum pk_side side,
                                                struct pk_job *job,
                                                const struct pk_identity *identity,
                                                const struct pk_options *options);
/* Loads both inputs. Fails if pk_check_instr_mix refuses their flags, masked by FLAGS. */
PK_MUST_USE struct pk_error *pk_instr_pair_load_both(struct pk_instr_pair *pair, struct pk_job *job,
                                                     const struct pk_identity *identity,
                                                     uint32_t flags);
/* Sets the pairing. Follows renamed functions first, unless --ignore-suffixes forbids it. */
void pk_instr_pair_match_names(struct pk_instr_pair *pair, const struct pk_options *options);
void pk_instr_pair_fini(struct pk_instr_pair *pair);

/* Two sample profiles, which may stand for fdata. */
struct pk_loaded_pair {
    struct pk_profile_pair pair;
    struct pk_file_info infos[PK_SIDES];
    unsigned needs_met; /* by either side */
};

void pk_loaded_pair_init(struct pk_loaded_pair *loaded, unsigned threads);
void pk_loaded_pair_fini(struct pk_loaded_pair *loaded);

/* Loads the sum of SOURCES as one SIDE, which messages call TITLE. */
PK_MUST_USE struct pk_error *pk_pair_load_side(struct pk_loaded_pair *loaded, enum pk_side side,
                                               pk_sources *sources, const char *title,
                                               const struct pk_options *options);
/*
 * Loads the two inputs of JOB and aligns them, but applies no patterns yet. They must agree in
 * FLAGS, as for pk_pair_check_kinds.
 */
PK_MUST_USE struct pk_error *pk_pair_load_inputs(struct pk_loaded_pair *loaded, struct pk_job *job,
                                                 const struct pk_identity *identity,
                                                 unsigned flags);
/* Follows renamed functions in an aligned pair, as --ignore-suffixes says. */
void pk_pair_match_names(struct pk_profile_pair *pair, const struct pk_options *options);
/* Applies the patterns to an aligned pair, so that they see the names that either side spells. */
PK_MUST_USE struct pk_error *pk_pair_filter(struct pk_profile_pair *pair,
                                            const struct pk_options *options);

/* As pk_job_check_options. */
PK_MUST_USE struct pk_error *pk_pair_check_options(const struct pk_loaded_pair *loaded,
                                                   unsigned outputs,
                                                   const struct pk_options *options);

#endif
