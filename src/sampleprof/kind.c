#include "sampleprof/kind.h"

#include "sampleprof/dotted_names.h"
#include "sampleprof/edit.h"
#include "sampleprof/encoding.h"
#include "sampleprof/formats/size_limit.h"
#include "sampleprof/show/llvm_show.h"
#include "sampleprof/show/show.h"

/*
 * When the records since their last sum outweigh that by this much, all are added up again. So
 * memory stays bounded, and no sum costs more than the inputs since the last.
 */
enum { MAX_PACKED_BYTES = 24 << 20 };

static void *create(unsigned threads)
{
    struct pk_sampleprof *sampleprof = pk_alloc_zeroed(1, sizeof *sampleprof);
    pk_profile_init(&sampleprof->profile, threads);
    return sampleprof;
}

static void destroy(void *profile)
{
    struct pk_sampleprof *sampleprof = profile;
    pk_file_info_fini(&sampleprof->info);
    pk_profile_fini(&sampleprof->profile);
    free(sampleprof);
}

static struct pk_error *read_part(void *part, struct pk_input_reading *reading)
{
    struct pk_sampleprof *sampleprof = part;
    struct pk_profile *profile = &sampleprof->profile;
    const struct pk_sampleprof_options *own = reading->options->sampleprof;
    struct pk_read_options skipping = pk_edit_read_options(reading->options);
    skipping.packs = reading->options->takes_packed &&
                     (reading->input_count > 1 || !pk_edit_needs_trees(reading->options));
    PK_TRY(pk_profile_read(profile, reading->input, &skipping, &sampleprof->info));
    enum pk_format format = sampleprof->info.encoding.format;
    reading->has_records = sampleprof->info.has_functions;
    if (!reading->has_records && own->refuse_empty_text && format == PK_TEXT)
        return pk_fail("%s: the profile is empty", reading->input->path);

    if (own->assume_fs && format != PK_EXTBINARY)
        profile->flags |= PK_FS_DISCRIMINATORS;
    if (profile->flags & PK_FS_DISCRIMINATORS && own->fs_pass != PK_FS_PASS_LAST)
        pk_profile_mask_discriminators(profile, own->fs_pass);
    if (reading->options->checksum_policy == PK_FIRST_CHECKSUM)
        pk_profile_set_precedence(profile, (uint32_t)reading->position);
    if (reading->options->checksum_policy == PK_LAST_CHECKSUM)
        pk_profile_set_precedence(profile, (uint32_t)(reading->input_count - reading->position));
    return NULL;
}

static uint64_t total(const void *part)
{
    return pk_profile_total(&((const struct pk_sampleprof *)part)->profile);
}

static void scale(void *part, struct pk_ratio weight)
{
    pk_profile_scale(&((struct pk_sampleprof *)part)->profile, weight);
}

static struct pk_error *check_mix(struct pk_sampleprof *sum, const char *path, unsigned flags,
                                  const struct pk_options *options)
{
    if (!sum->model_path) {
        sum->model_path = path;
        sum->model_flags = flags;
    }
    unsigned differing = sum->model_flags ^ flags;
    unsigned flag = differing & PK_CONTEXTS ? PK_CONTEXTS
                    : differing & PK_PROBES ? PK_PROBES
                                            : PK_MD5;
    const char *with = flags & flag ? path : sum->model_path;
    const char *without = flags & flag ? sum->model_path : path;
    if (differing & PK_CONTEXTS)
        return pk_fail("%s has calling contexts and %s has none, so they do not mix; first convert "
                       "the former with --convert-sample-profile-layout=nest or flat",
                       with, without);
    if (differing & PK_PROBES)
        return pk_fail("%s is probe-based and %s is line-based, so they do not mix", with, without);
    if (differing & PK_MD5 && options->partial_merge)
        return pk_fail("%s has MD5 names and %s has spelt ones, which a partial merge would lose",
                       with, without);
    if (differing & PK_FS_DISCRIMINATORS && !sum->mixes_fs) {
        bool is_fs = flags & PK_FS_DISCRIMINATORS;
        sum->mixes_fs = true;
        pk_log_warning(
            options->log,
            "%s has flow-sensitive discriminators and %s has none, so one location means "
            "different code in each, and the sum is marked flow-sensitive; merge only "
            "profiles of one kind, or see --profile-isfs",
            is_fs ? path : sum->model_path, is_fs ? sum->model_path : path);
    }
    return NULL;
}

static struct pk_error *add(void *sum, void *part, const char *path,
                            const struct pk_options *options)
{
    struct pk_sampleprof *into = sum, *from = part;
    if (from->info.has_functions)
        PK_TRY(check_mix(into, path, from->profile.flags, options));
    else
        from->profile.flags &= ~(unsigned)(PK_CONTEXTS | PK_PROBES);
    if (pk_packs_size(into->profile.packs) > MAX_PACKED_BYTES + 2 * into->repacked_bytes) {
        pk_profile_repack(&into->profile);
        into->repacked_bytes = pk_packs_size(into->profile.packs);
    }
    pk_profile_merge(&into->profile, &from->profile);
    into->gcov_version = PK_MAX(into->gcov_version, from->info.encoding.gcov_version);
    if (!into->has_input) {
        into->has_input = true;
        into->info = from->info;
        from->info = (struct pk_file_info){0};
    }
    return NULL;
}

