/* What a literal that matched nothing may have been meant to say. hints.h tries these out. */
#ifndef PK_PATTERN_GUESSES_H
#define PK_PATTERN_GUESSES_H

#include "base/buffer.h"
#include "names/names.h"

/*
 * Appends the NAMES that TEXT could stand for: it may be demangled, or lack its parameters, its
 * outer scopes or a suffix. Only the closest of these likenesses counts.
 */
void pk_guess_names(pk_strings *guesses, const struct pk_names *names, struct pk_text text);

/* Interns the first few namespaces among NAMES that end in the last scope of TYPED. */
void pk_guess_namespaces(struct pk_names *guesses, const struct pk_names *names,
                         struct pk_text typed);

/* The ways to read a path, from the closest. */
enum pk_path_reading {
    PK_WITH_TYPED_LINES, /* a frame that has no line may have any */
    PK_WITH_ANY_LINES,
    PK_IN_REVERSE,
    PK_PATH_READINGS
};

/*
 * Appends a regular expression for the paths that end as TYPED does, with guessed names. A call
 * site from a remark of clang, such as "foo:2:7 @ main:3:5.1", is understood too. Returns how many
 * frames of such a path it matches: 0 if TYPED is no path, or if one of its names is nowhere among
 * NAMES.
 */
size_t pk_guess_path(struct pk_buffer *regex, const struct pk_names *names, struct pk_text typed,
                     enum pk_path_reading reading);

/* Appends the last COUNT frames of the spelling PATH, without the brackets of a context. */
void pk_put_last_frames(struct pk_buffer *out, struct pk_text path, size_t count);

/* Appends TYPED with one blank on each side of every "@" and "@@". */
void pk_put_with_separators(struct pk_buffer *out, struct pk_text typed);
/*
 * Appends the path TYPED as a context: in brackets, or for a regular expression with those at its
 * anchors. False if it is no path, or nothing was added.
 */
bool pk_put_with_brackets(struct pk_buffer *out, struct pk_text typed, bool is_regex);
/* Appends the regular expression for a shell's glob. False if TYPED does not look like one. */
bool pk_put_glob_as_regex(struct pk_buffer *regex, struct pk_text typed);

#endif
