#include "perf/recording.h"

#include <unistd.h>

#include "base/lines.h"
#include "base/sort.h"
#include "names/names.h"
#include "perf/data.h"
#include "perf/data_accesses.h"
#include "perf/data_header.h"
#include "perf/identity.h"
#include "perf/range_text.h"
#include "perf/script.h"

struct pk_recordings {
    struct pk_dispatcher dispatcher;
    struct pk_recording_options options; /* without the ledger on a second reading */
    struct pk_buffer event_names;

    size_t read_count;
    PK_VECTOR(pk_exclusions) exclusions; /* by recording; the first reading adds them */
    bool is_second_reading;
    bool *is_trusted; /* by binary: a note says that only its name identifies it */

    struct pk_names paths;
    pk_sampled_files files; /* the binaries, and then the other files in the order of PATHS */
};

/* The last format has no magic number, and its reader takes whatever is of no other format. */
static const struct format {
    bool (*sniff)(struct pk_text head);
    enum pk_likeness likeness;
    struct pk_error *(*read)(struct pk_dispatcher *dispatcher, struct pk_input *input);
} FORMATS[] = {
    {pk_is_perf_data, PK_MATCHES, pk_read_perf_data},
    {pk_is_range_text, PK_RESEMBLES, pk_read_range_text},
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

/* Beside the header "data", "perf record --threads" writes "data.0", and --kcore "kcore_dir". */
bool pk_is_recording_folder(const char *path)
{
    enum { THREADS, KCORE, HEADER };
    static const char *const names[] = {"data.0", "kcore_dir", "data"};
    bool has[PK_COUNT(names)];
    struct pk_buffer file = {0};
    for (size_t i = 0; i < PK_COUNT(names); i++) {
        file.size = 0;
        pk_put_format(&file, "%s/%s", path, names[i]);
        has[i] = access(pk_buffer_string(&file), F_OK) == 0;
    }
    bool is_recording = false;
    if (has[HEADER] && (has[THREADS] || has[KCORE])) {
        struct pk_input input;
        struct pk_text head;
        struct pk_error *error = pk_input_open(&input, file.data);
        if (!error) {
            error = pk_input_peek(&input, PK_PIPE_HEADER_BYTES, &head);
            is_recording = !error && pk_is_perf_data(head);
            pk_input_close(&input);
        }
        pk_error_free(error);
    }
    pk_buffer_fini(&file);
    return is_recording;
}

static void start_reading(struct pk_recordings *recordings)
{
    const struct pk_recording_options *options = &recordings->options;
    struct pk_dispatcher *dispatcher = &recordings->dispatcher;
    *dispatcher = (struct pk_dispatcher){
        .options = options,
        .buffers = pk_alloc_zeroed(options->threads, sizeof *dispatcher->buffers),
        .stats.files = &dispatcher->maps.files};
    recordings->read_count = 0;
    for (pk_binary_id binary = 0; binary < options->binaries.count; binary++)
        *pk_vector_add(&recordings->files) = (struct pk_sampled_file){
            pk_text_of(options->binaries.items[binary].path), .binary = binary};
}

struct pk_recordings *pk_recordings_new(const struct pk_recording_options *options)
{
    struct pk_recordings *recordings = pk_alloc_zeroed(1, sizeof *recordings);
    recordings->options = *options;
    recordings->is_trusted = pk_alloc_zeroed(options->binaries.count, sizeof(bool));
    start_reading(recordings);
    return recordings;
}

static void end_reading(struct pk_recordings *recordings)
{
    struct pk_dispatcher *dispatcher = &recordings->dispatcher;
    for (unsigned i = 0; i < dispatcher->options->threads; i++)
        pk_sample_buffer_fini(&dispatcher->buffers[i]);
    for (size_t i = 0; i < dispatcher->stats.events.count; i++)
        free(dispatcher->stats.events.items[i].name);
    pk_vector_fini(&dispatcher->stats.events);
    free(dispatcher->stats.architecture);
    free(dispatcher->buffers);
    pk_vector_fini(&dispatcher->choices);
    pk_vector_fini(&dispatcher->pids);
    pk_index_fini(&dispatcher->event_index);
    pk_maps_fini(&dispatcher->maps);
    pk_names_fini(&recordings->paths);
    recordings->paths = (struct pk_names){0};
    pk_vector_fini(&recordings->files);
}

void pk_recordings_free(struct pk_recordings *recordings)
{
    end_reading(recordings);
    for (size_t i = 0; i < recordings->exclusions.count; i++)
        pk_exclusions_fini(&recordings->exclusions.items[i]);
    pk_vector_fini(&recordings->exclusions);
    pk_buffer_fini(&recordings->event_names);
    free(recordings->is_trusted);
    free(recordings);
}

bool pk_recordings_start_over(struct pk_recordings *recordings)
{
    for (size_t i = 0; i < recordings->exclusions.count; i++)
        recordings->is_second_reading |= recordings->exclusions.items[i].count > 0;
    if (!recordings->is_second_reading)
        return false;
    end_reading(recordings);
    recordings->options.ledger = NULL;
    start_reading(recordings);
    return true;
}

static void start_recording(struct pk_recordings *recordings, uint64_t weight)
{
    const struct pk_recording_options *options = &recordings->options;
    struct pk_dispatcher *dispatcher = &recordings->dispatcher;
    struct pk_recording_stats *stats = &dispatcher->stats;
    pk_maps_fini(&dispatcher->maps);
    dispatcher->maps =
        (struct pk_maps){.files = {options->binaries, .ignore_build_id = options->ignore_build_id}};
    if (recordings->is_second_reading)
        dispatcher->maps.files.exclusions =
            pk_vector_at(&recordings->exclusions, recordings->read_count);
    recordings->read_count++;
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
    if (dispatcher->options->binaries.count && !dispatcher->choices.count)
        return error;
    pk_note_loss(dispatcher->options->ledger,
                 (struct pk_loss){PK_LOSS_RECORDING, .cause = error->message});
    pk_error_free(error);
    return NULL;
}

static struct pk_error *check_limits(struct pk_binaries binaries)
{
    if (binaries.count >= PK_MAX_BINARIES)
        return pk_fail("%zu binaries are more than the limit of %d", binaries.count,
                       PK_MAX_BINARIES - 1);
    for (size_t i = 0; binaries.count > 1 && i < binaries.count; i++) {
        const struct pk_profiled_binary *binary = &binaries.items[i];
        bool fits = binary->segment_count <= 1 << PK_SEGMENT_BITS;
        for (size_t j = 0; j < binary->segment_count; j++)
            fits &= binary->segments[j].size >> PK_OFFSET_BITS == 0;
        if (!fits)
            return pk_fail(
                "%s: among several binaries, the limit is 256 code segments of 1 TiB each",
                binary->path);
    }
    return NULL;
}

static void add_sampled_files(struct pk_recordings *recordings)
{
    const struct pk_mapped_files *mapped = &recordings->dispatcher.maps.files;
    for (size_t i = 0; i < mapped->list.count; i++) {
        const struct pk_mapped_file *file = &mapped->list.items[i];
        if (!file->chosen)
            continue;
        size_t row = file->binary;
        if (!pk_file_is_profiled(file)) {
            pk_name path = pk_names_intern_verbatim(&recordings->paths, file->path);
            row = mapped->binaries.count + path;
            if (row == recordings->files.count)
                *pk_vector_add(&recordings->files) = (struct pk_sampled_file){
                    pk_name_text(&recordings->paths, path), .binary = PK_NONE};
        }
        uint64_t *samples = &recordings->files.items[row].samples;
        pk_add_to(samples, file->chosen);
    }
}

/*
 * Text seldom has build ids. Where it has branch stacks, those vouch for the code instead: in
 * another build their ranges are impossible, which is a loss of its own.
 */
static struct pk_error *check_identity(struct pk_recordings *recordings, const char *path,
                                       bool is_text)
{
    const struct pk_dispatcher *dispatcher = &recordings->dispatcher;
    pk_exclusions *exclusions = pk_vector_add(&recordings->exclusions);
    *exclusions = (pk_exclusions){0};
    PK_TRY(
        pk_judge_identity(&dispatcher->maps.files, path, exclusions, recordings->options.ledger));
    if (!is_text || !dispatcher->buffers[0].branch_stacks)
        pk_note_trust(&dispatcher->maps.files, path, recordings->is_trusted,
                      recordings->options.ledger);
    return NULL;
}

struct pk_error *pk_recordings_read(struct pk_recordings *recordings, struct pk_input *input,
                                    uint64_t weight)
{
    struct pk_dispatcher *dispatcher = &recordings->dispatcher;
    if (!dispatcher->choices.count && !dispatcher->pids.count)
        PK_TRY(pk_dispatch_parse_choices(dispatcher));
    PK_TRY(check_limits(recordings->options.binaries));
    start_recording(recordings, weight);
    struct pk_text head;
    PK_TRY(pk_peek_head(input, &head));
    if (!head.length)
        return pk_fail("%s: the recording is empty", input->path);
    input->progress = pk_log_progress(dispatcher->options->log);
    pk_progress_begin(input->progress, "Reading", input->size);
    const struct format *format = format_of(head);
    struct pk_error *error = format->read(dispatcher, input);
    pk_progress_end(input->progress);
    PK_TRY(error);
    PK_TRY(check_trace(dispatcher, input->path));
    add_sampled_files(recordings);
    return recordings->is_second_reading
               ? NULL
               : check_identity(recordings, input->path, format->read != pk_read_perf_data);
}

PK_ORDER(most_sampled_first, struct pk_sampled_file,
         PK_THEN(PK_FALLING(samples), pk_text_compare(a->path, b->path)));

struct pk_error *pk_recordings_finish(struct pk_recordings *recordings)
{
    struct pk_dispatcher *dispatcher = &recordings->dispatcher;
    struct pk_recording_stats *stats = &dispatcher->stats;
    pk_sort(recordings->files.items, recordings->files.count, sizeof(struct pk_sampled_file),
            most_sampled_first);
    for (unsigned i = 0; i < dispatcher->options->threads; i++) {
        const struct pk_sample_buffer *buffer = &dispatcher->buffers[i];
        pk_add_to(&stats->branch_stacks, buffer->branch_stacks);
        pk_add_to(&stats->branches, buffer->branch_total);
        pk_add_to(&stats->call_chains, buffer->call_chains);
    }
    return dispatcher->options->binaries.count ? pk_dispatch_check_events(dispatcher) : NULL;
}

struct pk_error *pk_recordings_read_accesses(struct pk_recordings *recordings,
                                             struct pk_input *input, struct pk_counts *accesses)
{
    return pk_read_data_accesses(&recordings->dispatcher, input, accesses);
}

struct pk_accounting pk_recordings_account(const struct pk_recordings *recordings,
                                           pk_binary_id binary)
{
    struct pk_accounting account = pk_dispatch_account(&recordings->dispatcher, binary);
    const struct pk_sampled_file *busiest = recordings->files.items;
    if (recordings->files.count && busiest->samples && busiest->binary != binary)
        account.culprits[PK_OTHER_CODE] = busiest->path.start;
    return account;
}

const pk_sampled_files *pk_recordings_files(const struct pk_recordings *recordings)
{
    return &recordings->files;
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
