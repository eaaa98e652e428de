#include "cli/command.h"

const struct pk_command pk_generate_command = {.name = "generate"};
