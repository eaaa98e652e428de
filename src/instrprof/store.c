#include "instrprof/store.h"

#include "instrprof/formats/indexed.h"
#include "instrprof/transform/transform.h"

/* The names of call targets and traced functions that have no record. Only text spells those. */
static size_t count_lone_names(const struct pk_instr_profile *profile)
{
    if (!profile->spare_names.count)
        return 0;
    struct pk_name_directory directory = pk_name_directory_of(profile);
    size_t count = 0;
    for (size_t i = 0; i < profile->spare_names.count; i++)
        count += !pk_directory_record(&directory, profile->spare_names.items[i].key);
    pk_name_directory_fini(&directory);
    return count;
}

/* Whether the indexed format would lose something that text carries to a later merge. */
static bool needs_text_for_later(const struct pk_instrprof *sum)
{
    const struct pk_instr_profile *profile = &sum->profile;
    return !profile->vtable_names.count && sum->need.least < PK_INDEXED_UNIFORMITY &&
           ((sum->need.likely < PK_INDEXED_BINARY_IDS && pk_names_count(&profile->binary_ids)) ||
            sum->need.least != sum->need.likely || count_lone_names(profile));
}

/* --binary and --extbinary ask for the indexed format, as in llvm-profdata. */
enum pk_format pk_instrprof_format(const struct pk_instrprof *sum, const char *path,
                                   const struct pk_options *options)
{
    if (options->format != PK_FORMAT_UNSET)
        return options->format == PK_TEXT ? PK_TEXT : PK_INDEXED;
    if (options->instrprof->indexed_version || options->instrprof->writes_previous_version)
        return PK_INDEXED;
    bool was_text =
        options->keeps_format && !options->keeps_summary && sum->info.format == PK_INSTR_TEXT;
    bool is_for_later = options->partial_merge &&
                        !(path && pk_path_has_ending(path, ".profdata")) &&
                        needs_text_for_later(sum);
    return was_text || is_for_later || pk_ending_of(path)->format == PK_TEXT ? PK_TEXT : PK_INDEXED;
}

static bool misreads_old_bitmaps(const struct pk_instrprof *sum, uint32_t version)
{
    return sum->has_old_bitmaps && version > PK_INDEXED_BITMAPS;
}

/* The release's own version, unless that changes what the counts mean and an older one does not. */
static uint32_t version_for_release(const struct pk_instrprof *sum, uint64_t release)
{
    uint32_t version = pk_version_of_llvm(release);
    while (version > sum->need.likely && (pk_changes_hashes(&sum->profile, sum->need, version) ||
                                          misreads_old_bitmaps(sum, version)))
        version--;
    return version;
}

static uint32_t choose_version(const struct pk_instrprof *sum, const struct pk_options *options)
{
    const struct pk_instrprof_options *own = options->instrprof;
    if (own->indexed_version)
        return (uint32_t)own->indexed_version;
    uint64_t release = pk_reading_release(options);
    uint32_t version = release ? version_for_release(sum, release) : sum->need.likely;
    return own->writes_previous_version ? PK_MIN(version, (uint32_t)PK_INDEXED_BITMAPS) : version;
}

/* When in doubt the higher version is written, since an older compiler then fails with an error. */
static void note_guess(const struct pk_instrprof *sum, const char *file,
                       const struct pk_options *options)
{
    const struct pk_instrprof_options *own = options->instrprof;
    if (sum->need.least == sum->need.likely || own->indexed_version ||
        own->writes_previous_version || pk_reading_release(options))
        return;
    pk_note_loss_of(options->ledger, (struct pk_loss){PK_LOSS_VERSION_GUESS, .file = file},
                    "version %" PRIu32 " is written, which LLVM before %d refuses",
                    sum->need.likely, sum->need.likely == PK_INDEXED_SHORT_HASHES ? 22 : 12);
}

