#include "job/generate_usage.h"

#include <sys/stat.h>

/* libdw finds a package by its name alone. */
static bool is_usual_package(const char *package, const char *binary)
{
    struct pk_buffer usual = {0};
    pk_put_format(&usual, "%s.dwp", binary);
    struct stat a, b;
    bool is_usual = stat(package, &a) == 0 && stat(pk_buffer_string(&usual), &b) == 0 &&
                    a.st_dev == b.st_dev && a.st_ino == b.st_ino;
    pk_buffer_fini(&usual);
    return is_usual;
}

static struct pk_error *check_llvm_profgen_usage(const struct pk_job *job,
                                                 const struct pk_generate_job_options *own)
{
    bool skips = own->generating.skips_symbolization;
    if (pk_reads_a_profile(own) &&
        (job->sources.count || skips || (own->unsymbolized_profile && own->sample_profile)))
        return pk_usage_error("--unsymbolized-profile and --llvm-sample-profile each take the "
                              "place of the recordings, and do not go with --skip-symbolization");
    if ((pk_reads_a_profile(own) || skips || own->debug_package) && own->output_folder)
        return pk_usage_error("--output-dir does not go with unsymbolized profiles, "
                              "--llvm-sample-profile or --dwp, which serve one --binary");
    if (own->data_accesses && (pk_reads_a_profile(own) || skips || own->output_folder))
        return pk_usage_error("--data-access-perftrace adds to the profile of one --binary, as "
                              "that is made from recordings");
    if (skips && job->options.filter)
        return pk_usage_error("patterns do not apply to an unsymbolized profile");
    const char *binary = own->debug_binary     ? own->debug_binary
                         : own->binaries.count ? own->binaries.items[0]
                                               : "";
    if (own->debug_package && !is_usual_package(own->debug_package, binary))
        return pk_usage_error(
            "--dwp=%s: a package is read only under the name %s.dwp; make that a link to it",
            own->debug_package, binary);
    return NULL;
}

struct pk_error *pk_check_generate_usage(const struct pk_job *job,
                                         const struct pk_generate_job_options *own)
{
    bool has_several = own->binaries.count > 1 || own->binary_folders.count;
    if (!own->binaries.count && !own->binary_folders.count)
        return pk_usage_error("name the program that was recorded with --binary=FILE");
    if (has_several && !own->output_folder)
        return pk_usage_error(
            "each binary gets a profile of its own; name a folder for them with --output-dir");
    if (own->output_folder && (job->output || !*own->output_folder))
        return pk_usage_error("--output-dir takes the name of a folder, and the place of -o");
    if (has_several && own->debug_binary)
        return pk_usage_error(
            "--debug-binary serves one --binary; --binaries-from finds the debug files of several");
    PK_TRY(check_llvm_profgen_usage(job, own));
    if (!job->sources.count && !pk_reads_a_profile(own))
        return pk_usage_error("name a recording: perf.data, or the output of perf script");
    for (size_t i = 0; i < job->sources.count; i++)
        if (job->sources.items[i].weight.denominator != 1 ||
            !job->sources.items[i].weight.numerator)
            return pk_usage_error("%s: the weight of a recording must be a whole number",
                                  job->sources.items[i].path);
    return NULL;
}
