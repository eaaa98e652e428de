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
enum { PK_CORRELATION_SOURCES = 2 };

struct pk_correlation_options {
    pk_strings debug_info, binaries;   /* the files, for either source */
    enum pk_correlation_source source; /* if a file is to be found by its build id */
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
 * For SECTIONS that have counters without records, and these binary IDS. Sets each of the TABLES to
 * the records that one source has in the binary that wrote them, or to none. If SECTIONS have no
 * records of their own either, that is a failure. The tables last as long as the correlator.
 */
PK_MUST_USE struct pk_error *pk_correlate(struct pk_correlator *correlator,
                                          const struct pk_raw_sections *sections,
                                          const struct pk_names *ids,
                                          const struct pk_correlation_options *options,
                                          struct pk_raw_table tables[PK_CORRELATION_SOURCES]);

#endif
