#include "cli/command.h"

const struct pk_command pk_overlap_command = {.name = "overlap"};
