/* A subcommand is a row: its help, the shared options that it takes, its own, and what it runs. */
#ifndef PK_CLI_COMMAND_H
#define PK_CLI_COMMAND_H

#include "cli/options.h"
#include "load/load.h"
#include "report/document.h"
#include "sampleprof/edit.h"

/* Every command takes -o, -j, --verbose and --help; these groups are added on request. */
enum pk_option_group {
    PK_MERGING_OPTIONS = 1 << 0, /* weights, lists of inputs, failure mode, --recipe */
    PK_READING_OPTIONS = 1 << 1, /* --names-from, --allow-empty, FS discriminators, --sample */
    PK_PATTERN_OPTIONS = 1 << 2, /* with --demangle */
    PK_EDITING_OPTIONS = 1 << 3,
    PK_WRITING_OPTIONS = 1 << 4, /* the format of a profile */
    PK_REPORT_OPTIONS = 1 << 5,  /* --format=text|json|yaml, --topn, --detail */
};

/* The value of pk_invocation.format until an option chooses. */
#define PK_FORMAT_UNSET ((enum pk_format)(PK_GCOV + 1))

/* One run of a command: what the shared options said. */
struct pk_invocation {
    struct pk_log *log;
    bool stand_in;    /* running as llvm-profdata, with its defaults */
    pk_strings given; /* the long names of the options that were set */
    unsigned threads;
    const char *output; /* NULL for standard output */
    pk_sources sources; /* the operands, then weighted inputs, then listed ones */
    struct pk_load_options load;
    struct pk_filter_options patterns; /* compiled into edits.filter; has --demangle */
    struct pk_edits edits;

    enum pk_format format;
    struct pk_write_options write; /* but for its format and log */
    uint64_t size_limit;

    enum pk_report_format report_format;
    uint64_t topn; /* PK_UNSET if not given */
    bool detail;

    /* As typed; turned into the above before the command runs. */
    struct {
        bool help, verbose, dump_inputs;
        uint64_t threads;
        pk_strings weighted_inputs, input_lists;
        const char *recipe, *shard, *gcov_version;
    } typed;
};

struct pk_command {
    const char *name;
    const char *summary;  /* for the list of commands; lower case, no full stop */
    const char *usage;    /* what follows "profkit NAME" */
    const char *examples; /* whole lines, indented by two spaces */
    unsigned groups;

    const struct pk_option *options; /* its own, which hide shared ones of the same name; or NULL */
    const void *defaults;            /* of the struct that they fill, or NULL for zeros */
    size_t settings_size;
    /* Optional. Changes shared defaults before the command line is read. */
    void (*prepare)(struct pk_invocation *invocation);

    struct pk_error *(*run)(struct pk_invocation *invocation, void *settings);
};

extern const struct pk_command pk_merge_command, pk_filter_command, pk_show_command,
    pk_generate_command, pk_diff_command, pk_overlap_command, pk_stale_command, pk_export_command;

/* Parses ARGUMENTS, which follow the command's name, and runs it. */
PK_MUST_USE struct pk_error *pk_command_run(const struct pk_command *command,
                                            const pk_strings *arguments, bool stand_in,
                                            struct pk_log *log);

/* The shared option tables, in the order of --help. They fill a struct pk_invocation. */
void pk_bind_shared_options(struct pk_parser *parser, unsigned groups,
                            struct pk_invocation *invocation);

#endif
