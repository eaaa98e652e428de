/* A YAML file in place of a command line: its keys are the long options, and "inputs". */
#ifndef PK_CLI_RECIPE_H
#define PK_CLI_RECIPE_H

#include "cli/parser.h"
#include "load/sources.h"

/* Sets the options of PARSER, and appends the inputs to INPUTS. */
PK_MUST_USE struct pk_error *pk_read_recipe(struct pk_parser *parser, struct pk_input *input,
                                            pk_sources *inputs);

#endif
