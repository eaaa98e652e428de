/* What "profkit generate" shares with the stand-in for llvm-profgen. */
#ifndef PK_CLI_GENERATE_H
#define PK_CLI_GENERATE_H

#include "cli/command.h"
#include "job/generate_options.h"

struct pk_generate_settings {
    struct pk_generate_job_options own;
    pk_sources recordings; /* named by llvm-profgen's options */
    enum pk_format format; /* overrides --text and the like, wherever they stand */
};

/* The start of an initializer. */
#define PK_GENERATE_DEFAULTS                                                                       \
    .own.generating = {.contexts = {.max_depth = PK_UNLIMITED,                                     \
                                    .max_stack_depth = PK_UNLIMITED,                               \
                                    .max_cycle = PK_UNLIMITED,                                     \
                                    .max_hidden_calls = PK_UNLIMITED,                              \
                                    .infer_missing_frames = true},                                 \
                       .uses_offsets = true},                                                      \
    .own.preinlining = PK_PREINLINE_DEFAULTS, .own.hot_count = PK_UNSET,                           \
    .own.hot_cutoff = PK_UNSET, .own.density_threshold = 50, .own.density_cutoff = PK_HOT_CUTOFF,  \
    .format = PK_FORMAT_UNSET

extern const struct pk_option pk_generate_option_table[], pk_generate_edit_table[];

PK_MUST_USE struct pk_error *pk_run_generate(struct pk_job *job, void *context);

#endif
