#include "cli/llvm/cov.h"

#include "cli/llvm/cov_sources.h"
#include "cli/llvm/demangler.h"
#include "cli/llvm/stand_in.h"
#include "coverage/formats.h"
#include "instrprof/formats/lists.h"
#include "job/coverage_inputs.h"
#include "object/debug_paths.h"
#include "report/style.h"

enum format { TEXT, LCOV, HTML };

struct settings {
    bool is_report;
    const char *profile;
    bool has_empty_profile, checks_ids;
    pk_strings debug_folders, sources, equivalences, demangler;
    enum format format;
    enum pk_switch colours;
    bool shows_functions, unifies;
    struct pk_cov_export_options export;
    struct pk_cov_llvm_report_options report;
};

#define DEFAULTS                                                                                   \
    .unifies = true, .report.shows = {[PK_COV_LINES] = true,                                       \
                                      [PK_COV_FUNCTIONS] = true,                                   \
                                      [PK_COV_REGIONS] = true,                                     \
                                      [PK_COV_BRANCHES] = true}

#define ROW(name, type, field) PK_OPTION(name, type, struct settings, field)

static const struct pk_choice FORMATS[] = {
    {.word = "text", TEXT}, {.word = "lcov", LCOV}, {.word = "html", HTML}, {0}};

static const struct pk_option OPTIONS[] = {
    {ROW("instr-profile", STRING, profile), "FILE", "the profile: indexed, raw, or a folder",
     .is_path = true},
    {ROW("empty-profile", FLAG, has_empty_profile), NULL, "take every count to be 0"},
    {ROW("sources", OPERANDS, sources), NULL, "the words after this are source files or folders"},
    {ROW("path-equivalence", LIST, equivalences), "FROM,TO",
     "the sources below TO were compiled below FROM"},
    {ROW("debug-file-directory", LIST, debug_folders), "DIR",
     "find the profile's other binaries in\nDIR/.build-id", .is_path = true},
    {ROW("check-binary-ids", FLAG, checks_ids), NULL, "fail if one of them is not found"},
    {ROW("format", CHOICE, format), NULL, "for export: JSON (text, the default) or lcov",
     .choices = FORMATS},
    {ROW("summary-only", FLAG, export.is_summary_only), NULL, "export only each file's figures"},
    {ROW("skip-functions", FLAG, export.skips_functions), NULL, "export no functions"},
    {ROW("skip-expansions", FLAG, export.skips_expansions), NULL, "export no expansions in JSON"},
    {ROW("skip-branches", FLAG, export.skips_branches), NULL, "export no branches in lcov"},
    {ROW("unify-instantiations", FLAG, unifies), NULL,
     "in lcov, add up the copies of each branch\n(default: true)"},
    {ROW("show-functions", FLAG, shows_functions), NULL, "report the functions of the sources"},
    {ROW("Xdemangler", LIST, demangler), "WORD", "the command that demangles their names"},
    {ROW("show-region-summary", FLAG, report.shows[PK_COV_REGIONS]), NULL,
     "report regions (default: true)"},
    {ROW("show-branch-summary", FLAG, report.shows[PK_COV_BRANCHES]), NULL,
     "report branches (default: true)"},
    {ROW("show-instantiation-summary", FLAG, report.shows[PK_COV_INSTANTIATIONS]), NULL,
     "report instantiations"},
    {ROW("show-mcdc-summary", FLAG, report.shows[PK_COV_MCDC]), NULL, "report MC/DC conditions"},
    {ROW("use-color", SWITCH, colours), NULL, "report in colour (default: on a terminal)"},
    {0},
};

static const struct pk_option SHARED_OPTIONS[] = {
    {PK_SHARED_OPTION("object", LIST, job.binaries), "FILE", "a further binary", .is_path = true},
    {PK_IGNORE_FILENAME_OPTION},
    {PK_SHARED_OPTION("compilation-dir", STRING, job.coverage.compilation_folder), "DIR",
     "resolve relative source paths from DIR", .is_path = true},
    {PK_SHARED_OPTION("arch", LIST, job.coverage.architectures), "NAME",
     "the architecture of each binary in turn"},
    {PK_SHARED_OPTION("help-hidden", FLAG, help)},
    {PK_IGNORED_OPTION("color", FLAG)},
    {PK_IGNORED_OPTION("debuginfod", FLAG)},
    {PK_IGNORED_OPTION("dump", FLAG)},
    {PK_IGNORED_OPTION("line-coverage-gt", VALUE)},
    {PK_IGNORED_OPTION("line-coverage-lt", VALUE)},
    {PK_IGNORED_OPTION("name", VALUE)},
    {PK_IGNORED_OPTION("name-allowlist", VALUE)},
    {PK_IGNORED_OPTION("name-regex", VALUE)},
    {PK_IGNORED_OPTION("no-warn", FLAG), .letter = 'W'},
    {PK_IGNORED_OPTION("region-coverage-gt", VALUE)},
    {PK_IGNORED_OPTION("region-coverage-lt", VALUE)},
    {0},
};

