/* The inputs of a command, with their weights. */
#ifndef PK_LOAD_SOURCES_H
#define PK_LOAD_SOURCES_H

#include "base/input.h"
#include "base/ratio.h"
#include "base/vector.h"

struct pk_source {
    char *path;
    struct pk_ratio weight;
    struct pk_input *input; /* NULL while closed */
};

typedef PK_VECTOR(struct pk_source) pk_sources;

void pk_sources_add(pk_sources *sources, const char *path, struct pk_ratio weight);
/* From "WEIGHT,PATH". Only FRACTIONS allows a weight such as 0.25. */
PK_MUST_USE struct pk_error *pk_sources_add_weighted(pk_sources *sources, const char *argument,
                                                     bool fractions);
/* From a file with a "[WEIGHT,]PATH" on each line. */
PK_MUST_USE struct pk_error *pk_sources_add_list(pk_sources *sources, const char *path,
                                                 bool fractions);
void pk_sources_fini(pk_sources *sources);

/* Does nothing if it is open already, so a pipe can be peeked at before it is loaded. */
PK_MUST_USE struct pk_error *pk_source_open(struct pk_source *source);
void pk_source_close(struct pk_source *source);

#endif
