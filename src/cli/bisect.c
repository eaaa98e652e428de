#include "job/bisect.h"

#include "cli/command.h"

#define ROW(name, type, field) PK_OPTION(name, type, struct pk_bisect_options, field)

static const struct pk_option OPTIONS[] = {
    {ROW("inlinees", FLAG, inlinees), NULL, "narrow each culprit to the inlinees at fault",
     PK_FOR_SAMPLEPROF},
    {ROW("state", STRING, state), "FILE", "keep the verdicts in FILE, so that a search\ncan resume",
     .is_path = true},
    {0},
};

static const struct pk_option SHARED_OPTIONS[] = {
    {PK_SHARED_OPTION("demangle", FLAG, patterns.demangle), NULL, "print the culprits demangled"},
    {0},
};

static struct pk_error *run(struct pk_job *job, void *settings)
{
    return pk_job_bisect(job, settings);
}

const struct pk_command pk_bisect_command = {
    .name = "bisect",
    .summary = "find the functions whose profile makes a build slow or wrong",
    .usage = "[OPTION]... GOOD BAD -- COMMAND...",
    .examples =
        "  profkit bisect good.afdo bad.afdo -- ./build-and-test.sh {}\n"
        "  profkit bisect --inlinees --state=state good.afdo bad.afdo -- make check PGO={}\n",
    .groups = PK_READING_OPTIONS | PK_INSTRPROF_OPTIONS,
    .options = OPTIONS,
    .shared_options = SHARED_OPTIONS,
    .settings_size = sizeof(struct pk_bisect_options),
    .takes_command = true,
    .run = run,
};
