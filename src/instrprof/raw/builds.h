/* The shapes of the records that an instrumented binary would write. */
#ifndef PK_INSTRPROF_RAW_BUILDS_H
#define PK_INSTRPROF_RAW_BUILDS_H

#include "base/error.h"
#include "instrprof/model/shape.h"

/* Adds those of the binary at PATH to BUILDS. FLAGS are those of its profiles. */
PK_MUST_USE struct pk_error *pk_read_build_shapes(pk_build_shapes *builds, const char *path,
                                                  uint32_t flags);

#endif
