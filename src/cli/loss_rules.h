/* What profkit's own commands do about each kind of loss. profkit-losses(7) has the same table. */
#ifndef PK_CLI_LOSS_RULES_H
#define PK_CLI_LOSS_RULES_H

#include "base/error.h"
#include "base/vector.h"
#include "loss/policy.h"

struct pk_loss_rule pk_native_loss_rule(enum pk_loss_kind kind);

/* Adds to *KINDS those that LISTS name, each a value of --allow-loss. */
PK_MUST_USE struct pk_error *pk_parse_loss_kinds(const pk_strings *lists, uint64_t *kinds);

#endif
