/*
 * What merge, filter and show do with inputs that are not sample profiles. HEAD is the start of the
 * first input, whose source is already open.
 */
#ifndef PK_CLI_OTHER_DATA_H
#define PK_CLI_OTHER_DATA_H

#include "cli/command.h"

/* Refuses every option but -o, -j, --verbose and OPTIONS, which end with NULL. */
PK_MUST_USE struct pk_error *pk_cli_accept_only(const struct pk_invocation *invocation,
                                                const char *const *options, const char *data);

bool pk_cli_is_recording(struct pk_text head);
PK_MUST_USE struct pk_error *pk_cli_show_recording(struct pk_invocation *invocation);

bool pk_cli_is_bolt(struct pk_text head);
PK_MUST_USE struct pk_error *pk_cli_merge_bolt(struct pk_invocation *invocation);
PK_MUST_USE struct pk_error *pk_cli_show_bolt(struct pk_invocation *invocation);

#endif
