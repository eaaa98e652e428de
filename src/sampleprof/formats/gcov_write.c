#include "base/sort.h"
#include "sampleprof/formats/gcov.h"

enum { WORKING_SET_STEPS = 128, WORKING_SET_WORDS = 3 * WORKING_SET_STEPS };

struct writer {
    const struct pk_writing *writing;
    uint32_t version;
    bool is_for_old_gcc; /* before 16 */
    struct pk_name_table table;
    uint64_t *timestamps; /* by function, in version 3 */

    /* Each thread has its own. */
    struct pk_buffer *out;
    pk_target_vector scratch;
    PK_VECTOR(struct pk_sort_key) counts; /* of its lines, inverted */
    struct pk_unpacker unpacker;
};

/* The file's table begins with an empty name. */
static uint32_t name_index(const struct writer *writer, pk_name name)
{
    return writer->table.index_of[name] + 1;
}

static void put_string(struct writer *writer, struct pk_text text)
{
    bool padded = pk_gcov_pads_strings(writer->version);
    size_t words = text.length / PK_GCOV_WORD + 1;
    pk_put_u32(writer->out, (uint32_t)(padded ? words : text.length + 1));
    pk_put_text(writer->out, text);
    pk_put_repeated(writer->out, '\0', padded ? words * PK_GCOV_WORD - text.length : 1);
}

/* Returns where the section's contents start, for end_section. */
static size_t begin_section(struct pk_buffer *out, uint32_t tag)
{
    pk_put_u32(out, tag);
    pk_put_u32(out, 0);
    return out->size;
}

static void end_section(struct pk_buffer *out, size_t start)
{
    uint32_t words = htole32((uint32_t)((out->size - start + PK_GCOV_WORD - 1) / PK_GCOV_WORD));
    memcpy(out->data + start - sizeof words, &words, sizeof words);
}

static void put_summary(struct pk_buffer *out, const struct pk_writing *writing)
{
    struct pk_summary summary = pk_summary_to_write(writing);
    pk_put_u32(out, PK_GCOV_TAG_SUMMARY);
    pk_put_u64(out, summary.total);
    pk_put_u64(out, summary.max_count);
    pk_put_u64(out, summary.max_head);
    pk_put_u64(out, summary.blocks);
    pk_put_u64(out, summary.functions);
    pk_put_u64(out, summary.cutoff_count);
    for (size_t i = 0; i < summary.cutoff_count; i++) {
        pk_put_u32(out, (uint32_t)summary.cutoffs[i].cutoff);
        pk_put_u64(out, summary.cutoffs[i].min_count);
        pk_put_u64(out, summary.cutoffs[i].blocks);
    }
}

static struct pk_origin origin_of(const struct writer *writer, pk_name name)
{
    struct pk_profile *profile = writer->writing->profile;
    return pk_joint_origin(pk_origins_of(&profile->origins, pk_name_text(&profile->names, name)));
}

/*
 * Of paths that end in one file, GCC knows only the last, and ignores the functions of the others.
 * So each file is listed once. Returns each name's file index, to be freed.
 */
static uint32_t *put_source_files(struct writer *writer)
{
    uint32_t *indexes = pk_alloc(writer->table.names.count, sizeof *indexes);
    struct pk_names files = {0};
    PK_VECTOR(struct pk_text) paths = {0}; /* by file: the lowest */
    for (size_t i = 0; i < writer->table.names.count; i++) {
        struct pk_text path = origin_of(writer, writer->table.names.items[i]).path;
        indexes[i] =
            path.length ? pk_names_intern_verbatim(&files, pk_base_name(path)) : PK_GCOV_NO_FILE;
        if (indexes[i] == paths.count)
            *pk_vector_add(&paths) = path;
        else if (path.length && pk_text_compare(path, *pk_vector_at(&paths, indexes[i])) < 0)
            paths.items[indexes[i]] = path;
    }
    pk_put_u32(writer->out, (uint32_t)paths.count);
    for (size_t i = 0; i < paths.count; i++)
        put_string(writer, paths.items[i]);
    pk_vector_fini(&paths);
    pk_names_fini(&files);
    return indexes;
}

