/* Many BOLT profiles to one. */
#ifndef PK_LOAD_BOLT_LOAD_H
#define PK_LOAD_BOLT_LOAD_H

#include "bolt/profile.h"
#include "load/load.h"
#include "pattern/filter.h"

struct pk_bolt_load_options {
    bool allow_empty;
    enum pk_failure_mode failure_mode;
    struct pk_filter *filter; /* may be NULL */
    unsigned threads;
    struct pk_log *log;
};

/*
 * Leaves PROFILE, which starts empty, settled; it needs releasing even after a failure. Inputs of
 * unlike forms or events are an error.
 */
PK_MUST_USE struct pk_error *pk_load_bolt(struct pk_bolt_profile *profile, pk_sources *sources,
                                          const struct pk_bolt_load_options *options);

#endif
