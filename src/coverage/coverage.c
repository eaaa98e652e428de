#include "coverage/coverage.h"

#include "base/parallel.h"
#include "base/sort.h"

enum { EVALUATING_BATCH = 256 };

static void evaluate(void *context, size_t first, size_t end, unsigned number)
{
    const struct pk_coverage *coverage = context;
    struct pk_cov_worker *worker = &coverage->workers[number];
    for (size_t i = first; i < end; i++) {
        struct pk_cov_counted *counted = &coverage->functions.items[i];
        if (!counted->record || !pk_counter_max(counted->record))
            continue;
        const struct pk_cov_mapping *mapping = &counted->function->mapping;
        size_t slots = pk_cov_slot_count(mapping);
        pk_vector_reserve(&worker->values, slots);
        pk_cov_value *values = memset(worker->values.items, 0, slots * sizeof *values);
        pk_cov_evaluate(mapping, counted->record->counters, values);
        uint64_t *counts = pk_arena_alloc(&worker->arena, slots * sizeof *counts);
        for (size_t slot = 0; slot < slots; slot++)
            counts[slot] = pk_cov_count_of(values[slot]);
        counted->counts = counts;
    }
}

PK_ORDER(by_path, struct pk_cov_file, pk_text_compare(a->path, b->path));

static void list_files(struct pk_coverage *coverage, const bool *is_ignored)
{
    const struct pk_names *paths = &coverage->build->paths;
    size_t *next = pk_alloc_zeroed(pk_names_count(paths), sizeof *next), use_count = 0;
    for (size_t i = 0; i < coverage->functions.count; i++) {
        const struct pk_cov_mapping *mapping = &coverage->functions.items[i].function->mapping;
        for (size_t id = 0; id < mapping->part_count; id++)
            next[mapping->parts[id].path]++;
        use_count += mapping->part_count;
    }
    coverage->uses = pk_alloc(use_count, sizeof *coverage->uses);
    size_t start = 0;
    for (pk_name path = 0; path < pk_names_count(paths); path++) {
        size_t count = next[path];
        if (count && !is_ignored[path])
            *pk_vector_add(&coverage->files) = (struct pk_cov_file){
                pk_name_text(paths, path), path, (uint32_t)count, .uses = coverage->uses + start};
        next[path] = start;
        start += count;
    }
    for (uint32_t i = 0; i < coverage->functions.count; i++) {
        const struct pk_cov_mapping *mapping = &coverage->functions.items[i].function->mapping;
        for (uint32_t id = 0; id < mapping->part_count; id++)
            coverage->uses[next[mapping->parts[id].path]++] = (struct pk_cov_use){i, id};
    }
    free(next);
    pk_sort(coverage->files.items, coverage->files.count, sizeof *coverage->files.items, by_path);
}

void pk_coverage_init(struct pk_coverage *coverage, const struct pk_cov_counting *counting)
{
    *coverage = (struct pk_coverage){
        counting->build, .has_old_bitmaps = counting->has_old_bitmaps, .threads = counting->threads,
        .workers = pk_alloc_zeroed(counting->threads, sizeof *coverage->workers)};
    pk_cov_choices choices = pk_cov_choose(counting);
    pk_vector_reserve(&coverage->functions, choices.count);
    for (size_t i = 0; i < choices.count; i++)
        *pk_vector_add(&coverage->functions) =
            (struct pk_cov_counted){choices.items[i].function, .record = choices.items[i].record};
    pk_vector_fini(&choices);
    pk_parallel_ranges(coverage->threads, coverage->functions.count, EVALUATING_BATCH, evaluate,
                       coverage);
    list_files(coverage, counting->is_ignored);
}

void pk_coverage_fini(struct pk_coverage *coverage)
{
    for (unsigned i = 0; i < coverage->threads; i++) {
        struct pk_cov_worker *worker = &coverage->workers[i];
        pk_cov_layout_fini(&worker->layout);
        pk_cov_vectors_fini(&worker->vectors);
        pk_vector_fini(&worker->values);
        pk_arena_fini(&worker->arena);
    }
    free(coverage->workers);
    free(coverage->uses);
    pk_vector_fini(&coverage->functions);
    pk_vector_fini(&coverage->files);
}

void pk_cov_lay_out_uses(struct pk_cov_layout *layout, const struct pk_coverage *coverage,
                         const struct pk_cov_use *uses, size_t count)
{
    layout->spans.count = 0;
    for (const struct pk_cov_use *use = uses; use < uses + count; use++) {
        const struct pk_cov_counted *counted = pk_cov_counted_of(coverage, *use);
        const struct pk_cov_mapping *mapping = &counted->function->mapping;
        PK_COV_EACH_REGION (region, mapping, &mapping->parts[use->file_id]) {
            struct pk_cov_span span = {region->start, region->end,
                                       pk_cov_count(counted, region->slot), region->kind};
            if (pk_cov_is_text(region) && count > 1)
                pk_cov_add_span(layout, span);
            else if (pk_cov_is_text(region))
                *pk_vector_add(&layout->spans) = span;
        }
    }
    pk_cov_lay_out(layout);
}

struct pk_text pk_cov_common_folder(const struct pk_coverage *coverage)
{
    struct pk_text common = coverage->files.count ? coverage->files.items->path : pk_text_of("");
    for (size_t i = 1; i < coverage->files.count; i++)
        while (!pk_text_has_prefix(coverage->files.items[i].path, common))
            common.length--;
    common.length -= pk_base_name(common).length;
    return common;
}
