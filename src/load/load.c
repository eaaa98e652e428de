/*
 * Inputs are taken in waves of a few megabytes. Those of a wave are decoded side by side, each into
 * a profile of its own, and only then added to the result: so a bad one can be skipped whole.
 */
#include "load/load.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include "base/lines.h"
#include "base/parallel.h"
#include "bolt/text.h"
#include "load/normalize.h"
#include "perf/recording.h"

enum { WAVE_BYTES_PER_THREAD = 3 << 20, MAX_WAVE_BYTES = 32 << 20, WAVE_INPUTS_PER_THREAD = 8 };

struct decoded {
    struct pk_profile profile;
    struct pk_file_info info;
    struct pk_error *error;
};

struct loader {
    struct pk_profile *result;
    struct pk_source *sources;
    size_t count;
    const struct pk_load_options *options;
    struct pk_file_info *first_facts;
    struct pk_log *log;

    /* By source. */
    uint64_t *sizes; /* 0 for a pipe */
    struct pk_ratio *weights;
    uint64_t *totals;       /* set only while a first pass measures them, to normalise */
    struct pk_buffer *kept; /* what pipes held, if there are two passes */
    bool *skipped;

    size_t wave_start, wave_size;
    struct decoded *wave;

    size_t loaded_count, skipped_count;
    const char *kind_path; /* the first input with functions, which the others must be like */
    unsigned kind;
};

static const char *name_of(const struct pk_source *source)
{
    return strcmp(source->path, "-") == 0 ? "standard input" : source->path;
}

static struct pk_error *read_input(const struct loader *loader, struct pk_input *input,
                                   struct decoded *decoded)
{
    struct pk_text head;
    PK_TRY(pk_peek_head(input, &head));
    if (!pk_is_sample_profile(head) && pk_is_recording(head))
        return pk_fail("%s: a recording (perf.data or perf script), not a profile; turn it into "
                       "one with profkit generate",
                       input->path);
    if (!pk_is_sample_profile(head) && pk_is_bolt_profile(head))
        return pk_fail("%s: a BOLT profile, which does not mix with sample profiles; merge, filter "
                       "and show take it with others of its kind",
                       input->path);
    return pk_profile_read(&decoded->profile, input, &loader->options->read, &decoded->info);
}

static struct pk_error *read_source(struct loader *loader, size_t index, struct decoded *decoded)
{
    struct pk_source *source = &loader->sources[index];
    struct pk_buffer *kept = loader->kept ? &loader->kept[index] : NULL;
    if (!kept || !kept->data) {
        PK_TRY(pk_source_open(source));
        source->input->progress = pk_log_progress(loader->log);
        if (!kept || loader->sizes[index])
            return read_input(loader, source->input, decoded);
        PK_TRY(pk_input_read_all(source->input, kept));
    }
    struct pk_input memory;
    pk_input_from_memory(&memory, name_of(source), kept->data, kept->size);
    return read_input(loader, &memory, decoded);
}

static struct pk_error *prepare_source(struct loader *loader, size_t index, struct decoded *decoded)
{
    const struct pk_load_options *options = loader->options;
    struct pk_profile *profile = &decoded->profile;
    PK_TRY(read_source(loader, index, decoded));
    enum pk_format format = decoded->info.encoding.format;
    if (!decoded->info.has_functions &&
        (!options->allow_empty || (options->refuse_empty_text && format == PK_TEXT)))
        return pk_fail("%s: the profile is empty%s", name_of(&loader->sources[index]),
                       options->allow_empty ? "" : "; --allow-empty accepts that");
    if (options->assume_fs && format != PK_EXTBINARY)
        profile->flags |= PK_FS_DISCRIMINATORS;
    if (profile->flags & PK_FS_DISCRIMINATORS && options->fs_pass != PK_FS_PASS_LAST)
        pk_profile_mask_discriminators(profile, options->fs_pass);
    if (options->checksum_policy == PK_FIRST_CHECKSUM ||
        options->checksum_policy == PK_LAST_CHECKSUM)
        pk_profile_set_precedence(profile, (uint32_t)(options->checksum_policy == PK_FIRST_CHECKSUM
                                                          ? index
                                                          : loader->count - index));
    if (!loader->totals)
        pk_profile_scale(profile, loader->weights[index]);
    return NULL;
}

static void decode(void *context, size_t slot, unsigned worker PK_UNUSED)
{
    struct loader *loader = context;
    struct decoded *decoded = &loader->wave[slot];
    size_t index = loader->wave_start + slot;
    unsigned threads = loader->result->threads;
    *decoded = (struct decoded){0};
    pk_profile_init(&decoded->profile, PK_MAX(threads / (unsigned)loader->wave_size, 1));
    if (!loader->skipped[index])
        decoded->error = prepare_source(loader, index, decoded);
    pk_source_close(&loader->sources[index]);
}

static struct pk_error *check_kind(struct loader *loader, const char *path, unsigned flags)
{
    if (!loader->kind_path) {
        loader->kind_path = path;
        loader->kind = flags;
    }
    unsigned differing = loader->kind ^ flags;
    unsigned flag = differing & PK_CONTEXTS ? PK_CONTEXTS
                    : differing & PK_PROBES ? PK_PROBES
                                            : PK_MD5;
    const char *with = flags & flag ? path : loader->kind_path;
    const char *without = flags & flag ? loader->kind_path : path;
    if (differing & PK_CONTEXTS)
        return pk_fail("%s has calling contexts and %s has none, so they do not mix; first convert "
                       "the former with --convert-sample-profile-layout=nest or flat",
                       with, without);
    if (differing & PK_PROBES)
        return pk_fail("%s is probe-based and %s is line-based, so they do not mix", with, without);
    if (differing & PK_MD5 && loader->options->partial_merge)
        return pk_fail("%s has MD5 names and %s has spelt ones, which a partial merge would lose",
                       with, without);
    return NULL;
}

