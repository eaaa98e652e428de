#include "job/export.h"

#include "cli/command.h"

#define ROW(name, type, field) PK_OPTION(name, type, struct pk_export_options, field)

static const struct pk_choice FORMATS[] = {{.word = "folded", PK_EXPORT_COLLAPSED},
                                           {.word = "pprof", PK_EXPORT_PPROF},
                                           {.word = "html", PK_EXPORT_HTML},
                                           {.word = "call-graph", PK_EXPORT_CALL_GRAPH},
                                           {.word = "symbol-order", PK_EXPORT_SYMBOL_ORDER},
                                           {.word = "lcov", PK_EXPORT_LCOV},
                                           {.word = "cover-set", PK_EXPORT_COVER_SET},
                                           {0}};

static const struct pk_option OPTIONS[] = {
    {ROW("format", CHOICE, format), NULL,
     "the format (default: as the output's name\nsuggests, or else folded, or lcov for coverage)",
     .choices = FORMATS},
    {ROW("base", STRING, base), "FILE", "show the change from this older profile", .is_path = true},
    {ROW("debug-binary", STRING, debug_binary), "FILE", "the separate debug file of --binary",
     .is_path = true,
     .applies_to = {.outputs = PK_TO_PPROF | PK_TO_LINKER, .needs = PK_NEEDS_BINARY}},
    {0},
};

static const struct pk_option SHARED_OPTIONS[] = {
    {PK_BINARY_OPTION("the program, for its coverage, the symbols that\nlld knows, or the files "
                      "and lines of pprof"),
     .applies_to.outputs = PK_TO_PPROF | PK_TO_LINKER | PK_TO_LCOV | PK_TO_COVER_SET},
    {PK_MIN_LINES_OPTION},
    {PK_IGNORE_SUFFIXES_OPTION, .applies_to.needs = PK_NEEDS_BASE},
    {0},
};

static struct pk_error *run(struct pk_job *job, void *settings)
{
    return pk_job_export(job, settings);
}

const struct pk_command pk_export_command = {
    .name = "export",
    .summary = "write a profile as a flame graph, pprof data or lcov",
    .usage = "[OPTION]... PROFILE...",
    .examples = "  profkit export app.afdo -o app.html\n"
                "  profkit export --base=old.afdo new.afdo -o change.html\n"
                "  profkit export --format=pprof app.afdo -o app.pb.gz\n"
                "  profkit export --format=folded --demangle app.afdo\n"
                "  profkit export --format=symbol-order --binary=app app.afdo -o order.txt\n"
                "  profkit export --format=lcov --binary=app runs/ -o app.info\n",
    .groups = PK_READING_OPTIONS | PK_PATTERN_OPTIONS | PK_LOSS_OPTIONS | PK_INSTRPROF_OPTIONS |
              PK_COVERAGE_OPTIONS,
    .options = OPTIONS,
    .shared_options = SHARED_OPTIONS,
    .settings_size = sizeof(struct pk_export_options),
    .run = run,
};
