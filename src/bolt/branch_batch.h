/*
 * A shortcut for nearly all lines of fdata: branches that are written as BOLT's tools write them.
 * Those of a block are parsed on any thread, and then added together, so that the cache misses of
 * finding their names and records overlap.
 */
#ifndef PK_BOLT_BRANCH_BATCH_H
#define PK_BOLT_BRANCH_BATCH_H

#include "base/lines.h"
#include "bolt/profile.h"

/* Branches in a row that leave one function. */
struct pk_branch_run {
    uint32_t name; /* among those of the batch */
    uint32_t count;
};

/* Lines that the batch leaves to be read in full, and then lines that it has taken. */
struct pk_stretch {
    struct pk_text left;
    size_t taken;
};

/* A zeroed batch is empty. */
struct pk_branch_batch {
    PK_VECTOR(struct pk_stretch) stretches; /* which make up the block */
    PK_VECTOR(struct pk_name_entry) names;
    PK_VECTOR(struct pk_bolt_record) records; /* whose names count among those */
    PK_VECTOR(struct pk_branch_run) runs;
    PK_VECTOR(pk_name) ids;
    PK_CACHE_LINE_GAP;
};

/*
 * Replaces the batch, which then points into BLOCK. It leaves the first of any branches in a row,
 * since reading that in full shows whether the file may have branches there.
 */
void pk_branch_batch_parse(struct pk_branch_batch *batch, struct pk_text block);
/* At most once for each parsing. */
void pk_branch_batch_add(struct pk_branch_batch *batch, struct pk_bolt_profile *profile);
void pk_branch_batch_fini(struct pk_branch_batch *batch);

#endif
