/*
 * What perf.data says about itself: events, their names, build ids. A file keeps this in sections
 * around its records, and a pipe in records of its own.
 */
#ifndef PK_PERF_DATA_HEADER_H
#define PK_PERF_DATA_HEADER_H

#include "perf/attrs.h"
#include "perf/dispatch.h"

enum { PK_PIPE_HEADER_BYTES = 16 };

struct pk_data_header {
    struct pk_dispatcher *dispatcher; /* is told of build ids and the architecture */
    struct pk_attrs attrs;
    uint64_t data_start, data_end; /* the end is UINT64_MAX if the header does not say */
    bool is_cut_short;
    bool has_parts; /* more records are in other files: see data_parts.h */
};

/* Reads the sections of INPUT, which is a regular file or memory, without moving through it. */
PK_MUST_USE struct pk_error *pk_data_header_read(struct pk_data_header *header,
                                                 const struct pk_input *input);
/* Takes in a record of a pipe's header. Those of any other type are ignored. */
PK_MUST_USE struct pk_error *pk_data_header_add_record(struct pk_data_header *header,
                                                       const uint8_t *record);

#endif
