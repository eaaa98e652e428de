#include "cli/other_data.h"

static bool is_listed(const char *name, const char *const *list)
{
    while (*list && strcmp(*list, name) != 0)
        list++;
    return *list;
}

struct pk_error *pk_cli_accept_only(const struct pk_invocation *invocation,
                                    const char *const *options, const char *data)
{
    static const char *const general[] = {"output", "num-threads", "verbose", NULL};
    for (size_t i = 0; i < invocation->given.count; i++) {
        const char *name = invocation->given.items[i];
        if (!is_listed(name, general) && !is_listed(name, options))
            return pk_usage_error("--%s does not apply to %s", name, data);
    }
    return NULL;
}
