#include "load/load.h"

#include "base/parallel.h"
#include "load/normalize.h"

enum { MIN_PIPELINED_INPUT = 4 << 20, MAX_SHARING_INPUT = 32 << 20, PARTS_PER_READER = 2 };

/* An input that has been read, and waits to be added. */
struct part {
    void *profile; /* NULL for an input that the first pass skipped */
    struct pk_error *error;
};

struct loader {
    const struct pk_identity *identity;
    const struct pk_kind *kind;
    const struct pk_options *options;
    struct pk_source *sources;
    size_t count;
    void *sum;

    /* By source. */
    struct pk_ratio *weights;
    uint64_t *totals; /* set only while a first pass measures them, to normalise */
    bool *skipped;
    size_t skipped_count;

    unsigned readers;   /* the threads that may each read an input */
    size_t wave_start;  /* the first of the inputs that are being read together */
    struct part *parts; /* by slot */

    struct pk_error *error; /* the first, which ends the loading */
    _Atomic bool has_failed;
};

static bool must_keep_apart(const struct loader *loader, size_t position)
{
    struct pk_ratio weight = loader->weights[position];
    return loader->totals || loader->options->failure_mode != PK_FAIL_IF_ANY ||
           !pk_ratio_is_one(weight);
}

static struct pk_error *read_source(const struct loader *loader, size_t position, unsigned worker,
                                    void *part)
{
    struct pk_source *source = &loader->sources[position];
    if (source->is_folder)
        return pk_fail("%s: is a directory, but is empty or stands where one file is needed",
                       source->path);
    if (loader->totals)
        PK_TRY(pk_source_keep(source));
    PK_TRY(pk_source_open(source));
    source->input->progress = pk_log_progress(loader->options->log);
    PK_TRY(pk_identity_check(loader->identity, source->input));
    struct pk_input_reading reading = {.input = source->input,
                                       .options = loader->options,
                                       .position = position,
                                       .input_count = loader->count,
                                       .sum = loader->sum,
                                       .worker = worker,
                                       .may_add = !must_keep_apart(loader, position)};
    PK_TRY(loader->kind->read(part, &reading));
    if (!reading.has_records && !loader->options->allow_empty)
        return pk_fail("%s: the profile is empty; --allow-empty accepts that", source->input->path);
    struct pk_ratio weight = loader->weights[position];
    if (!loader->totals && !pk_ratio_is_one(weight))
        loader->kind->scale(part, weight);
    return NULL;
}

static void read_part(void *context, size_t item, unsigned slot, unsigned worker)
{
    const struct loader *loader = context;
    size_t position = loader->wave_start + item;
    struct part *part = &loader->parts[slot];
    *part = (struct part){0};
    if (loader->skipped[position] || loader->has_failed)
        return;
    part->profile = loader->kind->create(loader->options->threads);
    part->error = read_source(loader, position, worker, part->profile);
    pk_source_close(&loader->sources[position]);
}

/* May take over the part's error or its profile. */
static struct pk_error *add_part(struct loader *loader, size_t position, struct part *part)
{
    if (part->error && loader->options->failure_mode == PK_FAIL_IF_ANY) {
        struct pk_error *error = part->error;
        part->error = NULL;
        return error;
    }
    if (part->error) {
        pk_log_warning(loader->options->log, "skipped %s", part->error->message);
        loader->skipped[position] = true;
        loader->skipped_count++;
    }
    if (loader->skipped[position])
        return NULL;
    if (loader->totals) {
        loader->totals[position] = loader->kind->total(part->profile);
        return NULL;
    }
    if (loader->kind->add)
        return loader->kind->add(loader->sum, part->profile,
                                 pk_input_name(loader->sources[position].path), loader->options);
    void *empty = loader->sum;
    loader->sum = part->profile;
    part->profile = empty;
    return NULL;
}

static void finish_part(void *context, size_t item, unsigned slot)
{
    struct loader *loader = context;
    struct part *part = &loader->parts[slot];
    if (!loader->error)
        loader->error = add_part(loader, loader->wave_start + item, part);
    loader->has_failed = loader->error != NULL;
    pk_error_free(part->error);
    if (part->profile)
        loader->kind->destroy(part->profile);
}

/* Where a reader can use all the threads, a pipe or a large file gets a wave to itself. */
static bool goes_alone(const struct loader *loader, size_t position)
{
    const struct pk_source *source = &loader->sources[position];
    if (position == 0 && loader->kind->reads_first_alone)
        return true;
    return !loader->kind->max_readers && (source->is_pipe || source->size > MAX_SHARING_INPUT);
}

