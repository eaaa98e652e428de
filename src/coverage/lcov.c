/*
 * A tracefile of lcov has these for each source file:
 *
 *     SF:path
 *     FN:line,name      FNDA:calls,name      FNF:functions  FNH:covered
 *     DA:line,count
 *     BRDA:line,pair,side,count              BRF:sides      BRH:covered
 *                                            LF:lines       LH:covered
 *     end_of_record
 */
#include "base/escape.h"
#include "base/saturate.h"
#include "base/sort.h"
#include "coverage/branches.h"
#include "coverage/formats.h"

enum { MAX_ROW_BYTES = 16 + 4 * PK_MAX_DECIMAL };

/*
 * A branch is listed at its own place, and again at the use of any macro that it is in. There the
 * branches of one macro become a single pair.
 */
struct pair {
    pk_cov_place start;
    const struct pk_cov_mapping *mapping;
    uint32_t file_id; /* that it lies in, if it is listed at a use */
    uint32_t depth;   /* of that part; else 0 */
    uint64_t counts[2];
};

struct worker {
    PK_VECTOR(struct pair) pairs;
    pk_cov_regions branches;
    PK_CACHE_LINE_GAP;
};

struct writer {
    const struct pk_coverage *coverage;
    struct pk_cov_export_options options;
    struct worker *workers;
};

/* The format has no escapes, so a line break must not start a row of its own. */
static void end_row_with(struct pk_buffer *out, struct pk_text text)
{
    if (memchr(text.start, '\n', text.length))
        pk_put_printable(out, text);
    else
        pk_put_text(out, text);
    pk_put_char(out, '\n');
}

PK_INLINE char *encode_field(char *at, const char *before, uint64_t number)
{
    return pk_encode_decimal(mempcpy(at, before, strlen(before)), number);
}

PK_INLINE void put_field(struct pk_buffer *out, const char *before, uint64_t number, char after)
{
    char *at = encode_field(pk_buffer_reserve(out, MAX_ROW_BYTES), before, number);
    *at = after;
    pk_buffer_commit(out, at + 1);
}

static void put_functions(struct pk_buffer *out, const struct pk_coverage *coverage,
                          const struct pk_cov_file *file, bool with_calls)
{
    for (const struct pk_cov_use *use = file->uses; use < file->uses + file->use_count; use++) {
        if (use->file_id != 0)
            continue;
        const struct pk_cov_counted *counted = pk_cov_counted_of(coverage, *use);
        if (with_calls)
            put_field(out, "FNDA:", pk_cov_calls(counted), ',');
        else
            put_field(out, "FN:", pk_cov_line(pk_cov_entry_of(counted)->start), ',');
        end_row_with(out, counted->function->name);
    }
}

static void put_lines(struct pk_buffer *out, const struct pk_cov_layout *layout)
{
    for (struct pk_cov_lines lines = pk_cov_lines_of(layout); pk_cov_next_lines(&lines);) {
        for (uint32_t line = lines.first; line <= lines.last; line++) {
            char *at = encode_field(pk_buffer_reserve(out, MAX_ROW_BYTES), "DA:", line);
            at = encode_field(at, ",", lines.count);
            *at = '\n';
            pk_buffer_commit(out, at + 1);
        }
    }
}

static void add_pair(struct worker *worker, const struct pk_cov_counted *counted,
                     const struct pk_cov_region *branch, const struct pk_cov_region *use)
{
    const struct pk_cov_mapping *mapping = &counted->function->mapping;
    *pk_vector_add(&worker->pairs) = (struct pair){
        (use ? use : branch)->start,
        mapping,
        branch->file_id,
        use ? mapping->parts[branch->file_id].depth - 1 : 0,
        {pk_cov_count(counted, branch->slot), pk_cov_count(counted, branch->false_slot)}};
}

static void list_pairs(struct worker *worker, const struct pk_coverage *coverage,
                       const struct pk_cov_file *file)
{
    const struct pk_cov_use *end = file->uses + file->use_count;
    worker->pairs.count = 0;
    for (const struct pk_cov_use *use = file->uses; use < end; use++) {
        const struct pk_cov_mapping *mapping = pk_cov_mapping_of(coverage, *use);
        if (mapping->part_count == 1 || !pk_cov_is_definition(coverage, *use))
            continue;
        PK_COV_EACH_REGION (region, mapping, &mapping->parts[use->file_id]) {
            worker->branches.count = 0;
            if (region->kind == PK_COV_EXPANSION)
                pk_cov_list_branches(&worker->branches, mapping, region->expanded_id);
            for (size_t i = 0; i < worker->branches.count; i++)
                add_pair(worker, pk_cov_counted_of(coverage, *use), worker->branches.items[i],
                         region);
        }
    }
    for (const struct pk_cov_use *use = file->uses; use < end; use++) {
        const struct pk_cov_mapping *mapping = pk_cov_mapping_of(coverage, *use);
        PK_COV_EACH_REGION (region, mapping, &mapping->parts[use->file_id])
            if (pk_cov_is_live_branch(region))
                add_pair(worker, pk_cov_counted_of(coverage, *use), region, NULL);
    }
}

