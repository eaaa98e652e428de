/*
 * To make a program smaller, its records and names can be left out of its memory, and so out of its
 * raw profiles. Correlation takes them from the binary's debug information, or from sections of the
 * binary that are not loaded.
 */
#ifndef PK_INSTRPROF_RAW_CORRELATION_H
#define PK_INSTRPROF_RAW_CORRELATION_H

#include <pthread.h>

#include "instrprof/raw/sections.h"
#include "names/names.h"

enum pk_correlation_source { PK_NO_CORRELATION, PK_FROM_DEBUG_INFO, PK_FROM_SECTIONS };

struct pk_correlation_options {
    const char *debug_info, *binary;   /* the file, for either source */
    enum pk_correlation_source source; /* if the file is to be found by its build id */
    pk_strings folders;                /* where: as FOLDER/.build-id/ab/cdef.debug */
};

/* The binaries that have been read. Any thread may use them. */
struct pk_correlator {
    pthread_mutex_t lock;
    PK_VECTOR(struct pk_correlated_binary *) binaries;
};

void pk_correlator_init(struct pk_correlator *correlator);
void pk_correlator_fini(struct pk_correlator *correlator);

/*
 * Gives SECTIONS their table if they need that, and fails if they do not fit the OPTIONS or the
 * binary. IDS are their binary ids. The table lasts as long as the correlator.
 */
PK_MUST_USE struct pk_error *pk_correlate(struct pk_correlator *correlator,
                                          struct pk_raw_sections *sections,
                                          const struct pk_names *ids,
                                          const struct pk_correlation_options *options);

#endif
