/*
 * Recasts two instrumentation profiles as sample profiles, so that one diff serves both kinds.
 * Counter N of a function becomes its line N, and the targets of site N become that line's.
 * Counters under different hashes are not the same blocks, so each hash of a name gets a
 * discriminator of its own. The hash becomes the checksum.
 */
#ifndef PK_INSTRPROF_COMPARE_AS_SAMPLES_H
#define PK_INSTRPROF_COMPARE_AS_SAMPLES_H

#include "instrprof/model/summary.h"
#include "sampleprof/compare/pair.h"

/* SIDES are settled. Fills the empty PAIR from their records of one CLASS, and aligns it. */
void pk_pair_from_instr(struct pk_profile_pair *pair,
                        const struct pk_instr_profile *const sides[PK_SIDES],
                        enum pk_record_class class);

#endif
