#include "main/tools.h"

#include <sys/auxv.h>

#include "base/links.h"
#include "cli/llvm/cov.h"
#include "cli/llvm/profdata.h"
#include "cli/llvm/profgen.h"
#include "cli/llvm/response_files.h"
#include "cli/loss_rules.h"
#include "cli/suggestion.h"

static const struct pk_tool PROFKIT = {
    .name = "profkit",
    .summary = "work with the profiles of PGO, coverage, AutoFDO, CSSPGO and BOLT",
    .examples = "  profkit merge hosts/*.afdo -o all.afdo\n"
                "  profkit filter --function='\"foo.*\"' all.afdo -o foo.afdo\n"
                "  profkit show --detail foo.afdo\n",
    .commands =
        (const struct pk_command *const[]){
            &pk_merge_command,
            &pk_filter_command,
            &pk_show_command,
            &pk_generate_command,
            &pk_diff_command,
            &pk_overlap_command,
            &pk_stale_command,
            &pk_export_command,
            &pk_bisect_command,
            NULL,
        },
    .loss_rule = pk_native_loss_rule,
};

static const struct pk_tool *const STAND_INS[] = {&pk_llvm_profdata_tool, &pk_llvm_profgen_tool,
                                                  &pk_llvm_cov_tool, NULL};

/* The stand-ins that TOOL offers as commands of its own, followed by NULL. */
static const struct pk_tool *const *stand_ins_of(const struct pk_tool *tool)
{
    static const struct pk_tool *const none[] = {NULL};
    return tool == &PROFKIT ? STAND_INS : none;
}

static void put_help(struct pk_buffer *out, const struct pk_tool *tool)
{
    pk_put_format(out, "Usage: %s COMMAND [OPTION]... FILE...\n%c%s.\n\nCommands:\n", tool->name,
                  tool->summary[0] - 'a' + 'A', tool->summary + 1);
    for (const struct pk_command *const *command = tool->commands; *command; command++)
        pk_put_format(out, "  %-15s%s\n", (*command)->name, (*command)->summary);
    for (const struct pk_tool *const *stand_in = stand_ins_of(tool); *stand_in; stand_in++)
        pk_put_format(out, "  %-15s%s\n", (*stand_in)->stands_in_for, (*stand_in)->summary);
    pk_put_format(out, "\nExamples:\n%s\nEach command has its own --help. The manual: man %s\n",
                  tool->examples, tool->manual ? tool->manual : "profkit");
}

static void put_command_list(struct pk_buffer *out, const struct pk_tool *tool)
{
    for (const struct pk_command *const *command = tool->commands; *command; command++)
        pk_put_format(out, "%s\n", (*command)->name);
    for (const struct pk_tool *const *stand_in = stand_ins_of(tool); *stand_in; stand_in++)
        pk_put_format(out, "%s\n", (*stand_in)->stands_in_for);
}

static struct pk_error *print(void (*put)(struct pk_buffer *out, const struct pk_tool *tool),
                              const struct pk_tool *tool)
{
    struct pk_output output;
    PK_TRY(pk_open_report(&output, NULL));
    put(&output.buffer, tool);
    return pk_output_close(&output, NULL);
}

static bool is_option(const char *word, const char *name)
{
    return word[0] == '-' && strcmp(word + 1 + (word[1] == '-'), name) == 0;
}

static struct pk_error *dispatch(const struct pk_tool *tool, pk_strings words, struct pk_log *log)
{
    if (tool->only_command)
        return pk_command_run(tool, tool->only_command, &words, log);
    if (words.count == 0)
        return pk_usage_error("no command; --help lists them");
    const char *name = words.items[0];
    pk_strings arguments = {words.items + 1, words.count - 1, 0};
    if (strcmp(name, "help") == 0 && arguments.count)
        return dispatch(tool, (pk_strings){(const char *[]){arguments.items[0], "--help"}, 2, 0},
                        log);
    if (is_option(name, "help") || is_option(name, "h") || strcmp(name, "help") == 0)
        return print(put_help, tool);
    if (is_option(name, "version"))
        return pk_print_version(tool, tool->release);
    if (is_option(name, "list-commands"))
        return print(put_command_list, tool);

