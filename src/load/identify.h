#ifndef PK_LOAD_IDENTIFY_H
#define PK_LOAD_IDENTIFY_H

#include "load/kinds.h"
#include "load/sources.h"

/* The kind of a job's inputs. */
struct pk_identity {
    const struct pk_kind *kind;
    const char *example; /* an input of that kind, for messages; NULL if there is none */
    unsigned accepted;   /* the kinds that the command takes, of enum pk_kind_id */
    unsigned allowed;    /* those of them that the options leave */
};

/*
 * Chooses, among the ACCEPTED kinds, the one that most of SOURCES have. So a stray file cannot
 * decide what is merged, wherever it stands. If bad inputs may be skipped, a tie is an error.
 * An input that cannot be read is left for the loader to report.
 */
PK_MUST_USE struct pk_error *pk_identify(pk_sources *sources, unsigned accepted,
                                         const struct pk_options *options,
                                         struct pk_identity *identity);

/*
 * Fails if INPUT is known to be something else than the job's kind. Leaves INPUT unread. Sets
 * *IS_OUTVOTED if other inputs could have made its kind the job's.
 */
PK_MUST_USE struct pk_error *pk_identity_check(const struct pk_identity *identity,
                                               struct pk_input *input, bool *is_outvoted);

#endif
