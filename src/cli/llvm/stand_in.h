/*
 * A stand-in runs profkit's own jobs under the command line of an LLVM tool. All that makes it
 * behave like that tool is in this folder: its defaults, the options that only LLVM needs, and its
 * rules for losses. Builds depend on where the tool fails and where it only warns.
 */
#ifndef PK_CLI_LLVM_STAND_IN_H
#define PK_CLI_LLVM_STAND_IN_H

#include "cli/command.h"

/* An option of an LLVM tool that changes nothing here. TYPE is FLAG or VALUE. */
#define PK_IGNORED_OPTION(option_name, option_type)                                                \
    .name = (option_name), .type = PK_OPTION_IGNORED_##option_type

#define PK_UNSUPPORTED_OPTION(option_name, why)                                                    \
    .name = (option_name), .type = PK_OPTION_UNSUPPORTED, .refusal = (why)

/* The defaults that all the tools have. */
void pk_stand_in_prepare(struct pk_invocation *invocation);
/* An option that does not suit the output gets only a warning. */
void pk_stand_in_relax(pk_given_options *given);
struct pk_loss_rule pk_stand_in_loss_rule(enum pk_loss_kind kind);

#endif
