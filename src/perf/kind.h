#ifndef PK_PERF_KIND_H
#define PK_PERF_KIND_H

#include "kind/kind.h"

/* Recordings, which "profkit show" describes and "profkit generate" turns into profiles. */
extern const struct pk_kind pk_recording_kind;

#endif
