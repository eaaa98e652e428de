/*
 * The JSON of "llvm-cov export", without white space:
 *
 *     {data: [{files: [file], functions: [function], totals}], type, version}
 *     file      = {branches, expansions, filename, mcdc_records, segments, summary}
 *     function  = {branches, count, filenames, mcdc_records, name, regions}
 *     expansion = {branches, filenames, source_region, target_regions}
 *
 * Each expansion repeats all the regions of its function, so one file can come to gigabytes. The
 * output is therefore planned as pieces of about the same size, which are written on all threads.
 */
#include "coverage/branches.h"
#include "coverage/formats.h"
#include "report/quoting.h"

enum { MAX_REGION_BYTES = 16 + 9 * PK_MAX_DECIMAL, REGIONS_PER_PIECE = 8 << 10 };

enum piece_kind { FILE_START, EXPANSIONS, FILE_END, FUNCTIONS };

struct piece {
    enum piece_kind kind;
    bool is_first; /* in its list, so that no comma comes before it */
    const struct pk_cov_file *file;
    size_t first, end; /* among the file's uses, or among all functions */
};

struct worker {
    pk_cov_regions branches;
    struct pk_buffer paths, regions; /* of the function whose expansions are being written */
    PK_CACHE_LINE_GAP;
};

struct writer {
    const struct pk_coverage *coverage;
    struct pk_cov_export_options options;
    struct pk_text *paths; /* by id, in quotes */
    PK_VECTOR(struct piece) pieces;
    struct worker *workers;
};

/* Every item of a list is written with a comma after it. The end of the list replaces the last. */
static void end_list(struct pk_buffer *out, const char *next)
{
    out->size -= out->data[out->size - 1] == ',';
    pk_put_char(out, ']');
    pk_put_string(out, next);
}

PK_INLINE char *encode_item(char *at, uint64_t number)
{
    at = pk_encode_short_decimal(at, number);
    *at = ',';
    return at + 1;
}

PK_INLINE char *encode_count(char *at, uint64_t count)
{
    return encode_item(at, PK_MIN(count, (uint64_t)INT64_MAX));
}

PK_INLINE char *encode_place(char *at, pk_cov_place place)
{
    at = pk_encode_decimal(at, pk_cov_line(place));
    *at = ',';
    return encode_item(at + 1, pk_cov_column(place));
}

PK_INLINE char *encode_truth(char *at, bool value)
{
    memcpy(at, value ? "true, " : "false,", sizeof "false,");
    return at + strlen("false,") - value;
}

/* Starts the array of REGION, up to its counts. */
PK_INLINE char *start_region(struct pk_buffer *out, const struct pk_cov_region *region)
{
    char *at = pk_buffer_reserve(out, MAX_REGION_BYTES);
    *at = '[';
    return encode_place(encode_place(at + 1, region->start), region->end);
}

PK_INLINE char *encode_kind(char *at, const struct pk_cov_region *region)
{
    at = encode_item(at, region->file_id);
    at = encode_item(at, region->kind == PK_COV_EXPANSION ? region->expanded_id : 0);
    *at = (char)('0' + region->kind);
    return at + 1;
}

static void put_region(struct pk_buffer *out, const struct pk_cov_counted *counted,
                       const struct pk_cov_region *region)
{
    char *at = encode_count(start_region(out, region), pk_cov_count(counted, region->slot));
    if (pk_cov_is_branch(region))
        at = encode_count(at, pk_cov_count(counted, region->false_slot));
    pk_buffer_commit(out, mempcpy(encode_kind(at, region), "],", 2));
}

static void put_text_regions(struct pk_buffer *out, const struct pk_cov_counted *counted)
{
    const struct pk_cov_mapping *mapping = &counted->function->mapping;
    for (size_t i = 0; i < mapping->region_count; i++)
        if (pk_cov_is_text(&mapping->regions[i]))
            put_region(out, counted, &mapping->regions[i]);
}

static void put_paths(struct pk_buffer *out, const struct writer *writer,
                      const struct pk_cov_mapping *mapping)
{
    pk_put_string(out, "\"filenames\":[");
    for (size_t id = 0; id < mapping->part_count; id++) {
        pk_put_text(out, writer->paths[mapping->parts[id].path]);
        pk_put_char(out, ',');
    }
    end_list(out, ",");
}

