/* Loading and writing as the shared options ask. Every command goes through these. */
#ifndef PK_CLI_STEPS_H
#define PK_CLI_STEPS_H

#include "cli/command.h"

/*
 * Merges COUNT sources into the empty PROFILE, applies edits and patterns, and leaves it settled.
 * FIRST may be NULL. The command runner warns afterwards of patterns that matched nothing.
 */
PK_MUST_USE struct pk_error *pk_cli_load(struct pk_invocation *invocation,
                                         struct pk_source *sources, size_t count,
                                         struct pk_profile *profile, struct pk_file_info *first);

/*
 * Writes a settled profile to PATH, in the format that the options or else PATH ask for. Failing
 * those it is LIKE, or extbinary if that is NULL. Refuses an empty profile unless that is allowed.
 */
PK_MUST_USE struct pk_error *pk_cli_write(struct pk_invocation *invocation,
                                          struct pk_profile *profile, const char *path,
                                          const struct pk_encoding *like);

/* Opens -o, or standard output, for a report. */
PK_MUST_USE struct pk_error *pk_cli_open_report(const struct pk_invocation *invocation,
                                                struct pk_output *output);

/* The first bytes of the first source that has any; empty if none can be read. */
struct pk_text pk_cli_peek(struct pk_invocation *invocation);

#endif
