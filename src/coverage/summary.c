#include "coverage/summary.h"

#include "base/parallel.h"
#include "base/sort.h"

static void tally(struct pk_cov_share *share, uint64_t count, bool is_covered)
{
    share->count += count;
    share->covered += is_covered ? count : 0;
}

static void tally_regions(struct pk_cov_summary *summary, const struct pk_cov_counted *counted)
{
    const struct pk_cov_mapping *mapping = &counted->function->mapping;
    for (size_t i = 0; i < mapping->region_count; i++) {
        const struct pk_cov_region *region = &mapping->regions[i];
        bool ran = pk_cov_count(counted, region->slot);
        tally(&summary->of[PK_COV_REGIONS], region->kind == PK_COV_CODE, ran);
        if (!pk_cov_is_branch(region) ||
            mapping->parts[region->file_id].root_id != mapping->main_id)
            continue;
        tally(&summary->of[PK_COV_BRANCHES], region->slot != PK_COV_ZERO, ran);
        tally(&summary->of[PK_COV_BRANCHES], region->false_slot != PK_COV_ZERO,
              pk_cov_count(counted, region->false_slot));
    }
}

static void tally_conditions(struct pk_cov_share *share, const struct pk_cov_mapping *mapping,
                             struct pk_cov_bitmap bitmap, struct pk_cov_vectors *vectors)
{
    for (size_t i = 0; i < mapping->decision_count; i++) {
        const struct pk_cov_decision *decision = &mapping->decisions[i];
        if (mapping->regions[decision->region].file_id != mapping->main_id)
            continue;
        pk_cov_find_vectors(vectors, decision, bitmap);
        for (size_t index = 0; index < decision->condition_count; index++) {
            const struct pk_cov_region *region =
                &mapping->regions[decision->conditions[index].region];
            tally(share, region->slot != PK_COV_ZERO && region->false_slot != PK_COV_ZERO,
                  vectors->is_covered.items[index]);
        }
    }
}

static void summarize_function(const struct pk_coverage *coverage, struct pk_cov_use definition,
                               struct pk_cov_worker *worker)
{
    struct pk_cov_counted *counted = &coverage->functions.items[definition.function];
    struct pk_cov_summary summary = {0};
    tally(&summary.of[PK_COV_FUNCTIONS], 1, pk_cov_calls(counted));
    tally(&summary.of[PK_COV_INSTANTIATIONS], 1, pk_cov_calls(counted));
    tally_regions(&summary, counted);
    tally_conditions(&summary.of[PK_COV_MCDC], &counted->function->mapping,
                     pk_cov_bitmap_of(coverage, counted), &worker->vectors);
    pk_cov_lay_out_uses(&worker->layout, coverage, &definition, 1);
    for (struct pk_cov_lines lines = pk_cov_lines_of(&worker->layout); pk_cov_next_lines(&lines);)
        tally(&summary.of[PK_COV_LINES], lines.last - lines.first + 1, lines.count);
    counted->summary = summary;
}

static pk_cov_place start_of(const struct pk_cov_mapping *mapping)
{
    PK_COV_EACH_REGION (region, mapping, &mapping->parts[mapping->main_id])
        if (pk_cov_is_text(region))
            return region->start;
    return 0;
}

static void join_copy(struct pk_cov_summary *best, const struct pk_cov_summary *copy)
{
    for (int measure = 0; measure < PK_COV_MEASURES; measure++) {
        struct pk_cov_share *share = &best->of[measure], other = copy->of[measure];
        if (measure == PK_COV_INSTANTIATIONS)
            tally(share, other.count, other.covered);
        else
            *share = (struct pk_cov_share){PK_MAX(share->count, other.count),
                                           PK_MAX(share->covered, other.covered)};
    }
}

static void summarize_file(void *context, size_t index, unsigned worker)
{
    const struct pk_coverage *coverage = context;
    struct pk_cov_file *file = &coverage->files.items[index];
    PK_VECTOR(struct pk_sort_key) starts = {0};
    for (const struct pk_cov_use *use = file->uses; use < file->uses + file->use_count; use++) {
        if (!pk_cov_is_definition(coverage, *use))
            continue;
        summarize_function(coverage, *use, &coverage->workers[worker]);
        *pk_vector_add(&starts) = (struct pk_sort_key){start_of(pk_cov_mapping_of(coverage, *use)),
                                                       .index = use->function};
    }
    pk_sort_keys(starts.items, starts.count);
    struct pk_cov_summary sum = {0}, best = {0};
    for (size_t i = 0; i < starts.count; i++) {
        join_copy(&best, &coverage->functions.items[starts.items[i].index].summary);
        if (i + 1 == starts.count || starts.items[i + 1].major != starts.items[i].major) {
            pk_cov_add_summary(&sum, &best);
            best = (struct pk_cov_summary){0};
        }
    }
    file->summary = sum;
    pk_vector_fini(&starts);
}

void pk_cov_summarize(struct pk_coverage *coverage)
{
    pk_parallel_each(coverage->threads, coverage->files.count, summarize_file, coverage);
    for (size_t i = 0; i < coverage->files.count; i++)
        pk_cov_add_summary(&coverage->totals, &coverage->files.items[i].summary);
}
