#include "cli/other_data.h"

bool pk_cli_is_bolt(struct pk_text head PK_UNUSED)
{
    return false;
}

struct pk_error *pk_cli_merge_bolt(struct pk_invocation *invocation PK_UNUSED)
{
    return pk_fail("this build does not read BOLT profiles");
}

struct pk_error *pk_cli_show_bolt(struct pk_invocation *invocation)
{
    return pk_cli_merge_bolt(invocation);
}
