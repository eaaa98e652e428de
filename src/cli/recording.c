#include "cli/other_data.h"

bool pk_cli_is_recording(struct pk_text head PK_UNUSED)
{
    return false;
}

struct pk_error *pk_cli_show_recording(struct pk_invocation *invocation PK_UNUSED)
{
    return pk_fail("this build does not read recordings");
}
