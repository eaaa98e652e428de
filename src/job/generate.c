#include "job/generate.h"

#include <errno.h>
#include <sys/stat.h>

#include "job/flow_formats.h"
#include "job/generate_usage.h"
#include "job/generated_profile.h"
#include "job/subjects.h"
#include "load/load.h"
#include "sampleprof/encoding.h"
#include "sampleprof/kind.h"

/* One run: the binaries, and the recordings that are read against them. */
struct generation {
    struct pk_job *job;
    struct pk_generate_job_options own;
    struct pk_options options;
    enum pk_format format;
    const struct pk_flow_format *flow_format; /* NULL for a sample profile */
    struct pk_subjects subjects;
    struct pk_recordings *recordings;
};

/* perf2bolt distrusts the two newest of 32 branches in an x86 binary that BOLT has rewritten. */
static void start_flow(const struct generation *generation, struct pk_subject *subject)
{
    struct pk_flow_options options = {
        generation->own.generating.leading_ip_only,
        .distrusts_skylake = subject->binary.machine == PK_X86_64 &&
                             pk_binary_section(&subject->binary, ".note.bolt_bat").length};
    subject->flow_builder = pk_flow_builder_new(generation->options.threads, options);
}

static struct pk_error *open_subject(const struct generation *generation,
                                     struct pk_subject *subject)
{
    const struct pk_options *options = &generation->options;
    if (!subject->is_named)
        PK_TRY(pk_binary_open(&subject->binary, subject->path, subject->debug_path));
    if (!generation->flow_format)
        return pk_generator_new(&subject->generator, &subject->binary, &generation->own.generating,
                                options->threads, options->log, options->ledger);
    start_flow(generation, subject);
    return generation->flow_format->check(&subject->binary);
}

static void try_subject(struct pk_subject *subject)
{
    pthread_mutex_lock(&subject->lock);
    if (!subject->is_tried)
        subject->error = open_subject(subject->job, subject);
    subject->is_tried = true;
    pthread_mutex_unlock(&subject->lock);
}

static enum pk_outcome add_sample(void *context, const struct pk_sample *sample, unsigned worker)
{
    struct pk_subject *subject = context;
    if (PK_UNLIKELY(!subject->is_tried))
        try_subject(subject);
    if (PK_UNLIKELY(subject->error))
        return PK_NO_DEBUG_INFO;
    return subject->generator ? pk_generator_add(subject->generator, sample, worker)
                              : pk_flow_builder_add(subject->flow_builder, sample, worker);
}

static void forget_samples(const struct generation *generation, struct pk_subject *subject)
{
    if (subject->generator && !subject->error)
        pk_generator_start_over(subject->generator);
    if (!subject->flow_builder)
        return;
    pk_flow_builder_finish(subject->flow_builder, &subject->flow, &(struct pk_accounting){0});
    pk_flow_fini(&subject->flow);
    start_flow(generation, subject);
}

/* LEDGER is NULL on a second reading. */
static struct pk_error *read_sources(struct generation *generation, struct pk_ledger *ledger)
{
    const pk_sources *sources = &generation->job->sources;
    for (size_t i = 0; i < sources->count; i++) {
        struct pk_source *source = &sources->items[i];
        struct pk_error *error = pk_source_open(source);
        if (!error)
            error = pk_input_root_cause(source->input,
                                        pk_recordings_read(generation->recordings, source->input,
                                                           source->weight.numerator));
        pk_note_input(ledger,
                      (struct pk_input_entry){source->path, error ? PK_INPUT_BAD : PK_INPUT_USED,
                                              error ? error->message : NULL});
        PK_TRY(error);
        pk_source_close(source);
    }
    return NULL;
}

