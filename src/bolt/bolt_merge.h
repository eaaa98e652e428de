/* Many BOLT profiles to one. */
#ifndef PK_BOLT_BOLT_MERGE_H
#define PK_BOLT_BOLT_MERGE_H

#include "base/log.h"
#include "bolt/bolt_profile.h"

/* Calls pk_bolt_read on the input at POSITION, on any thread, and sets *PATH for messages. */
typedef struct pk_error *pk_bolt_input_fn(void *context, size_t position, const char **path,
                                          struct pk_bolt_profile *profile,
                                          struct pk_bolt_header *header);

/* Fails on inputs of unlike forms or events. PROFILE starts empty, and is left unsettled. */
PK_MUST_USE struct pk_error *pk_bolt_merge(struct pk_bolt_profile *profile, size_t count,
                                           pk_bolt_input_fn *read, void *context, unsigned jobs,
                                           struct pk_log *log);

#endif
