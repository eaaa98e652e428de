/* Before version 16, GCC cuts every name at its first dot, and keeps only the last of equal ones.
 */
#ifndef PK_SAMPLEPROF_DOTTED_NAMES_H
#define PK_SAMPLEPROF_DOTTED_NAMES_H

#include "base/log.h"
#include "sampleprof/model/profile.h"

/* Sums the records that such a GCC would take for one, with a warning about the output PATH. */
void pk_join_dotted_names(struct pk_profile *profile, const char *path, struct pk_log *log);

#endif
