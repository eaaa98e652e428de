#include "cli/command.h"

const struct pk_command pk_stale_command = {.name = "stale"};
