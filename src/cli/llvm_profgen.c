#include "cli/llvm_profgen.h"

#include "cli/generate.h"

static const struct pk_generate_settings DEFAULTS = {PK_GENERATE_DEFAULTS, .own.preinlines = true,
                                                     .own.imitates_llvm = true};

static void prepare(struct pk_invocation *invocation)
{
    invocation->job.options.needs_met = PK_NEEDS_STAND_IN;
    invocation->job.options.format = PK_EXTBINARY;
    invocation->sampleprof.merge_cold_contexts = true;
    invocation->sampleprof.layout = PK_LAYOUT_NEST;
}

static const struct pk_command GENERATE = {
    .name = "llvm-profgen",
    .summary = "make a sample profile as llvm-profgen does",
    .usage = "--binary=FILE --perfdata=FILE --output=FILE [OPTION]...",
    .examples = "  profkit llvm-profgen --binary=app --perfdata=perf.data --output=app.afdo\n",
    .groups = PK_PROFILE_WRITER_OPTIONS,
    .options = pk_generate_option_table,
    .shared_options = pk_generate_edit_table,
    .defaults = &DEFAULTS,
    .settings_size = sizeof DEFAULTS,
    .prepare = prepare,
    .run = pk_run_generate,
};

const struct pk_tool pk_llvm_profgen_tool = {
    .name = "profkit",
    .summary = "take llvm-profgen's command line and defaults",
    .only_command = &GENERATE,
    .stands_in_for = "llvm-profgen",
    .manual = "profkit-llvm-profgen",
};
