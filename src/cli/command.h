/*
 * A command is a row: its help, the options that it takes, and the job that it runs. This folder
 * only turns a command line into the structs of a job. The work is in job/.
 */
#ifndef PK_CLI_COMMAND_H
#define PK_CLI_COMMAND_H

#include "cli/shared_options.h"

struct pk_command {
    const char *name;
    const char *summary;  /* for the list of commands; lower case, no full stop */
    const char *usage;    /* what follows the command's name */
    const char *examples; /* whole lines, indented by two spaces */
    unsigned groups;      /* of enum pk_option_group */

    /* Either table may be NULL. Their rows hide those of the groups that have the same names. */
    const struct pk_option *options;        /* that fill the command's own settings */
    const struct pk_option *shared_options; /* that fill the invocation */
    const void *defaults;                   /* of its own settings, or NULL for zeros */
    size_t settings_size;
    bool takes_command; /* the words after "--" are a command to run, and not inputs */
    /* Optional. Changes the invocation's defaults before the command line is read. */
    void (*prepare)(struct pk_invocation *invocation);
    bool (*writes_profile)(const void *settings); /* NULL if it never does */

    struct pk_error *(*run)(struct pk_job *job, void *settings);
};

bool pk_always_writes(const void *settings);

/* A command of an LLVM tool that its stand-in lacks. A list of them ends with a row of zeros. */
struct pk_refused_command {
    const char *name, *way_out;
};

/* A program with commands: profkit itself, or its stand-in for an LLVM tool. */
struct pk_tool {
    const char *name;                         /* as typed: "profkit llvm-profdata" */
    const char *summary;                      /* as for a command */
    const char *examples;                     /* whole lines, indented by two spaces */
    const struct pk_command *const *commands; /* followed by NULL */
    struct pk_loss_rule (*loss_rule)(enum pk_loss_kind kind);

    /* The rest is for a stand-in. */
    const char *stands_in_for; /* "llvm-profdata": the command, and the start of a link's name */
    const struct pk_command *only_command;             /* for a tool without commands; else NULL */
    const struct pk_refused_command *refused_commands; /* may be NULL */
    const char *manual;                                /* the one page for all its commands */
    /* Gives an invocation the tool's defaults, before the command changes any. */
    void (*prepare)(struct pk_invocation *invocation);
    const struct pk_option *options; /* that fill the invocation, unless a command has the name */
    /* Gives the options the tool's meaning, once they are read. */
    void (*reinterpret)(struct pk_invocation *invocation, pk_given_options *given);
    uint64_t release; /* of LLVM, as in a link named "llvm-profdata-19"; else 0 */
};

extern const struct pk_command pk_merge_command, pk_filter_command, pk_show_command,
    pk_generate_command, pk_diff_command, pk_overlap_command, pk_stale_command, pk_export_command,
    pk_bisect_command;

/* Prints profkit's version, and for a stand-in the RELEASE of LLVM, which is 0 for the default. */
PK_MUST_USE struct pk_error *pk_print_version(const struct pk_tool *tool, uint64_t release);

/* Parses ARGUMENTS, which follow the command's name, and runs the command. */
PK_MUST_USE struct pk_error *pk_command_run(const struct pk_tool *tool,
                                            const struct pk_command *command,
                                            const pk_strings *arguments, struct pk_log *log);

#endif