/* Moves PAIR out to the use of its macro, and returns the place of that. */
static pk_cov_place step_out(struct pair *pair)
{
    const struct pk_cov_region *use =
        &pair->mapping->regions[pair->mapping->parts[pair->file_id].expansion];
    pair->file_id = use->file_id;
    pair->depth--;
    return use->start;
}

/* By the places of the macros that are used within the first, from the outside in. */
static int compare_inner_uses(struct pair a, struct pair b)
{
    int order = PK_COMPARE(a.depth, b.depth);
    while (a.depth != b.depth)
        step_out(a.depth > b.depth ? &a : &b);
    while (a.depth) {
        pk_cov_place left = step_out(&a), right = step_out(&b);
        order = left == right ? order : PK_COMPARE(left, right);
    }
    return order;
}

PK_ORDER(by_place, struct pair,
         PK_THEN(PK_RISING(start), (a->depth || b->depth ? compare_inner_uses(*a, *b) : 0)));

static void put_pair(struct pk_buffer *out, const struct pair *pair, uint64_t number)
{
    for (uint64_t side = 0; side < 2; side++) {
        char *at = pk_buffer_reserve(out, MAX_ROW_BYTES);
        at = encode_field(at, "BRDA:", pk_cov_line(pair->start));
        at = encode_field(encode_field(at, ",", number), ",", 2 * number + side);
        at = pair->counts[0] || pair->counts[1] ? encode_field(at, ",", pair->counts[side])
                                                : mempcpy(at, ",-", 2);
        *at = '\n';
        pk_buffer_commit(out, at + 1);
    }
}

static void put_pairs(struct pk_buffer *out, struct pair *pairs, size_t count, bool adds_copies)
{
    pk_sort(pairs, count, sizeof *pairs, by_place);
    uint64_t number = 0;
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; adds_copies && end < count && !by_place(pairs + first, pairs + end);
             end++)
            for (int side = 0; side < 2; side++)
                pk_add_to(&pairs[first].counts[side], pairs[end].counts[side]);
        if (first && pk_cov_line(pairs[first].start) != pk_cov_line(pairs[first - 1].start))
            number = 0;
        put_pair(out, &pairs[first], number++);
    }
}

static void put_share(struct pk_buffer *out, const char *prefix, struct pk_cov_share share)
{
    pk_put_string(out, prefix);
    put_field(out, "F:", share.count, '\n');
    pk_put_string(out, prefix);
    put_field(out, "H:", share.covered, '\n');
}

static void put_file(void *context, size_t index, unsigned number, struct pk_buffer *out)
{
    const struct writer *writer = context;
    const struct pk_coverage *coverage = writer->coverage;
    const struct pk_cov_file *file = &coverage->files.items[index];
    struct pk_cov_export_options options = writer->options;
    pk_put_string(out, "SF:");
    end_row_with(out, file->path);
    if (!options.is_summary_only && !options.skips_functions) {
        put_functions(out, coverage, file, false);
        put_functions(out, coverage, file, true);
    }
    put_share(out, "FN", file->summary.of[PK_COV_FUNCTIONS]);
    if (!options.is_summary_only) {
        pk_cov_lay_out_file(&coverage->workers[number].layout, coverage, file);
        put_lines(out, &coverage->workers[number].layout);
    }
    if (!options.is_summary_only && !options.skips_branches) {
        struct worker *worker = &writer->workers[number];
        list_pairs(worker, coverage, file);
        put_pairs(out, worker->pairs.items, worker->pairs.count, !options.keeps_copies_apart);
    }
    if (!options.skips_branches)
        put_share(out, "BR", file->summary.of[PK_COV_BRANCHES]);
    put_share(out, "L", file->summary.of[PK_COV_LINES]);
    pk_put_string(out, "end_of_record\n");
}

void pk_cov_write_lcov(struct pk_output *output, const struct pk_coverage *coverage,
                       struct pk_cov_export_options options)
{
    struct writer writer = {coverage, options,
                            pk_alloc_zeroed(coverage->threads, sizeof *writer.workers)};
    pk_output_pieces(output, coverage->threads, coverage->files.count, put_file, &writer);
    for (unsigned i = 0; i < coverage->threads; i++) {
        pk_vector_fini(&writer.workers[i].pairs);
        pk_vector_fini(&writer.workers[i].branches);
    }
    free(writer.workers);
}
