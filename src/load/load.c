#include "load/load.h"

#include "base/parallel.h"
#include "load/sorts.h"
#include "load/weights.h"

enum { MIN_PIPELINED_INPUT = 4 << 20, MAX_SHARING_INPUT = 32 << 20, PARTS_PER_READER = 2 };

/* One thread unpacks a file, so compressed ones go side by side for as long as they fit in this. */
enum { COMPRESSED_BYTES_AT_ONCE = 256 << 20 };

/* What is known of one input. It lasts from one pass over the inputs to the next. */
struct outcome {
    struct pk_error *error; /* why it is bad or skipped; it is then not read again */
    bool is_read, is_empty;
    bool is_outvoted; /* nothing is wrong with it but its kind or its sort */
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
    uint64_t *totals; /* as the first reading found them, if weights are fractions */
    struct outcome *outcomes;

    bool skips_bad_inputs;
    struct pk_sort_election election; /* only then */
    bool is_measuring;                /* this pass adds nothing up */
    bool has_fractions;               /* or may have, after normalising */
    uint64_t unit;                    /* of the sum (weights.h) */

    unsigned readers;  /* the threads that may each read an input */
    size_t wave_start; /* the first of the inputs that are being read together */
    void **parts;      /* by slot: an input that has been read and waits to be added, or NULL */

    struct pk_error *error; /* the first that fails the job */
    _Atomic bool has_stopped;
};

static struct pk_error *read_source(const struct loader *loader, size_t position, unsigned worker,
                                    void *part)
{
    struct pk_source *source = &loader->sources[position];
    struct outcome *outcome = &loader->outcomes[position];
    if (source->is_folder)
        return pk_fail("%s: is a directory, but is empty or stands where one file is needed",
                       source->path);
    if (loader->has_fractions || (loader->skips_bad_inputs && loader->count > 1))
        PK_TRY(pk_source_keep(source));
    PK_TRY(pk_source_open(source));
    source->input->progress = pk_log_progress(loader->options->log);
    PK_TRY(pk_identity_check(loader->identity, source->input, &outcome->is_outvoted));
    struct pk_ratio weight = loader->weights[position];
    struct pk_input_reading reading = {
        .input = source->input,
        .options = loader->options,
        .position = position,
        .input_count = loader->count,
        .sum = loader->sum,
        .worker = worker,
        .may_add = !loader->has_fractions && !loader->skips_bad_inputs && pk_ratio_is_one(weight),
        .has_fractions = loader->has_fractions};
    PK_TRY(pk_input_root_cause(source->input, loader->kind->read(part, &reading)));
    outcome->is_empty = !reading.has_records;
    if (outcome->is_empty && !reading.may_be_empty && !loader->options->allow_empty)
        return pk_fail("%s: the profile is empty; --allow-empty accepts that", source->input->path);
    if (loader->options->watcher.watch)
        loader->options->watcher.watch(loader->options->watcher.context, part, &reading);
    return NULL;
}

/* An input's share was worked out from its first reading, so it must not differ in a later one. */
static struct pk_error *weigh_part(const struct loader *loader, size_t position, void *part)
{
    if (loader->has_fractions) {
        uint64_t total = loader->kind->total(part);
        if (loader->options->normalize && !loader->is_measuring &&
            total != loader->totals[position])
            return pk_fail(
                "%s: changed between the two readings of --normalize; run the command again",
                pk_input_name(loader->sources[position].path));
        loader->totals[position] = total;
    }
    struct pk_ratio factor = pk_weight_in_unit(loader->weights[position], loader->unit);
    if (!loader->is_measuring && !(pk_ratio_is_one(factor) && loader->unit == 1))
        loader->kind->scale(part, factor, loader->weights[position]);
    return NULL;
}

static void read_part(void *context, size_t item, unsigned slot, unsigned worker)
{
    const struct loader *loader = context;
    size_t position = loader->wave_start + item;
    struct outcome *outcome = &loader->outcomes[position];
    loader->parts[slot] = NULL;
    if (outcome->error || loader->has_stopped)
        return;
    void *part = loader->parts[slot] = loader->kind->create(loader->options->threads);
    outcome->error = read_source(loader, position, worker, part);
    if (!outcome->error)
        outcome->error = weigh_part(loader, position, part);
    pk_source_close(&loader->sources[position]);
}

/* May exchange *PART for another profile. */
static void add_part(struct loader *loader, size_t position, void **part)
{
    struct outcome *outcome = &loader->outcomes[position];
    outcome->is_read = true;
    /* Once --normalize has shared out the weights, no measured input may be skipped. */
    bool may_be_bad =
        loader->skips_bad_inputs && (loader->is_measuring || !loader->options->normalize);
    if (outcome->error && may_be_bad)
        return;
    if (!outcome->error && loader->skips_bad_inputs &&
        !pk_sort_election_vote(&loader->election, position, loader->kind, *part))
        return;
    if (!outcome->error && !loader->kind->add) {
        void *empty = loader->sum;
        loader->sum = *part;
        *part = empty;
    } else if (!outcome->error && !loader->is_measuring) {
        outcome->error = loader->kind->add(
            loader->sum, *part, pk_input_name(loader->sources[position].path), loader->options);
    }
    if (outcome->error && !loader->error)
        loader->error = pk_error_new(outcome->error->status, "%s", outcome->error->message);
}

