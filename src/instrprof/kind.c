#include "instrprof/kind.h"

#include "base/lines.h"
#include "base/saturate.h"
#include "instrprof/edit.h"
#include "instrprof/formats/indexed.h"
#include "instrprof/formats/text.h"
#include "instrprof/show/llvm_show.h"
#include "instrprof/show/show.h"
#include "instrprof/store.h"
#include "instrprof/transform/transform.h"
#include "names/local_name.h"

static enum pk_instr_format format_by_magic(struct pk_text head)
{
    struct pk_raw_encoding encoding;
    return pk_is_raw_magic(head, &encoding)              ? PK_INSTR_RAW
           : pk_text_starts_with(head, PK_INDEXED_MAGIC) ? PK_INSTR_INDEXED
                                                         : PK_INSTR_TEXT;
}

static enum pk_instr_format detect(struct pk_text head)
{
    return pk_starts_with_instr_record(head) ? PK_INSTR_TEXT : format_by_magic(head);
}

static bool ends_inside_magic(struct pk_text head)
{
    static const char *const magics[] = {PK_INDEXED_MAGIC, "\x81rforpl", "\x81Rforpl"};
    for (size_t i = 0; head.length && head.length < PK_RAW_MAGIC_BYTES && i < PK_COUNT(magics); i++)
        if (pk_text_has_prefix(pk_text_of(magics[i]), head))
            return true;
    return false;
}

bool pk_is_surely_instrprof(struct pk_text head)
{
    return format_by_magic(head) != PK_INSTR_TEXT || pk_starts_with_instr_record(head);
}

static enum pk_likeness sniff(struct pk_text head)
{
    if (detect(head) != PK_INSTR_TEXT)
        return PK_MATCHES;
    int items = pk_instr_text_likeness(head);
    return items == 3                              ? PK_MATCHES
           : items == 2 || ends_inside_magic(head) ? PK_RESEMBLES
                                                   : PK_UNLIKE;
}

static void *create(unsigned threads)
{
    struct pk_instrprof *instrprof = pk_alloc_zeroed(1, sizeof *instrprof);
    pk_instr_profile_init(&instrprof->profile, threads);
    instrprof->input.weight = PK_RATIO_ONE;
    return instrprof;
}

static void *create_sum(unsigned threads)
{
    struct pk_instrprof *sum = create(threads);
    sum->cache = pk_raw_cache_new();
    return sum;
}

static void destroy(void *profile)
{
    struct pk_instrprof *instrprof = profile;
    for (size_t i = 0; i < instrprof->runs.count; i++)
        pk_schema_release(instrprof->runs.items[i].schema);
    pk_vector_fini(&instrprof->runs);
    pk_instr_profile_fini(&instrprof->profile);
    pk_vector_fini(&instrprof->paths);
    pk_vector_fini(&instrprof->flawed_inputs);
    pk_instr_writing_fini(&instrprof->writing);
    if (instrprof->census)
        pk_census_free(instrprof->census);
    if (instrprof->cache)
        pk_raw_cache_free(instrprof->cache);
    free(instrprof);
}

static struct pk_error *read_file(struct pk_instrprof *part, const struct pk_input_reading *reading,
                                  struct pk_text head)
{
    const struct pk_options *options = reading->options;
    struct pk_instr_reading file = {&part->profile, reading->input, &part->info, {0}};
    if (part->census && !options->filter && detect(head) == PK_INSTR_INDEXED)
        file.sieve = pk_census_sieve(part->census);
    if (ends_inside_magic(head))
        return pk_fail("%s: offset 0x0: truncated inside the magic number", reading->input->path);
    if (detect(head) != PK_INSTR_RAW)
        pk_input_limit_growth(reading->input);
    if (detect(head) == PK_INSTR_INDEXED)
        return pk_read_indexed(&file);
    if (detect(head) == PK_INSTR_TEXT)
        return pk_read_instr_text(&file);
    const struct pk_instrprof *sum = reading->sum;
    return pk_read_raw(&file, &(struct pk_raw_reading){
                                  sum->cache, reading->worker, &options->instrprof->correlation,
                                  &part->runs, options->failure_mode != PK_FAIL_IF_ANY});
}

/* A program that is killed leaves an empty file, and one without functions a header. */
static struct pk_error *read_part(void *profile, struct pk_input_reading *reading)
{
    struct pk_instrprof *part = profile;
    const struct pk_options *options = reading->options;
    part->input.position = (uint32_t)reading->position;
    part->has_fractions = reading->has_fractions;
    part->input.precedence = pk_precedence_of(part->input.position, options->checksum_policy);
    if (options->llvm_report)
        part->census =
            pk_census_new(options->llvm_report, options->llvm_output, part->profile.threads);
    struct pk_text head;
    PK_TRY(pk_peek_head(reading->input, &head));
    if (!head.length && options->llvm_report)
        return pk_fail("%s: the file is empty", reading->input->path);
    if (head.length)
        PK_TRY(read_file(part, reading, head));
    reading->has_records = part->info.record_count > 0;
    reading->may_be_empty = !head.length || part->info.format == PK_INSTR_RAW;
    return NULL;
}