static void put_vector(struct pk_buffer *out, const struct pk_cov_vectors *vectors,
                       struct pk_cov_vector vector)
{
    static const char *const truths[] = {"false,", "true,", "null,"};
    pk_put_string(out, "{\"conditions\":[");
    for (size_t i = 0; i < vectors->is_covered.count; i++)
        pk_put_string(out, truths[vectors->truths.items[vector.first_truth + i]]);
    end_list(out, vector.outcome ? ",\"executed\":true,\"result\":true},"
                                 : ",\"executed\":true,\"result\":false},");
}

/* Those of the file PATH, or all for PK_NONE. */
static void put_decisions(struct pk_buffer *out, const struct pk_coverage *coverage,
                          const struct pk_cov_counted *counted, pk_name path, unsigned worker)
{
    const struct pk_cov_mapping *mapping = &counted->function->mapping;
    struct pk_cov_vectors *vectors = &coverage->workers[worker].vectors;
    for (size_t i = 0; i < mapping->decision_count; i++) {
        const struct pk_cov_region *region = &mapping->regions[mapping->decisions[i].region];
        if (path != PK_NONE && mapping->parts[region->file_id].path != path)
            continue;
        pk_cov_find_vectors(vectors, &mapping->decisions[i], pk_cov_bitmap_of(coverage, counted));
        size_t true_count = 0;
        for (size_t vector = 0; vector < vectors->ran.count; vector++)
            true_count += vectors->ran.items[vector].outcome;
        char *at = encode_item(start_region(out, region), true_count);
        at = encode_kind(encode_item(at, vectors->ran.count - true_count), region);
        pk_buffer_commit(out, mempcpy(at, ",[", 2));
        for (size_t condition = 0; condition < vectors->is_covered.count; condition++)
            pk_put_string(out, vectors->is_covered.items[condition] ? "true," : "false,");
        end_list(out, ",[");
        for (size_t vector = 0; vector < vectors->ran.count; vector++)
            put_vector(out, vectors, vectors->ran.items[vector]);
        end_list(out, "],");
    }
}

static void put_summary(struct pk_buffer *out, const struct pk_cov_summary *summary)
{
    static const enum pk_cov_measure order[] = {PK_COV_BRANCHES,       PK_COV_FUNCTIONS,
                                                PK_COV_INSTANTIATIONS, PK_COV_LINES,
                                                PK_COV_MCDC,           PK_COV_REGIONS};
    for (size_t i = 0; i < PK_COUNT(order); i++) {
        struct pk_cov_share share = summary->of[order[i]];
        pk_put_format(out, "%c\"%s\":{\"count\":%" PRIu64 ",\"covered\":%" PRIu64, i ? ',' : '{',
                      pk_cov_measure_key(order[i]), share.count, share.covered);
        if (order[i] >= PK_COV_REGIONS)
            pk_put_format(out, ",\"notcovered\":%" PRIu64, pk_cov_missed(share));
        pk_put_format(out, ",\"percent\":%.17g}", pk_cov_percent(share));
    }
    pk_put_char(out, '}');
}

static void put_file_start(struct pk_buffer *out, const struct writer *writer,
                           const struct pk_cov_file *file)
{
    pk_put_char(out, '{');
    if (writer->options.is_summary_only)
        return;
    pk_put_string(out, "\"branches\":[");
    for (const struct pk_cov_use *use = file->uses; use < file->uses + file->use_count; use++) {
        const struct pk_cov_mapping *mapping = pk_cov_mapping_of(writer->coverage, *use);
        PK_COV_EACH_REGION (region, mapping, &mapping->parts[use->file_id])
            if (pk_cov_is_branch(region))
                put_region(out, pk_cov_counted_of(writer->coverage, *use), region);
    }
    end_list(out, writer->options.skips_expansions ? "," : ",\"expansions\":[");
}

