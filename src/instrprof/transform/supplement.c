#include "instrprof/transform/supplement.h"

#include "base/saturate.h"
#include "instrprof/model/summary.h"
#include "names/canonical.h"
#include "names/local_name.h"
#include "sampleprof/formats/formats.h"

/* A raised function's largest counter becomes this many times the threshold. */
enum { THRESHOLD_MULTIPLE = 3 };

/* A name that samples may have for a record. */
struct alias {
    uint64_t key;    /* its hash */
    uint32_t record; /* PK_NONE if several claim it */
    bool is_own;     /* the record's very name, which no claim overrides */
};

/* Over all the copies of a function. */
struct sample_weight {
    uint64_t entries, max_count;
};

struct supplementing {
    struct pk_instr_profile *profile;
    const struct pk_profile *samples;
    PK_TABLE(struct alias) aliases;
    struct sample_weight *weights; /* by record */
};

static void claim(struct supplementing *supplementing, struct alias alias)
{
    uint32_t id = pk_table_find(&supplementing->aliases, &alias.key);
    if (id == PK_NONE) {
        (void)pk_table_add(&supplementing->aliases, alias);
        return;
    }
    struct alias *known = pk_vector_at(&supplementing->aliases, id);
    if (alias.is_own)
        *known = alias;
    else if (!known->is_own && known->record != alias.record)
        known->record = PK_NONE;
}

static void put_wide_decimal(struct pk_buffer *out, pk_u128 number)
{
    if (number >= 10)
        put_wide_decimal(out, number / 10);
    pk_put_char(out, (char)('0' + (int)(number % 10)));
}

/* Samples name a local function without its file, and with or without a unique suffix. */
static void claim_local_names(struct supplementing *supplementing, uint32_t record,
                              struct pk_text whole)
{
    struct pk_text name = pk_name_without_file(whole);
    if (name.length == whole.length)
        return;
    claim(supplementing, (struct alias){pk_md5(name), record, false});
    const char *suffix = pk_text_find(name, PK_UNIQ_SUFFIX);
    struct pk_buffer other = {0};
    pk_put_text(&other, suffix ? pk_text_between(name.start, suffix) : name);
    if (!suffix) {
        pk_put_string(&other, PK_UNIQ_SUFFIX);
        put_wide_decimal(&other, pk_whole_md5(pk_text_between(whole.start, name.start - 1)));
    }
    claim(supplementing, (struct alias){pk_md5(pk_buffer_text(&other)), record, false});
    pk_buffer_fini(&other);
}

/* OWNER is the record of the nearest function around BODY that has one, or PK_NONE. */
static void weigh(struct supplementing *supplementing, const struct pk_body *body, uint64_t entries,
                  uint32_t owner)
{
    uint64_t hash = pk_name_md5(&supplementing->samples->names, body->name);
    uint32_t id = pk_table_find(&supplementing->aliases, &hash);
    uint32_t record = id == PK_NONE ? PK_NONE : pk_vector_at(&supplementing->aliases, id)->record;
    owner = record == PK_NONE ? owner : record;
    if (owner != PK_NONE) {
        struct sample_weight *weight = &supplementing->weights[owner];
        pk_add_to(&weight->entries, record == PK_NONE ? 0 : entries);
        for (size_t i = 0; i < body->line_count; i++)
            weight->max_count = PK_MAX(weight->max_count, body->lines[i].count);
    }
    for (size_t i = 0; i < body->inlinee_count; i++)
        weigh(supplementing, &body->inlinees[i], pk_body_entry_estimate(&body->inlinees[i]), owner);
}

static void weigh_function(void *context, const struct pk_function *function, struct pk_body *body)
{
    struct supplementing *supplementing = context;
    weigh(supplementing, body, pk_entry_estimate(supplementing->samples, function->head, body),
          PK_NONE);
}

static uint64_t scaled_down(uint64_t count, struct pk_ratio ratio)
{
    return (uint64_t)PK_MIN((pk_u128)count * ratio.numerator / ratio.denominator, PK_MAX_COUNTER);
}

