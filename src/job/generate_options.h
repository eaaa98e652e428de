/* The options of "profkit generate". profkit-generate(1) describes each. */
#ifndef PK_JOB_GENERATE_OPTIONS_H
#define PK_JOB_GENERATE_OPTIONS_H

#include "generate/options.h"
#include "perf/options.h"
#include "sampleprof/preinline/options.h"

struct pk_generate_job_options {
    pk_strings binaries, binary_folders;
    const char *debug_binary, *debug_package, *output_folder;
    bool is_kernel;
    struct pk_recording_options reading;   /* the job adds the binaries, the threads and the sink */
    struct pk_generate_options generating; /* the job adds whose names the profile has */

    /* Either takes the place of the recordings. */
    const char *unsymbolized_profile, *sample_profile;
    const char *data_accesses; /* the text of "perf report -D" */

    /* What becomes of a sample profile. A count or a cutoff is PK_UNSET unless it was given. */
    bool recounts_totals, preinlines, marks_all_preinlined, shows_density;
    bool ignores_cold_options;    /* for contexts, so that only the hot count and cutoff decide */
    bool drops_initializers_last; /* as with the pre-inliner, even without that */
    struct pk_preinline_options preinlining;
    uint64_t hot_count, hot_cutoff, density_cutoff;
    double density_threshold;
};

static inline bool pk_reads_a_profile(const struct pk_generate_job_options *options)
{
    return options->unsymbolized_profile || options->sample_profile;
}

#endif
