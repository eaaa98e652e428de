/* Here a difference is a name, with all its records. */
#include "bisect/mixtures.h"
#include "instrprof/formats/write.h"
#include "names/fitting.h"

/* The records of one name, which are none on a side that lacks it. */
struct function {
    struct {
        const struct pk_instr_record *items;
        size_t count;
    } records[PK_SIDES];
    enum pk_side side; /* that a mixture takes it from */
};

struct mixer {
    struct pk_mixtures mixtures;
    struct pk_instr_mixture_side sides[PK_SIDES];
    struct pk_summary summaries[PK_SIDES][PK_RECORD_CLASSES];
    PK_VECTOR(struct function) functions; /* of both sides, in name order */
    PK_VECTOR(size_t) differences;        /* among those */
};

static bool differs(const struct function *function)
{
    if (function->records[PK_GOOD_SIDE].count != function->records[PK_BAD_SIDE].count)
        return true;
    for (size_t i = 0; i < function->records[PK_GOOD_SIDE].count; i++)
        if (!pk_instr_records_equal(&function->records[PK_GOOD_SIDE].items[i],
                                    &function->records[PK_BAD_SIDE].items[i]))
            return true;
    return false;
}

static void list_functions(struct mixer *mixer)
{
    const pk_instr_records *good = &mixer->sides[PK_GOOD_SIDE].profile->records,
                           *bad = &mixer->sides[PK_BAD_SIDE].profile->records;
    for (size_t next[PK_SIDES] = {0};
         next[PK_GOOD_SIDE] < good->count || next[PK_BAD_SIDE] < bad->count;) {
        int order = next[PK_BAD_SIDE] == bad->count ? -1
                    : next[PK_GOOD_SIDE] == good->count
                        ? 1
                        : pk_text_compare(pk_instr_name(&good->items[next[PK_GOOD_SIDE]]),
                                          pk_instr_name(&bad->items[next[PK_BAD_SIDE]]));
        struct function function = {.side = PK_GOOD_SIDE};
        for (int side = 0; side < PK_SIDES; side++) {
            const struct pk_instr_profile *profile = mixer->sides[side].profile;
            if (side == PK_GOOD_SIDE ? order > 0 : order < 0)
                continue;
            function.records[side].items = &profile->records.items[next[side]];
            function.records[side].count = pk_end_of_name(profile, next[side]) - next[side];
            next[side] += function.records[side].count;
        }
        if (differs(&function))
            *pk_vector_add(&mixer->differences) = mixer->functions.count;
        *pk_vector_add(&mixer->functions) = function;
    }
}

static size_t count_differences(const struct pk_mixtures *mixtures)
{
    return ((const struct mixer *)mixtures)->differences.count;
}

static void choose(struct pk_mixtures *mixtures, pk_difference_id id, enum pk_side side)
{
    struct mixer *mixer = (struct mixer *)mixtures;
    pk_vector_at(&mixer->functions, *pk_vector_at(&mixer->differences, id))->side = side;
}

/* What is written borrows all but its vector of records from one side. */
static struct pk_error *write_profile(struct pk_mixtures *mixtures, bool is_good_profile,
                                      struct pk_output *output)
{
    const struct mixer *mixer = (struct mixer *)mixtures;
    enum pk_side model = is_good_profile ? PK_GOOD_SIDE : PK_BAD_SIDE;
    struct pk_instr_profile mixture = *mixer->sides[model].profile;
    mixture.records = (pk_instr_records){0};
    for (size_t i = 0; i < mixer->functions.count; i++) {
        const struct function *function = &mixer->functions.items[i];
        enum pk_side side = is_good_profile ? PK_GOOD_SIDE : function->side;
        for (size_t record = 0; record < function->records[side].count; record++)
            *pk_vector_add(&mixture.records) = function->records[side].items[record];
    }
    struct pk_error *error =
        pk_instr_write(&mixture, output,
                       &(struct pk_instr_write_options){.version = mixer->sides[model].version,
                                                        .summaries = mixer->summaries[model]});
    pk_vector_fini(&mixture.records);
    return error;
}

static void put_culprits(const struct pk_mixtures *mixtures, struct pk_buffer *out, bool demangle)
{
    const struct mixer *mixer = (const struct mixer *)mixtures;
    for (size_t i = 0; i < mixer->functions.count; i++) {
        const struct function *function = &mixer->functions.items[i];
        if (function->side != PK_BAD_SIDE)
            continue;
        enum pk_side side = function->records[PK_BAD_SIDE].count ? PK_BAD_SIDE : PK_GOOD_SIDE;
        pk_fit_lone_name(out, pk_instr_name(function->records[side].items), demangle, SIZE_MAX);
        pk_put_char(out, '\n');
    }
}

static void destroy(struct pk_mixtures *mixtures)
{
    struct mixer *mixer = (struct mixer *)mixtures;
    pk_vector_fini(&mixer->functions);
    pk_vector_fini(&mixer->differences);
    free(mixer);
}

/* A compiler uses the summaries that a file stores. */
struct pk_mixtures *pk_instr_mixtures_new(const struct pk_instr_mixture_side sides[PK_SIDES])
{
    struct mixer *mixer = pk_alloc_zeroed(1, sizeof *mixer);
    mixer->mixtures = (struct pk_mixtures){.suffix = ".profdata",
                                           .count = count_differences,
                                           .choose = choose,
                                           .write = write_profile,
                                           .put_culprits = put_culprits,
                                           .destroy = destroy};
    for (int side = 0; side < PK_SIDES; side++) {
        const struct pk_instr_profile *profile = sides[side].profile;
        mixer->sides[side] = sides[side];
        pk_instr_summaries_seen(mixer->summaries[side], profile,
                                sides[side].info->has_summaries ? sides[side].info->summaries
                                                                : NULL);
        mixer->mixtures.paths[side] = sides[side].path;
        mixer->mixtures.hot_counts[side] =
            pk_summary_threshold(&mixer->summaries[side][PK_PLAIN_RECORDS], PK_HOT_CUTOFF);
    }
    list_functions(mixer);
    return &mixer->mixtures;
}
