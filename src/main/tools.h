/* Picks the tool and the command that a command line names, and runs the command. */
#ifndef PK_MAIN_TOOLS_H
#define PK_MAIN_TOOLS_H

#include "base/log.h"

/* Prints any error to LOG, and returns the exit status. */
int pk_run_command_line(int argc, char **argv, struct pk_log *log);

#endif
