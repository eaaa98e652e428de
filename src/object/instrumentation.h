/* What an instrumented binary says about its counters. */
#ifndef PK_OBJECT_INSTRUMENTATION_H
#define PK_OBJECT_INSTRUMENTATION_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

struct pk_instrumented_function {
    uint64_t counters, bitmap; /* their addresses */
    uint64_t hash;
    uint32_t counter_count, bitmap_size;
    const char *name;                /* as in profiles */
    const char *linkage_name, *file; /* NULL if unknown */
    uint32_t line;                   /* 0 if unknown */
};

/* Starts zeroed. */
struct pk_instrumentation {
    struct pk_buffer build_id;
    uint64_t counters_address, counters_size, bitmap_address;
    PK_VECTOR(struct pk_instrumented_function) functions; /* from the debug information */
    /* From the sections, as in a raw profile. Those that are not loaded are for correlation. */
    struct pk_buffer records, names, loaded_records, loaded_names;
    enum pk_byte_order order;
    size_t pointer_size;
    uint64_t llvm_release; /* see compiler.h */
    struct pk_arena strings;
};

enum pk_records_place {
    PK_RECORDS_IN_DEBUG_INFO,
    PK_RECORDS_IN_UNLOADED_SECTION,
    PK_RECORDS_IN_ANY_SECTION
};

/* Fails if PLACE has no records, unless it is any section. CONTENTS always needs releasing. */
PK_MUST_USE struct pk_error *pk_read_instrumentation(struct pk_instrumentation *contents,
                                                     const char *path, enum pk_records_place place);

static inline void pk_instrumentation_fini(struct pk_instrumentation *contents)
{
    pk_buffer_fini(&contents->build_id);
    pk_vector_fini(&contents->functions);
    pk_buffer_fini(&contents->records);
    pk_buffer_fini(&contents->names);
    pk_buffer_fini(&contents->loaded_records);
    pk_buffer_fini(&contents->loaded_names);
    pk_arena_fini(&contents->strings);
}

#endif