static uint64_t total(const void *profile)
{
    const struct pk_instrprof *part = profile;
    uint64_t sum = pk_instr_total(&part->profile);
    for (size_t i = 0; i < part->runs.count; i++)
        pk_add_to(&sum, pk_run_total(&part->runs.items[i]));
    return sum;
}

static void describe_sort(const void *profile, struct pk_sort *sort)
{
    const struct pk_instr_file_info *info = &((const struct pk_instrprof *)profile)->info;
    if (!info->record_count)
        return;
    pk_strings words = {0};
    pk_list_instr_flags(&words, info->flags & ~(PK_HAS_CS_RECORDS | PK_TEMPORAL));
    for (size_t i = 0; i < words.count; i++)
        pk_put_format(&sort->traits[0], "%s ", words.items[i]);
    pk_put_string(&sort->traits[0],
                  info->flags & PK_IR_LEVEL ? "IR counters" : "front-end counters");
    pk_vector_fini(&words);
}

/* Counts are scaled later, as they are added. Only a raw file's traces take WEIGHT here. */
static void scale(void *profile, struct pk_ratio factor, struct pk_ratio weight)
{
    struct pk_instrprof *part = profile;
    part->input.weight = factor;
    part->info.has_summaries = false;
    bool saturated = false;
    uint64_t whole_weight = pk_scale_count(1, weight, &saturated);
    for (size_t i = 0; part->info.format == PK_INSTR_RAW && i < part->profile.traces.kept.count;
         i++)
        part->profile.traces.kept.items[i].weight = PK_MAX(whole_weight, 1);
}

static void list_gaps(struct pk_instrprof *sum, const struct pk_instr_file_info *info,
                      const char *path)
{
    const struct pk_raw_gaps *gaps = &info->gaps;
    if (!info->size || gaps->lacks_values || gaps->lacks_bitmaps || gaps->unclaimed_counters ||
        gaps->wild_records)
        *pk_vector_add(&sum->flawed_inputs) = (struct pk_flawed_input){path, !info->size, *gaps};
}

/* A profile without records mixes with any, and its flags count only if there is no other. */
static struct pk_error *check_mix(struct pk_instrprof *sum, struct pk_instrprof *part,
                                  const char *path)
{
    if (!sum->info.record_count && (part->info.record_count || !sum->info.size)) {
        sum->model_path = path;
        sum->info = part->info;
        sum->profile.flags &= PK_TEMPORAL;
    } else if (!part->info.record_count) {
        part->profile.flags &= PK_TEMPORAL;
        return NULL;
    }
    return pk_check_instr_mix(sum->model_path, sum->info.flags, path, part->info.flags);
}

static bool has_bitmaps(const struct pk_instrprof *part)
{
    for (size_t i = 0; i < part->runs.count; i++)
        if (part->runs.items[i].schema->bitmap_size)
            return true;
    for (size_t i = 0; i < part->profile.records.count; i++)
        if (pk_bitmap_size(&part->profile.records.items[i]))
            return true;
    return false;
}

static void note_version(struct pk_instrprof *sum, const struct pk_instrprof *part)
{
    struct pk_version_need need = pk_version_need_of(&part->info);
    pk_add_version_need(&sum->need, need);
    sum->has_unlabelled_input |=
        part->info.format == PK_INSTR_TEXT && !part->info.stated_need.least;
    sum->has_uniform_counters |= part->info.has_uniform_counters;
    sum->has_old_bitmaps |= need.least == PK_INDEXED_BITMAPS && has_bitmaps(part);
}

static struct pk_error *add(void *into, void *from, const char *path,
                            const struct pk_options *options)
{
    struct pk_instrprof *sum = into, *part = from;
    if (options->instrprof->supplement.samples &&
        (part->input.position || !pk_ratio_is_one(part->input.weight)))
        return pk_usage_error("--supplement-instr-with-sample takes one input, without a weight");
    while (sum->paths.count <= part->input.position)
        *pk_vector_add(&sum->paths) = NULL;
    *pk_vector_last(&sum->paths) = path;
    sum->has_fractions = part->has_fractions;
    sum->has_correlated_input |= part->info.is_correlated;
    sum->has_indexed_input |= part->info.format == PK_INSTR_INDEXED;
    sum->has_text_input |= part->info.format == PK_INSTR_TEXT;
    sum->profile.doubts_hashes = sum->has_indexed_input && sum->paths.count > 1;
    if (!sum->path_without_id && part->info.record_count &&
        !pk_names_count(&part->profile.binary_ids))
        sum->path_without_id = path;
    list_gaps(sum, &part->info, path);
    PK_TRY(check_mix(sum, part, path));
    if (part->info.record_count)
        note_version(sum, part);

    pk_instr_add_profile(&sum->profile, &part->profile, &part->input, pk_trace_limits_of(options));
    pk_schemas_add_runs(&sum->cache->schemas, &sum->profile, &part->runs, &part->input,
                        pk_keeps_file_order(options));
    if (part->census) {
        sum->census = part->census;
        part->census = NULL;
    }
    return NULL;
}

