#include "cli/llvm/profgen.h"

#include "cli/generate.h"
#include "cli/llvm/stand_in.h"

static const struct pk_generate_settings DEFAULTS = {PK_GENERATE_DEFAULTS, .own.preinlines = true,
                                                     .own.ignores_cold_options = true,
                                                     .own.drops_initializers_last = true};

#define DISASSEMBLY(name) PK_UNSUPPORTED_OPTION(name, "profkit prints no disassembly")

/* Those that profkit generate lacks. */
static const struct pk_option OPTIONS[] = {
    {PK_SHARED_OPTION("help-hidden", FLAG, help)},
    {DISASSEMBLY("disassemble-functions")},
    {DISASSEMBLY("show-canonical-fname")},
    {DISASSEMBLY("show-disassembly")},
    {DISASSEMBLY("show-disassembly-only")},
    {DISASSEMBLY("show-pseudo-probe")},
    {DISASSEMBLY("show-source-locations")},
    {PK_IGNORED_OPTION("color", FLAG)},
    {PK_IGNORED_OPTION("load-function-from-symbol", FLAG)},
    {0},
};

static void reinterpret(struct pk_invocation *invocation PK_UNUSED, pk_given_options *given)
{
    pk_stand_in_relax(given);
}

static void prepare(struct pk_invocation *invocation)
{
    pk_stand_in_prepare(invocation);
    invocation->sampleprof.merge_cold_contexts = true;
    invocation->sampleprof.nesting = PK_NESTED;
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
    .writes_profile = pk_always_writes,
    .run = pk_run_generate,
};

const struct pk_tool pk_llvm_profgen_tool = {
    .name = "profkit",
    .summary = "take llvm-profgen's command line and defaults",
    .only_command = &GENERATE,
    .loss_rule = pk_stand_in_loss_rule,
    .stands_in_for = "llvm-profgen",
    .manual = "profkit-llvm-profgen",
    .options = OPTIONS,
    .reinterpret = reinterpret,
};