static void finish_part(void *context, size_t item, unsigned slot)
{
    struct loader *loader = context;
    if (!loader->parts[slot])
        return;
    if (!loader->has_stopped)
        add_part(loader, loader->wave_start + item, &loader->parts[slot]);
    loader->has_stopped = loader->error && !loader->options->reads_all_inputs;
    loader->kind->destroy(loader->parts[slot]);
}

/* Where a reader can use all the threads, a pipe or a large file gets a wave to itself. */
static bool goes_alone(const struct loader *loader, size_t position)
{
    const struct pk_source *source = &loader->sources[position];
    if (position == 0 && loader->kind->reads_first_alone)
        return true;
    return !loader->kind->max_readers && !source->is_compressed &&
           (source->is_pipe || source->size > MAX_SHARING_INPUT);
}

/* Reads inputs side by side and adds them in order. Returns their number. */
static size_t run_wave(struct loader *loader)
{
    uint64_t largest = 1;
    size_t end = loader->wave_start;
    bool unpacks = false;
    for (; end < loader->count && !goes_alone(loader, end); end++) {
        largest = PK_MAX(largest, loader->sources[end].size);
        unpacks |= loader->sources[end].is_compressed;
    }
    size_t size = PK_MAX(end - loader->wave_start, 1);
    uint64_t slots =
        PK_MIN(loader->kind->bytes_at_once / largest, loader->readers * PARTS_PER_READER);
    unsigned per_reader = largest > MIN_PIPELINED_INPUT && loader->kind->pipelines ? 2 : 1;
    slots = PK_MAX(slots,
                   loader->kind->max_readers ? (loader->readers + per_reader - 1) / per_reader : 1);
    if (unpacks)
        slots = PK_MAX(slots, PK_MIN(COMPRESSED_BYTES_AT_ONCE / largest, loader->readers));
    struct pk_pipeline stages = {
        .produce = read_part, .consume = finish_part, .slots = (unsigned)slots};
    pk_parallel_in_order(loader->readers, size, &stages, loader);
    return size;
}

/* Reads every input into a new sum. Sets *IS_OVERTURNED if that is not of the winning sort. */
static struct pk_error *run_pass(struct loader *loader, bool *is_overturned)
{
    if (loader->sum)
        loader->kind->destroy(loader->sum);
    loader->sum = pk_create_sum(loader->kind, loader->options->threads);
    struct pk_progress *progress = pk_log_progress(loader->options->log);
    uint64_t bytes = 0;
    for (size_t i = 0; i < loader->count; i++)
        bytes += loader->sources[i].size;
    pk_progress_begin(progress, loader->is_measuring ? "Measuring" : "Reading", bytes);
    for (loader->wave_start = 0; loader->wave_start < loader->count && !loader->has_stopped;)
        loader->wave_start += run_wave(loader);
    pk_progress_end(progress);
    if (loader->error || !loader->skips_bad_inputs)
        return loader->error;

    PK_TRY(pk_sort_election_count(&loader->election, is_overturned));
    bool has_good_input = false;
    for (size_t i = 0; i < loader->count; i++) {
        struct outcome *outcome = &loader->outcomes[i];
        if (!outcome->error && (outcome->error = pk_sort_election_check(&loader->election, i)))
            outcome->is_outvoted = true;
        has_good_input |= !outcome->error;
    }
    if (!has_good_input && loader->options->failure_mode == PK_FAIL_IF_ALL)
        return pk_fail("no input could be read");
    return NULL;
}

/* Normalising needs every total before the first input is scaled, so the inputs are read twice. */
static struct pk_error *measure(struct loader *loader)
{
    for (size_t i = 0; loader->options->normalize && i < loader->count; i++)
        if (!pk_ratio_is_decimal(loader->weights[i]))
            return pk_usage_error(
                "%s: --normalize takes a weight such as 3 or 0.25, not a fraction",
                loader->sources[i].path);
    loader->is_measuring = true;
    PK_TRY(run_pass(loader, &(bool){false}));
    loader->is_measuring = false;
    for (size_t i = 0; i < loader->count; i++)
        if (loader->outcomes[i].error)
            loader->totals[i] = 0;
    if (loader->options->normalize)
        pk_normalize_weights(loader->weights, loader->totals, loader->count);
    return NULL;
}

static struct pk_error *note_rounding(const struct loader *loader,
                                      const struct pk_rounding *rounding)
{
    const struct pk_options *options = loader->options;
    const char *cause = options->normalize ? "--normalize" : "a fractional weight";
    bool had_counts = false;
    for (size_t i = 0; i < loader->count; i++)
        had_counts |= loader->totals[i] && !loader->outcomes[i].error;
    if (loader->unit > 1 && had_counts && !rounding->keeps_any && !options->allow_empty)
        return pk_fail("the result is empty, since %s rounded every count to 0; use larger "
                       "weights, or accept that with --allow-empty",
                       cause);
    pk_note_loss(options->ledger, (struct pk_loss){PK_LOSS_SCALING, .is_asked = true,
                                                   .is_expected = true, .cause = cause});
    pk_note_rounding(options->ledger, rounding, cause);
    return NULL;
}

