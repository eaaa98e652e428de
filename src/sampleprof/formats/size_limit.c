#include "sampleprof/formats/size_limit.h"

/* Sets *SIZE to the bytes that the hottest COUNT functions take, and leaves the profile whole. */
static struct pk_error *measure(struct pk_profile *profile, size_t count,
                                const struct pk_write_options *options, size_t *size)
{
    struct pk_output memory;
    pk_output_to_memory(&memory);
    size_t all = profile->functions.count;
    profile->functions.count = count;
    struct pk_error *error = pk_profile_write(profile, &memory, options);
    profile->functions.count = all;
    *size = memory.buffer.size;
    return pk_output_close(&memory, error);
}

struct pk_error *pk_profile_fit(struct pk_profile *profile, const struct pk_write_options *options,
                                uint64_t limit)
{
    pk_profile_unpack(profile);
    size_t fitting = 0, too_many = profile->functions.count, size;
    PK_TRY(measure(profile, too_many, options, &size));
    if (size <= limit)
        return NULL;
    size_t least_excess = size;
    while (fitting + 1 < too_many) {
        size_t middle = (fitting + too_many) / 2;
        PK_TRY(measure(profile, middle, options, &size));
        *(size <= limit ? &fitting : &too_many) = middle;
        least_excess = size <= limit ? least_excess : size;
    }
    if (fitting == 0)
        return pk_fail("too much profile data: the hottest function alone takes %zu bytes, and the "
                       "size limit is %" PRIu64,
                       least_excess, limit);
    pk_profile_truncate(profile, fitting);
    return NULL;
}
