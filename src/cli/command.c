#include "cli/command.h"

#include "base/parallel.h"
#include "cli/help.h"
#include "cli/recipe.h"

/* The recipe goes first, so that the command line adds to it and wins. */
static struct pk_error *read_options(struct pk_parser *parser, const pk_strings *arguments,
                                     struct pk_invocation *invocation)
{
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
    PK_TRY(pk_filter_new(&invocation->filter, &invocation->patterns));
    options->patterns = &invocation->patterns;
    options->filter = invocation->filter;
    options->needs_met |= options->filter ? PK_NEEDS_PATTERNS | PK_NEEDS_ANY_PATTERN : 0U;
    return gather_sources(invocation, &parser->operands);
}

static bool is_spelt_out_as_inputs(const struct pk_option *option)
{
    return option->type == PK_OPTION_WEIGHTED_INPUT || strcmp(option->name, "input-files") == 0 ||
           strcmp(option->name, "recipe") == 0;
}

/* A command line that does the same without a recipe, lists of inputs or folders. */
static struct pk_error *put_arguments(struct pk_buffer *out, const struct pk_parser *parser,
                                      struct pk_invocation *invocation)
{
    pk_sources *sources = &invocation->job.sources;
    PK_TRY(gather_sources(invocation, &parser->operands));
    PK_TRY(pk_sources_expand_folders(sources));
    for (size_t i = 0; i < parser->parsed.count; i++) {
        struct pk_parsed_option parsed = parser->parsed.items[i];
        if (!is_spelt_out_as_inputs(parsed.option) &&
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

static struct pk_error *run(const struct pk_tool *tool, const struct pk_command *command,
                            struct pk_parser *parser, struct pk_invocation *invocation,
                            void *settings)
{
    if (!invocation->help && !invocation->list_options && !invocation->dump_arguments) {
        PK_TRY(complete_job(invocation, parser));
        return command->run(&invocation->job, settings);
    }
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

struct pk_error *pk_command_run(const struct pk_tool *tool, const struct pk_command *command,
                                const pk_strings *arguments, struct pk_log *log)
{
    struct pk_invocation invocation = pk_default_invocation(log);
    if (tool->prepare)
        tool->prepare(&invocation, tool->release);
    if (command->prepare)
        command->prepare(&invocation);
    void *settings = pk_alloc_zeroed(1, command->settings_size);
    if (command->defaults)
        memcpy(settings, command->defaults, command->settings_size);
    struct pk_parser parser = {.single_dash = tool->stands_in_for,
                               .trailing = command->takes_command ? &invocation.job.command : NULL};
    if (command->shared_options)
        pk_parser_add_table(&parser, "Options", command->shared_options, &invocation);
    if (command->options)
        pk_parser_add_table(&parser, "Options", command->options, settings);
    pk_parser_add_groups(&parser, command->groups, &invocation);

    struct pk_error *error = read_options(&parser, arguments, &invocation);
    if (!error)
        error = run(tool, command, &parser, &invocation, settings);
    pk_progress_end(pk_log_progress(log));
    pk_filter_free(invocation.filter);
    pk_sources_fini(&invocation.job.sources);
    pk_vector_fini(&invocation.job.command);
    pk_parser_fini(&parser);
    free(settings);
    return error;
}
