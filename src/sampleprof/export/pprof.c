/*
 * The message perftools.profiles.Profile, gzipped. A function's id is also that of its one
 * location. The fields of a message may come in any order, so each string is written when first
 * needed.
 */
#include <libdeflate.h>

#include "sampleprof/export/export.h"

enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION };
enum { PROFILE_FUNCTION = 5, PROFILE_STRING };
enum { VALUE_TYPE_TYPE = 1, VALUE_TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUE };
enum { MAPPING_ID = 1, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1 };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME };

enum { WIRE_VARINT = 0, WIRE_BYTES = 2, ONLY_MAPPING = 1, FASTEST_COMPRESSION = 1 };

struct encoder {
    const struct pk_stack_tree *stacks;
    const struct pk_speller *speller;
    struct pk_buffer profile, message, inner; /* each is built, and then put into the one before */
    uint64_t string_count;
    uint32_t *ids, id_count; /* by name; from 1 */
};

static void put_number(struct pk_buffer *message, unsigned field, uint64_t value)
{
    pk_put_uleb(message, field << 3 | WIRE_VARINT);
    pk_put_uleb(message, value);
}

static void put_bytes(struct pk_buffer *message, unsigned field, struct pk_text bytes)
{
    pk_put_uleb(message, field << 3 | WIRE_BYTES);
    pk_put_uleb(message, bytes.length);
    pk_put_text(message, bytes);
}

/* Empties PART into MESSAGE. */
static void put_part(struct pk_buffer *message, unsigned field, struct pk_buffer *part)
{
    put_bytes(message, field, (struct pk_text){part->data, part->size});
    part->size = 0;
}

/* Returns its index. A protocol buffer's strings must be UTF-8. */
static uint64_t add_string(struct encoder *encoder, struct pk_text text)
{
    pk_put_printable(&encoder->inner, text);
    put_part(&encoder->profile, PROFILE_STRING, &encoder->inner);
    return encoder->string_count++;
}

/* The mapping tells pprof that there is nothing left to symbolize. */
static void add_header(struct encoder *encoder)
{
    add_string(encoder, pk_text_of(""));
    put_number(&encoder->message, VALUE_TYPE_TYPE, add_string(encoder, pk_text_of("samples")));
    put_number(&encoder->message, VALUE_TYPE_UNIT, add_string(encoder, pk_text_of("count")));
    put_part(&encoder->profile, PROFILE_SAMPLE_TYPE, &encoder->message);
    put_number(&encoder->message, MAPPING_ID, ONLY_MAPPING);
    put_number(&encoder->message, MAPPING_HAS_FUNCTIONS, true);
    put_part(&encoder->profile, PROFILE_MAPPING, &encoder->message);
}

/* pprof demangles, in its own way, a function whose two names are the same. */
static void add_function(struct encoder *encoder, pk_name name, uint32_t id)
{
    struct pk_text symbol = pk_name_text(encoder->stacks->names, name);
    struct pk_text shown = pk_spelling(encoder->speller, name);
    uint64_t symbol_index = add_string(encoder, symbol);
    put_number(&encoder->message, FUNCTION_ID, id);
    put_number(&encoder->message, FUNCTION_NAME,
               shown.start == symbol.start ? symbol_index : add_string(encoder, shown));
    put_number(&encoder->message, FUNCTION_SYSTEM_NAME, symbol_index);
    put_part(&encoder->profile, PROFILE_FUNCTION, &encoder->message);

    put_number(&encoder->message, LOCATION_ID, id);
    put_number(&encoder->message, LOCATION_MAPPING, ONLY_MAPPING);
    put_number(&encoder->inner, LINE_FUNCTION, id);
    put_part(&encoder->message, LOCATION_LINE, &encoder->inner);
    put_part(&encoder->profile, PROFILE_LOCATION, &encoder->message);
}

static uint32_t location_of(struct encoder *encoder, pk_name name)
{
    if (!encoder->ids[name]) {
        encoder->ids[name] = ++encoder->id_count;
        add_function(encoder, name, encoder->id_count);
    }
    return encoder->ids[name];
}

/* A sample lists its locations from the innermost. */
static void add_samples(struct encoder *encoder)
{
    const struct pk_stack_tree *stacks = encoder->stacks;
    uint32_t *locations = pk_alloc_zeroed(stacks->height, sizeof *locations);
    for (size_t i = 0; i < stacks->nodes.count; i++) {
        const struct pk_tree_frame *node = &stacks->nodes.items[i];
        locations[node->depth] = location_of(encoder, node->name);
        if (!node->self[PK_NEW])
            continue;
        for (size_t depth = node->depth + 1; depth-- > 0;)
            pk_put_uleb(&encoder->inner, locations[depth]);
        put_part(&encoder->message, SAMPLE_LOCATIONS, &encoder->inner);
        put_number(&encoder->message, SAMPLE_VALUE, PK_MIN(node->self[PK_NEW], INT64_MAX));
        put_part(&encoder->profile, PROFILE_SAMPLE, &encoder->message);
    }
    free(locations);
}

static void write_gzip(struct pk_output *output, const struct pk_buffer *bytes)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(FASTEST_COMPRESSION);
    if (!compressor)
        pk_out_of_memory();
    size_t room = libdeflate_gzip_compress_bound(compressor, bytes->size);
    char *packed = pk_alloc(room, 1);
    pk_output_write(output, packed,
                    libdeflate_gzip_compress(compressor, bytes->data, bytes->size, packed, room));
    free(packed);
    libdeflate_free_compressor(compressor);
}

void pk_export_pprof(struct pk_output *output, const struct pk_stack_tree *stacks,
                     const struct pk_speller *speller, struct pk_log *log)
{
    if (stacks->samples[PK_NEW] > INT64_MAX)
        pk_log_warning(
            log, "pprof's counts end at 2^63-1: larger ones are cut, and its sums will overflow");
    struct encoder encoder = {.stacks = stacks, .speller = speller};
    encoder.ids = pk_alloc_zeroed(pk_names_count(stacks->names), sizeof *encoder.ids);
    add_header(&encoder);
    add_samples(&encoder);
    write_gzip(output, &encoder.profile);
    free(encoder.ids);
    pk_buffer_fini(&encoder.profile);
    pk_buffer_fini(&encoder.message);
    pk_buffer_fini(&encoder.inner);
}
