/*
 * Adds records up into one record, without a tree. Files list the items of a record in order, so
 * the lists of several records can be merged as they are read.
 */
#ifndef PK_SAMPLEPROF_MODEL_RECORD_SUM_H
#define PK_SAMPLEPROF_MODEL_RECORD_SUM_H

#include "sampleprof/model/pack.h"

/* What one thread needs. Starts zeroed. */
struct pk_record_adder {
    PK_VECTOR(uint64_t) line_counts; /* of the last sum, at every depth */

    PK_VECTOR(struct pk_addend) addends; /* a stack: those of each body that is open */
    pk_target_vector targets;
};

void pk_record_adder_fini(struct pk_record_adder *adder);

/*
 * Writes what pk_encode_record would for pk_unpack of BODY and RECORDS, whose packs cannot
 * saturate. Writes nothing and returns false if that needs a tree: BODY has items of its own, a
 * record is out of order, there are vtables, or there are more than PK_MAX_ADDENDS records.
 */
bool pk_add_records(struct pk_record_adder *adder, struct pk_record_encoder *encoder,
                    const struct pk_body *body, const struct pk_packed *records);

#endif