static struct pk_error *read_recordings(struct generation *generation)
{
    struct pk_subjects *subjects = &generation->subjects;
    struct pk_recording_options reading = generation->own.reading;
    reading.binaries = (struct pk_binaries){subjects->profiled.items, subjects->profiled.count};
    reading.threads = generation->options.threads;
    reading.log = generation->options.log;
    reading.ledger = generation->options.ledger;
    reading.sink = add_sample;
    generation->recordings = pk_recordings_new(&reading);
    PK_TRY(read_sources(generation, reading.ledger));
    if (pk_recordings_start_over(generation->recordings)) {
        if (pk_sources_have_pipe(&generation->job->sources))
            return pk_fail(
                "leaving out another build's samples takes a second reading, which a pipe "
                "does not allow; give the recording as a file, or use --ignore-build-id "
                "if the code is the same");
        for (size_t i = 0; i < subjects->list.count; i++)
            forget_samples(generation, subjects->list.items[i]);
        PK_TRY(read_sources(generation, NULL));
    }
    return pk_recordings_finish(generation->recordings);
}

/* With an output folder, lost samples and those in other files are noted once, not per binary. */
static struct pk_error *note_account(const struct generation *generation,
                                     const struct pk_subject *subject)
{
    struct pk_accounting account = subject->account;
    if (generation->own.output_folder) {
        account.lost = 0;
        if (account.samples[PK_USED] || !subject->is_named)
            account.samples[PK_OTHER_CODE] = account.samples[PK_UNMAPPED] = 0;
    }
    return pk_accounting_note(&account, subject->path, generation->options.ledger);
}

static struct pk_error *count_profile(const struct generation *generation,
                                      struct pk_subject *subject)
{
    struct pk_sampleprof *sampleprof = pk_sampleprof_kind.create(generation->options.threads);
    subject->profile = (struct pk_any_profile){.kind = &pk_sampleprof_kind, .data = sampleprof};
    return pk_generator_finish(subject->generator, &sampleprof->profile, &subject->account);
}

static struct pk_error *read_data_accesses(const struct generation *generation,
                                           struct pk_subject *subject)
{
    struct pk_input input;
    PK_TRY(pk_input_open(&input, generation->own.data_accesses));
    struct pk_error *error = pk_recordings_read_accesses(generation->recordings, &input,
                                                         pk_generator_accesses(subject->generator));
    pk_input_close(&input);
    return error;
}

static struct pk_error *make_profile(const struct generation *generation,
                                     struct pk_subject *subject)
{
    if (generation->own.generating.skips_symbolization) {
        PK_TRY(pk_generator_put_unsymbolized(subject->generator, &subject->unsymbolized,
                                             &subject->account));
        return note_account(generation, subject);
    }
    if (generation->own.data_accesses)
        PK_TRY(read_data_accesses(generation, subject));
    PK_TRY(count_profile(generation, subject));
    PK_TRY(note_account(generation, subject));
    return pk_edit_generated_profile(subject, &generation->own, &generation->options);
}

static struct pk_error *symbolize(const struct generation *generation, struct pk_subject *subject)
{
    struct pk_input input;
    PK_TRY(pk_input_open(&input, generation->own.unsymbolized_profile));
    struct pk_error *error = pk_generator_read_unsymbolized(subject->generator, &input);
    pk_input_close(&input);
    PK_TRY(error);
    return count_profile(generation, subject);
}

static struct pk_error *load_profile(const struct generation *generation,
                                     struct pk_subject *subject)
{
    pk_sources *sources = &generation->job->sources;
    pk_sources_add(sources, generation->own.sample_profile, PK_RATIO_ONE);
    struct pk_options whole = generation->options;
    whole.filter = NULL; /* the pre-inliner needs what the patterns will remove */
    struct pk_identity identity;
    PK_TRY(pk_job_identify(&identity, sources, PK_SAMPLEPROF, &whole));
    subject->profile = (struct pk_any_profile){identity.kind, NULL, PK_NEEDS_PROFILE_INPUTS};
    return pk_load(sources, &identity, &whole, &subject->profile.data);
}

static struct pk_error *make_flow(const struct generation *generation, struct pk_subject *subject)
{
    pk_flow_builder_finish(subject->flow_builder, &subject->flow, &subject->account);
    subject->flow_builder = NULL;
    return note_account(generation, subject);
}

