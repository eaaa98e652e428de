#include "perf/recording.h"

#include "perf/data.h"
#include "perf/script.h"

enum { SNIFFED_BYTES = 16 };

bool pk_is_recording(struct pk_text head)
{
    return pk_is_perf_data(head) || pk_is_perf_script(head);
}

struct pk_recordings *pk_recordings_new(const struct pk_recording_options *options)
{
    struct pk_recordings *recordings = pk_alloc_zeroed(1, sizeof *recordings);
    recordings->options = options;
    recordings->couriers = pk_alloc_zeroed(options->threads, sizeof *recordings->couriers);
    recordings->stats.files = &recordings->maps.files;
    return recordings;
}

void pk_recordings_free(struct pk_recordings *recordings)
{
    for (unsigned i = 0; i < recordings->options->threads; i++) {
        pk_vector_fini(&recordings->couriers[i].branches);
        pk_vector_fini(&recordings->couriers[i].frames);
    }
    for (size_t i = 0; i < recordings->stats.events.count; i++)
        free(recordings->stats.events.items[i].name);
    pk_vector_fini(&recordings->stats.events);
    free(recordings->stats.architecture);
    free(recordings->couriers);
    pk_vector_fini(&recordings->choices);
    pk_vector_fini(&recordings->pids);
    pk_index_fini(&recordings->event_index);
    pk_buffer_fini(&recordings->event_names);
    pk_maps_fini(&recordings->maps);
    free(recordings);
}

static void start_recording(struct pk_recordings *recordings, uint64_t weight)
{
    const struct pk_recording_options *options = recordings->options;
    struct pk_recording_stats *stats = &recordings->stats;
    pk_maps_fini(&recordings->maps);
    recordings->maps = (struct pk_maps){
        .files = {.target = options->target, .ignore_build_id = options->ignore_build_id}};
    recordings->weight = weight;
    free(stats->architecture);
    stats->architecture = NULL;
    stats->trace = NULL;
    stats->is_cut_short = false;
}

/* A hardware trace is most of its recording, so passing over it takes an explicit choice. */
static struct pk_error *check_trace(const struct pk_recordings *recordings, const char *path)
{
    const char *trace = recordings->stats.trace;
    if (!trace)
        return NULL;
    struct pk_error *error =
        pk_fail("%s: holds %s trace, which profkit does not decode; turn it into branch stacks "
                "with 'perf inject --itrace=i1000il --strip -i %s -o branches.data'",
                path, trace, path);
    if (recordings->options->target && !recordings->choices.count)
        return error;
    pk_log_warning(recordings->options->log, "%s", error->message);
    pk_error_free(error);
    return NULL;
}

struct pk_error *pk_recordings_read(struct pk_recordings *recordings, struct pk_input *input,
                                    uint64_t weight)
{
    if (!recordings->choices.count && !recordings->pids.count)
        PK_TRY(pk_intake_parse_choices(recordings));
    start_recording(recordings, weight);
    struct pk_text head;
    PK_TRY(pk_input_peek(input, SNIFFED_BYTES, &head));
    if (!head.length)
        return pk_fail("%s: the recording is empty", input->path);
    input->progress = pk_log_progress(recordings->options->log);
    pk_progress_begin(input->progress, "Reading", input->size);
    struct pk_error *error = pk_is_perf_data(head) ? pk_read_perf_data(recordings, input)
                                                   : pk_read_perf_script(recordings, input);
    pk_progress_end(input->progress);
    PK_TRY(error);
    PK_TRY(check_trace(recordings, input->path));
    return pk_error_at(pk_files_check_builds(&recordings->maps.files), "%s", input->path);
}

struct pk_error *pk_recordings_finish(struct pk_recordings *recordings,
                                      struct pk_accounting *account)
{
    struct pk_recording_stats *stats = &recordings->stats;
    *account = recordings->account;
    account->lost = stats->lost;
    for (unsigned i = 0; i < recordings->options->threads; i++) {
        const struct pk_courier *courier = &recordings->couriers[i];
        pk_accounting_add(account, &courier->account);
        stats->branch_stacks = pk_saturating_add(stats->branch_stacks, courier->branch_stacks);
        stats->branches = pk_saturating_add(stats->branches, courier->branch_total);
        stats->call_chains = pk_saturating_add(stats->call_chains, courier->call_chains);
    }
    return recordings->options->target ? pk_intake_check_events(recordings) : NULL;
}

const char *pk_recordings_event_names(struct pk_recordings *recordings)
{
    struct pk_buffer *names = &recordings->event_names;
    names->size = 0;
    for (size_t i = 0; i < recordings->stats.events.count; i++) {
        const struct pk_event *event = &recordings->stats.events.items[i];
        if (event->is_chosen && event->samples && *event->name)
            pk_put_format(names, "%s%s", names->size ? "," : "", event->name);
    }
    return pk_buffer_string(names);
}

const struct pk_recording_stats *pk_recordings_stats(const struct pk_recordings *recordings)
{
    return &recordings->stats;
}
