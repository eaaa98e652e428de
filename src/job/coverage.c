#include "job/coverage.h"

#include "coverage/cover_set.h"
#include "coverage/formats.h"
#include "coverage/selection.h"
#include "coverage/stale.h"
#include "instrprof/transform/transform.h"
#include "job/coverage_inputs.h"

struct work {
    struct pk_job *job;
    struct pk_covering inputs;
    struct pk_covering old;   /* in a comparison, whose new side the inputs are */
    struct pk_covering unrun; /* for a cover set: every function, without counts */
    struct pk_covered_build covered;
    struct pk_buffer title;
    struct pk_output output;
    struct pk_cov_view view;
    double max_stale;
};

static struct pk_error *run(struct pk_error *(*steps)(struct work *work), struct work work)
{
    const struct pk_job *job = work.job;
    if (!pk_job_names_binaries(job))
        return pk_usage_error("coverage needs the programs that ran; name them with --binary=FILE, "
                              "or their folder with --binaries-from=DIR");
    if (!job->sources.count)
        return pk_usage_error("no profile; give raw or indexed files, or their folder");
    work.job->options.needs_met |= PK_NEEDS_COVERAGE;
    struct pk_error *error = steps(&work);
    pk_covering_fini(&work.inputs);
    pk_covering_fini(&work.old);
    pk_covering_fini(&work.unrun);
    pk_covered_build_fini(&work.covered);
    pk_buffer_fini(&work.title);
    return error;
}

static struct pk_error *load(struct pk_covering *side, pk_sources *sources,
                             const struct pk_options *options)
{
    PK_TRY(pk_covering_load(side, sources, options));
    if (!pk_covering_sum(side)->profile.records.count && !options->allow_empty)
        return pk_fail("%s: the profile is empty; --allow-empty accepts that",
                       pk_input_name(sources->items->path));
    return NULL;
}

static struct pk_error *apply_patterns(struct work *work)
{
    const struct pk_options *options = &work->job->options;
    if (options->filter)
        PK_TRY(pk_cov_build_filter(&work->covered.build, options->filter, options->threads));
    return pk_job_report_patterns(options);
}

static struct pk_error *read_build(struct work *work)
{
    PK_TRY(pk_covered_build_list(&work->covered, work->job));
    PK_TRY(pk_covered_build_read(&work->covered, work->job));
    if (!work->covered.binaries.count)
        PK_TRY(pk_ledger_judge(work->job->options.ledger));
    PK_TRY(pk_covered_build_check(&work->covered, work->job->options.log));
    return apply_patterns(work);
}

static struct pk_error *count(struct work *work, struct pk_covering *side)
{
    const struct pk_options *options = &work->job->options;
    const struct pk_instrprof *sum = pk_covering_sum(side);
    if (sum->profile.flags & PK_IR_LEVEL)
        return pk_fail("%s: has the IR counters of -fprofile-generate, and coverage needs those of "
                       "-fprofile-instr-generate -fcoverage-mapping",
                       sum->model_path);
    pk_covering_count(side, &work->covered, PK_COV_NATIVE_RULES, options);
    pk_cov_summarize(&side->coverage);
    return NULL;
}

/* The last checks. Afterwards the output is open, and is one of the OUTPUTS. */
static struct pk_error *begin_report(struct work *work, unsigned outputs, bool is_empty)
{
    struct pk_job *job = work->job;
    PK_TRY(pk_job_check_options(&work->inputs.profile, outputs, &job->options));
    PK_TRY(pk_ledger_judge(job->options.ledger));
    if (is_empty && !job->options.allow_empty)
        return pk_fail("the result is empty: %s; --allow-empty accepts that",
                       outputs == PK_TO_COVER_SET
                           ? "no input covers a line that is reported"
                           : "patterns or --ignore-filename-regex leave no function");
    PK_TRY(pk_open_report(&work->output, job->output));
    work->output.compressor.threads = job->options.threads;
    work->view = (struct pk_cov_view){&work->output, &job->report, pk_buffer_string(&work->title),
                                      job->options.filter, .log = job->options.log};
    return NULL;
}

static bool has_no_lines(const struct work *work)
{
    return !work->inputs.coverage.totals.of[PK_COV_LINES].count;
}

