/*
 * Puts the records of perf.data in time order, as far as address maps need it.
 *
 * perf empties each CPU's buffer in turn and then marks the end of a round, so a sample can come
 * before the mapping that it needs. But no record that is still to come is older than the end of
 * the last round but one. Records up to that time can be sorted and flushed, as perf report does.
 */
#ifndef PK_PERF_DATA_ORDER_H
#define PK_PERF_DATA_ORDER_H

#include "perf/attrs.h"
#include "perf/dispatch.h"

struct pk_timed_record {
    const uint8_t *record;
    const struct pk_attr *attr; /* NULL for a change to the maps */
    union {
        uint64_t time;                  /* while it waits */
        const struct pk_map_view *view; /* once released */
    };
    struct pk_outside outside; /* once released: see pk_dispatch_deliver */
};

typedef PK_VECTOR(struct pk_timed_record) pk_timed_records;

/* The size that a change to the maps must have before its trailer; 0 if RECORD is no such thing. */
size_t pk_map_change_size(const uint8_t *record);

/*
 * Takes the records up to TIME out of WAITING, and applies the changes among them. Replaces SAMPLES
 * with the chosen samples, each with the view that its process had at that time.
 */
void pk_release_records(struct pk_dispatcher *dispatcher, pk_timed_records *waiting, uint64_t time,
                        pk_timed_records *samples);

#endif
