/*
 * Spells a name or a path within the room that a row of the terminal has left. What says least goes
 * first: types and suffixes, then the scopes of the callers, then the outer callers. The leaf's own
 * name always stays, even if it does not fit.
 *
 *     [main:2 @ ns::run(int):5 @ void ns::Map<int>::put<char>(char)]
 *     [main:2 @ ns::run:5 @ ns::Map::put(char)]
 *     [main:2 @ run:5 @ ns::Map::put]
 *     [... @ run:5 @ Map::put]
 */
#ifndef PK_NAMES_FITTING_H
#define PK_NAMES_FITTING_H

#include "names/spelling.h"

/* One step of a path: ":2 @ foo". */
struct pk_step {
    pk_loc site;
    const char *separator; /* NULL for a name that starts the path, which has no site */
    pk_name name;          /* PK_NONE for a location that ends the path */
};

typedef PK_VECTOR(struct pk_step) pk_steps;

/*
 * Each returns whether it had to shorten. ROOM is SIZE_MAX where there is no limit. What is spelt
 * in full is a literal pattern for the same thing.
 */
bool pk_fit_path(struct pk_buffer *out, const struct pk_speller *speller,
                 const struct pk_step *steps, size_t count, size_t room);
bool pk_fit_name(struct pk_buffer *out, const struct pk_speller *speller, pk_name name,
                 size_t room);
/* For a NAME that is in no table. It is NUL-terminated, and is escaped for a terminal. */
bool pk_fit_lone_name(struct pk_buffer *out, struct pk_text name, bool demangle, size_t room);
bool pk_fit_context(struct pk_buffer *out, const struct pk_speller *speller,
                    const struct pk_contexts *contexts, pk_context context, bool in_brackets,
                    size_t room);

#endif