static void put_names(struct writer *writer)
{
    const struct pk_names *names = &writer->writing->profile->names;
    struct pk_buffer *out = writer->out;
    size_t start = begin_section(out, PK_GCOV_TAG_NAMES);
    uint32_t *files = writer->version == 3 ? put_source_files(writer) : NULL;
    pk_put_u32(out, (uint32_t)writer->table.names.count + 1);
    for (size_t i = 0; i <= writer->table.names.count; i++) {
        put_string(writer,
                   i ? pk_name_text(names, writer->table.names.items[i - 1]) : pk_text_of(""));
        if (files)
            pk_put_u32(out, i ? files[i - 1] : PK_GCOV_NO_FILE);
    }
    free(files);
    end_section(out, start);
}

static void put_location(struct pk_buffer *out, pk_loc loc)
{
    pk_put_u32(out, pk_loc_offset(loc) << 16 | pk_loc_discriminator(loc));
}

static void put_row(struct writer *writer, struct pk_line line, struct pk_targets targets)
{
    struct pk_buffer *out = writer->out;
    struct pk_targets calls = pk_targets_hottest_first(targets, &writer->scratch);
    put_location(out, line.loc);
    pk_put_u32(out, (uint32_t)calls.count);
    pk_put_u64(out, line.count);
    for (size_t i = 0; i < calls.count; i++) {
        pk_put_u32(out, PK_GCOV_CALL_HISTOGRAM);
        pk_put_u64(out, name_index(writer, calls.items[i].name));
        pk_put_u64(out, calls.items[i].count);
    }
    if (line.count)
        *pk_vector_add(&writer->counts) = (struct pk_sort_key){.major = ~line.count};
}

/*
 * Writes the COUNT rows of one source line, and takes their targets from REST. Up to version 12,
 * GCC ignores discriminators and keeps the last row of a line, so the hottest goes last. Later
 * versions look each row up, in any order.
 */
static void put_source_line(struct writer *writer, const struct pk_line *rows, size_t count,
                            struct pk_targets *rest)
{
    size_t last = count - 1;
    for (size_t i = 0; writer->is_for_old_gcc && i < count; i++)
        last = rows[i].count > rows[last].count ? i : last;
    struct pk_targets of_last = {0};
    for (size_t i = 0; i < count; i++) {
        struct pk_targets targets = pk_targets_take(rest, rows[i].loc);
        if (i == last)
            of_last = targets;
        else
            put_row(writer, rows[i], targets);
    }
    put_row(writer, rows[last], of_last);
}

static void put_instance(struct writer *writer, const struct pk_body *body)
{
    struct pk_buffer *out = writer->out;
    struct pk_targets rest = {body->targets, body->target_count};
    pk_put_u32(out, name_index(writer, body->name));
    pk_put_u32(out, body->line_count);
    pk_put_u32(out, body->inlinee_count);
    for (size_t first = 0, end = 0; first < body->line_count; first = end) {
        while (end < body->line_count &&
               pk_loc_offset(body->lines[end].loc) == pk_loc_offset(body->lines[first].loc))
            end++;
        put_source_line(writer, &body->lines[first], end - first, &rest);
    }
    for (size_t i = 0; i < body->inlinee_count; i++) {
        put_location(out, body->inlinees[i].site);
        put_instance(writer, &body->inlinees[i]);
    }
}

static void put_functions(void *writers, size_t piece, unsigned worker, struct pk_buffer *out)
{
    struct writer *writer = (struct writer *)writers + worker;
    const struct pk_writing *writing = writer->writing;
    writer->out = out;
    for (size_t i = writing->pieces.items[piece]; i < writing->pieces.items[piece + 1]; i++) {
        const struct pk_function *function = &writing->profile->functions.items[i];
        struct pk_body *body = pk_unpack(&writer->unpacker, function);
        if (writing->usage.features & PK_HAS_WIDE_DISCRIMINATORS)
            pk_body_mask_discriminators(body, UINT16_MAX, &writer->unpacker.store);
        pk_put_u64(out, function->head);
        if (writer->version == 3)
            pk_put_u64(out, writer->timestamps[i]);
        put_instance(writer, body);
    }
}

