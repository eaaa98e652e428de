/*
 * Adding to a profile that is not settled. A record is found by the hash of its name, which every
 * file but text stores, so nothing is hashed again. Records that repeat within one input may stay
 * apart until the sum is settled.
 */
#ifndef PK_INSTRPROF_MODEL_SUM_H
#define PK_INSTRPROF_MODEL_SUM_H

#include "instrprof/model/profile.h"

struct pk_instr_addition {
    const pk_instr_records *records;
    struct pk_instr_input input;
    bool names_last; /* as long as the sum does, so that they need no copying */
    bool appends;    /* every record stays on its own, in its order */
};

void pk_instr_add_records(struct pk_instr_profile *sum, const struct pk_instr_addition *addition);

/* Whether SUM can take over the records of INPUT as they are, which saves copying them. */
static inline bool pk_instr_can_take(const struct pk_instr_profile *sum,
                                     const struct pk_instr_input *input)
{
    return sum->records.count == 0 && pk_ratio_is_one(input->weight);
}

/* Takes over RECORDS, and the STORES that hold them. */
void pk_instr_take_records(struct pk_instr_profile *sum, pk_instr_records *records,
                           const struct pk_instr_input *input, struct pk_instr_store *stores,
                           size_t store_count);

/* Adds all of PART. That is then fit only for pk_instr_profile_fini. */
void pk_instr_add_profile(struct pk_instr_profile *sum, struct pk_instr_profile *part,
                          const struct pk_instr_input *input, struct pk_trace_limits limits);

#endif
