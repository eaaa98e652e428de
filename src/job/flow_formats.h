/* The outputs of "profkit generate" that are made of addresses, and need no source lines. */
#ifndef PK_JOB_FLOW_FORMATS_H
#define PK_JOB_FLOW_FORMATS_H

#include "address/flow.h"
#include "kind/options.h"
#include "object/binary.h"

struct pk_flow_writing {
    struct pk_binary *binary;
    const struct pk_flow *flow;
    const char *event; /* empty if the recording does not name it */
    const char *path;  /* NULL for standard output */
    const struct pk_options *options;
};

struct pk_flow_format {
    enum pk_format format;
    /* Refuses a binary that cannot have this output, before any recording is read. */
    struct pk_error *(*check)(const struct pk_binary *binary);
    struct pk_error *(*write)(const struct pk_flow_writing *writing);
};

/* NULL if FORMAT is that of a sample profile. */
const struct pk_flow_format *pk_flow_format_of(enum pk_format format);

#endif
