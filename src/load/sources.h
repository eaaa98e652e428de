/* The inputs of a job, with their weights. */
#ifndef PK_LOAD_SOURCES_H
#define PK_LOAD_SOURCES_H

#include "base/input.h"
#include "base/ratio.h"
#include "base/vector.h"
#include "load/kinds.h"

struct pk_source {
    char *path; /* "-" for standard input */
    struct pk_ratio weight;
    bool is_pipe, is_folder;  /* a pipe is whatever can be read only once */
    bool is_compressed;       /* a file that is, once it has been identified */
    bool is_missing;          /* or cannot be examined; opening it will say why */
    bool is_found;            /* in a folder or by a recipe's glob, and so not named by the user */
    uint64_t size;            /* 0 for a pipe */
    struct pk_file_type type; /* zeroed until it is identified, which a job may ask for again */

    struct pk_input *input; /* NULL while closed */
    struct pk_buffer kept;  /* all of a pipe, after pk_source_keep */
};

typedef PK_VECTOR(struct pk_source) pk_sources;

void pk_sources_add(pk_sources *sources, const char *path, struct pk_ratio weight);
/* Splits "WEIGHT,PATH". *PATH points into ARGUMENT. */
PK_MUST_USE struct pk_error *pk_parse_weighted_input(const char *argument, struct pk_ratio *weight,
                                                     const char **path);
/* From a file with a "[WEIGHT,]PATH" on each line. */
PK_MUST_USE struct pk_error *pk_sources_add_list(pk_sources *sources, const char *path);
/* Moves all of OTHER to the end of SOURCES. */
void pk_sources_take(pk_sources *sources, pk_sources *other);
/* Replaces each folder by the files below it, in the order of their names and with its weight. */
PK_MUST_USE struct pk_error *pk_sources_expand_folders(pk_sources *sources);
/* Then leaves out the folders that were empty, and what is missing, such as a broken link. */
void pk_sources_drop_non_files(pk_sources *sources);
bool pk_sources_have_pipe(const pk_sources *sources);
/* Whether any weight is not a whole number. */
bool pk_sources_have_fraction(const pk_sources *sources);
/* The source that was found and is the same file as the existing output PATH, or NULL. */
const struct pk_source *pk_sources_find_output(const pk_sources *sources, const char *path);
/* "a.afdo", or "a.afdo and 2 more". There is at least one. */
void pk_put_sources_title(struct pk_buffer *out, const pk_sources *sources);
void pk_sources_fini(pk_sources *sources);

/* Does nothing if SOURCE is open already, so a pipe can be peeked at before it is loaded. */
PK_MUST_USE struct pk_error *pk_source_open(struct pk_source *source);
void pk_source_close(struct pk_source *source);
/* Reads a pipe into memory, so that it can be opened any number of times. Files need nothing. */
PK_MUST_USE struct pk_error *pk_source_keep(struct pk_source *source);
/* Whether SOURCE is a FIFO with a name of its own, unlike standard input and <(command). */
bool pk_source_is_named_pipe(const struct pk_source *source);

/* How many of THREADS may each hold a file open, under the limit on descriptors. */
unsigned pk_threads_for_files(unsigned threads);

#endif
