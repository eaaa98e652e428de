/* Functions that have another name in a newer profile. */
#ifndef PK_INSTRPROF_MODEL_RENAMINGS_H
#define PK_INSTRPROF_MODEL_RENAMINGS_H

#include "base/table.h"
#include "base/text.h"

struct pk_renaming {
    uint64_t key;                      /* the hash of the new name */
    struct pk_text old_name, new_name; /* in the memory of the two profiles */
};

typedef PK_TABLE(struct pk_renaming) pk_renamings;

#endif
