/* Running a command that the user has named. */
#ifndef PK_BASE_CHILD_H
#define PK_BASE_CHILD_H

#include "base/error.h"
#include "base/vector.h"

/*
 * Runs COMMAND with the descriptors IN and OUT as its standard input and output, and passes signals
 * on to it. Sets *STATUS as waitpid does.
 */
PK_MUST_USE struct pk_error *pk_run_child(const pk_strings *command, int in, int out, int *status);

#endif
