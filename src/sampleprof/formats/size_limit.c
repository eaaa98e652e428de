#include "sampleprof/formats/size_limit.h"

struct fitting {
    struct pk_profile *profile;
    const struct pk_write_options *options;
    pk_function_vector all; /* the profile's functions at first */
};

/* Sets *SIZE to the bytes that the profile takes. */
static struct pk_error *measure(const struct fitting *fitting, size_t *size)
{
    struct pk_output memory;
    pk_output_to_memory(&memory);
    struct pk_error *error = pk_profile_write(fitting->profile, &memory, fitting->options);
    *size = memory.buffer.size;
    return pk_output_close(&memory, error);
}

/* A number of functions, and by how many bytes they pass the limit. */
struct trial {
    size_t count;
    double excess;
};

/* A count between two trials, at which the excess would be 0 if it grew with the packed bytes. */
static size_t interpolate(const struct fitting *fitting, struct trial fits, struct trial fails)
{
    enum { KEY_BYTES = 32 };
    const struct pk_function *functions = fitting->all.items;
    double bytes = 0;
    for (size_t i = fits.count; i < fails.count; i++)
        bytes += (double)(KEY_BYTES + functions[i].packed_size);
    bytes *= fits.excess / (fits.excess - fails.excess);
    size_t count = fits.count;
    for (; count + 1 < fails.count && bytes > 0; count++)
        bytes -= (double)(KEY_BYTES + functions[count].packed_size);
    return PK_MAX(count, fits.count + 1);
}

/* The Illinois method: an end that stays twice counts half, so both ends close in. */
static struct pk_error *search(const struct fitting *fitting, uint64_t limit)
{
    size_t size;
    PK_TRY(measure(fitting, &size));
    if (size <= limit)
        return NULL;
    double boundary = (double)limit + 0.5;
    struct trial fits = {0, -boundary}, fails = {fitting->all.count, (double)size - boundary};
    for (const struct trial *last_moved = NULL; fits.count + 1 < fails.count;) {
        size_t count = interpolate(fitting, fits, fails);
        pk_profile_restore(fitting->profile, fitting->all.items, count);
        PK_TRY(measure(fitting, &size));
        struct trial *moved = size <= limit ? &fits : &fails,
                     *other = size <= limit ? &fails : &fits;
        *moved = (struct trial){count, (double)size - boundary};
        if (moved == last_moved)
            other->excess /= 2;
        last_moved = moved;
    }
    if (fits.count == 0)
        return pk_fail("too much profile data: the hottest function alone takes %zu bytes, and the "
                       "size limit is %" PRIu64,
                       size, limit);
    pk_profile_restore(fitting->profile, fitting->all.items, fits.count);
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
