/* Runs the user's command on one profile. */
#ifndef PK_BISECT_COMMAND_H
#define PK_BISECT_COMMAND_H

#include "base/text.h"
#include "base/vector.h"
#include "bisect/search.h"

/*
 * Saves PROFILE in a temporary file whose name ends in SUFFIX, and runs COMMAND with that name in
 * the place of every "{}". An exit status that is no verdict is an error.
 */
PK_MUST_USE struct pk_error *pk_run_test_command(const pk_strings *command, struct pk_text profile,
                                                 const char *suffix, enum pk_verdict *verdict);

#endif