struct work {
    struct pk_job *job;
    const struct settings *own;
    pk_sources profiles;
    pk_strings sources;
    struct pk_covering covering;
    struct pk_covered_build covered;
};

/* The first operand is a binary, and the others are sources. */
static struct pk_error *sort_operands(struct work *work)
{
    const struct pk_job *job = work->job;
    const struct settings *own = work->own;
    pk_strings *binaries = &work->covered.binaries;
    for (size_t i = 0; i < job->sources.count; i++)
        *pk_vector_add(i ? &work->sources : binaries) = job->sources.items[i].path;
    pk_vector_append(binaries, job->binaries.items, job->binaries.count);
    pk_vector_append(&work->sources, own->sources.items, own->sources.count);
    if (!own->profile == !own->has_empty_profile)
        return pk_usage_error("give either -instr-profile=FILE or -empty-profile");
    if (!binaries->count && !own->debug_folders.count)
        return pk_usage_error("no binary; give one, or -object=FILE");
    if (job->coverage.architectures.count && job->coverage.architectures.count != binaries->count)
        return pk_usage_error("give one -arch for each binary, or none");
    if (own->format == HTML || (own->format == LCOV && own->is_report))
        return pk_usage_error("export writes JSON or lcov, and report only text; for HTML, give "
                              "the lcov to genhtml");
    if (own->shows_functions && own->is_report && !work->sources.count)
        return pk_usage_error("-show-functions needs the source files to report");
    return NULL;
}

/* Lists the debug file of each build id in the profile that no binary has. */
static struct pk_error *find_other_binaries(struct work *work, struct pk_buffer *path)
{
    const struct pk_names *ids = &pk_covering_sum(&work->covering)->profile.binary_ids;
    struct pk_covered_build *covered = &work->covered;
    for (pk_name id = 0; id < pk_names_count(ids); id++) {
        struct pk_text wanted = pk_name_text(ids, id);
        if (pk_names_find(&covered->build.build_ids, wanted) != PK_NONE)
            continue;
        if (pk_find_by_build_id(path, wanted, &work->own->debug_folders)) {
            *pk_vector_add(&covered->binaries) =
                pk_arena_string(&covered->found_paths, path->data, path->size);
        } else if (work->own->checks_ids) {
            path->size = 0;
            pk_spell_binary_id(path, wanted);
            return pk_fail("%s: Missing binary ID: %s", work->own->profile, pk_buffer_string(path));
        }
    }
    return NULL;
}

static struct pk_error *read_inputs(struct work *work)
{
    const struct pk_job *job = work->job;
    if (work->own->profile)
        pk_sources_add(&work->profiles, work->own->profile, PK_RATIO_ONE);
    PK_TRY(pk_sources_expand_folders(&work->profiles));
    PK_TRY(pk_covering_load(&work->covering, work->own->profile ? &work->profiles : NULL,
                            &job->options));
    if (work->own->profile && !pk_covering_sum(&work->covering)->info.size)
        return pk_fail("%s: the file is empty", work->own->profile);
    PK_TRY(pk_covered_build_read(&work->covered, job));
    size_t named = work->covered.binaries.count;
    struct pk_buffer path = {0};
    struct pk_error *error = find_other_binaries(work, &path);
    pk_buffer_fini(&path);
    PK_TRY(error);
    if (work->covered.binaries.count > named)
        PK_TRY(pk_covered_build_read(&work->covered, job));
    return pk_covered_build_check(&work->covered, job->options.log);
}

