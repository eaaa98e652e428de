#include "job/coverage_inputs.h"

#include "coverage/selection.h"
#include "instrprof/formats/lists.h"
#include "instrprof/kind.h"
#include "object/binary_folder.h"

#define NO_MAPPING                                                                                 \
    "%s: has no coverage mapping; build with -fprofile-instr-generate -fcoverage-mapping, or "     \
    "rustc's -C instrument-coverage, and do not strip it"

struct pk_error *pk_covering_load(struct pk_covering *covering, pk_sources *sources,
                                  const struct pk_options *options)
{
    pk_any_profile_fini(&covering->profile);
    if (!sources) {
        covering->profile = (struct pk_any_profile){&pk_instrprof_kind,
                                                    .data = pk_create_sum(&pk_instrprof_kind, 1)};
        return NULL;
    }
    struct pk_options unfiltered = pk_options_without_patterns(options);
    unfiltered.likely_kind = PK_INSTRPROF;
    return pk_job_load(&covering->profile, sources, PK_INSTRPROF, &unfiltered);
}

void pk_covering_fini(struct pk_covering *covering)
{
    pk_coverage_fini(&covering->coverage);
    pk_any_profile_fini(&covering->profile);
}

void pk_covered_build_want(struct pk_covered_build *covered, const struct pk_job *job,
                           const struct pk_covering *covering)
{
    if (!job->coverage.binary_folders.count)
        return;
    struct pk_instrprof *sum = pk_covering_sum(covering);
    free(pk_names_import(&covered->wanted_ids, &sum->profile.binary_ids));
    if (sum->path_without_id && !job->binaries.count)
        pk_note_loss_of(job->options.ledger,
                        (struct pk_loss){PK_LOSS_MISSING_BINARY,
                                         .file = job->coverage.binary_folders.items[0],
                                         .remedy = "link with -Wl,--build-id, or name the binaries "
                                                   "with --binary=FILE"},
                        "%s, which has no build id", sum->path_without_id);
}

/* Those that are found come in the order of their paths, which a new build id does not change. */
struct pk_error *pk_covered_build_list(struct pk_covered_build *covered, const struct pk_job *job)
{
    const pk_strings *folders = &job->coverage.binary_folders;
    pk_vector_append(&covered->binaries, job->binaries.items, job->binaries.count);
    struct pk_found_binaries found = {0};
    struct pk_error *error = NULL;
    for (size_t i = 0; i < folders->count && !error; i++)
        error = pk_find_binaries(&found, folders->items[i], job->options.log);
    for (pk_name id = 0; id < found.list.count; id++) {
        const char *path = found.list.items[id].mapped_path;
        if (path &&
            pk_names_find(&covered->wanted_ids, pk_name_text(&found.build_ids, id)) != PK_NONE)
            *pk_vector_add(&covered->binaries) =
                pk_arena_string(&covered->found_paths, path, strlen(path));
    }
    pk_found_binaries_fini(&found);
    return error;
}

static void note_missing_ids(struct pk_covered_build *covered, const struct pk_job *job)
{
    size_t count = 0;
    struct pk_buffer first = {0};
    for (pk_name id = 0; id < pk_names_count(&covered->wanted_ids); id++) {
        struct pk_text text = pk_name_text(&covered->wanted_ids, id);
        if (pk_names_find(&covered->build.build_ids, text) == PK_NONE && !count++)
            pk_spell_binary_id(&first, text);
    }
    if (count)
        pk_note_loss_of(job->options.ledger,
                        (struct pk_loss){PK_LOSS_MISSING_BINARY, .unit = "program",
                                         .records = count,
                                         .file = job->coverage.binary_folders.items[0]},
                        "the build id %s", pk_buffer_string(&first));
    pk_buffer_fini(&first);
}

struct pk_error *pk_covered_build_read(struct pk_covered_build *covered, const struct pk_job *job)
{
    pk_cov_build_fini(&covered->build);
    free(covered->is_ignored);
    covered->build = (struct pk_cov_build){0};
    covered->is_ignored = NULL;
    PK_TRY(pk_cov_build_read(
        &covered->build,
        &(struct pk_cov_build_options){covered->binaries, job->coverage.architectures,
                                       job->coverage.compilation_folder, job->options.threads}));
    note_missing_ids(covered, job);
    return pk_cov_find_ignored(&covered->is_ignored, &covered->build.paths,
                               &job->coverage.ignored_files);
}

struct pk_error *pk_covered_build_check(const struct pk_covered_build *covered, struct pk_log *log)
{
    const pk_strings *unmapped = &covered->build.unmapped;
    for (size_t i = 0; i < unmapped->count; i++) {
        if (!covered->build.binary_count && i + 1 == unmapped->count)
            return pk_fail(NO_MAPPING, unmapped->items[i]);
        pk_log_warning(log, NO_MAPPING, unmapped->items[i]);
    }
    return covered->build.binary_count ? NULL : pk_fail("no binary of the profiles was found");
}

void pk_covered_build_fini(struct pk_covered_build *covered)
{
    pk_vector_fini(&covered->binaries);
    pk_names_fini(&covered->wanted_ids);
    pk_cov_build_fini(&covered->build);
    free(covered->is_ignored);
    pk_arena_fini(&covered->found_paths);
}

void pk_covering_count(struct pk_covering *covering, const struct pk_covered_build *covered,
                       enum pk_cov_rules rules, const struct pk_options *options)
{
    const struct pk_instrprof *sum = pk_covering_sum(covering);
    if (pk_mixes_bitmaps(sum))
        pk_note_loss(
            options->ledger,
            (struct pk_loss){PK_LOSS_BITMAPS, .file = sum->model_path,
                             .cause = "the MC/DC bitmaps of LLVM 18 do not mix with later ones",
                             .remedy = "report the profiles of LLVM 18 on their own"});
    pk_coverage_init(&covering->coverage,
                     &(struct pk_cov_counting){&covered->build, &sum->profile, sum->has_old_bitmaps,
                                               rules, covered->is_ignored, options->ledger,
                                               options->threads});
}