/* One pass is the rule. Each further one corrects a guess, which then stays corrected. */
static struct pk_error *sum_inputs(struct loader *loader)
{
    const struct pk_kind *kind = loader->kind;
    for (loader->unit = pk_unit_for(loader->weights, loader->count);;) {
        bool is_overturned = false;
        PK_TRY(run_pass(loader, &is_overturned));
        struct pk_rounding rounding = pk_rounding_for((struct pk_ratio){1, loader->unit});
        if (is_overturned)
            continue;
        if (loader->unit > 1 && !kind->divide(loader->sum, loader->unit, &rounding))
            loader->unit = pk_coarser_unit(loader->unit);
        else
            return loader->has_fractions ? note_rounding(loader, &rounding) : NULL;
    }
}

static void note_inputs(const struct loader *loader)
{
    struct pk_ledger *ledger = loader->options->ledger;
    for (size_t i = 0; i < loader->count && loader->outcomes[i].is_read; i++) {
        const struct outcome *outcome = &loader->outcomes[i];
        const char *cause = outcome->error ? outcome->error->message : NULL;
        bool is_skipped = cause && loader->skips_bad_inputs &&
                          !(loader->error && strcmp(cause, loader->error->message) == 0);
        enum pk_input_status status = outcome->is_empty ? PK_INPUT_EMPTY
                                      : is_skipped      ? PK_INPUT_SKIPPED
                                      : cause           ? PK_INPUT_BAD
                                                        : PK_INPUT_USED;
        pk_note_input(ledger, (struct pk_input_entry){loader->sources[i].path, status, cause});
        if (is_skipped)
            pk_note_loss(
                ledger,
                (struct pk_loss){outcome->is_outvoted ? PK_LOSS_OTHER_SORT : PK_LOSS_BAD_INPUT,
                                 .is_asked = true, .unit = "input", .records = 1, .cause = cause});
    }
}

/* WEIGHTS has room for every source. */
static void loader_init(struct loader *loader, pk_sources *sources,
                        const struct pk_identity *identity, const struct pk_options *options,
                        struct pk_ratio *weights)
{
    const struct pk_kind *kind = identity->kind;
    unsigned readers = pk_threads_for_files(options->threads);
    if (kind->max_readers)
        readers = PK_MIN(readers, kind->max_readers);
    for (size_t i = 0; i < sources->count; i++)
        weights[i] = sources->items[i].weight;
    *loader =
        (struct loader){.identity = identity,
                        .kind = kind,
                        .options = options,
                        .sources = sources->items,
                        .count = sources->count,
                        .weights = weights,
                        .totals = pk_alloc_zeroed(sources->count, sizeof *loader->totals),
                        .outcomes = pk_alloc_zeroed(sources->count, sizeof *loader->outcomes),
                        .skips_bad_inputs = options->failure_mode != PK_FAIL_IF_ANY,
                        .has_fractions = options->normalize || pk_sources_have_fraction(sources),
                        .unit = 1,
                        .readers = readers,
                        .parts = pk_alloc((size_t)readers * PARTS_PER_READER, sizeof(void *))};
    pk_sort_election_init(&loader->election, sources);
}

/* Leaves the sum and the weights. */
static void loader_fini(struct loader *loader)
{
    for (size_t i = 0; i < loader->count; i++)
        pk_error_free(loader->outcomes[i].error);
    pk_sort_election_fini(&loader->election);
    free(loader->totals);
    free(loader->outcomes);
    free((void *)loader->parts);
}

struct pk_error *pk_load(pk_sources *sources, const struct pk_identity *identity,
                         const struct pk_options *options, void **sum)
{
    assert(identity->kind->add || sources->count == 1);
    struct loader loader;
    loader_init(&loader, sources, identity, options,
                pk_alloc(sources->count, sizeof *loader.weights));
    struct pk_error *error = options->normalize ? measure(&loader) : NULL;
    if (!error)
        error = sum_inputs(&loader);
    note_inputs(&loader);
    *sum = loader.sum;
    pk_arenas_free_pool();
    free(loader.weights);
    loader_fini(&loader);
    return error;
}

struct pk_error *pk_weigh(pk_sources *sources, const struct pk_identity *identity,
                          const struct pk_options *options, struct pk_ratio *weights, bool *skipped)
{
    struct loader loader;
    loader_init(&loader, sources, identity, options, weights);
    struct pk_error *error = measure(&loader);
    note_inputs(&loader);
    for (size_t i = 0; i < sources->count; i++)
        skipped[i] = loader.outcomes[i].error;
    if (loader.sum)
        loader.kind->destroy(loader.sum);
    loader_fini(&loader);
    return error;
}