static struct pk_error *report(const struct work *work, struct pk_output *output)
{
    const struct pk_coverage *coverage = &work->covering.coverage;
    struct pk_cov_llvm_report_options options = work->own->report;
    options.has_colours = pk_is_on(work->own->colours, *pk_style_for(output).reset);
    if (!work->own->shows_functions) {
        pk_cov_report_files(output, coverage, &options);
        return NULL;
    }
    struct pk_text *names = pk_alloc(coverage->functions.count, sizeof *names);
    for (size_t i = 0; i < coverage->functions.count; i++)
        names[i] = coverage->functions.items[i].function->name;
    struct pk_buffer demangled = {0};
    struct pk_error *error =
        work->own->demangler.count
            ? pk_run_demangler(&work->own->demangler, names, coverage->functions.count, &demangled)
            : NULL;
    if (!error)
        pk_cov_report_functions(output, coverage, names, &options);
    pk_buffer_fini(&demangled);
    free(names);
    return error;
}

static struct pk_error *write_result(struct work *work)
{
    const struct settings *own = work->own;
    struct pk_coverage *coverage = &work->covering.coverage;
    PK_TRY(sort_operands(work));
    PK_TRY(read_inputs(work));
    pk_covering_count(&work->covering, &work->covered, PK_COV_LLVM_RULES, &work->job->options);
    bool is_json = !own->is_report && own->format == TEXT;
    PK_TRY(pk_select_sources(
        coverage,
        &(struct pk_source_selection){&work->sources, &own->equivalences, .keeps_order = !is_json},
        work->job->options.log));
    pk_cov_summarize(coverage);
    PK_TRY(pk_ledger_judge(work->job->options.ledger));

    struct pk_output output;
    PK_TRY(pk_open_report(&output, work->job->output));
    struct pk_cov_export_options export = own->export;
    export.keeps_copies_apart = !own->unifies;
    if (!own->is_report)
        (is_json ? pk_cov_write_llvm_json : pk_cov_write_lcov)(&output, coverage, export);
    return pk_output_close(&output, own->is_report ? report(work, &output) : NULL);
}

static struct pk_error *run(struct pk_job *job, void *settings)
{
    struct work work = {job, .own = settings};
    struct pk_error *error = write_result(&work);
    pk_covering_fini(&work.covering);
    pk_covered_build_fini(&work.covered);
    pk_sources_fini(&work.profiles);
    pk_vector_fini(&work.sources);
    return error;
}

#define COMMAND                                                                                    \
    .usage = "-instr-profile=FILE [OPTION]... BINARY [-object=BINARY]... [SOURCE]...",             \
    .options = OPTIONS, .shared_options = SHARED_OPTIONS,                                          \
    .settings_size = sizeof(struct settings), .run = run

static const struct settings EXPORT_DEFAULTS = {DEFAULTS};
static const struct settings REPORT_DEFAULTS = {.is_report = true, DEFAULTS};

static const struct pk_command EXPORT = {
    .name = "export",
    .summary = "write coverage as JSON or lcov",
    .examples = "  profkit llvm-cov export -format=lcov -instr-profile=all.profdata app\n",
    .defaults = &EXPORT_DEFAULTS,
    COMMAND,
};

static const struct pk_command REPORT = {
    .name = "report",
    .summary = "print a table of coverage by source file",
    .examples = "  profkit llvm-cov report -instr-profile=all.profdata app -object=libapp.so\n",
    .defaults = &REPORT_DEFAULTS,
    COMMAND,
};

static const struct pk_refused_command REFUSED[] = {
    {"show", "for text use 'profkit show --source --binary=FILE PROFILE', for HTML give the lcov "
             "of 'export -format=lcov' to genhtml, or run LLVM's own llvm-cov"},
    {"gcov", "profkit does not read .gcda files; run LLVM's own llvm-cov, or gcov"},
    {"convert-for-testing", "run LLVM's own llvm-cov"},
    {0},
};

static void prepare(struct pk_invocation *invocation)
{
    pk_stand_in_prepare(invocation);
    invocation->job.options.allow_empty = true;
}

const struct pk_tool pk_llvm_cov_tool = {
    .name = "profkit llvm-cov",
    .summary = "take the command line of llvm-cov's export and report",
    .examples = "  profkit llvm-cov export -format=lcov -instr-profile=all.profdata app\n"
                "  profkit llvm-cov report -instr-profile=all.profdata app\n",
    .commands = (const struct pk_command *const[]){&EXPORT, &REPORT, NULL},
    .loss_rule = pk_stand_in_loss_rule,
    .stands_in_for = "llvm-cov",
    .manual = "profkit-llvm-cov",
    .prepare = prepare,
    .refused_commands = REFUSED,
};