static void raise_record(struct pk_instr_record *record, bool is_hot, uint64_t threshold,
                         double max_zero_share)
{
    size_t zeros = 0;
    for (size_t i = 0; i < record->counter_count; i++)
        zeros += record->counters[i] == 0;
    if (zeros == record->counter_count ||
        (float)zeros / (float)record->counter_count > (float)max_zero_share) {
        record->counters[0] = is_hot ? PK_PSEUDO_HOT : PK_PSEUDO_WARM;
        return;
    }
    struct pk_ratio ratio = {pk_saturating_multiply(threshold, THRESHOLD_MULTIPLE),
                             pk_counter_max(record)};
    if (ratio.numerator <= ratio.denominator)
        return;
    for (size_t i = 0; i < record->counter_count; i++)
        record->counters[i] = scaled_down(record->counters[i], ratio);
    struct pk_value_sites sites = pk_all_sites(record);
    for (size_t site = 0; site < sites.count; site++)
        for (size_t i = 0; i < sites.items[site].count; i++)
            sites.items[site].values[i].count =
                scaled_down(sites.items[site].values[i].count, ratio);
}

/* A name with several records takes no part, since the samples could be of any. */
static struct pk_summary list_records(struct supplementing *supplementing)
{
    const struct pk_instr_profile *profile = supplementing->profile;
    struct pk_counter_tally tally = pk_counter_tally_new(1, true);
    for (size_t first = 0, end; first < profile->records.count; first = end) {
        const struct pk_instr_record *record = &profile->records.items[first];
        end = pk_end_of_name(profile, first);
        if (end - first > 1 || pk_is_pseudo(record))
            continue;
        pk_counter_tally_add(&tally, record, 0);
        claim(supplementing, (struct alias){record->name_hash, (uint32_t)first, true});
        claim_local_names(supplementing, (uint32_t)first, pk_instr_name(record));
    }
    return pk_counter_tally_finish(&tally, NULL, 0);
}

static size_t supplement(struct supplementing *supplementing,
                         const struct pk_summary *sample_summary,
                         const struct pk_supplement_options *options)
{
    struct pk_summary summary = list_records(supplementing);
    pk_profile_visit_in_order(supplementing->samples, weigh_function, supplementing);

    uint64_t hot = pk_summary_threshold(&summary, PK_HOT_CUTOFF);
    uint64_t cold = options->cold_threshold ? options->cold_threshold
                                            : pk_summary_threshold(&summary, PK_COLD_CUTOFF);
    size_t raised = 0;
    for (size_t i = 0; i < supplementing->profile->records.count; i++) {
        struct pk_instr_record *record = &supplementing->profile->records.items[i];
        uint64_t weight =
            PK_MAX(supplementing->weights[i].entries, supplementing->weights[i].max_count);
        if (!weight || weight < pk_summary_threshold(sample_summary, PK_COLD_CUTOFF) ||
            pk_counter_max(record) > cold || record->counter_count < options->min_counters)
            continue;
        bool is_hot = weight >= pk_summary_threshold(sample_summary, PK_HOT_CUTOFF);
        raise_record(record, is_hot, is_hot ? hot : cold, options->max_zero_share);
        raised++;
    }
    return raised;
}

struct pk_error *pk_instr_supplement(struct pk_instr_profile *profile,
                                     const struct pk_supplement_options *options,
                                     struct pk_log *log)
{
    struct pk_input input;
    PK_TRY(pk_input_open(&input, options->samples));
    struct pk_profile samples;
    struct pk_file_info info;
    pk_profile_init(&samples, profile->threads);
    struct pk_error *error = pk_profile_read(&samples, &input, &info);
    if (!error && !samples.functions.count)
        error = pk_fail("%s: the sample profile is empty", input.path);
    if (!error) {
        pk_profile_settle(&samples);
        pk_names_compute_md5(&samples.names, profile->threads);
        struct pk_summary summary = info.has_summary ? info.summary : pk_summary_of(&samples);
        struct supplementing supplementing = {
            profile, &samples,
            .weights = pk_alloc_zeroed(profile->records.count, sizeof(struct sample_weight))};
        size_t raised = supplement(&supplementing, &summary, options);
        pk_log_verbose(log, "%s raised %s function%s", input.path, pk_grouped(raised).text,
                       pk_plural(raised));
        pk_table_fini(&supplementing.aliases);
        free(supplementing.weights);
    }
    pk_file_info_fini(&info);
    pk_profile_fini(&samples);
    pk_input_close(&input);
    return error;
}
