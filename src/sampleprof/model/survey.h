/* A walk over packed bytes that adds their findings (findings.h) to their pack. */
#ifndef PK_SAMPLEPROF_MODEL_SURVEY_H
#define PK_SAMPLEPROF_MODEL_SURVEY_H

#include "base/cursor.h"
#include "sampleprof/model/findings.h"

/* Threads may survey bodies of one pack at once. */
void pk_survey(const struct pk_packed *packed, unsigned worker);
/* The same for a body in a file, where damage fails IN. Moves past it and returns its total. */
uint64_t pk_survey_untrusted(struct pk_pack *pack, struct pk_cursor *in, unsigned worker);

#endif