/* Text may be of any compiler, so its guessed version is not held against a chosen one. */
static void note_other_meanings(const struct pk_instrprof *sum, const char *file,
                                struct pk_ledger *ledger)
{
    const struct pk_instr_writing *writing = &sum->writing;
    uint32_t version = writing->options.version;
    bool is_known = !sum->has_unlabelled_input;
    if (is_known && pk_changes_hashes(&sum->profile, sum->need, version))
        pk_note_loss_of(ledger,
                        (struct pk_loss){PK_LOSS_FRONT_END_HASHES,
                                         .records = sum->profile.records.count, .file = file},
                        "this front-end profile is of version %" PRIu32 "; under version %" PRIu32,
                        sum->need.likely, version);
    bool misreads_new_bitmaps =
        is_known && version == PK_INDEXED_BITMAPS && sum->need.least > version;
    if (!writing->with_bitmaps || !(misreads_new_bitmaps || misreads_old_bitmaps(sum, version)))
        return;
    pk_note_loss_of(
        ledger,
        (struct pk_loss){
            PK_LOSS_BITMAPS, .records = writing->with_bitmaps, .file = file,
            .remedy = pk_mixes_bitmaps(sum) ? "merge the profiles of LLVM 18 on their own" : NULL},
        "llvm-cov reads the MC/DC bitmaps of LLVM %s wrongly under version %" PRIu32,
        misreads_new_bitmaps ? "19 and later" : "18", version);
}

/* To a compiler, a function without a record is neither hot nor cold, much like a warm one. */
static void translate_pseudo_counts(struct pk_instr_profile *profile, uint32_t version,
                                    const char *file, const struct pk_options *options)
{
    bool is_ir = profile->flags & PK_IR_LEVEL;
    if (options->partial_merge || (is_ir && version >= PK_INDEXED_PSEUDO_COUNTS))
        return;
    size_t count = pk_instr_drop_pseudo_counts(profile, is_ir);
    if (count)
        pk_note_loss(options->ledger,
                     (struct pk_loss){PK_LOSS_PSEUDO_COUNTS, .is_asked = is_ir, .records = count,
                                      .file = file,
                                      .cause = is_ir ? "LLVM before 16" : "clang's front end"});
}

/* A compiler that needs an older version has no use for its traces and vtables. */
static void note_indexed_losses(const struct pk_instrprof *sum, const char *file,
                                const struct pk_options *options)
{
    const struct pk_instr_writing *writing = &sum->writing;
    const struct pk_instr_profile *profile = &sum->profile;
    uint32_t version = writing->options.version;
    const struct {
        uint32_t since;
        const char *what;
        struct pk_loss loss;
    } parts[] = {
        {PK_INDEXED_BINARY_IDS,
         "the binary ids",
         {PK_LOSS_BINARY_IDS, .is_expected = version == sum->need.likely, .unit = "id",
          .records = pk_names_count(&profile->binary_ids)}},
        {PK_INDEXED_TRACES,
         "the temporal traces",
         {PK_LOSS_TRACES, .is_asked = true, .unit = "trace",
          .records = profile->traces.kept.count}},
        {PK_INDEXED_BITMAPS,
         "the MC/DC bitmaps",
         {PK_LOSS_BITMAPS, .records = writing->with_bitmaps}},
        {PK_INDEXED_VTABLES,
         "the vtable counts",
         {PK_LOSS_METADATA, .is_asked = true, .records = writing->with_vtables}},
        {PK_INDEXED_UNIFORMITY,
         "the uniformity of a GPU's counters",
         {PK_LOSS_METADATA, .is_asked = true, .records = writing->with_uniformity}},
    };
    for (size_t i = 0; i < PK_COUNT(parts); i++) {
        struct pk_loss loss = parts[i].loss;
        loss.file = file;
        if (loss.records && version < parts[i].since)
            pk_note_loss_of(options->ledger, loss, "indexed version %" PRIu32 " cannot hold %s",
                            version, parts[i].what);
    }
    note_other_meanings(sum, file, options->ledger);
    note_guess(sum, file, options);
    size_t lone_names = count_lone_names(profile);
    if (lone_names)
        pk_note_loss(
            options->ledger,
            (struct pk_loss){PK_LOSS_SPELLINGS, .is_expected = true, .unit = "name",
                             .records = lone_names, .file = file,
                             .cause = "the indexed format spells only the names of records"});
    if (options->partial_merge && version != sum->need.likely)
        pk_note_loss(options->ledger,
                     (struct pk_loss){PK_LOSS_VERSION, .is_expected = true, .file = file});
    if (sum->has_uniform_counters && version >= PK_INDEXED_UNIFORMITY)
        pk_note_loss(options->ledger,
                     (struct pk_loss){
                         PK_LOSS_METADATA, .is_expected = true, .records = writing->with_uniformity,
                         .file = file,
                         .cause = "the indexed format keeps only one bit of each uniform counter"});
}

