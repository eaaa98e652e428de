#include "cli/command.h"

const struct pk_command pk_diff_command = {.name = "diff"};
