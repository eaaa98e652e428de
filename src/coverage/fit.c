#include "coverage/fit.h"

#include "base/table.h"
#include "instrprof/model/directory.h"

struct unused_name {
    uint64_t key; /* the hash */
    bool is_compiled;
};

static struct pk_cov_match match_of(const struct pk_cov_function *function,
                                    const struct pk_name_directory *directory)
{
    const struct pk_instr_profile *profile = directory->profile;
    const struct pk_instr_record *first = pk_directory_record(directory, function->name_hash);
    if (!first)
        return (struct pk_cov_match){.fit = PK_COV_NO_RECORD};
    struct pk_cov_match match = {first, .fit = PK_COV_OTHER_CLASS};
    const struct pk_instr_record *records = profile->records.items,
                                 *end =
                                     records + pk_end_of_name(profile, (size_t)(first - records));
    for (const struct pk_instr_record *record = first; record < end; record++) {
        if (record->hash == function->hash)
            return record->counter_count >= function->mapping.counter_count || pk_is_pseudo(record)
                       ? (struct pk_cov_match){record, .fit = PK_COV_FITS}
                       : (struct pk_cov_match){first, .fit = PK_COV_FEW_COUNTERS};
        if (!((record->hash ^ function->hash) & PK_CS_HASH_BIT))
            match.fit = PK_COV_OTHER_HASH;
    }
    return match;
}

static void look_at_namesakes(struct pk_cov_match *match, const struct pk_instr_profile *profile,
                              const bool *is_taken)
{
    size_t first = (size_t)(match->record - profile->records.items);
    match->name_ran = pk_name_ran(profile, first);
    match->is_idle_namesake = true;
    for (size_t i = first, end = pk_end_of_name(profile, first); i < end; i++)
        match->is_idle_namesake &= is_taken[i];
}

static void find_superseded(const struct pk_cov_build *build, struct pk_cov_match *matches)
{
    const struct pk_cov_function *functions = build->functions.items;
    PK_TABLE(struct unused_name) names = {0};
    for (size_t i = 0; i < build->functions.count; i++)
        if (functions[i].presence != PK_COV_COMPILED &&
            pk_table_find(&names, &functions[i].name_hash) == PK_NONE)
            (void)pk_table_add(&names, ((struct unused_name){functions[i].name_hash, false}));
    for (size_t i = 0; i < build->functions.count; i++) {
        uint32_t id = pk_table_find(&names, &functions[i].name_hash);
        if (id != PK_NONE && functions[i].presence == PK_COV_COMPILED)
            pk_vector_at(&names, id)->is_compiled = true;
    }
    for (size_t i = 0; i < build->functions.count; i++)
        if (functions[i].presence != PK_COV_COMPILED)
            matches[i].is_superseded =
                pk_vector_at(&names, pk_table_find(&names, &functions[i].name_hash))->is_compiled;
    pk_table_fini(&names);
}

struct pk_cov_matches pk_cov_match(const struct pk_cov_build *build,
                                   const struct pk_instr_profile *profile)
{
    struct pk_cov_match *matches = pk_alloc(build->functions.count, sizeof *matches);
    bool *is_taken = pk_alloc_zeroed(profile->records.count, sizeof *is_taken);
    struct pk_name_directory directory = pk_whole_name_directory_of(profile);
    for (size_t i = 0; i < build->functions.count; i++) {
        matches[i] = match_of(&build->functions.items[i], &directory);
        if (matches[i].fit == PK_COV_FITS)
            is_taken[matches[i].record - profile->records.items] = true;
    }
    pk_name_directory_fini(&directory);
    for (size_t i = 0; i < build->functions.count; i++)
        if (matches[i].fit > PK_COV_NO_RECORD)
            look_at_namesakes(&matches[i], profile, is_taken);
    find_superseded(build, matches);
    return (struct pk_cov_matches){matches, is_taken};
}

void pk_cov_matches_fini(struct pk_cov_matches *matches)
{
    free(matches->by_function);
    free(matches->is_taken);
}
