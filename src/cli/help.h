/* The options of a command, for people and for scripts. */
#ifndef PK_CLI_HELP_H
#define PK_CLI_HELP_H

#include "cli/parser.h"

/* As --help has them. */
void pk_put_options_help(struct pk_buffer *out, const struct pk_parser *parser);
/* As --list-options has them; profkit(1) gives the columns. */
void pk_put_options_list(struct pk_buffer *out, const struct pk_parser *parser);

#endif
