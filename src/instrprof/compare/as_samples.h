/*
 * Recasts two instrumentation profiles as sample profiles, so that one diff serves both kinds.
 * Counter N of a function becomes its line N, and the targets of site N become that line's.
 * Counters under different hashes are not the same blocks, so each hash of a name gets a
 * discriminator of its own. The hash becomes the checksum.
 */
#ifndef PK_INSTRPROF_COMPARE_AS_SAMPLES_H
#define PK_INSTRPROF_COMPARE_AS_SAMPLES_H

#include "instrprof/model/pairing.h"
#include "instrprof/model/renamings.h"
#include "instrprof/model/summary.h"
#include "sampleprof/compare/pair.h"

/*
 * Gives the empty PAIR only keys, and their RENAMINGS. The result makes a tree when it is asked
 * for, from the records of one CLASS. The paired profiles are settled, and outlive both.
 */
struct pk_tree_source pk_recast_as_samples(struct pk_profile_pair *pair,
                                           const struct pk_instr_pairing *pairing,
                                           enum pk_record_class class,
                                           const pk_renamings *renamings);

#endif
