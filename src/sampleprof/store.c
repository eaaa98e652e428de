#include "sampleprof/store.h"

#include "sampleprof/edit.h"
#include "sampleprof/encoding.h"
#include "sampleprof/formats/losses.h"
#include "sampleprof/formats/size_limit.h"

struct pk_encoding pk_sampleprof_encoding(const struct pk_sampleprof *sum, const char *path,
                                          const struct pk_options *options)
{
    struct pk_encoding_hints hints = {.first_input =
                                          options->keeps_format ? &sum->info.encoding : NULL,
                                      .gcov_version = sum->gcov_version,
                                      .profile = &sum->profile};
    return pk_encoding_choose(path, &hints, options);
}

/* Before version 16, GCC cuts names at their first dot, and keeps the last of equal ones. */
static void join_dotted_names(struct pk_profile *profile, const char *file,
                              struct pk_ledger *ledger)
{
    struct pk_buffer example = {0};
    struct pk_names used = {0};
    struct pk_profile_usage usage = pk_profile_usage_of(profile);
    for (pk_name name = 0; name < pk_names_count(&profile->names); name++)
        if (usage.roles[name] & ~PK_AS_VTABLE)
            pk_names_intern_verbatim(&used, pk_name_text(&profile->names, name));
    pk_profile_usage_fini(&usage);
    size_t count = pk_profile_join_namesakes(profile, &used, PK_GCC_15_NAMING, &example);
    pk_names_fini(&used);
    if (count)
        pk_note_loss(ledger, (struct pk_loss){PK_LOSS_DOTTED_NAMES, .is_asked = true,
                                              .unit = "name", .records = count, .file = file,
                                              .example = pk_buffer_text(&example)});
    pk_buffer_fini(&example);
}

/* A shorter symbol list may compress worse, so the size is checked again after it has changed. */
static struct pk_error *fit_size_limit(struct pk_sampleprof *sum,
                                       const struct pk_write_options *writing,
                                       const struct pk_options *options)
{
    struct pk_removal removal =
        pk_removal_begin(&sum->profile, PK_LOSS_TRIMMING, "--output-size-limit");
    do
        PK_TRY(pk_profile_fit(&sum->profile, writing, options->sampleprof->size_limit));
    while (pk_prune_symbol_list(&sum->profile, &sum->mentions));
    pk_removal_end(removal, &sum->profile, options->ledger);
    return NULL;
}

static void drop_origins(struct pk_profile *profile, const struct pk_write_options *writing,
                         const char *file, struct pk_ledger *ledger)
{
    if (pk_naming_of(writing->encoding) == PK_GCC_16_NAMING ||
        (writing->encoding.format == PK_TEXT && writing->has_comments))
        return;
    size_t count = pk_profile_drop_origins(profile);
    if (count)
        pk_note_loss(ledger, (struct pk_loss){
                                 PK_LOSS_SOURCE_FILES, .is_asked = true, .unit = "function",
                                 .records = count, .file = file,
                                 .cause = "only gcov version 3 holds source files and timestamps"});
}

/* An older reader does not skip them. It misreads the whole file, in text as in extbinary. */
static struct pk_error *drop_vtables(struct pk_profile *profile, const char *file,
                                     const struct pk_options *options)
{
    enum { FIRST_RELEASE = 22 };
    uint64_t release = pk_reading_release(options);
    if (!release || release >= FIRST_RELEASE)
        return NULL;
    if (options->sampleprof->vtable_flag)
        return pk_usage_error("LLVM %" PRIu64
                              " cannot read what --extbinary-write-vtable-type-prof "
                              "writes; leave it out",
                              release);
    if (!(pk_profile_body_features(profile) & PK_HAS_VTABLES))
        return NULL;
    _Atomic uint64_t dropped = 0;
    pk_profile_apply(profile, pk_drop_vtables, (void *)&dropped);
    pk_note_loss_of(options->ledger,
                    (struct pk_loss){PK_LOSS_METADATA, .is_asked = true, .unit = "count",
                                     .records = dropped, .file = file},
                    "LLVM %" PRIu64 " cannot read vtable counts", release);
    return NULL;
}

struct pk_error *pk_sampleprof_prepare(struct pk_sampleprof *sum, const struct pk_output *output,
                                       const char *path, const struct pk_options *options)
{
    const struct pk_sampleprof_options *own = options->sampleprof;
    struct pk_write_options writing = {.encoding = pk_sampleprof_encoding(sum, path, options),
                                       .use_md5 = own->use_md5,
                                       .vtable_flag = own->vtable_flag,
                                       .has_comments = !options->omits_comments,
                                       .is_partial = options->partial_merge,
                                       .inputs_gcov_version = sum->gcov_version,
                                       .summary =
                                           options->keeps_summary ? &sum->kept_summary : NULL};
    if (options->keeps_summary && writing.encoding.format == PK_GCOV &&
        writing.encoding.gcov_version != PK_GCOV_WITH_ORIGINS)
        return pk_usage_error("--keep-summary does not work on gcov output before version 3, which "
                              "has no summary; leave it out, or write another format");
    if (options->format == PK_FORMAT_UNSET && pk_ending_of(path)->format == PK_GCOV &&
        sum->profile.flags & (PK_CONTEXTS | PK_PROBES))
        return pk_usage_error("%s: the name asks for GCC's format, which holds neither contexts "
                              "nor probes; choose another name, such as one that ends in .afdo",
                              path);
    drop_origins(&sum->profile, &writing, output->path, options->ledger);
    PK_TRY(drop_vtables(&sum->profile, output->path, options));
    pk_prune_symbol_list(&sum->profile, &sum->mentions);
    if (pk_naming_of(writing.encoding) == PK_GCC_15_NAMING)
        join_dotted_names(&sum->profile, output->path, options->ledger);
    if (own->size_limit)
        PK_TRY(fit_size_limit(sum, &writing, options));
    PK_TRY(
        pk_error_at(pk_writing_init(&sum->writing, &sum->profile, &writing), "%s", output->path));
    pk_note_format_losses(options->ledger, &sum->writing, output->path,
                          pk_text_use_of(output, path, options->format));
    return NULL;
}
