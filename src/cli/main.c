/* Sets up the process, picks the command, and turns its error into an exit status. */
#include <locale.h>
#include <signal.h>
#include <unistd.h>

#include "base/tempfile.h"
#include "cli/response_files.h"
#include "cli/steps.h"

static const char STAND_IN[] = "llvm-profdata";

static const struct {
    const struct pk_command *command;
    bool in_llvm_profdata;
} COMMANDS[] = {
    {&pk_merge_command, true},     {&pk_filter_command, false}, {&pk_show_command, true},
    {&pk_generate_command, false}, {&pk_diff_command, false},   {&pk_overlap_command, true},
    {&pk_stale_command, false},    {&pk_export_command, false},
};

static void die_cleanly(int number)
{
    static const char message[] = "profkit: interrupted\n";
    pk_tempfile_remove_all();
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    raise(number);
}

static void handle_signals(void)
{
    /* These become write errors, which are reported and cleaned up after like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    const int fatal[] = {SIGHUP, SIGINT, SIGTERM};
    struct sigaction action = {.sa_handler = die_cleanly, .sa_flags = (int)SA_RESETHAND}, old;
    for (size_t i = 0; i < PK_COUNT(fatal); i++)
        if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(fatal[i], &action, NULL);
}

static void put_help(struct pk_buffer *out, bool stand_in)
{
    pk_put_format(out, "Usage: profkit %sCOMMAND [OPTION]... FILE...\n",
                  stand_in ? "llvm-profdata " : "");
    pk_put_string(out, "Work with the sample profiles that drive AutoFDO, CSSPGO and BOLT.\n\n"
                       "Commands:\n");
    for (size_t i = 0; i < PK_COUNT(COMMANDS); i++)
        if (!stand_in || COMMANDS[i].in_llvm_profdata)
            pk_put_format(out, "  %-15s%s\n", COMMANDS[i].command->name,
                          COMMANDS[i].command->summary);
    if (stand_in)
        pk_put_string(out, "\nExamples:\n"
                           "  profkit llvm-profdata merge --sample a.afdo b.afdo -o all.afdo\n"
                           "  profkit llvm-profdata show --sample --function=main all.afdo\n");
    else
        pk_put_format(out,
                      "  %-15stake llvm-profdata's command line\n\nExamples:\n"
                      "  profkit merge hosts/*.afdo -o all.afdo\n"
                      "  profkit filter --function='\"foo.*\"' all.afdo -o foo.afdo\n"
                      "  profkit show --detail foo.afdo\n",
                      STAND_IN);
    pk_put_string(out, "\nEach command has its own --help. The manual: man profkit\n");
}

static struct pk_error *print_about(bool version, bool stand_in)
{
    struct pk_output output;
    PK_TRY(pk_cli_open_report(&(struct pk_invocation){0}, &output));
    if (version)
        pk_put_string(&output.buffer, PACKAGE_STRING "\n");
    else
        put_help(&output.buffer, stand_in);
    return pk_output_close(&output, NULL);
}

static bool is_option(const char *word, const char *name)
{
    return word[0] == '-' && strcmp(word + 1 + (word[1] == '-'), name) == 0;
}

static struct pk_error *dispatch(pk_strings words, bool stand_in, struct pk_log *log)
{
    if (words.count == 0)
        return pk_usage_error("no command; try merge, %sshow or --help",
                              stand_in ? "" : "filter, ");
    const char *name = words.items[0];
    pk_strings arguments = {words.items + 1, words.count - 1, 0};
    if (strcmp(name, "help") == 0 && arguments.count)
        return dispatch((pk_strings){(const char *[]){arguments.items[0], "--help"}, 2, 0},
                        stand_in, log);
    if (is_option(name, "version") || is_option(name, "help") || is_option(name, "h") ||
        strcmp(name, "help") == 0)
        return print_about(is_option(name, "version"), stand_in);

    struct pk_suggestion suggestion = {.typed = pk_text_of(name)};
    for (size_t i = 0; i < PK_COUNT(COMMANDS); i++) {
        if (stand_in && !COMMANDS[i].in_llvm_profdata)
            continue;
        if (strcmp(name, COMMANDS[i].command->name) == 0)
            return pk_command_run(COMMANDS[i].command, &arguments, stand_in, log);
        pk_suggestion_consider(&suggestion, COMMANDS[i].command->name);
    }
    if (!stand_in && strcmp(name, STAND_IN) == 0)
        return dispatch(arguments, true, log);
    if (stand_in && strcmp(name, "order") == 0)
        return pk_fail("order is not supported: it needs an instrumentation profile");
    pk_suggestion_consider(&suggestion, STAND_IN);
    if (suggestion.best)
        return pk_usage_error("unknown command '%s'; did you mean '%s'?", name, suggestion.best);
    return pk_usage_error("unknown command '%s'; --help lists them", name);
}

int main(int argc, char **argv)
{
    struct pk_log log;
    pk_log_init(&log, stderr);
    setlocale(LC_CTYPE, "");
    handle_signals();

    const char *slash = strrchr(argv[0], '/');
    bool by_link = pk_text_starts_with(pk_text_of(slash ? slash + 1 : argv[0]), STAND_IN);
    bool stand_in = by_link || (argc > 1 && strcmp(argv[1], STAND_IN) == 0);
    pk_strings words = {0};
    struct pk_arena arena = {0};
    struct pk_error *error = NULL;
    for (int i = 1; i < argc && !error; i++) {
        if (stand_in)
            error = pk_expand_argument(&words, argv[i], &arena);
        else
            *pk_vector_add(&words) = argv[i];
    }
    if (!error)
        error = dispatch(words, by_link, &log);

    int status = error ? (int)error->status : 0;
    if (error && status != PK_PIPE_CLOSED) {
        pk_log_info(&log, "%s", error->message);
        status = stand_in ? PK_BAD_INPUT : status;
    }
    pk_error_free(error);
    pk_vector_fini(&words);
    pk_arena_fini(&arena);
    return status;
}
