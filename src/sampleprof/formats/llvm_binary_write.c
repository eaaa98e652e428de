#include "sampleprof/formats/extbinary_metadata.h"

struct pk_encoder pk_encoder_for(const struct pk_writing *writing, unsigned roles)
{
    const struct pk_profile *profile = writing->profile;
    bool tallies = !writing->options.summary && !(profile->flags & PK_CONTEXTS);
    return (struct pk_encoder){.writing = writing,
                               .table = pk_name_table_of(profile, &writing->usage, roles),
                               .tallies = tallies ? pk_tallies_new(profile->threads) : NULL};
}

void pk_encode_header(struct pk_buffer *out, const char *magic)
{
    pk_put_string(out, magic);
    pk_put_uleb(out, PK_BINARY_VERSION);
}

void pk_encode_summary(const struct pk_encoder *encoder, struct pk_buffer *out)
{
    const struct pk_writing *writing = encoder->writing;
    struct pk_summary summary =
        encoder->tallies ? pk_summary_of_tallies(encoder->tallies, writing->profile->threads)
                         : pk_summary_to_write(writing);
    /* A reader of raw binary takes fewer functions than the summary counts for a truncated file. */
    if (writing->options.encoding.format == PK_RAW_BINARY)
        summary.functions = PK_MIN(summary.functions, writing->profile->functions.count);
    const uint64_t fields[] = {summary.total,  summary.max_count, summary.max_head,
                               summary.blocks, summary.functions, summary.cutoff_count};
    for (size_t i = 0; i < PK_COUNT(fields); i++)
        pk_put_uleb(out, fields[i]);
    for (size_t i = 0; i < summary.cutoff_count; i++) {
        pk_put_uleb(out, summary.cutoffs[i].cutoff);
        pk_put_uleb(out, summary.cutoffs[i].min_count);
        pk_put_uleb(out, summary.cutoffs[i].blocks);
    }
}

size_t pk_encoded_names_size(const struct pk_encoder *encoder)
{
    const struct pk_name_table *table = &encoder->table;
    char count[PK_MAX_ULEB];
    size_t size = (size_t)(pk_encode_uleb(count, table->names.count) - count);
    for (size_t i = 0; i < table->names.count; i++)
        size += pk_name_text(&encoder->writing->profile->names, table->names.items[i]).length + 1;
    return size;
}

enum { PIECE_NAMES = 2048 };

struct name_listing {
    const struct pk_encoder *encoder;
    bool as_md5;
};

static void encode_name_piece(void *context, size_t first, size_t end, unsigned worker PK_UNUSED,
                              struct pk_buffer *out)
{
    enum { AHEAD = 8 };
    const struct name_listing *listing = context;
    const struct pk_names *names = &listing->encoder->writing->profile->names;
    const pk_name *table = listing->encoder->table.names.items;
    for (size_t i = first; i < end; i++) {
        if (listing->as_md5) {
            pk_put_u64(out, pk_name_md5(names, table[i]));
            continue;
        }
        struct pk_text text = pk_name_text(names, table[i]);
        pk_text_prefetch(pk_name_text(names, table[PK_MIN(i + AHEAD, end - 1)]));
        pk_put_bytes(out, text.start, text.length + 1);
    }
}

void pk_encode_names(const struct pk_encoder *encoder, struct pk_output *output, bool as_md5)
{
    size_t count = encoder->table.names.count;
    pk_put_uleb(&output->buffer, count);
    pk_output_ranges(output, encoder->writing->profile->threads, count, PIECE_NAMES,
                     encode_name_piece, &(struct name_listing){encoder, as_md5});
}

struct entries {
    const struct pk_encoder *encoder;
    enum pk_selection selection;
    size_t *sizes;
};

static void encode_piece(void *context, size_t index, unsigned worker, struct pk_buffer *out)
{
    const struct entries *entries = context;
    const struct pk_encoder *encoder = entries->encoder;
    const struct pk_writing *writing = encoder->writing;
    const size_t *bounds = &writing->pieces.items[index];
    struct pk_body_encoder bodies = {
        .packing = {encoder->tail_kind, .index_of = encoder->table.index_of}};
    struct pk_buffer metadata = {0};
    for (size_t i = bounds[0]; i < bounds[1]; i++) {
        const struct pk_function *function = &writing->profile->functions.items[i];
        size_t start = out->size;
        pk_put_uleb(out, function->head);
        pk_put_uleb(out, pk_key_index(encoder, function));
        pk_encode_function(&bodies, out, function);
        if (encoder->metadata && entries->selection != PK_FLAT_FUNCTIONS) /* once in a split file */
            pk_encode_metadata(encoder, &metadata, function, &bodies);
        if (entries->selection ==
            (bodies.has_inlinees ? PK_FLAT_FUNCTIONS : PK_FUNCTIONS_WITH_INLINEES))
            out->size = start;
        else if (encoder->tallies)
            pk_tally_lines(encoder->tallies, worker, function->head, bodies.line_counts.items,
                           bodies.line_counts.count);
        if (entries->sizes)
            entries->sizes[i] = out->size - start;
    }
    if (metadata.size)
        encoder->metadata[index] = metadata;
    pk_body_encoder_fini(&bodies);
}

struct pk_buffer pk_encode_entries(const struct pk_encoder *encoder, enum pk_selection selection,
                                   size_t *sizes)
{
    const struct pk_writing *writing = encoder->writing;
    enum { USUAL_PIECE_BYTES = 64 << 10 };
    struct pk_output memory;
    pk_output_to_memory(&memory);
    /* Growing would copy the entries. */
    pk_buffer_reserve(&memory.buffer, writing->pieces.count * USUAL_PIECE_BYTES);
    pk_output_pieces(&memory, writing->profile->threads, writing->pieces.count - 1, encode_piece,
                     &(struct entries){encoder, selection, sizes});
    return memory.buffer;
}

struct pk_error *pk_write_raw_binary(const struct pk_writing *writing)
{
    struct pk_encoder encoder = pk_encoder_for(writing, ~(unsigned)PK_AS_VTABLE);
    struct pk_buffer entries = pk_encode_entries(&encoder, PK_ALL_FUNCTIONS, NULL);
    pk_encode_header(&writing->output->buffer, PK_RAW_MAGIC);
    pk_encode_summary(&encoder, &writing->output->buffer);
    pk_encode_names(&encoder, writing->output, false);
    pk_output_write(writing->output, entries.data, entries.size);
    pk_buffer_fini(&entries);
    pk_name_table_fini(&encoder.table);
    return NULL;
}
