/*
 * The verdicts so far, by the hash of each mixture's bytes. So a verdict holds for whichever search
 * comes to the same mixture again, and never for another. A state file keeps them as text:
 *
 *     profkit-bisect 1
 *     command 5d1c0a7e90b3f412
 *     good 91f3aa07c2d45e68
 *     bad 3be0417d6f9a8c25
 */
#ifndef PK_BISECT_VERDICTS_H
#define PK_BISECT_VERDICTS_H

#include "base/log.h"
#include "base/table.h"
#include "bisect/search.h"

struct pk_known_verdict {
    uint64_t key;
    enum pk_verdict verdict;
};

struct pk_verdicts {
    const char *path; /* of the state file; NULL without one */
    uint64_t command_hash;
    PK_TABLE(struct pk_known_verdict) known;
};

extern const char *const pk_verdict_names[];

/* Reads or creates the state file PATH. VERDICTS needs pk_verdicts_fini even after a failure. */
PK_MUST_USE struct pk_error *pk_verdicts_open(struct pk_verdicts *verdicts, const char *path,
                                              const pk_strings *command, struct pk_log *log);
void pk_verdicts_fini(struct pk_verdicts *verdicts);

bool pk_verdicts_find(const struct pk_verdicts *verdicts, uint64_t hash, enum pk_verdict *verdict);
/* Saves the state file too. */
PK_MUST_USE struct pk_error *pk_verdicts_add(struct pk_verdicts *verdicts, uint64_t hash,
                                             enum pk_verdict verdict);

#endif
