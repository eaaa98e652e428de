/* merge, filter and show, given BOLT's profiles. */
#include "bolt/show.h"
#include "bolt/text.h"
#include "cli/other_data.h"
#include "cli/steps.h"
#include "load/bolt_load.h"

enum { DEFAULT_ROWS = 15 };

bool pk_cli_is_bolt(struct pk_text head)
{
    return pk_is_bolt_profile(head);
}

static struct pk_error *load(struct pk_invocation *invocation, struct pk_bolt_profile *profile)
{
    static const char *const accepted[] = {"weighted-input", "input-files",    "failure-mode",
                                           "recipe",         "allow-empty",    "function",
                                           "no-function",    "functions-from", "no-functions-from",
                                           "demangle",       "text",           "format",
                                           "topn",           "detail",         NULL};
    PK_TRY(pk_cli_accept_only(invocation, accepted, "BOLT profiles"));
    struct pk_bolt_load_options options = {.allow_empty = invocation->load.allow_empty,
                                           .failure_mode = invocation->load.failure_mode,
                                           .filter = invocation->edits.filter,
                                           .threads = invocation->threads,
                                           .log = invocation->log};
    return pk_load_bolt(profile, &invocation->sources, &options);
}

static struct pk_error *merge(struct pk_invocation *invocation, struct pk_bolt_profile *profile)
{
    struct pk_output output;
    PK_TRY(load(invocation, profile));
    PK_TRY(pk_output_open(&output, invocation->output));
    pk_bolt_write(profile, &output, invocation->threads);
    return pk_output_close(&output, NULL);
}

static struct pk_error *show(struct pk_invocation *invocation, struct pk_bolt_profile *profile)
{
    bool is_brief = invocation->topn == PK_UNSET && !invocation->detail;
    struct pk_bolt_report_options options = {.format = invocation->report_format,
                                             .title = invocation->sources.items[0].input->path,
                                             .limit = is_brief ? DEFAULT_ROWS : invocation->topn,
                                             .demangle = invocation->patterns.demangle};
    struct pk_output output;
    PK_TRY(load(invocation, profile));
    PK_TRY(pk_cli_open_report(invocation, &output));
    pk_report_bolt(&output, profile, &options);
    return pk_output_close(&output, NULL);
}

struct pk_error *pk_cli_merge_bolt(struct pk_invocation *invocation)
{
    struct pk_bolt_profile profile = {0};
    struct pk_error *error = merge(invocation, &profile);
    pk_bolt_fini(&profile);
    return error;
}

struct pk_error *pk_cli_show_bolt(struct pk_invocation *invocation)
{
    struct pk_bolt_profile profile = {0};
    struct pk_error *error = show(invocation, &profile);
    pk_bolt_fini(&profile);
    return error;
}