/* Reads inputs side by side and adds them in order. Returns their number. */
static size_t run_wave(struct loader *loader)
{
    uint64_t largest = 1;
    size_t end = loader->wave_start;
    for (; end < loader->count && !goes_alone(loader, end); end++)
        largest = PK_MAX(largest, loader->sources[end].size);
    size_t size = PK_MAX(end - loader->wave_start, 1);
    uint64_t slots =
        PK_MIN(loader->kind->bytes_at_once / largest, loader->readers * PARTS_PER_READER);
    unsigned per_reader = largest > MIN_PIPELINED_INPUT && loader->kind->pipelines ? 2 : 1;
    slots = PK_MAX(slots,
                   loader->kind->max_readers ? (loader->readers + per_reader - 1) / per_reader : 1);
    struct pk_pipeline stages = {
        .produce = read_part, .consume = finish_part, .slots = (unsigned)slots};
    pk_parallel_in_order(loader->readers, size, &stages, loader);
    return size;
}

static struct pk_error *run_waves(struct loader *loader, const char *activity)
{
    struct pk_progress *progress = pk_log_progress(loader->options->log);
    uint64_t bytes = 0;
    for (size_t i = 0; i < loader->count; i++)
        bytes += loader->sources[i].size;
    pk_progress_begin(progress, activity, bytes);
    for (loader->wave_start = 0; loader->wave_start < loader->count && !loader->error;)
        loader->wave_start += run_wave(loader);
    pk_progress_end(progress);
    return loader->error;
}

/* Normalising needs every total before the first input is scaled, so the inputs are read twice. */
static struct pk_error *measure(struct loader *loader)
{
    for (size_t i = 0; loader->options->normalize && i < loader->count; i++)
        if (!pk_ratio_is_decimal(loader->weights[i]))
            return pk_usage_error(
                "%s: --normalize takes a weight such as 3 or 0.25, not a fraction",
                loader->sources[i].path);
    loader->totals = pk_alloc_zeroed(loader->count, sizeof *loader->totals);
    struct pk_error *error = run_waves(loader, "Measuring");
    if (loader->options->normalize)
        pk_normalize_weights(loader->weights, loader->totals, loader->count);
    free(loader->totals);
    loader->totals = NULL;
    return error;
}

static struct pk_error *report_skipped(const struct loader *loader)
{
    const struct pk_options *options = loader->options;
    if (loader->skipped_count == loader->count && options->failure_mode == PK_FAIL_IF_ALL)
        return pk_fail("no input could be read");
    if (loader->skipped_count)
        pk_log_warning(options->log, "skipped %zu of %zu inputs", loader->skipped_count,
                       loader->count);
    return NULL;
}

/* WEIGHTS and SKIPPED have room for every source. The sum and the parts need freeing. */
static struct loader loader_for(pk_sources *sources, const struct pk_identity *identity,
                                const struct pk_options *options, struct pk_ratio *weights,
                                bool *skipped)
{
    const struct pk_kind *kind = identity->kind;
    unsigned readers = pk_threads_for_files(options->threads);
    if (kind->max_readers)
        readers = PK_MIN(readers, kind->max_readers);
    for (size_t i = 0; i < sources->count; i++) {
        weights[i] = sources->items[i].weight;
        skipped[i] = false;
    }
    return (struct loader){.identity = identity,
                           .kind = kind,
                           .options = options,
                           .sources = sources->items,
                           .count = sources->count,
                           .sum = pk_create_sum(kind, options->threads),
                           .weights = weights,
                           .skipped = skipped,
                           .readers = readers,
                           .parts =
                               pk_alloc((size_t)readers * PARTS_PER_READER, sizeof(struct part))};
}

struct pk_error *pk_load(pk_sources *sources, const struct pk_identity *identity,
                         const struct pk_options *options, void **sum)
{
    assert(identity->kind->add || sources->count == 1);
    struct loader loader =
        loader_for(sources, identity, options, pk_alloc(sources->count, sizeof *loader.weights),
                   pk_alloc(sources->count, sizeof *loader.skipped));
    struct pk_error *error = options->normalize ? measure(&loader) : NULL;
    if (!error)
        error = run_waves(&loader, "Reading");
    if (!error)
        error = report_skipped(&loader);
    *sum = loader.sum;
    pk_arenas_free_pool();
    free(loader.parts);
    free(loader.skipped);
    free(loader.weights);
    return error;
}

struct pk_error *pk_weigh(pk_sources *sources, const struct pk_identity *identity,
                          const struct pk_options *options, struct pk_ratio *weights, bool *skipped)
{
    struct loader loader = loader_for(sources, identity, options, weights, skipped);
    struct pk_error *error = measure(&loader);
    loader.kind->destroy(loader.sum);
    free(loader.parts);
    return error ? error : report_skipped(&loader);
}
