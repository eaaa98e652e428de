/* The events of a perf.data file, and the fields that each gives its records. */
#ifndef PK_PERF_ATTRS_H
#define PK_PERF_ATTRS_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/table.h"
#include "perf/abi.h"
#include "perf/stats.h"

/* The size of the first version of perf_event_attr. Later versions grow at the end. */
enum { PK_MIN_ATTR_BYTES = 64 };

struct pk_attr {
    uint32_t type;
    uint64_t config, sample_type, read_format, flags, branch_sample_type;

    /* Offsets in a sample record; 0 for a field that it lacks. */
    uint8_t ip_at, pid_at, time_at, id_at;
    uint8_t fixed_bytes; /* up to the first field whose size varies */
    /* Distances from the end of any other record of the kernel's; likewise. */
    uint8_t trailing_time_at, trailing_id_at, trailer_bytes;

    char *name;        /* NULL until the file gives one */
    pk_event_id event; /* set before its first sample is admitted */
};

struct pk_attr_id {
    uint64_t key; /* the id */
    struct pk_attr *attr;
};

/* A zeroed set is empty. An attribute never moves. */
struct pk_attrs {
    PK_VECTOR(struct pk_attr *) list;
    PK_TABLE(struct pk_attr_id) ids;
    bool has_untimed; /* some records carry no time, so file order is all there is */
};

/* SIZE is at least PK_MIN_ATTR_BYTES. */
PK_MUST_USE struct pk_error *pk_attrs_add(struct pk_attrs *attrs, const uint8_t *bytes, size_t size,
                                          const uint8_t *ids, size_t id_count);
/* NULL if no event has this id. */
struct pk_attr *pk_attrs_find(const struct pk_attrs *attrs, uint64_t id);
/* The event that a record of the kernel's belongs to; NULL if it is too short or names none. */
struct pk_attr *pk_attrs_of_record(const struct pk_attrs *attrs, const uint8_t *record);
/* 0 for a record that has no time. */
uint64_t pk_record_time(const struct pk_attrs *attrs, const uint8_t *record);
void pk_attrs_fini(struct pk_attrs *attrs);

/* ATTR may be NULL. */
void pk_attr_set_name(struct pk_attr *attr, struct pk_text name);
/* Its name, or the one that perf would make up. */
void pk_put_attr_name(struct pk_buffer *buffer, const struct pk_attr *attr);
/* Whether its branch stacks leave out some kinds of branch, so that they do not trace a path. */
bool pk_attr_filters_branches(const struct pk_attr *attr);

#endif