static void note_text_losses(const struct pk_instrprof *sum, const struct pk_output *output,
                             enum pk_text_use use, struct pk_ledger *ledger)
{
    const struct pk_instr_writing *writing = &sum->writing;
    const struct pk_instr_profile *profile = &sum->profile;
    bool has_comments = writing->options.has_comments,
         is_for_later = has_comments && writing->options.need.least;
    struct pk_loss loss = {PK_LOSS_FLAGS,
                           .is_asked = use != PK_TEXT_BY_DEFAULT,
                           .is_expected = use == PK_TEXT_IN_PASSING,
                           .unit = "flag",
                           .records = 1,
                           .file = output->path,
                           .remedy = PK_NAME_THE_OUTPUT};
    if (profile->flags & PK_ENTRIES_ONLY && !is_for_later &&
        !(has_comments && use == PK_TEXT_IN_PASSING))
        pk_note_loss_of(ledger, loss, "the text format %s the flag for function entry coverage",
                        has_comments ? "does not give LLVM" : "cannot hold");
    loss.kind = PK_LOSS_METADATA;
    loss.is_expected = output->is_terminal;
    loss.unit = "value";
    if ((loss.records = writing->nameless))
        pk_note_loss_of(ledger, loss,
                        "the text format cannot hold the hashes of call targets, vtables and "
                        "traced functions that have no name");
    loss.unit = NULL;
    if ((loss.records = writing->with_uniformity))
        pk_note_loss_of(ledger, loss,
                        "the text format cannot hold the uniformity of a GPU's counters");
    size_t ids = is_for_later ? 0 : pk_names_count(&profile->binary_ids);
    if (ids)
        pk_note_loss(ledger,
                     (struct pk_loss){PK_LOSS_BINARY_IDS, .is_expected = use != PK_TEXT_ON_REQUEST,
                                      .unit = "id", .records = ids, .file = output->path,
                                      .cause = "the text format cannot hold the binary ids"});
}

void pk_instrprof_prepare(struct pk_instrprof *sum, const struct pk_output *output,
                          const char *path, const struct pk_options *options)
{
    bool is_text = pk_instrprof_format(sum, path, options) == PK_TEXT;
    uint32_t version = is_text ? 0 : choose_version(sum, options);
    /* No run leaves a pseudo count, so a sum of raw profiles need not be searched for any. */
    if (version &&
        (sum->has_indexed_input || sum->has_text_input || options->instrprof->supplement.samples))
        translate_pseudo_counts(&sum->profile, version, output->path, options);
    struct pk_instr_writing *writing = &sum->writing;
    pk_instr_writing_init(
        writing, &sum->profile,
        &(struct pk_instr_write_options){
            .version = version,
            .has_comments = !options->omits_comments,
            .need = options->partial_merge ? sum->need : (struct pk_version_need){0},
            .summaries = options->keeps_summary ? sum->kept_summaries : NULL,
            .uses_llvm_summary = options->instrprof->uses_llvm_summary});
    if (writing->cut_values)
        pk_note_loss_of(
            options->ledger,
            (struct pk_loss){PK_LOSS_RARE_VALUES, .unit = "value", .records = writing->cut_values},
            "%s site%s", pk_grouped(writing->cut_sites).text, pk_plural(writing->cut_sites));
    if (is_text)
        note_text_losses(sum, output, pk_text_use_of(output, path, options->format),
                         options->ledger);
    else
        note_indexed_losses(sum, output->path, options);
}
