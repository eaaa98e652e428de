/* What a binary says about its counters, if its raw profiles do not. */
#ifndef PK_OBJECT_INSTRUMENTATION_H
#define PK_OBJECT_INSTRUMENTATION_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

struct pk_instrumented_function {
    uint64_t counters; /* their address */
    uint64_t hash;
    uint32_t counter_count;
    const char *name;                /* as in profiles */
    const char *linkage_name, *file; /* NULL if unknown */
    uint32_t line;                   /* 0 if unknown */
};

/* Starts zeroed. */
struct pk_instrumentation {
    struct pk_buffer build_id;
    uint64_t counters_address, counters_size, bitmap_address;
    PK_VECTOR(struct pk_instrumented_function) functions; /* from the debug information */
    struct pk_buffer records, names; /* from the sections, as in a raw profile */
    struct pk_arena strings;
};

/* Reads either the debug information or the sections. CONTENTS needs releasing in any case. */
PK_MUST_USE struct pk_error *pk_read_instrumentation(struct pk_instrumentation *contents,
                                                     const char *path, bool uses_debug_info);

static inline void pk_instrumentation_fini(struct pk_instrumentation *contents)
{
    pk_buffer_fini(&contents->build_id);
    pk_vector_fini(&contents->functions);
    pk_buffer_fini(&contents->records);
    pk_buffer_fini(&contents->names);
    pk_arena_fini(&contents->strings);
}

#endif
