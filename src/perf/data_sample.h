/* The SAMPLE record of perf.data. */
#ifndef PK_PERF_DATA_SAMPLE_H
#define PK_PERF_DATA_SAMPLE_H

#include "perf/attrs.h"
#include "perf/dispatch.h"

/* Whether the fields that ATTR promises fit in RECORD. */
bool pk_sample_record_is_whole(const uint8_t *record, const struct pk_attr *attr);

/* Fills BUFFER from a whole RECORD, and returns its link-time ip. */
uint64_t pk_sample_record_decode(const uint8_t *record, const struct pk_attr *attr,
                                 const struct pk_map_view *view, struct pk_sample_buffer *buffer);

#endif
