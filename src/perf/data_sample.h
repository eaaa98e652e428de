/* The SAMPLE record of perf.data. */
#ifndef PK_PERF_DATA_SAMPLE_H
#define PK_PERF_DATA_SAMPLE_H

#include "perf/attrs.h"
#include "perf/dispatch.h"

/* Whether the fields that ATTR promises fit in RECORD. */
bool pk_sample_record_is_whole(const uint8_t *record, const struct pk_attr *attr);

/* The sample in a whole RECORD, with joint addresses and a count of 1. It points into BUFFER. */
struct pk_sample pk_sample_record_decode(const uint8_t *record, const struct pk_attr *attr,
                                         const struct pk_map_view *view,
                                         struct pk_sample_buffer *buffer);

#endif
