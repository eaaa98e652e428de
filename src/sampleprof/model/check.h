/* Checks the invariants that body.h and profile.h state. Tests and fuzzers use this. */
#ifndef PK_SAMPLEPROF_MODEL_CHECK_H
#define PK_SAMPLEPROF_MODEL_CHECK_H

#include "sampleprof/model/profile.h"

/* Each state includes those before it. */
enum pk_profile_state {
    PK_SEALED,       /* every id is in its table, and every body is sealed */
    PK_DEDUPLICATED, /* no two functions have the same context and checksum */
    PK_SETTLED,      /* names, contexts and functions are in order */
    PK_RESOLVED,     /* no function or inlinee has two checksums */
};

/* The first invariant of STATE that PROFILE breaks, or NULL. */
const char *pk_profile_fault(const struct pk_profile *profile, enum pk_profile_state state);

#endif