static struct pk_error *end_report(struct work *work)
{
    PK_TRY(pk_output_close(&work->output, NULL));
    struct pk_cov_share lines = work->inputs.coverage.totals.of[PK_COV_LINES];
    double least = work->job->coverage.min_lines, percent = pk_percent(lines.covered, lines.count);
    if (percent >= least)
        return NULL;
    return pk_error_new(
        PK_THRESHOLD_MISSED, "%s of %s lines (%.4g%%) are covered, below --min-lines=%g",
        pk_grouped(lines.covered).text, pk_grouped(lines.count).text, percent, least);
}

static struct pk_error *load_inputs(struct work *work)
{
    struct pk_job *job = work->job;
    PK_TRY(pk_job_find_inputs(job));
    pk_put_sources_title(&work->title, &job->sources);
    PK_TRY(load(&work->inputs, &job->sources, &job->options));
    pk_covered_build_want(&work->covered, job, &work->inputs);
    return NULL;
}

static struct pk_error *cover_inputs(struct work *work, unsigned outputs)
{
    PK_TRY(load_inputs(work));
    PK_TRY(read_build(work));
    PK_TRY(count(work, &work->inputs));
    return begin_report(work, outputs, has_no_lines(work));
}

static struct pk_error *export_lcov(struct work *work)
{
    PK_TRY(cover_inputs(work, PK_TO_LCOV));
    pk_cov_write_lcov(&work->output, &work->inputs.coverage, (struct pk_cov_export_options){0});
    return end_report(work);
}

static struct pk_error *show(struct work *work)
{
    struct pk_job *job = work->job;
    job->options.needs_met |= PK_NEEDS_LOCATIONS | (job->report.source ? PK_NEEDS_SOURCE_VIEW : 0U);
    PK_TRY(cover_inputs(work, job->report.detail ? PK_TO_COVERAGE | PK_TO_FUNCTION_COVERAGE
                                                 : PK_TO_COVERAGE));
    pk_cov_show(&work->view, &work->inputs.coverage);
    return end_report(work);
}

static void note_lines(void *sets, const void *part, const struct pk_input_reading *reading)
{
    pk_cov_note_lines(sets, part, reading->position, reading->worker);
}

/* A path is spelt so that a list of inputs gives it back. */
static struct pk_error *put_cover_set(struct work *work, const pk_cover_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        const char *path = work->job->sources.items[set->items[i]].path;
        if (strchr(path, '\n'))
            return pk_fail("%s: a list cannot hold a name with a line break; rename the file",
                           path);
        pk_put_format(&work->output.buffer, "%s%s\n", pk_is_one_of(*path, "# \t") ? "./" : "",
                      path);
    }
    return NULL;
}

static struct pk_error *choose_inputs(struct work *work, struct pk_cov_line_sets *sets)
{
    struct pk_options options = work->job->options;
    options.watcher = (struct pk_input_watcher){note_lines, sets};
    PK_TRY(load(&work->inputs, &work->job->sources, &options));
    PK_TRY(count(work, &work->inputs));
    pk_cover_set set = pk_cover_set_of(sets);
    struct pk_error *error = begin_report(work, PK_TO_COVER_SET, !set.count);
    if (!error && (error = put_cover_set(work, &set)))
        error = pk_output_close(&work->output, error);
    pk_vector_fini(&set);
    return error ? error : end_report(work);
}

/* The lines of each input are noted while it is summed. Only build ids take a reading before. */
static struct pk_error *export_cover_set(struct work *work)
{
    struct pk_job *job = work->job;
    PK_TRY(pk_job_find_inputs(job));
    if (pk_sources_have_pipe(&job->sources))
        return pk_usage_error("a cover set lists files, so no input can be a pipe");
    struct pk_options silent = job->options;
    silent.ledger = NULL;
    if (job->coverage.binary_folders.count) {
        PK_TRY(load(&work->inputs, &job->sources, &silent));
        pk_covered_build_want(&work->covered, job, &work->inputs);
    }
    PK_TRY(read_build(work));
    PK_TRY(pk_covering_load(&work->unrun, NULL, &silent));
    pk_covering_count(&work->unrun, &work->covered, PK_COV_EVERY_VARIANT, &silent);
    struct pk_cov_line_sets sets;
    pk_cov_line_sets_init(&sets, &work->unrun.coverage, job->sources.count);
    struct pk_error *error = choose_inputs(work, &sets);
    pk_cov_line_sets_fini(&sets);
    return error;
}

