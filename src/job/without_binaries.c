/* Takes the place of the jobs that read binaries, in a build that lacks the libraries for that. */
#include "job/generate.h"
#include "job/stale.h"

static struct pk_error *refuse(const char *command)
{
    return pk_fail("%s reads binaries, and this profkit was built without libelf, libdw and Zydis",
                   command);
}

struct pk_error *pk_job_generate(struct pk_job *job PK_UNUSED,
                                 const struct pk_generate_job_options *own PK_UNUSED)
{
    return refuse("generate");
}

struct pk_error *pk_job_stale(struct pk_job *job PK_UNUSED,
                              const struct pk_stale_options *own PK_UNUSED)
{
    return refuse("stale");
}