static bool divide(void *profile, uint64_t unit, struct pk_rounding *rounding)
{
    struct pk_instrprof *sum = profile;
    pk_raw_cache_drain(sum->cache, &sum->profile);
    pk_instr_settle(&sum->profile);
    pk_instr_divide(&sum->profile, unit, rounding);
    return !sum->profile.may_have_overflows;
}

static unsigned needs_met(const void *profile, const struct pk_options *options)
{
    const struct pk_instrprof *sum = profile;
    const struct pk_instrprof_options *own = options->instrprof;
    /* The input that needs a binary may be in another part of a merge in stages. */
    bool correlates = sum->has_correlated_input || options->partial_merge;
    return PK_NEEDS_CHECKSUMS | (correlates ? PK_NEEDS_CORRELATED_INPUTS : 0U) |
           (own->supplement.samples ? PK_NEEDS_SUPPLEMENT : 0U) |
           (own->correlation.source ? PK_NEEDS_CORRELATE : 0U);
}

static struct pk_error *edit(void *sum, const struct pk_names *known_names PK_UNUSED,
                             const struct pk_options *options)
{
    return pk_instrprof_edit(sum, options);
}

static bool is_empty(const void *profile)
{
    return ((const struct pk_instrprof *)profile)->profile.records.count == 0;
}

static enum pk_format choose_format(const void *profile, const char *path,
                                    const struct pk_options *options)
{
    return pk_instrprof_format(profile, path, options);
}

static struct pk_error *prepare(void *profile, const struct pk_output *output, const char *path,
                                const struct pk_options *options)
{
    pk_instrprof_prepare(profile, output, path, options);
    return NULL;
}

static struct pk_error *write_profile(void *profile, struct pk_output *output)
{
    return pk_instr_writing_run(&((struct pk_instrprof *)profile)->writing, output);
}

static struct pk_error *show(void *profile, const struct pk_showing *showing)
{
    struct pk_instrprof *instrprof = profile;
    pk_instr_show(
        &(struct pk_shown_instr_profile){&instrprof->profile, &instrprof->info,
                                         showing->options->filter ? &instrprof->whole : NULL},
        showing);
    return NULL;
}

static struct pk_error *show_like_llvm(void *profile, struct pk_output *output,
                                       const struct pk_llvm_show_options *parts,
                                       const struct pk_options *options PK_UNUSED)
{
    const struct pk_instrprof *instrprof = profile;
    if (parts->format != PK_REPORT_TEXT)
        return pk_usage_error("llvm-profdata's layout has no JSON for an instrumentation profile; "
                              "use profkit show --format=json");
    pk_instr_llvm_show(output, &instrprof->profile, &instrprof->info, instrprof->census);
    return NULL;
}

static void list_names(void *profile, struct pk_names *into)
{
    const struct pk_instrprof *part = profile;
    for (size_t run = 0; run <= part->runs.count; run++) {
        const pk_instr_records *records =
            run ? &part->runs.items[run - 1].schema->records : &part->profile.records;
        for (size_t i = 0; i < records->count; i++)
            pk_names_intern(into, pk_name_without_file(pk_instr_name(&records->items[i])));
    }
}

const struct pk_kind pk_instrprof_kind = {
    .id = PK_INSTRPROF,
    .name = "instrumentation profile",
    .way_out = "profkit merge, filter and show take it, and so does export --format=lcov",
    .ending_if_empty = ".profraw",
    .bytes_at_once = 256 << 20,
    .reads_first_alone = true,
    .sniff = sniff,
    .create = create,
    .create_sum = create_sum,
    .destroy = destroy,
    .read = read_part,
    .total = total,
    .describe_sort = describe_sort,
    .scale = scale,
    .add = add,
    .divide = divide,
    .needs_met = needs_met,
    .edit = edit,
    .is_empty = is_empty,
    .choose_format = choose_format,
    .prepare = prepare,
    .write = write_profile,
    .show = show,
    .show_like_llvm = show_like_llvm,
    .list_names = list_names,
};