static struct pk_error *load_side(struct work *work, struct pk_covering *side, pk_sources *sources,
                                  const char *path)
{
    pk_sources_add(sources, path, PK_RATIO_ONE);
    PK_TRY(pk_sources_expand_folders(sources));
    PK_TRY(load(side, sources, &work->job->options));
    pk_covered_build_want(&work->covered, work->job, side);
    return NULL;
}

static struct pk_error *compare(struct work *work, pk_sources *old_sources, pk_sources *new_sources)
{
    const char *old = work->job->sources.items[0].path, *new = work->job->sources.items[1].path;
    PK_TRY(load_side(work, &work->old, old_sources, old));
    PK_TRY(load_side(work, &work->inputs, new_sources, new));
    PK_TRY(read_build(work));
    PK_TRY(count(work, &work->old));
    PK_TRY(count(work, &work->inputs));
    work->inputs.profile.needs_met |= work->old.profile.needs_met;
    pk_put_string(&work->title, pk_input_name(new));
    PK_TRY(begin_report(work, PK_TO_COVERAGE_CHANGES, has_no_lines(work)));
    pk_cov_show_changes(&work->view, &work->old.coverage, pk_input_name(old),
                        &work->inputs.coverage);
    return end_report(work);
}

static struct pk_error *diff(struct work *work)
{
    if (work->job->sources.count != 2)
        return pk_usage_error("two profiles or folders are needed, not %zu",
                              work->job->sources.count);
    pk_sources old = {0}, new = {0};
    struct pk_error *error = compare(work, &old, &new);
    pk_sources_fini(&old);
    pk_sources_fini(&new);
    return error;
}

static struct pk_error *stale(struct work *work)
{
    struct pk_job *job = work->job;
    struct pk_cov_build *build = &work->covered.build;
    PK_TRY(load_inputs(work));
    struct pk_instr_profile *profile = &pk_covering_sum(&work->inputs)->profile;
    PK_TRY(pk_covered_build_list(&work->covered, job));
    PK_TRY(pk_covered_build_read(&work->covered, job));
    for (size_t i = 0; i < build->unmapped.count; i++)
        PK_TRY(pk_cov_build_add_unmapped(build, build->unmapped.items[i], profile->flags));
    if (job->options.filter)
        PK_TRY(pk_instr_filter(profile, pk_instr_total(profile), job->options.filter));
    PK_TRY(apply_patterns(work));
    PK_TRY(begin_report(work, pk_report_output_id(&job->report), !build->functions.count));
    struct pk_cov_staleness staleness =
        pk_cov_show_staleness(&work->view, build, profile, work->covered.is_ignored);
    PK_TRY(pk_output_close(&work->output, NULL));
    return pk_check_max_stale(staleness.stale, staleness.total, work->max_stale);
}

struct pk_error *pk_job_wants_coverage(struct pk_job *job, unsigned accepted, bool *is_wanted)
{
    *is_wanted = false;
    if (!job->sources.count ||
        (!pk_job_names_binaries(job) && !pk_is_given(job->options.given, &job->coverage.min_lines)))
        return NULL;
    PK_TRY(pk_job_find_inputs(job));
    struct pk_options options = job->options;
    if (job->sources.count > 1 || pk_given_options_exclude(options.given, PK_SAMPLEPROF))
        options.likely_kind = PK_INSTRPROF;
    struct pk_identity identity;
    PK_TRY(pk_identify(&job->sources, accepted | PK_INSTRPROF, &options, &identity));
    *is_wanted = identity.kind->id == PK_INSTRPROF;
    return NULL;
}

struct pk_error *pk_job_export_lcov(struct pk_job *job)
{
    return run(export_lcov, (struct work){.job = job});
}

struct pk_error *pk_job_export_cover_set(struct pk_job *job)
{
    return run(export_cover_set, (struct work){.job = job});
}

struct pk_error *pk_job_show_coverage(struct pk_job *job)
{
    return run(show, (struct work){.job = job});
}

struct pk_error *pk_job_diff_coverage(struct pk_job *job)
{
    return run(diff, (struct work){.job = job});
}

struct pk_error *pk_job_stale_counters(struct pk_job *job, double max_stale)
{
    return run(stale, (struct work){job, .max_stale = max_stale});
}
