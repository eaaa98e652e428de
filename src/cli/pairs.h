/* Loading for the commands that set one profile against another. */
#ifndef PK_CLI_PAIRS_H
#define PK_CLI_PAIRS_H

#include "cli/command.h"
#include "sampleprof/compare/pair.h"

/*
 * Loads the two operands into the empty PAIR, and aligns it. Patterns are not applied yet. FACTS,
 * one per side, may be NULL.
 */
PK_MUST_USE struct pk_error *pk_cli_load_operands(struct pk_invocation *invocation,
                                                  struct pk_profile_pair *pair,
                                                  struct pk_file_info *info);
/* The same for BASE against all the sources merged, where lines need not be of one kind. */
PK_MUST_USE struct pk_error *pk_cli_load_against(struct pk_invocation *invocation, const char *base,
                                                 struct pk_profile_pair *pair);

/* Applies the patterns, which by now see the names that either side spells. */
PK_MUST_USE struct pk_error *pk_cli_filter_pair(struct pk_invocation *invocation,
                                                struct pk_profile_pair *pair);

#endif
