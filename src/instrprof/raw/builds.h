/* The shapes of the records that an instrumented binary would write. */
#ifndef PK_INSTRPROF_RAW_BUILDS_H
#define PK_INSTRPROF_RAW_BUILDS_H

#include "base/error.h"
#include "instrprof/model/shape.h"

/* Adds those of the binary at PATH to BUILDS. FLAGS are those of its profiles. */
PK_MUST_USE struct pk_error *pk_read_build_shapes(pk_build_shapes *builds, const char *path,
                                                  uint32_t flags);

/* RECORD has a name, a hash and a shape, but no counts. */
typedef void pk_built_function_fn(void *context, const struct pk_instr_record *record);

/* Visits each function of the binary at PATH. One whose name is not there has an empty one. */
PK_MUST_USE struct pk_error *pk_each_built_function(const char *path, uint32_t flags,
                                                    pk_built_function_fn *visit, void *context);

#endif