static void put_expansions(struct pk_buffer *out, const struct writer *writer,
                           const struct pk_cov_counted *counted, struct worker *worker)
{
    const struct pk_cov_mapping *mapping = &counted->function->mapping;
    worker->paths.size = worker->regions.size = 0;
    PK_COV_EACH_REGION (region, mapping, &mapping->parts[mapping->main_id]) {
        if (region->kind != PK_COV_EXPANSION)
            continue;
        if (!worker->paths.size) {
            put_paths(&worker->paths, writer, mapping);
            put_text_regions(&worker->regions, counted);
        }
        pk_put_string(out, "{\"branches\":[");
        worker->branches.count = 0;
        pk_cov_list_branches(&worker->branches, mapping, region->expanded_id);
        for (size_t i = 0; i < worker->branches.count; i++)
            put_region(out, counted, worker->branches.items[i]);
        end_list(out, ",");
        pk_put_text(out, pk_buffer_text(&worker->paths));
        pk_put_string(out, "\"source_region\":");
        put_region(out, counted, region);
        pk_put_string(out, "\"target_regions\":[");
        pk_put_text(out, pk_buffer_text(&worker->regions));
        end_list(out, "},");
    }
}

static void put_segments(struct pk_buffer *out, const struct pk_cov_layout *layout)
{
    for (size_t i = 0; i < layout->segments.count; i++) {
        const struct pk_cov_segment *segment = &layout->segments.items[i];
        char *at = pk_buffer_reserve(out, MAX_REGION_BYTES);
        *at = '[';
        at = encode_count(encode_place(at + 1, segment->start), segment->count);
        at = encode_truth(encode_truth(at, segment->has_count), segment->is_entry);
        pk_buffer_commit(out, mempcpy(encode_truth(at, segment->is_gap) - 1, "],", 2));
    }
}

static void put_file_end(struct pk_buffer *out, const struct writer *writer,
                         const struct pk_cov_file *file, unsigned worker)
{
    const struct pk_coverage *coverage = writer->coverage;
    struct pk_cov_export_options options = writer->options;
    pk_put_string(out, options.is_summary_only || options.skips_expansions ? "\"filename\":"
                                                                           : "],\"filename\":");
    pk_put_text(out, writer->paths[file->path_id]);
    if (!options.is_summary_only) {
        pk_put_string(out, ",\"mcdc_records\":[");
        for (size_t i = 0; i < file->use_count; i++)
            if (i == 0 || file->uses[i].function != file->uses[i - 1].function)
                put_decisions(out, coverage, pk_cov_counted_of(coverage, file->uses[i]),
                              file->path_id, worker);
        end_list(out, ",\"segments\":[");
        pk_cov_lay_out_file(&coverage->workers[worker].layout, coverage, file);
        put_segments(out, &coverage->workers[worker].layout);
        end_list(out, "");
    }
    pk_put_string(out, ",\"summary\":");
    put_summary(out, &file->summary);
    pk_put_char(out, '}');
}

static void put_function(struct pk_buffer *out, const struct writer *writer,
                         const struct pk_cov_counted *counted, unsigned worker)
{
    const struct pk_cov_mapping *mapping = &counted->function->mapping;
    pk_put_string(out, "{\"branches\":[");
    for (size_t i = 0; i < mapping->region_count; i++)
        if (pk_cov_is_live_branch(&mapping->regions[i]))
            put_region(out, counted, &mapping->regions[i]);
    end_list(out, ",\"count\":");
    pk_buffer_commit(out,
                     encode_count(pk_buffer_reserve(out, MAX_REGION_BYTES), pk_cov_calls(counted)));
    put_paths(out, writer, mapping);
    pk_put_string(out, "\"mcdc_records\":[");
    put_decisions(out, writer->coverage, counted, PK_NONE, worker);
    end_list(out, ",\"name\":");
    pk_put_json_string(out, counted->function->name);
    pk_put_string(out, ",\"regions\":[");
    put_text_regions(out, counted);
    end_list(out, "},");
}

static void put_piece(void *context, size_t index, unsigned worker, struct pk_buffer *out)
{
    const struct writer *writer = context;
    const struct pk_coverage *coverage = writer->coverage;
    struct piece piece = writer->pieces.items[index];
    pk_put_string(out, piece.is_first ? "" : ",");
    if (piece.kind == FILE_START)
        put_file_start(out, writer, piece.file);
    else if (piece.kind == FILE_END)
        put_file_end(out, writer, piece.file, worker);
    for (size_t i = piece.first; i < piece.end; i++) {
        if (piece.kind == FUNCTIONS)
            put_function(out, writer, &coverage->functions.items[i], worker);
        else if (pk_cov_is_definition(coverage, piece.file->uses[i]))
            put_expansions(out, writer, pk_cov_counted_of(coverage, piece.file->uses[i]),
                           &writer->workers[worker]);
    }
    out->size -= piece.first < piece.end;
}

