#include "sampleprof/formats/llvm_binary.h"

void pk_encode_header(struct pk_buffer *out, const char *magic)
{
    pk_put_string(out, magic);
    pk_put_uleb(out, PK_BINARY_VERSION);
}

void pk_encode_summary(struct pk_buffer *out, const struct pk_writing *writing)
{
    struct pk_summary summary = pk_summary_to_write(writing);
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

void pk_encode_names(const struct pk_encoder *encoder, struct pk_output *output, bool as_md5)
{
    enum { AHEAD = 8 };
    const struct pk_names *names = &encoder->writing->profile->names;
    const pk_name *table = encoder->table.names.items;
    size_t count = encoder->table.names.count;
    pk_put_uleb(&output->buffer, count);
    for (size_t i = 0; i < count; i++) {
        struct pk_text text = pk_name_text(names, table[i]);
        __builtin_prefetch(pk_name_text(names, table[PK_MIN(i + AHEAD, count - 1)]).start);
        if (as_md5)
            pk_put_u64(&output->buffer, pk_name_md5(names, table[i]));
        else
            pk_output_write(output, text.start, text.length + 1);
    }
}

struct record_writer {
    const uint32_t *index_of;
    bool has_vtables;
    struct pk_buffer *out;
    pk_target_vector scratch;
};

PK_INLINE void encode_targets(struct record_writer *writer, struct pk_targets targets)
{
    for (size_t i = 0; i < targets.count; i++) {
        pk_put_uleb(writer->out, writer->index_of[targets.items[i].name]);
        pk_put_uleb(writer->out, targets.items[i].count);
    }
}

static void encode_vtables(struct record_writer *writer, const struct pk_body *body)
{
    size_t sites = 0;
    for (size_t i = 0; i < body->vtable_count; i++)
        sites += i == 0 || body->vtables[i].loc != body->vtables[i - 1].loc;
    pk_put_uleb(writer->out, sites);
    for (struct pk_targets rest = {body->vtables, body->vtable_count}; rest.count;) {
        struct pk_targets site = pk_targets_take(&rest, rest.items->loc);
        pk_encode_located(writer->out, site.items->loc, site.count);
        encode_targets(writer, site);
    }
}

static void encode_record(struct record_writer *writer, const struct pk_body *body)
{
    struct pk_buffer *out = writer->out;
    pk_body_prefetch(body);
    pk_put_uleb(out, body->total);
    pk_put_uleb(out, body->line_count);
    struct pk_targets rest = {body->targets, body->target_count};
    for (size_t i = 0; i < body->line_count; i++) {
        struct pk_targets calls = pk_targets_take(&rest, body->lines[i].loc);
        pk_encode_located(out, body->lines[i].loc, body->lines[i].count);
        pk_put_uleb(out, calls.count);
        if (calls.count)
            encode_targets(writer, pk_targets_hottest_first(calls, &writer->scratch));
    }
    pk_put_uleb(out, body->inlinee_count);
    for (size_t i = 0; i < body->inlinee_count; i++) {
        pk_encode_located(out, body->inlinees[i].site, writer->index_of[body->inlinees[i].name]);
        encode_record(writer, &body->inlinees[i]);
    }
    if (writer->has_vtables)
        encode_vtables(writer, body);
}

struct entries {
    const struct pk_encoder *encoder;
    enum pk_selection selection;
    size_t *sizes;
};

static void encode_piece(void *context, size_t piece, struct pk_buffer *out)
{
    const struct entries *entries = context;
    const struct pk_encoder *encoder = entries->encoder;
    const size_t *bounds = &encoder->writing->usage.pieces.items[piece];
    struct record_writer writer = {encoder->table.index_of, encoder->has_vtables, out, {0}};
    for (size_t i = bounds[0]; i < bounds[1]; i++) {
        const struct pk_function *function = &encoder->writing->profile->functions.items[i];
        size_t start = out->size;
        if (entries->selection !=
            (function->body.inlinee_count ? PK_FLAT_FUNCTIONS : PK_FUNCTIONS_WITH_INLINEES)) {
            pk_put_uleb(out, function->head);
            pk_put_uleb(out, pk_key_index(encoder, function));
            encode_record(&writer, &function->body);
        }
        if (entries->sizes)
            entries->sizes[i] = out->size - start;
    }
    pk_vector_fini(&writer.scratch);
}

void pk_encode_entries(const struct pk_encoder *encoder, struct pk_output *output,
                       enum pk_selection selection, size_t *sizes)
{
    const struct pk_writing *writing = encoder->writing;
    pk_output_pieces(output, writing->profile->threads, writing->usage.pieces.count - 1,
                     encode_piece, &(struct entries){encoder, selection, sizes});
}

struct pk_error *pk_write_raw_binary(const struct pk_writing *writing)
{
    struct pk_encoder encoder = {.writing = writing};
    encoder.table = pk_name_table_of(writing->profile, &writing->usage, ~(unsigned)PK_AS_VTABLE);
    struct pk_buffer *out = &writing->output->buffer;
    pk_encode_header(out, PK_RAW_MAGIC);
    pk_encode_summary(out, writing);
    pk_encode_names(&encoder, writing->output, false);
    pk_encode_entries(&encoder, writing->output, PK_ALL_FUNCTIONS, NULL);
    pk_name_table_fini(&encoder.table);
    return NULL;
}
