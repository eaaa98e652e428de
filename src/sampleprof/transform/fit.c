/* Keeps the records of a probe-based profile that are of the code in some builds. */
#include "base/table.h"
#include "object/symbol_names.h"
#include "sampleprof/transform/transform.h"

struct built_function {
    struct {
        uint64_t name_hash, checksum;
    } key;
};

struct fitting {
    const struct pk_names *names;
    PK_TABLE(struct built_function) functions;
};

/* A record without a checksum fits any function of its name. */
static void add_function(void *context, uint64_t name_hash, uint64_t checksum)
{
    struct fitting *fitting = context;
    struct built_function both[] = {{{name_hash, checksum}}, {{name_hash, 0}}};
    for (size_t i = 0; i < PK_COUNT(both); i++)
        if (pk_table_find(&fitting->functions, &both[i].key) == PK_NONE)
            (void)pk_table_add(&fitting->functions, both[i]);
}

static bool fits(const struct fitting *fitting, const struct pk_body *body)
{
    struct built_function wanted = {{pk_name_md5(fitting->names, body->name), body->checksum}};
    return pk_table_find(&fitting->functions, &wanted.key) != PK_NONE;
}

/* Returns the total dropped from BODY, which the records above it lose too. */
static uint64_t fit_inlinees(const struct fitting *fitting, struct pk_body *body)
{
    uint64_t dropped = 0;
    uint32_t kept = 0;
    for (size_t i = 0; i < body->inlinee_count; i++) {
        struct pk_body *inlinee = &body->inlinees[i];
        if (fits(fitting, inlinee)) {
            dropped = pk_saturating_add(dropped, fit_inlinees(fitting, inlinee));
            body->inlinees[kept++] = *inlinee;
        } else {
            dropped = pk_saturating_add(dropped, inlinee->total);
        }
    }
    body->inlinee_count = kept;
    body->total = pk_saturating_subtract(body->total, dropped);
    return dropped;
}

static void fit_function(void *fitting, struct pk_function *function, unsigned worker PK_UNUSED)
{
    fit_inlinees(fitting, &function->body);
}

static void keep_fitting(struct pk_profile *profile, struct fitting *fitting)
{
    pk_names_compute_md5(&profile->names, profile->threads);
    bool *keep = pk_alloc(profile->functions.count, sizeof *keep);
    for (size_t i = 0; i < profile->functions.count; i++)
        keep[i] = fits(fitting, &profile->functions.items[i].body);
    pk_profile_keep(profile, keep);
    free(keep);
    pk_profile_each(profile, fit_function, fitting);
    pk_profile_sort(profile);
}

struct pk_error *pk_profile_keep_fitting(struct pk_profile *profile, const pk_strings *binaries)
{
    struct fitting fitting = {.names = &profile->names};
    struct pk_error *error = NULL;
    for (size_t i = 0; i < binaries->count && !error; i++)
        error = pk_each_probe_checksum(binaries->items[i], add_function, &fitting);
    if (!error)
        keep_fitting(profile, &fitting);
    pk_table_fini(&fitting.functions);
    return error;
}
