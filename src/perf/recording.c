#include "perf/recording.h"

#include "base/lines.h"
#include "perf/data.h"
#include "perf/script.h"

struct pk_recordings {
    struct pk_dispatcher dispatcher;
    struct pk_buffer event_names;
};

/* The last format has no magic number, and its reader takes whatever is of no other format. */
static const struct format {
    bool (*sniff)(struct pk_text head);
    enum pk_likeness likeness;
    struct pk_error *(*read)(struct pk_dispatcher *dispatcher, struct pk_input *input);
} FORMATS[] = {
    {pk_is_perf_data, PK_MATCHES, pk_read_perf_data},
    {pk_is_perf_script, PK_RESEMBLES, pk_read_perf_script},
};

enum pk_likeness pk_recording_sniff(struct pk_text head)
{
    for (size_t i = 0; i < PK_COUNT(FORMATS); i++)
        if (FORMATS[i].sniff(head))
            return FORMATS[i].likeness;
    return PK_UNLIKE;
}

static const struct format *format_of(struct pk_text head)
{
    const struct format *format = FORMATS;
    while (format < &FORMATS[PK_COUNT(FORMATS) - 1] && !format->sniff(head))
        format++;
    return format;
}

struct pk_recordings *pk_recordings_new(const struct pk_recording_options *options)
{
    struct pk_recordings *recordings = pk_alloc_zeroed(1, sizeof *recordings);
    struct pk_dispatcher *dispatcher = &recordings->dispatcher;
    dispatcher->options = options;
    dispatcher->buffers = pk_alloc_zeroed(options->threads, sizeof *dispatcher->buffers);
    dispatcher->stats.files = &dispatcher->maps.files;
    return recordings;
}

void pk_recordings_free(struct pk_recordings *recordings)
{
    struct pk_dispatcher *dispatcher = &recordings->dispatcher;
    for (unsigned i = 0; i < dispatcher->options->threads; i++) {
        pk_vector_fini(&dispatcher->buffers[i].branches);
        pk_vector_fini(&dispatcher->buffers[i].frames);
    }
    for (size_t i = 0; i < dispatcher->stats.events.count; i++)
        free(dispatcher->stats.events.items[i].name);
    pk_vector_fini(&dispatcher->stats.events);
    free(dispatcher->stats.architecture);
    free(dispatcher->buffers);
    pk_vector_fini(&dispatcher->choices);
    pk_vector_fini(&dispatcher->pids);
    pk_index_fini(&dispatcher->event_index);
    pk_buffer_fini(&recordings->event_names);
    pk_maps_fini(&dispatcher->maps);
    free(recordings);
}

static void start_recording(struct pk_dispatcher *dispatcher, uint64_t weight)
{
    const struct pk_recording_options *options = dispatcher->options;
    struct pk_recording_stats *stats = &dispatcher->stats;
    pk_maps_fini(&dispatcher->maps);
    dispatcher->maps = (struct pk_maps){
        .files = {.binary = options->binary, .ignore_build_id = options->ignore_build_id}};
    dispatcher->weight = weight;
    free(stats->architecture);
    stats->architecture = NULL;
    stats->trace = NULL;
    stats->is_cut_short = false;
}

/* A hardware trace is most of its recording, so passing over it takes an explicit choice. */
static struct pk_error *check_trace(const struct pk_dispatcher *dispatcher, const char *path)
{
    const char *trace = dispatcher->stats.trace;
    if (!trace)
        return NULL;
    struct pk_error *error =
        pk_fail("%s: holds %s trace, which profkit does not decode; turn it into branch stacks "
                "with 'perf inject --itrace=i1000il --strip -i %s -o branches.data'",
                path, trace, path);
    if (dispatcher->options->binary && !dispatcher->choices.count)
        return error;
    pk_log_warning(dispatcher->options->log, "%s", error->message);
    pk_error_free(error);
    return NULL;
}

struct pk_error *pk_recordings_read(struct pk_recordings *recordings, struct pk_input *input,
                                    uint64_t weight)
{
    struct pk_dispatcher *dispatcher = &recordings->dispatcher;
    if (!dispatcher->choices.count && !dispatcher->pids.count)
        PK_TRY(pk_dispatch_parse_choices(dispatcher));
    start_recording(dispatcher, weight);
    struct pk_text head;
    PK_TRY(pk_peek_head(input, &head));
    if (!head.length)
        return pk_fail("%s: the recording is empty", input->path);
    input->progress = pk_log_progress(dispatcher->options->log);
    pk_progress_begin(input->progress, "Reading", input->size);
    struct pk_error *error = format_of(head)->read(dispatcher, input);
    pk_progress_end(input->progress);
    PK_TRY(error);
    PK_TRY(check_trace(dispatcher, input->path));
    return pk_error_at(pk_files_check_builds(&dispatcher->maps.files), "%s", input->path);
}

struct pk_error *pk_recordings_finish(struct pk_recordings *recordings,
                                      struct pk_accounting *account)
{
    struct pk_dispatcher *dispatcher = &recordings->dispatcher;
    struct pk_recording_stats *stats = &dispatcher->stats;
    *account = dispatcher->account;
    account->lost = stats->lost;
    for (unsigned i = 0; i < dispatcher->options->threads; i++) {
        const struct pk_sample_buffer *buffer = &dispatcher->buffers[i];
        pk_accounting_add(account, &buffer->account);
        stats->branch_stacks = pk_saturating_add(stats->branch_stacks, buffer->branch_stacks);
        stats->branches = pk_saturating_add(stats->branches, buffer->branch_total);
        stats->call_chains = pk_saturating_add(stats->call_chains, buffer->call_chains);
    }
    return dispatcher->options->binary ? pk_dispatch_check_events(dispatcher) : NULL;
}

const char *pk_recordings_event_names(struct pk_recordings *recordings)
{
    const struct pk_dispatcher *dispatcher = &recordings->dispatcher;
    struct pk_buffer *names = &recordings->event_names;
    names->size = 0;
    for (size_t i = 0; i < dispatcher->stats.events.count; i++) {
        const struct pk_event *event = &dispatcher->stats.events.items[i];
        if (event->is_chosen && event->samples && *event->name)
            pk_put_format(names, "%s%s", names->size ? "," : "", event->name);
    }
    return pk_buffer_string(names);
}

const struct pk_recording_stats *pk_recordings_stats(const struct pk_recordings *recordings)
{
    return &recordings->dispatcher.stats;
}