static struct pk_error *write_unsymbolized(const struct pk_subject *subject, const char *path,
                                           struct pk_ledger *ledger)
{
    PK_TRY(pk_ledger_judge(ledger));
    struct pk_output output;
    PK_TRY(pk_output_open(&output, path));
    pk_output_write(&output, subject->unsymbolized.data, subject->unsymbolized.size);
    return pk_output_close(&output, NULL);
}

static struct pk_error *write_result(const struct generation *generation,
                                     struct pk_subject *subject)
{
    const char *path = subject->output ? subject->output : generation->job->output;
    if (generation->own.generating.skips_symbolization)
        return write_unsymbolized(subject, path, generation->options.ledger);
    if (!generation->flow_format)
        return pk_job_write(&subject->profile, path, &generation->options);
    return generation->flow_format->write(&(struct pk_flow_writing){
        &subject->binary, &subject->flow, pk_recordings_event_names(generation->recordings), path,
        &generation->options});
}

static bool has_result(const struct pk_subject *subject)
{
    return subject->is_tried && !subject->error;
}

/* One binary's losses must not be held against the next. Returns the first error. */
static struct pk_error *close_account(const struct generation *generation, struct pk_error *error)
{
    if (!error)
        return pk_ledger_judge(generation->options.ledger);
    pk_ledger_tell(generation->options.ledger);
    return error;
}

static void make_results(struct generation *generation)
{
    for (pk_binary_id id = 0; id < generation->subjects.list.count; id++) {
        struct pk_subject *subject = generation->subjects.list.items[id];
        if (!has_result(subject))
            continue;
        subject->account = pk_recordings_account(generation->recordings, id);
        subject->error = (generation->flow_format ? make_flow : make_profile)(generation, subject);
        if (generation->own.output_folder)
            subject->error = close_account(generation, subject->error);
    }
}

static struct pk_error *take_error(struct pk_subject *subject)
{
    struct pk_error *error = subject->error;
    subject->error = NULL;
    return error;
}

static struct pk_error *write_one(struct generation *generation)
{
    struct pk_subject *subject = *pk_vector_at(&generation->subjects.list, 0);
    PK_TRY(take_error(subject));
    PK_TRY(pk_job_report_patterns(&generation->options));
    return write_result(generation, subject);
}

/* Makes the folders on the way too. */
static struct pk_error *make_folder(const char *path)
{
    char *part = pk_copy_string(path, strlen(path));
    int failure = 0;
    for (size_t end = 1; end <= strlen(path) && !failure; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        part[end] = '\0';
        failure = mkdir(part, 0777) == 0 || errno == EEXIST ? 0 : errno;
        part[end] = path[end];
    }
    free(part);
    return failure ? pk_error_system(path, failure) : NULL;
}

/*
 * One binary's failure does not hold back the others' profiles. It fails the command if the binary
 * was asked for by name, or if its profile could not be written.
 */
static struct pk_error *write_each(struct generation *generation)
{
    size_t written = 0, failed = 0;
    for (size_t i = 0; i < generation->subjects.list.count; i++) {
        struct pk_subject *subject = generation->subjects.list.items[i];
        bool is_due = subject->is_named;
        if (has_result(subject)) {
            is_due |=
                generation->flow_format || !subject->profile.kind->is_empty(subject->profile.data);
            subject->error = make_folder(generation->own.output_folder);
        }
        if (has_result(subject))
            subject->error = pk_error_at(
                close_account(generation, write_result(generation, subject)), "%s", subject->path);
        written += has_result(subject);
        failed += subject->error && is_due;
        if (subject->error && is_due)
            pk_log_info(generation->options.log, "%s", subject->error->message);
        else if (subject->error)
            pk_note_loss(generation->options.ledger,
                         (struct pk_loss){PK_LOSS_RECORDING, .unit = "file", .records = 1,
                                          .cause = subject->error->message});
    }
    if (failed)
        return pk_fail("%s of the binaries got no profile", pk_grouped(failed).text);
    return written
               ? NULL
               : pk_fail("no binary got a profile; those of --binaries-from are known by build id "
                         "alone, which 'profkit show RECORDING' lists");
}

