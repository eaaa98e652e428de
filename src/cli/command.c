#include "cli/command.h"

#include "base/parallel.h"
#include "cli/help.h"
#include "cli/loss_rules.h"
#include "cli/recipe.h"
#include "cli/release.h"
#include "job/loss_report.h"

bool pk_always_writes(const void *settings PK_UNUSED)
{
    return true;
}

/* The recipe goes first, so that the command line adds to it and wins. */
static struct pk_error *read_options(struct pk_parser *parser, const pk_strings *arguments,
                                     struct pk_invocation *invocation)
{
    /* --report is read first, so that it covers mistakes in other options. Errors recur below. */
    pk_error_free(pk_parse_arguments(parser, arguments, "report"));
    PK_TRY(pk_parse_arguments(parser, arguments, "recipe"));
    if (invocation->recipe) {
        struct pk_input input;
        PK_TRY(pk_input_open(&input, invocation->recipe));
        struct pk_error *error = pk_read_recipe(parser, &input, &invocation->weighted_inputs);
        pk_input_close(&input);
        PK_TRY(error);
    }
    return pk_parse_arguments(parser, arguments, NULL);
}

/* The operands come first, then the weighted inputs, then the listed ones. */
static struct pk_error *gather_sources(struct pk_invocation *invocation, const pk_strings *operands)
{
    pk_sources *sources = &invocation->job.sources;
    for (size_t i = 0; i < operands->count; i++)
        pk_sources_add(sources, operands->items[i], PK_RATIO_ONE);
    pk_sources_take(sources, &invocation->weighted_inputs);
    for (size_t i = 0; i < invocation->input_lists.count; i++)
        PK_TRY(pk_sources_add_list(sources, invocation->input_lists.items[i]));
    return NULL;
}

static struct pk_error *complete_job(struct pk_invocation *invocation, struct pk_parser *parser)
{
    struct pk_options *options = &invocation->job.options;
    uint64_t threads = PK_MIN(invocation->threads, (uint64_t)PK_MAX_THREADS);
    options->threads = pk_fit_threads(threads ? (unsigned)threads : pk_available_cores());
    options->log->verbose = invocation->verbose;
    options->given = &parser->given;
    options->sampleprof = &invocation->sampleprof;
    options->instrprof = &invocation->instrprof;
    invocation->job.report.demangle = invocation->patterns.demangle;
    invocation->patterns.by_source_function =
        invocation->sampleprof.show.by_function || invocation->sampleprof.show.lines;
    invocation->patterns.require_match =
        pk_is_on(invocation->require_match, options->writes_profile);
    invocation->patterns.may_keep_nothing =
        options->allow_empty && invocation->require_match == PK_BY_DEFAULT;
    options->ledger->policy.is_partial = options->partial_merge;
    if (options->writes_profile)
        PK_TRY(pk_default_release(&options->llvm_release));
    PK_TRY(pk_parse_loss_kinds(&invocation->allowed_losses, &options->ledger->policy.allowed));
    PK_TRY(pk_filter_new(&invocation->filter, &invocation->patterns));
    options->patterns = &invocation->patterns;
    options->filter = invocation->filter;
    options->needs_met |= options->filter ? PK_NEEDS_PATTERNS | PK_NEEDS_ANY_PATTERN : 0U;
    options->needs_met |= invocation->patterns.by_source_function ? PK_NEEDS_OUTER_FRAMES : 0U;
    return gather_sources(invocation, &parser->operands);
}

static bool is_spelt_out_as_inputs(const struct pk_option *option)
{
    return option->type == PK_OPTION_WEIGHTED_INPUT || strcmp(option->name, "input-files") == 0 ||
           strcmp(option->name, "recipe") == 0;
}

/* Whether the string option at INDEX is given again later, as when it overrides a recipe's. */
static bool is_overridden(const struct pk_parser *parser, size_t index)
{
    const struct pk_option *option = parser->parsed.items[index].option;
    for (size_t i = index + 1; option->type == PK_OPTION_STRING && i < parser->parsed.count; i++)
        if (parser->parsed.items[i].option == option)
            return true;
    return false;
}

/* A command line that does the same without a recipe, lists of inputs or folders. */
static struct pk_error *put_arguments(struct pk_buffer *out, const struct pk_parser *parser,
                                      struct pk_invocation *invocation)
{
    pk_sources *sources = &invocation->job.sources;
    PK_TRY(gather_sources(invocation, &parser->operands));
    PK_TRY(pk_job_find_inputs(&invocation->job));
    for (size_t i = 0; i < parser->parsed.count; i++) {
        struct pk_parsed_option parsed = parser->parsed.items[i];
        if (!is_spelt_out_as_inputs(parsed.option) && !is_overridden(parser, i) &&
            strcmp(parsed.option->name, "dump-arguments") != 0)
            pk_put_format(out, "--%s%s%s%c", parsed.option->name, parsed.value ? "=" : "",
                          parsed.value ? parsed.value : "", '\0');
    }
    for (size_t i = 0; i < sources->count; i++) {
        pk_put_string(out, "--weighted-input=");
        pk_put_weight(out, sources->items[i].weight);
        pk_put_format(out, ",%s%s%c", pk_is_blank(*sources->items[i].path) ? "./" : "",
                      sources->items[i].path, '\0');
    }
    return NULL;
}

