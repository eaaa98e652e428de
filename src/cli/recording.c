/* profkit show, given a recording. */
#include "cli/other_data.h"
#include "cli/steps.h"
#include "perf/show.h"

enum { DEFAULT_BINARIES = 20 };

bool pk_cli_is_recording(struct pk_text head)
{
    /* An address of 16 digits in a pre-aggregated record has the width of an ip. */
    return pk_is_recording(head) && !pk_cli_is_bolt(head);
}

static struct pk_error *show(struct pk_invocation *invocation, struct pk_recordings *recordings)
{
    struct pk_input *input = invocation->sources.items[0].input;
    struct pk_accounting account;
    struct pk_output output;
    PK_TRY(pk_recordings_read(recordings, input, 1));
    PK_TRY(pk_recordings_finish(recordings, &account));
    PK_TRY(pk_cli_open_report(invocation, &output));
    bool is_brief = invocation->topn == PK_UNSET && invocation->report_format == PK_REPORT_TEXT &&
                    !invocation->detail;
    pk_report_recording(&output, invocation->report_format, input->path,
                        pk_recordings_stats(recordings),
                        is_brief ? DEFAULT_BINARIES : invocation->topn);
    return pk_output_close(&output, NULL);
}

struct pk_error *pk_cli_show_recording(struct pk_invocation *invocation)
{
    static const char *const accepted[] = {"format", "topn", "detail", NULL};
    PK_TRY(pk_cli_accept_only(invocation, accepted, "a recording"));
    struct pk_recording_options options = {.threads = invocation->threads, .log = invocation->log};
    struct pk_recordings *recordings = pk_recordings_new(&options);
    struct pk_error *error = show(invocation, recordings);
    pk_recordings_free(recordings);
    return error;
}
