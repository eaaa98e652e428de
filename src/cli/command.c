#include "cli/command.h"

#include "base/parallel.h"
#include "cli/recipe.h"
#include "cli/steps.h"

static struct pk_invocation default_invocation(bool stand_in, struct pk_log *log)
{
    return (struct pk_invocation){
        .log = log,
        .stand_in = stand_in,
        .load = {.allow_empty = stand_in,
                 .refuse_empty_text = stand_in,
                 .fs_pass = PK_FS_PASS_LAST},
        .patterns.dialect = stand_in ? PK_LLVM_MERGE_PATTERNS : PK_PROFKIT_PATTERNS,
        .edits = {.checksum_policy = stand_in ? PK_FIRST_CHECKSUM : PK_HEAVIEST_CHECKSUM,
                  .cold_depth = 1,
                  .cold_count = PK_UNSET,
                  .cold_cutoff = PK_COLD_CUTOFF,
                  .layout = PK_LAYOUT_UNCHANGED,
                  .drop_folded = PK_UNSET,
                  .keep_hottest = PK_UNSET},
        .format = stand_in ? PK_EXTBINARY : PK_FORMAT_UNSET,
        .topn = PK_UNSET,
    };
}

/* The recipe goes first, so that the command line adds to it and wins. */
static struct pk_error *read_options(struct pk_parser *parser, const pk_strings *arguments,
                                     struct pk_invocation *invocation)
{
    PK_TRY(pk_parse_arguments(parser, arguments, "recipe"));
    if (invocation->typed.recipe) {
        struct pk_input input;
        PK_TRY(pk_input_open(&input, invocation->typed.recipe));
        struct pk_error *error = pk_read_recipe(parser, &input);
        pk_input_close(&input);
        PK_TRY(error);
    }
    return pk_parse_arguments(parser, arguments, NULL);
}

static struct pk_error *interpret_shard(const char *text, struct pk_shard *shard)
{
    const char *slash = strchr(text, '/');
    if (slash && pk_text_to_u64(pk_text_between(text, slash), &shard->number) &&
        pk_text_to_u64(pk_text_of(slash + 1), &shard->count) && shard->number >= 1 &&
        shard->number <= shard->count)
        return NULL;
    return pk_usage_error("--shard takes K/N, with K from 1 to N, not '%s'", text);
}

static struct pk_error *interpret_gcov_version(const char *text, uint32_t *version)
{
    if (strcmp(text, "llvm") == 0 || strcmp(text, "0x3430372a") == 0)
        *version = PK_GCOV_LLVM;
    else if (text[0] >= '1' && text[0] <= '3' && !text[1])
        *version = (uint32_t)(text[0] - '0');
    else
        return pk_usage_error("--gcov-version takes 1, 2, 3 or llvm, not '%s'", text);
    return NULL;
}

static struct pk_error *interpret_options(struct pk_invocation *invocation)
{
    struct pk_edits *edits = &invocation->edits;
    uint64_t threads = PK_MIN(invocation->typed.threads, (uint64_t)PK_MAX_THREADS);
    invocation->threads = threads ? (unsigned)threads : pk_available_cores();
    if (invocation->log)
        invocation->log->verbose = invocation->typed.verbose;
    invocation->write.lossless = invocation->load.partial_merge;
    if (invocation->load.partial_merge)
        edits->checksum_policy = PK_REFUSE_ANY_MIX;
    invocation->load.checksum_policy = edits->checksum_policy;
    if (edits->cold_depth == 0)
        return pk_usage_error("--sample-frame-depth-for-cold-context takes 1 or more");
    if (edits->cold_cutoff > PK_COLD_CUTOFF)
        return pk_usage_error("--profile-summary-cutoff-cold takes millionths, up to 999999");
    if (edits->drop_folded < 2)
        return pk_usage_error("--drop-folded takes 2 or more");
    if (invocation->typed.shard)
        PK_TRY(interpret_shard(invocation->typed.shard, &edits->shard));
    if (invocation->typed.gcov_version)
        PK_TRY(interpret_gcov_version(invocation->typed.gcov_version,
                                      &invocation->write.encoding.gcov_version));
    return pk_filter_new(&edits->filter, &invocation->patterns);
}

static struct pk_error *gather_sources(struct pk_invocation *invocation, const pk_strings *operands)
{
    pk_sources *sources = &invocation->sources;
    const pk_strings *weighted = &invocation->typed.weighted_inputs;
    const pk_strings *lists = &invocation->typed.input_lists;
    for (size_t i = 0; i < operands->count; i++)
        pk_sources_add(sources, operands->items[i], PK_RATIO_ONE);
    for (size_t i = 0; i < weighted->count; i++)
        PK_TRY(pk_sources_add_weighted(sources, weighted->items[i], !invocation->stand_in));
    for (size_t i = 0; i < lists->count; i++)
        PK_TRY(pk_sources_add_list(sources, lists->items[i], !invocation->stand_in));
    return NULL;
}

static struct pk_error *print_help(const struct pk_command *command, const struct pk_parser *parser,
                                   bool stand_in)
{
    struct pk_output output;
    PK_TRY(pk_cli_open_report(&(struct pk_invocation){0}, &output));
    struct pk_buffer *out = &output.buffer;
    pk_put_format(out, "Usage: profkit %s%s %s\n%c%s.\n", stand_in ? "llvm-profdata " : "",
                  command->name, command->usage, command->summary[0] - 'a' + 'A',
                  command->summary + 1);
    if (stand_in)
        pk_put_string(out, "\nThe defaults and --function are llvm-profdata's.\n");
    else
        pk_put_format(out, "\nExamples:\n%s", command->examples);
    pk_put_options_help(out, parser);
    pk_put_format(out, "\nThe manual: man profkit-%s\n",
                  stand_in ? "llvm-profdata" : command->name);
    return pk_output_close(&output, NULL);
}

static struct pk_error *run(const struct pk_command *command, struct pk_parser *parser,
                            const pk_strings *arguments, struct pk_invocation *invocation,
                            void *settings)
{
    PK_TRY(read_options(parser, arguments, invocation));
    invocation->given = parser->given;
    if (invocation->typed.help)
        return print_help(command, parser, invocation->stand_in);
    PK_TRY(interpret_options(invocation));
    PK_TRY(gather_sources(invocation, &parser->operands));
    return command->run(invocation, settings);
}

struct pk_error *pk_command_run(const struct pk_command *command, const pk_strings *arguments,
                                bool stand_in, struct pk_log *log)
{
    struct pk_invocation invocation = default_invocation(stand_in, log);
    if (command->prepare)
        command->prepare(&invocation);
    void *settings = pk_alloc_zeroed(1, command->settings_size);
    if (command->defaults)
        memcpy(settings, command->defaults, command->settings_size);
    struct pk_parser parser = {.single_dash = stand_in};
    if (command->options)
        *pk_vector_add(&parser.tables) =
            (struct pk_bound_options){"Options", command->options, settings};
    pk_bind_shared_options(&parser, command->groups, &invocation);

    struct pk_error *error = run(command, &parser, arguments, &invocation, settings);
    pk_progress_end(pk_log_progress(log));
    if (invocation.edits.filter)
        pk_filter_report(invocation.edits.filter, log);
    pk_filter_free(invocation.edits.filter);
    pk_sources_fini(&invocation.sources);
    pk_parser_fini(&parser);
    free(settings);
    return error;
}
