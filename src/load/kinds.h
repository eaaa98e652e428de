/* The table of the kinds of profile, and the one place that decides what a file is. */
#ifndef PK_LOAD_KINDS_H
#define PK_LOAD_KINDS_H

#include "kind/kind.h"

enum { PK_ANY_KIND = INT32_MAX };

/* The kinds, followed by NULL. A file that is equally like two of them is of the earlier one. */
extern const struct pk_kind *const pk_kinds[];

struct pk_file_type {
    const struct pk_kind *kind; /* NULL if the file is like none */
    enum pk_likeness likeness;
    bool is_elf;
    const char *foreign; /* for a known file of no kind: what it is, and the way out; else NULL */
};

/* HEAD is what pk_peek_head gives. */
struct pk_file_type pk_file_type_of(struct pk_text head);

#endif