static unsigned needs_met(const void *sum, const struct pk_options *options)
{
    return pk_edit_needs_met(&((const struct pk_sampleprof *)sum)->profile, options->sampleprof);
}

static struct pk_error *edit(void *sum, const struct pk_names *known_names,
                             const struct pk_options *options)
{
    struct pk_sampleprof *sampleprof = sum;
    PK_TRY(pk_profile_reshape(&sampleprof->profile, known_names, options));
    if (options->measures_whole && options->filter)
        sampleprof->whole = pk_profile_stats_of(&sampleprof->profile);
    return pk_profile_select(&sampleprof->profile, options);
}

static bool is_empty(const void *profile)
{
    return ((const struct pk_sampleprof *)profile)->profile.functions.count == 0;
}

static bool is_saturated(const void *profile)
{
    return pk_profile_saturated(&((const struct pk_sampleprof *)profile)->profile);
}

static struct pk_encoding encoding_for(const struct pk_sampleprof *sampleprof, const char *path,
                                       const struct pk_options *options)
{
    struct pk_encoding_hints hints = {.first_input =
                                          options->keeps_format ? &sampleprof->info.encoding : NULL,
                                      .gcov_version = sampleprof->gcov_version,
                                      .profile_flags = sampleprof->profile.flags};
    return pk_encoding_choose(path, &hints, options);
}

static enum pk_format choose_format(const void *profile, const char *path,
                                    const struct pk_options *options)
{
    return encoding_for(profile, path, options).format;
}

static struct pk_error *write_profile(void *profile, struct pk_output *output, const char *path,
                                      const struct pk_options *options)
{
    struct pk_sampleprof *sampleprof = profile;
    const struct pk_sampleprof_options *own = options->sampleprof;
    struct pk_write_options writing = {.encoding = encoding_for(sampleprof, path, options),
                                       .use_md5 = own->use_md5,
                                       .lossless = options->partial_merge,
                                       .vtable_flag = own->vtable_flag,
                                       .log = options->log};
    /* Text on standard output is for looking at, and nobody expects it to hold flags. */
    if (writing.encoding.format == PK_TEXT && pk_is_standard_output(path))
        writing.log = NULL;
    if (pk_naming_of(writing.encoding) == PK_GCC_15_NAMING)
        pk_join_dotted_names(&sampleprof->profile, output->path, options->log);
    if (own->size_limit) {
        struct pk_profile_size before = pk_profile_size_of(&sampleprof->profile);
        PK_TRY(pk_profile_fit(&sampleprof->profile, &writing, own->size_limit));
        pk_report_removal(&sampleprof->profile, before, "--output-size-limit", true, options->log);
    }
    return pk_profile_write(&sampleprof->profile, output, &writing);
}

static struct pk_error *show(void *profile, const struct pk_showing *showing)
{
    struct pk_sampleprof *sampleprof = profile;
    struct pk_shown_profile shown = {&sampleprof->profile, &sampleprof->info,
                                     showing->options->filter ? &sampleprof->whole : NULL};
    return pk_show(&shown, showing, &showing->options->sampleprof->show);
}

static struct pk_error *show_like_llvm(void *profile, struct pk_output *output,
                                       const struct pk_llvm_show_options *parts,
                                       const struct pk_options *options)
{
    struct pk_sampleprof *sampleprof = profile;
    return pk_llvm_show(output, &sampleprof->profile, &sampleprof->info, parts, options);
}

static void list_names(const void *part, struct pk_names *into)
{
    const struct pk_profile *profile = &((const struct pk_sampleprof *)part)->profile;
    free(pk_names_import(into, &profile->names));
    for (pk_name symbol = 0; symbol < pk_names_count(&profile->symbols); symbol++)
        pk_names_intern(into, pk_name_text(&profile->symbols, symbol));
}

const struct pk_kind pk_sampleprof_kind = {
    .id = PK_SAMPLEPROF,
    .name = "sample profile",
    .way_out = "profkit merge, filter and show take it",
    .bytes_at_once = 40 << 20,
    .sniff = pk_profile_sniff,
    .create = create,
    .destroy = destroy,
    .read = read_part,
    .total = total,
    .scale = scale,
    .add = add,
    .needs_met = needs_met,
    .edit = edit,
    .is_empty = is_empty,
    .is_saturated = is_saturated,
    .choose_format = choose_format,
    .write = write_profile,
    .show = show,
    .show_like_llvm = show_like_llvm,
    .list_names = list_names,
};
