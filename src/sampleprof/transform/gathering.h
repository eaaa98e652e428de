/* Collects copies of functions on several threads, to become records without callers. */
#ifndef PK_SAMPLEPROF_TRANSFORM_GATHERING_H
#define PK_SAMPLEPROF_TRANSFORM_GATHERING_H

#include "base/table.h"
#include "sampleprof/model/forest.h"

/* What one thread has gathered. Starts zeroed. */
struct pk_gathering {
    struct pk_forest forest;
    PK_TABLE(struct pk_latest_sum) sums;
    PK_CACHE_LINE_GAP;
};

/* Copies BODY, or adds it to an earlier copy of its function where that is cheap. */
void pk_gather(struct pk_gathering *gathering, struct pk_body body, uint64_t head);
/* Takes all that is in GATHERINGS, one for each thread of PROFILE, and leaves them zeroed. */
struct pk_forest pk_gathered_forest(struct pk_gathering *gatherings, struct pk_profile *profile);

#endif
