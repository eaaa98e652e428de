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

static bool fits(const struct fitting *fitting, pk_name name, uint64_t checksum)
{
    struct built_function wanted = {{pk_name_md5(fitting->names, name), checksum}};
    return pk_table_find(&fitting->functions, &wanted.key) != PK_NONE;
}

static bool is_misfit(void *fitting, struct pk_body *inlinee, struct pk_body *end PK_UNUSED)
{
    return !fits(fitting, inlinee->name, inlinee->checksum);
}

static void drop_misfits(void *fitting, struct pk_visit *visit)
{
    pk_body_drop_inlinees(pk_edited_body(visit), PK_LOWER_TOTALS, is_misfit, fitting);
}

static void keep_fitting(struct pk_profile *profile, struct fitting *fitting)
{
    pk_names_compute_md5(&profile->names, profile->threads);
    const struct pk_function *functions = profile->functions.items;
    bool *keep = pk_alloc(profile->functions.count, sizeof *keep);
    for (size_t i = 0; i < profile->functions.count; i++)
        keep[i] = fits(fitting, functions[i].name, functions[i].checksum);
    pk_profile_keep(profile, keep);
    free(keep);
    pk_profile_apply(profile, drop_misfits, fitting);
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