static void put_help(struct pk_buffer *out, const struct pk_tool *tool,
                     const struct pk_command *command, const struct pk_parser *parser)
{
    pk_put_format(out, "Usage: %s %s %s\n%c%s.\n\nExamples:\n%s", tool->name, command->name,
                  command->usage, command->summary[0] - 'a' + 'A', command->summary + 1,
                  command->examples);
    pk_put_options_help(out, parser);
    if (tool->manual)
        pk_put_format(out, "\nThe manual: man %s\n", tool->manual);
    else
        pk_put_format(out, "\nThe manual: man profkit-%s\n", command->name);
}

/* Scripts search for LLVM's line, and some of them expect three numbers in it. */
struct pk_error *pk_print_version(const struct pk_tool *tool, uint64_t release)
{
    if (tool->stands_in_for)
        PK_TRY(pk_default_release(&release));
    struct pk_output output;
    PK_TRY(pk_open_report(&output, NULL));
    pk_put_string(&output.buffer, PACKAGE_STRING "\n");
    if (tool->stands_in_for)
        pk_put_format(&output.buffer, "  LLVM version %" PRIu64 ".0.0\n",
                      release ? release : PK_NEWEST_LLVM);
    return pk_output_close(&output, NULL);
}

/* For --help, --list-options and --dump-arguments. */
static struct pk_error *describe(const struct pk_tool *tool, const struct pk_command *command,
                                 struct pk_parser *parser, struct pk_invocation *invocation)
{
    struct pk_output output;
    PK_TRY(pk_open_report(&output, NULL));
    struct pk_error *error = NULL;
    if (invocation->help)
        put_help(&output.buffer, tool, command, parser);
    else if (invocation->list_options)
        pk_put_options_list(&output.buffer, parser);
    else
        error = put_arguments(&output.buffer, parser, invocation);
    return pk_output_close(&output, error);
}

static struct pk_error *open_loss_report(struct pk_output *output, const struct pk_job *job)
{
    if (pk_is_same_destination(job->loss_report, job->output) ||
        (pk_is_standard_output(job->loss_report) && pk_is_standard_output(job->output)))
        return pk_usage_error("--report and the output are the same file; give each its own");
    return pk_open_report(output, job->loss_report);
}

/* ERROR is from reading the options. If the loss report cannot be opened, the job does not run. */
static struct pk_error *run(const struct pk_command *command, struct pk_parser *parser,
                            struct pk_invocation *invocation, void *settings,
                            struct pk_error *error)
{
    struct pk_job *job = &invocation->job;
    struct pk_output report;
    struct pk_error *report_error = job->loss_report ? open_loss_report(&report, job) : NULL;
    if (report_error)
        return pk_first_error(error, report_error);
    job->options.ledger->is_reported = job->loss_report;
    job->options.reads_all_inputs |= job->options.ledger->is_reported;
    job->options.writes_profile = command->writes_profile && command->writes_profile(settings);
    if (!error)
        error = complete_job(invocation, parser);
    if (!error)
        error = command->run(job, settings);
    pk_progress_end(pk_log_progress(job->options.log));
    pk_ledger_tell(job->options.ledger);
    if (!job->loss_report)
        return error;
    pk_put_loss_report(&report, job->options.ledger, error);
    return pk_first_error(error, pk_output_close(&report, NULL));
}

struct pk_error *pk_command_run(const struct pk_tool *tool, const struct pk_command *command,
                                const pk_strings *arguments, struct pk_log *log)
{
    struct pk_invocation invocation = pk_default_invocation(log);
    struct pk_ledger ledger;
    pk_ledger_init(&ledger, (struct pk_loss_policy){.rule_of = tool->loss_rule}, log);
    invocation.job.options.ledger = &ledger;
    invocation.job.options.llvm_release = tool->release;
    if (tool->prepare)
        tool->prepare(&invocation);
    if (command->prepare)
        command->prepare(&invocation);
    void *settings = pk_alloc_zeroed(1, command->settings_size);
    if (command->defaults)
        memcpy(settings, command->defaults, command->settings_size);
    struct pk_parser parser = {.is_llvm_style = tool->stands_in_for,
                               .trailing = command->takes_command ? &invocation.job.command : NULL};
    if (command->shared_options)
        pk_parser_add_table(&parser, "Options", command->shared_options, &invocation);
    if (command->options)
        pk_parser_add_table(&parser, "Options", command->options, settings);
    pk_parser_add_groups(&parser, command->groups, &invocation);
    if (tool->options)
        pk_parser_add_table(&parser, "Options", tool->options, &invocation);

    struct pk_error *error = read_options(&parser, arguments, &invocation);
    if (tool->reinterpret)
        tool->reinterpret(&invocation, &parser.given);
    if (invocation.version && !error)
        error = pk_print_version(tool, invocation.job.options.llvm_release);
    else if (!invocation.help && !invocation.list_options && !invocation.dump_arguments)
        error = run(command, &parser, &invocation, settings, error);
    else if (!error)
        error = describe(tool, command, &parser, &invocation);
    pk_ledger_fini(&ledger);
    pk_filter_free(invocation.filter);
    pk_sources_fini(&invocation.job.sources);
    pk_vector_fini(&invocation.job.command);
    pk_parser_fini(&parser);
    free(settings);
    return error;
}
