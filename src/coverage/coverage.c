#include "coverage/coverage.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "base/table.h"
#include "coverage/ignored.h"

enum { EVALUATING_BATCH = 256 };

/* Of the functions that have one identity, a report takes the first of the best rank. */
enum rank {
    LEFT_OUT,
    PLACE_ONLY, /* it keeps its place in the order, which llvm-cov gives it, for the one taken */
    FIRST_RANK,
    SECOND_RANK,
};

struct identity {
    uint64_t key;
    size_t place; /* among the functions of the build */
};

/* It stands for code that is in another binary, which alone can say what ran. */
static bool is_bare(const struct pk_cov_function *function)
{
    return function->mapping.region_count == 1 && function->mapping.regions->slot == PK_COV_ZERO;
}

static enum rank rank_of(const struct pk_cov_function *function, const struct pk_cov_match *match,
                         enum pk_cov_rules rules)
{
    if (match->fit == PK_COV_FITS && is_bare(function) && match->record->counters[0])
        return LEFT_OUT;
    if (match->fit == PK_COV_OTHER_HASH || match->fit == PK_COV_FEW_COUNTERS) {
        bool is_idle = function->presence == PK_COV_COMPILED
                           ? match->is_idle_namesake
                           : !match->name_ran && !match->is_superseded;
        return is_idle && rules == PK_COV_NATIVE_RULES ? SECOND_RANK : LEFT_OUT;
    }
    return match->is_superseded               ? PLACE_ONLY
           : match->fit == PK_COV_OTHER_CLASS ? SECOND_RANK
                                              : FIRST_RANK;
}

/* By llvm-cov's rules, whatever is left out for its hash counts too. */
static void note_misfits(const struct pk_cov_counting *counting, const struct pk_cov_match *matches)
{
    const struct pk_cov_build *build = counting->build;
    struct pk_loss loss = {PK_LOSS_MISMATCH, .unit = "function"};
    for (size_t i = 0; i < build->functions.count; i++) {
        const struct pk_cov_function *function = &build->functions.items[i];
        const struct pk_cov_match *match = &matches[i];
        bool is_lost = pk_cov_has_changed(function, match) ||
                       (counting->rules == PK_COV_LLVM_RULES && match->fit > PK_COV_NO_RECORD &&
                        match->fit != PK_COV_OTHER_CLASS && !match->is_superseded);
        if (is_lost && !pk_cov_is_ignored(function, counting->is_ignored) && !loss.records++) {
            loss.file = function->binary;
            loss.example = function->name;
            loss.cause = pk_cov_describe_misfit(match->fit);
        }
    }
    loss.percent = pk_percent(loss.records, build->functions.count);
    if (loss.records)
        pk_note_loss(counting->ledger, loss);
}

/* Sets BY_PLACE to the functions that are taken, and leaves NULL between them. */
static size_t place_functions(const struct pk_cov_build *build, const struct pk_cov_match *matches,
                              enum pk_cov_rules rules, const struct pk_cov_function **by_place)
{
    PK_TABLE(struct identity) seen = {0};
    pk_vector_reserve(&seen, build->functions.count);
    pk_index_reserve(&seen.index, build->functions.count);
    size_t count = 0;
    for (enum rank pass = FIRST_RANK; pass <= SECOND_RANK; pass++) {
        for (size_t i = 0; i < build->functions.count; i++) {
            const struct pk_cov_function *function = &build->functions.items[i];
            enum rank rank = rank_of(function, &matches[i], rules);
            if (rank == LEFT_OUT || (rank == SECOND_RANK) != (pass == SECOND_RANK))
                continue;
            struct identity identity = {function->identity, i};
            identity.key += rules == PK_COV_EVERY_VARIANT ? function->hash : 0;
            uint32_t id = pk_table_find(&seen, &identity.key);
            if (id == PK_NONE)
                id = pk_table_add(&seen, identity);
            const struct pk_cov_function **taken = &by_place[pk_vector_at(&seen, id)->place];
            if (rank != PLACE_ONLY && !*taken) {
                *taken = function;
                count++;
            }
        }
    }
    pk_table_fini(&seen);
    return count;
}

static void choose_functions(struct pk_coverage *coverage, const struct pk_cov_match *matches,
                             enum pk_cov_rules rules)
{
    const struct pk_cov_build *build = coverage->build;
    const struct pk_cov_function **by_place =
        pk_alloc_zeroed(build->functions.count, sizeof *by_place);
    size_t count = place_functions(build, matches, rules, by_place);
    pk_vector_reserve(&coverage->functions, count);
    for (size_t place = 0; place < build->functions.count; place++) {
        if (!by_place[place])
            continue;
        const struct pk_cov_match *match = &matches[by_place[place] - build->functions.items];
        *pk_vector_add(&coverage->functions) = (struct pk_cov_counted){
            by_place[place], .record = match->fit == PK_COV_FITS ? match->record : NULL};
    }
    free((void *)by_place);
}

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
    struct pk_cov_matches matches = pk_cov_match(counting->build, counting->profile);
    note_misfits(counting, matches.by_function);
    choose_functions(coverage, matches.by_function, counting->rules);
    pk_cov_matches_fini(&matches);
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