/* MEMORY has the buffer of WRITER, which also gets the counts. */
static void put_function_section(struct writer *writer, struct pk_output *memory)
{
    const struct pk_profile *profile = writer->writing->profile;
    size_t start = begin_section(writer->out, PK_GCOV_TAG_FUNCTIONS);
    pk_put_u32(writer->out, (uint32_t)profile->functions.count);
    writer->timestamps = pk_alloc(profile->functions.count, sizeof *writer->timestamps);
    for (size_t i = 0; writer->version == 3 && i < profile->functions.count; i++)
        writer->timestamps[i] = origin_of(writer, profile->functions.items[i].name).timestamp;
    struct writer *writers = pk_alloc(profile->threads, sizeof *writers);
    for (unsigned i = 0; i < profile->threads; i++)
        writers[i] = *writer;
    pk_output_pieces(memory, profile->threads, writer->writing->pieces.count - 1, put_functions,
                     writers);
    for (struct writer *own = writers; own < writers + profile->threads; own++) {
        pk_vector_append(&writer->counts, own->counts.items, own->counts.count);
        pk_vector_fini(&own->counts);
        pk_vector_fini(&own->scratch);
        pk_unpacker_fini(&own->unpacker);
    }
    free(writers);
    free(writer->timestamps);
    end_section(writer->out, start);
}

/* For each 128th of the samples: how many of the hottest lines hold them, and their least count. */
static void put_working_set(struct writer *writer)
{
    const struct pk_sort_key *counts = writer->counts.items;
    pk_sort_keys(writer->counts.items, writer->counts.count);
    pk_u128 total = 0, taken = 0;
    for (size_t i = 0; i < writer->counts.count; i++)
        total += ~counts[i].major;
    pk_put_u32(writer->out, PK_GCOV_TAG_WORKING_SET);
    pk_put_u32(writer->out, WORKING_SET_WORDS);
    for (size_t step = 1, lines = 0; step <= WORKING_SET_STEPS; step++) {
        while (lines < writer->counts.count && taken * WORKING_SET_STEPS < total * step)
            taken += ~counts[lines++].major;
        pk_put_u32(writer->out, (uint32_t)lines);
        pk_put_u64(writer->out, lines ? ~counts[lines - 1].major : 0);
    }
}

/* A section starts with its size, so the file is made in memory. */
struct pk_error *pk_write_gcov(const struct pk_writing *writing)
{
    enum { USUAL_PIECE_BYTES = 256 << 10 };
    struct pk_output memory;
    pk_output_to_memory(&memory);
    struct pk_buffer *out = &memory.buffer;
    pk_buffer_reserve(out, writing->pieces.count * USUAL_PIECE_BYTES); /* growing would copy it */
    struct writer writer = {writing, .version = writing->options.encoding.gcov_version, .out = out};
    writer.is_for_old_gcc = pk_naming_of(writing->options.encoding) == PK_GCC_15_NAMING;
    writer.table = pk_name_table_of(writing->profile, &writing->usage, ~(unsigned)PK_AS_VTABLE);
    pk_put_u32(out, PK_GCOV_MAGIC);
    pk_put_u32(out, writer.version);
    pk_put_u32(out, 0);
    if (writer.version == 3)
        put_summary(out, writing);
    put_names(&writer);
    put_function_section(&writer, &memory);
    begin_section(out, PK_GCOV_TAG_MODULES);
    pk_put_u32(out, 0);
    put_working_set(&writer);
    pk_output_write(writing->output, out->data, out->size);
    pk_buffer_fini(out);
    pk_vector_fini(&writer.counts);
    pk_name_table_fini(&writer.table);
    return NULL;
}