    for (const struct pk_refused_command *refused = tool->refused_commands;
         refused && refused->name; refused++)
        if (strcmp(name, refused->name) == 0)
            return pk_fail("%s %s is not supported: %s", tool->stands_in_for, name,
                           refused->way_out);

    struct pk_suggestion suggestion = {.typed = pk_text_of(name)};
    for (const struct pk_command *const *command = tool->commands; *command; command++) {
        if (strcmp(name, (*command)->name) == 0)
            return pk_command_run(tool, *command, &arguments, log);
        pk_suggestion_consider(&suggestion, (*command)->name);
    }
    for (const struct pk_tool *const *stand_in = stand_ins_of(tool); *stand_in; stand_in++) {
        if (strcmp(name, (*stand_in)->stands_in_for) == 0)
            return dispatch(*stand_in, arguments, log);
        pk_suggestion_consider(&suggestion, (*stand_in)->stands_in_for);
    }
    if (suggestion.best)
        return pk_usage_error("unknown command '%s'; did you mean '%s'?", name, suggestion.best);
    return pk_usage_error("unknown command '%s'; --help lists them", name);
}

/* The number after the tool's name in a PROGRAM such as "llvm-profdata-19.1", or 0. */
static uint64_t release_in(struct pk_text program, const struct pk_tool *tool)
{
    const char *at = program.start + strlen(tool->stands_in_for), *end = pk_text_end(program);
    uint64_t release;
    pk_scan_literal(&at, end, "-");
    return pk_scan_decimal(&at, end, &release) ? release : 0;
}

/* The first link that is named after a tool chooses it, and the first with a release gives that. */
static void consider_link(struct pk_tool *linked, const char *path)
{
    struct pk_text name = pk_text_of(basename(path));
    for (const struct pk_tool *const *stand_in = STAND_INS; *stand_in && !linked->name; stand_in++)
        if (pk_text_starts_with(name, (*stand_in)->stands_in_for))
            *linked = **stand_in;
    if (linked->name && !linked->release && pk_text_starts_with(name, linked->stands_in_for))
        linked->release = release_in(name, linked);
}

/* The kernel knows the path that was run, even if a shell found it on the PATH. */
static void consider_chain_of_links(struct pk_tool *linked)
{
    struct pk_buffer path = {0};
    const char *start = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    pk_put_string(&path, start ? start : "");
    for (int links = 0;
         links < PK_MAX_LINKS && strcmp(basename(pk_buffer_string(&path)), PACKAGE) != 0; links++) {
        consider_link(linked, pk_buffer_string(&path));
        if (!pk_follow_link(&path))
            break;
    }
    pk_buffer_fini(&path);
}

/* A stand-in is chosen by the name of a link, or by the first argument. Sets *FIRST past either. */
static const struct pk_tool *choose_tool(int argc, char **argv, int *first, struct pk_tool *linked)
{
    *linked = (struct pk_tool){0};
    *first = 1;
    consider_link(linked, argv[0]);
    consider_chain_of_links(linked);
    if (linked->name)
        return linked;
    for (const struct pk_tool *const *stand_in = STAND_INS; argc > 1 && *stand_in; stand_in++) {
        if (strcmp(argv[1], (*stand_in)->stands_in_for) == 0) {
            *first = 2;
            return *stand_in;
        }
    }
    return &PROFKIT;
}

/* LLVM's tools expand @FILE arguments, and exit with 1 after any failure. */
int pk_run_command_line(int argc, char **argv, struct pk_log *log)
{
    int first;
    struct pk_tool linked;
    const struct pk_tool *tool = choose_tool(argc, argv, &first, &linked);
    pk_strings words = {0};
    struct pk_arena arena = {0};
    struct pk_error *error = NULL;
    for (int i = first; i < argc && !error; i++) {
        if (tool->stands_in_for)
            error = pk_expand_argument(&words, argv[i], &arena);
        else
            *pk_vector_add(&words) = argv[i];
    }
    if (!error)
        error = dispatch(tool, words, log);

    int status = error ? (int)error->status : 0;
    if (error && status != PK_PIPE_CLOSED) {
        pk_log_info(log, "%s%s", tool->stands_in_for ? "error: " : "", error->message);
        status = tool->stands_in_for ? PK_BAD_INPUT : status;
    }
    pk_error_free(error);
    pk_vector_fini(&words);
    pk_arena_fini(&arena);
    return status;
}
