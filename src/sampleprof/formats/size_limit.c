#include "sampleprof/formats/size_limit.h"

struct fitting {
    struct pk_profile *profile;
    const struct pk_write_options *options;
    pk_function_vector all; /* the profile's functions at first */
};

/* Leaves the profile with its hottest COUNT functions, which may be more than it has now. */
static void keep_hottest(const struct fitting *fitting, size_t count)
{
    pk_profile_truncate(fitting->profile, 0);
    pk_vector_append(&fitting->profile->functions, fitting->all.items, count);
}

/* Sets *SIZE to the bytes that the profile takes. */
static struct pk_error *measure(const struct fitting *fitting, size_t *size)
{
    struct pk_output memory;
    pk_output_to_memory(&memory);
    struct pk_error *error = pk_profile_write(fitting->profile, &memory, fitting->options);
    *size = memory.buffer.size;
    return pk_output_close(&memory, error);
}

static struct pk_error *search(const struct fitting *fitting, uint64_t limit)
{
    size_t most = 0, too_many = fitting->all.count, size;
    PK_TRY(measure(fitting, &size));
    if (size <= limit)
        return NULL;
    size_t least_excess = size;
    while (most + 1 < too_many) {
        size_t middle = (most + too_many) / 2;
        keep_hottest(fitting, middle);
        PK_TRY(measure(fitting, &size));
        if (size <= limit) {
            most = middle;
        } else {
            too_many = middle;
            least_excess = size;
        }
    }
    if (most == 0)
        return pk_fail("too much profile data: the hottest function alone takes %zu bytes, and the "
                       "size limit is %" PRIu64,
                       least_excess, limit);
    keep_hottest(fitting, most);
    return NULL;
}

struct pk_error *pk_profile_fit(struct pk_profile *profile, const struct pk_write_options *options,
                                uint64_t limit)
{
    struct fitting fitting = {profile, options, {0}};
    pk_vector_append(&fitting.all, profile->functions.items, profile->functions.count);
    struct pk_error *error = search(&fitting, limit);
    pk_vector_fini(&fitting.all);
    return error;
}