static struct pk_error *take(struct loader *loader, size_t index, struct decoded *decoded)
{
    if (decoded->error && loader->options->failure_mode == PK_FAIL_IF_ANY) {
        struct pk_error *error = decoded->error;
        decoded->error = NULL;
        return error;
    }
    if (decoded->error) {
        pk_log_warning(loader->log, "skipped %s", decoded->error->message);
        loader->skipped[index] = true;
        loader->skipped_count++;
    }
    if (loader->skipped[index])
        return NULL;
    if (decoded->info.has_functions)
        PK_TRY(check_kind(loader, name_of(&loader->sources[index]), decoded->profile.flags));
    else
        decoded->profile.flags &= ~(unsigned)(PK_CONTEXTS | PK_PROBES);
    if (loader->totals) {
        loader->totals[index] = pk_profile_total(&decoded->profile);
        return NULL;
    }
    pk_profile_merge(loader->result, &decoded->profile);
    if (loader->loaded_count++ == 0) {
        *loader->first_facts = decoded->info;
        decoded->info = (struct pk_file_info){0};
    }
    return NULL;
}

/* A pipe or a large file gets a wave, and so all the threads, to itself. */
static size_t next_wave_size(const struct loader *loader)
{
    size_t threads = loader->result->threads, size = 0;
    uint64_t budget = PK_MIN(threads * WAVE_BYTES_PER_THREAD, (size_t)MAX_WAVE_BYTES), bytes = 0;
    while (loader->wave_start + size < loader->count && size < threads * WAVE_INPUTS_PER_THREAD) {
        uint64_t next = loader->sizes[loader->wave_start + size];
        if (next == 0 || (bytes += next) > budget + budget / 4)
            break;
        size++;
    }
    return PK_MAX(size, 1);
}

/* Each reading thread holds one descriptor. */
static unsigned reading_threads(unsigned threads)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return threads;
    return (unsigned)PK_MIN(threads, files.rlim_cur / 4 + 1);
}

static struct pk_error *run_waves(struct loader *loader, const char *activity)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < loader->count; i++)
        bytes += loader->sizes[i];
    pk_progress_begin(pk_log_progress(loader->log), activity, bytes);
    unsigned threads = reading_threads(loader->result->threads);
    struct pk_error *error = NULL;
    for (loader->wave_start = 0; loader->wave_start < loader->count && !error;
         loader->wave_start += loader->wave_size) {
        loader->wave_size = next_wave_size(loader);
        pk_parallel_each(threads, loader->wave_size, decode, loader);
        for (size_t slot = 0; slot < loader->wave_size; slot++) {
            struct decoded *decoded = &loader->wave[slot];
            if (!error)
                error = take(loader, loader->wave_start + slot, decoded);
            pk_error_free(decoded->error);
            pk_file_info_fini(&decoded->info);
            pk_profile_fini(&decoded->profile);
        }
    }
    pk_progress_end(pk_log_progress(loader->log));
    return error;
}

/* Normalising needs every total before the first input is scaled, so it reads them twice. */
static struct pk_error *normalize(struct loader *loader)
{
    loader->kept = pk_alloc_zeroed(loader->count, sizeof *loader->kept);
    loader->totals = pk_alloc_zeroed(loader->count, sizeof *loader->totals);
    struct pk_error *error = run_waves(loader, "Measuring");
    pk_normalize_weights(loader->weights, loader->totals, loader->count);
    free(loader->totals);
    loader->totals = NULL;
    return error;
}

static struct pk_error *load_all(struct loader *loader)
{
    if (loader->options->normalize)
        PK_TRY(normalize(loader));
    PK_TRY(run_waves(loader, "Reading"));
    if (loader->loaded_count == 0 && loader->options->failure_mode == PK_FAIL_IF_ALL)
        return pk_fail("no input could be read");
    if (loader->skipped_count)
        pk_log_warning(loader->log, "skipped %zu of %zu inputs", loader->skipped_count,
                       loader->count);
    return NULL;
}

struct pk_error *pk_load(struct pk_profile *profile, struct pk_source *sources, size_t count,
                         const struct pk_load_options *options, struct pk_file_info *first,
                         struct pk_log *log)
{
    struct loader loader = {profile, sources, count, options, first, .log = log};
    *first = (struct pk_file_info){0};
    loader.sizes = pk_alloc_zeroed(count, sizeof *loader.sizes);
    loader.weights = pk_alloc(count, sizeof *loader.weights);
    loader.skipped = pk_alloc_zeroed(count, sizeof *loader.skipped);
    loader.wave =
        pk_alloc(PK_MIN(count, profile->threads * WAVE_INPUTS_PER_THREAD), sizeof *loader.wave);
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (strcmp(sources[i].path, "-") != 0 && stat(sources[i].path, &status) == 0 &&
            S_ISREG(status.st_mode))
            loader.sizes[i] = (uint64_t)status.st_size;
        loader.weights[i] = sources[i].weight;
    }
    struct pk_error *error = load_all(&loader);
    for (size_t i = 0; loader.kept && i < count; i++)
        pk_buffer_fini(&loader.kept[i]);
    free(loader.kept);
    free(loader.wave);
    free(loader.skipped);
    free(loader.weights);
    free(loader.sizes);
    return error;
}
