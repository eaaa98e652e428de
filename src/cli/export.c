#include "cli/command.h"

const struct pk_command pk_export_command = {.name = "export"};
