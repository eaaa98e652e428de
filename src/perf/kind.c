#include "perf/kind.h"

#include "perf/show.h"

struct recording {
    struct pk_recording_options options;
    struct pk_recordings *reader; /* NULL until the input is read */
};

static void *create(unsigned threads)
{
    struct recording *recording = pk_alloc_zeroed(1, sizeof *recording);
    recording->options.threads = threads;
    return recording;
}

static void destroy(void *profile)
{
    struct recording *recording = profile;
    if (recording->reader)
        pk_recordings_free(recording->reader);
    free(recording);
}

static struct pk_error *read_recording(void *part, struct pk_input_reading *reading)
{
    struct recording *recording = part;
    recording->options.log = reading->options->log;
    recording->options.ledger = reading->options->ledger;
    recording->reader = pk_recordings_new(&recording->options);
    reading->has_records = true; /* a recording without samples still has a description */
    PK_TRY(pk_recordings_read(recording->reader, reading->input, 1));
    return pk_recordings_finish(recording->reader);
}

static struct pk_error *show(void *profile, const struct pk_showing *showing)
{
    const struct pk_report_options *report = showing->report;
    const struct recording *recording = profile;
    pk_report_recording(showing->output, report->format, pk_input_name(showing->path),
                        pk_recordings_stats(recording->reader),
                        pk_report_rows(report, PK_SCREEN_ROWS));
    return NULL;
}

const struct pk_kind pk_recording_kind = {
    .id = PK_RECORDING,
    .name = "recording",
    .way_out = "turn perf.data or the text of perf script into a profile with profkit generate",
    .sniff = pk_recording_sniff,
    .create = create,
    .destroy = destroy,
    .read = read_recording,
    .show = show,
};