static struct pk_error *write_many(struct generation *generation)
{
    struct pk_accounting account = pk_recordings_account(generation->recordings, 0);
    pk_accounting_note_lost(&account, generation->options.ledger);
    PK_TRY(pk_job_report_patterns(&generation->options));
    pk_subjects_name_outputs(&generation->subjects, generation->own.output_folder,
                             pk_ending_for(generation->format));
    struct pk_output table;
    PK_TRY(pk_open_report(&table, NULL));
    struct pk_error *error = write_each(generation);
    pk_report_subjects(&table, &generation->subjects, generation->recordings);
    return pk_first_error(error, pk_output_close(&table, NULL));
}

/* The format decides how names and discriminators are counted, so it is fixed before any sample. */
static struct pk_error *choose_format(struct generation *generation)
{
    struct pk_options *options = &generation->options;
    const char *path =
        generation->own.output_folder ? pk_ending_for(PK_EXTBINARY) : generation->job->output;
    generation->format = options->format;
    if (options->format == PK_FORMAT_UNSET && !options->sampleprof->gcov_version)
        generation->format = pk_ending_of(path)->format;
    generation->flow_format = pk_flow_format_of(generation->format);
    if (!generation->flow_format) {
        struct pk_encoding encoding =
            pk_encoding_choose(path, &(struct pk_encoding_hints){0}, options);
        generation->format = encoding.format;
        generation->own.generating.naming = pk_naming_of(encoding);
        return NULL;
    }
    if (generation->format == PK_PROPELLER && pk_is_standard_output(path))
        return pk_usage_error("--format=propeller writes PREFIX_cc_profile.txt and "
                              "PREFIX_ld_profile.txt; name them with -o PREFIX");
    if (pk_reads_a_profile(&generation->own) || generation->own.generating.skips_symbolization)
        return pk_usage_error("the %s format is made of recordings, and does not go with "
                              "unsymbolized profiles or --llvm-sample-profile",
                              pk_format_name(generation->format));
    if (options->filter)
        return pk_usage_error(
            "patterns do not apply to the %s format, which generate makes of addresses",
            pk_format_name(generation->format));
    /* No option for a sample profile applies. */
    struct pk_situation situation = {PK_RECORDING, PK_TO(generation->format), options->needs_met};
    return pk_given_options_check(options->given, situation, options->log);
}

static struct pk_error *generate(struct generation *generation)
{
    struct pk_subjects *subjects = &generation->subjects;
    PK_TRY(pk_job_find_inputs(generation->job));
    PK_TRY(pk_subjects_list(subjects, &generation->own, generation->options.log));
    PK_TRY(choose_format(generation));
    for (size_t i = 0; i < subjects->list.count; i++) {
        struct pk_subject *subject = subjects->list.items[i];
        subject->job = generation;
        if (subject->is_named)
            try_subject(subject);
        PK_TRY(take_error(subject));
    }
    if (pk_reads_a_profile(&generation->own)) {
        struct pk_subject *subject = *pk_vector_at(&subjects->list, 0);
        PK_TRY((generation->own.sample_profile ? load_profile : symbolize)(generation, subject));
        PK_TRY(pk_edit_generated_profile(subject, &generation->own, &generation->options));
        return write_one(generation);
    }
    PK_TRY(read_recordings(generation));
    if (generation->own.output_folder)
        pk_ledger_tell(generation->options.ledger);
    make_results(generation);
    return generation->own.output_folder ? write_many(generation) : write_one(generation);
}

struct pk_error *pk_job_generate(struct pk_job *job, const struct pk_generate_job_options *own)
{
    PK_TRY(pk_check_generate_usage(job, own));
    struct generation generation = {job, *own, .options = job->options};
    generation.options.needs_met |= own->unsymbolized_profile ? PK_NEEDS_UNSYMBOLIZED : 0U;
    struct pk_error *error = generate(&generation);
    if (generation.recordings)
        pk_recordings_free(generation.recordings);
    pk_subjects_fini(&generation.subjects);
    return error;
}