/* About the number of regions that the item INDEX of a PIECE comes to. */
static size_t weight_of(const struct pk_coverage *coverage, struct piece piece, size_t index)
{
    if (piece.kind == FUNCTIONS)
        return coverage->functions.items[index].function->mapping.region_count;
    struct pk_cov_use use = piece.file->uses[index];
    const struct pk_cov_mapping *mapping = pk_cov_mapping_of(coverage, use);
    size_t expansions = 0;
    for (size_t id = 0; use.file_id == mapping->main_id && id < mapping->part_count; id++)
        expansions += mapping->parts[id].depth == 1 && mapping->parts[id].root_id == use.file_id;
    return expansions * mapping->region_count;
}

/* Cuts a list of COUNT items into pieces, none of which is empty. */
static void plan_list(struct writer *writer, struct piece piece, size_t count)
{
    piece.is_first = true;
    for (size_t weight = 0; piece.end < count;) {
        weight += weight_of(writer->coverage, piece, piece.end++);
        if (weight >= REGIONS_PER_PIECE || (weight && piece.end == count)) {
            *pk_vector_add(&writer->pieces) = piece;
            piece.first = piece.end;
            piece.is_first = false;
            weight = 0;
        }
    }
}

static void write_pieces(struct pk_output *output, struct writer *writer)
{
    pk_output_pieces(output, writer->coverage->threads, writer->pieces.count, put_piece, writer);
    writer->pieces.count = 0;
}

static void write_document(struct pk_output *output, struct writer *writer)
{
    const struct pk_coverage *coverage = writer->coverage;
    struct pk_cov_export_options options = writer->options;
    pk_put_string(&output->buffer, "{\"data\":[{\"files\":[");
    for (size_t i = 0; i < coverage->files.count; i++) {
        const struct pk_cov_file *file = &coverage->files.items[i];
        *pk_vector_add(&writer->pieces) = (struct piece){FILE_START, i == 0, .file = file};
        if (!options.is_summary_only && !options.skips_expansions)
            plan_list(writer, (struct piece){EXPANSIONS, .file = file}, file->use_count);
        *pk_vector_add(&writer->pieces) = (struct piece){FILE_END, true, .file = file};
    }
    write_pieces(output, writer);
    if (!options.is_summary_only && !options.skips_functions) {
        pk_put_string(&output->buffer, "],\"functions\":[");
        plan_list(writer, (struct piece){.kind = FUNCTIONS}, coverage->functions.count);
        write_pieces(output, writer);
    }
    pk_put_string(&output->buffer, "],\"totals\":");
    put_summary(&output->buffer, &coverage->totals);
    pk_put_string(&output->buffer,
                  "}],\"type\":\"llvm.coverage.json.export\",\"version\":\"3.1.0\"}");
}

void pk_cov_write_llvm_json(struct pk_output *output, const struct pk_coverage *coverage,
                            struct pk_cov_export_options options)
{
    const struct pk_names *paths = &coverage->build->paths;
    struct writer writer = {coverage, options,
                            pk_alloc(pk_names_count(paths), sizeof *writer.paths),
                            .workers = pk_alloc_zeroed(coverage->threads, sizeof *writer.workers)};
    struct pk_arena arena = {0};
    struct pk_buffer quoted = {0};
    for (pk_name id = 0; id < pk_names_count(paths); id++, quoted.size = 0) {
        pk_put_json_string(&quoted, pk_name_text(paths, id));
        writer.paths[id] =
            (struct pk_text){pk_arena_string(&arena, quoted.data, quoted.size), quoted.size};
    }
    write_document(output, &writer);
    for (unsigned i = 0; i < coverage->threads; i++) {
        pk_vector_fini(&writer.workers[i].branches);
        pk_buffer_fini(&writer.workers[i].paths);
        pk_buffer_fini(&writer.workers[i].regions);
    }
    free(writer.workers);
    free(writer.paths);
    pk_vector_fini(&writer.pieces);
    pk_buffer_fini(&quoted);
    pk_arena_fini(&arena);
}
