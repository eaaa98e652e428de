/*
 * The message perftools.profiles.Profile, gzipped. A location is a line of a function, or the whole
 * function where lines are not known. The fields of a message may come in any order, so each
 * string, function and location is written when it is first needed.
 */
#include "base/escape.h"
#include "sampleprof/export/export.h"
#include "sampleprof/model/visit.h"

enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION };
enum { PROFILE_FUNCTION = 5, PROFILE_STRING };
enum { VALUE_TYPE_TYPE = 1, VALUE_TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUE };
enum { MAPPING_ID = 1, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_FILES, MAPPING_HAS_LINES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE, FUNCTION_START_LINE };

enum { WIRE_VARINT = 0, WIRE_BYTES = 2, ONLY_MAPPING = 1 };

/* Its id is its place in the table, from 1. */
struct location {
    struct {
        pk_name function;
        uint32_t line;
    } key;
};

/* It gets a location only once a sample needs one, since most inlinees have no samples. */
struct caller {
    pk_loc site;
    pk_name function;
    uint32_t location; /* 0 until then */
};

struct encoder {
    const struct pk_contexts *contexts;
    const struct pk_source_map *sources;
    struct pk_speller speller;
    struct pk_buffer profile, message, inner; /* each is built, and then put into the one before */
    uint64_t string_count;
    bool *has_function; /* by name; a function's id is its name plus 1 */
    PK_TABLE(struct location) locations;
    PK_VECTOR(struct caller) callers; /* above the current body, outermost first */
    uint64_t line_counts;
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
    if (encoder->sources) {
        put_number(&encoder->message, MAPPING_HAS_FILES, true);
        put_number(&encoder->message, MAPPING_HAS_LINES, true);
    }
    put_part(&encoder->profile, PROFILE_MAPPING, &encoder->message);
}

/* pprof demangles, in its own way, a function whose two names are the same. */
static void add_function(struct encoder *encoder, pk_name name)
{
    struct pk_text symbol = pk_name_text(encoder->speller.names, name);
    struct pk_text shown = pk_spelling(&encoder->speller, name);
    uint64_t symbol_index = add_string(encoder, symbol);
    put_number(&encoder->message, FUNCTION_ID, name + 1);
    put_number(&encoder->message, FUNCTION_NAME,
               shown.start == symbol.start ? symbol_index : add_string(encoder, shown));
    put_number(&encoder->message, FUNCTION_SYSTEM_NAME, symbol_index);
    if (encoder->sources && encoder->sources->functions[name].file) {
        struct pk_source_place start = encoder->sources->functions[name];
        put_number(&encoder->message, FUNCTION_FILE, add_string(encoder, pk_text_of(start.file)));
        put_number(&encoder->message, FUNCTION_START_LINE, start.line);
    }
    put_part(&encoder->profile, PROFILE_FUNCTION, &encoder->message);
    encoder->has_function[name] = true;
}

static uint32_t line_of(const struct encoder *encoder, pk_name function, pk_loc loc)
{
    return encoder->sources ? pk_source_place_of(encoder->sources, function, loc).line : 0;
}

static uint32_t location_of(struct encoder *encoder, pk_name function, pk_loc loc)
{
    struct location location = {{function, line_of(encoder, function, loc)}};
    uint32_t index = pk_table_find(&encoder->locations, &location.key);
    if (index != PK_NONE)
        return index + 1;
    if (!encoder->has_function[function])
        add_function(encoder, function);
    uint32_t id = pk_table_add(&encoder->locations, location) + 1;
    put_number(&encoder->message, LOCATION_ID, id);
    put_number(&encoder->message, LOCATION_MAPPING, ONLY_MAPPING);
    put_number(&encoder->inner, LINE_FUNCTION, function + 1);
    put_number(&encoder->inner, LINE_NUMBER, location.key.line);
    put_part(&encoder->message, LOCATION_LINE, &encoder->inner);
    put_part(&encoder->profile, PROFILE_LOCATION, &encoder->message);
    return id;
}

/* A sample lists its locations from the innermost. */
static void add_sample(struct encoder *encoder, uint32_t location, uint64_t count)
{
    struct caller *callers = encoder->callers.items;
    for (size_t depth = encoder->callers.count; depth-- > 0 && !callers[depth].location;)
        callers[depth].location =
            location_of(encoder, callers[depth].function, callers[depth].site);
    pk_put_uleb(&encoder->inner, location);
    for (size_t depth = encoder->callers.count; depth-- > 0;)
        pk_put_uleb(&encoder->inner, callers[depth].location);
    put_part(&encoder->message, SAMPLE_LOCATIONS, &encoder->inner);
    put_number(&encoder->message, SAMPLE_VALUE, PK_MIN(count, INT64_MAX));
    put_part(&encoder->profile, PROFILE_SAMPLE, &encoder->message);
    pk_add_to(&encoder->line_counts, count);
}

static void push_caller(struct encoder *encoder, pk_name function, pk_loc site)
{
    *pk_vector_add(&encoder->callers) = (struct caller){site, function, 0};
}

/* Neighbouring counts of one location make one sample. */
static void add_body(struct encoder *encoder, const struct pk_body *body)
{
    for (size_t i = 0; i < body->line_count;) {
        pk_loc loc = body->lines[i].loc;
        uint32_t line = line_of(encoder, body->name, loc);
        uint64_t count = 0;
        for (; i < body->line_count && line_of(encoder, body->name, body->lines[i].loc) == line;
             i++)
            pk_add_to(&count, body->lines[i].count);
        if (count)
            add_sample(encoder, location_of(encoder, body->name, loc), count);
    }
    for (size_t i = 0; i < body->inlinee_count; i++) {
        if (pk_is_duplicate(&body->inlinees[i]))
            continue;
        push_caller(encoder, body->name, body->inlinees[i].site);
        add_body(encoder, &body->inlinees[i]);
        encoder->callers.count--;
    }
}

static void push_context(struct encoder *encoder, const struct pk_contexts *contexts,
                         pk_context context)
{
    const struct pk_frame *frame = pk_context_frame(contexts, context);
    if (frame->parent == PK_NONE)
        return;
    push_context(encoder, contexts, frame->parent);
    push_caller(encoder, pk_context_frame(contexts, frame->parent)->name, frame->site);
}

static void add_tree(void *context, const struct pk_function *function, struct pk_body *body)
{
    struct encoder *encoder = context;
    encoder->callers.count = 0;
    push_context(encoder, encoder->contexts, function->context);
    add_body(encoder, body);
}

void pk_export_pprof(struct pk_output *output, const struct pk_profile *profile,
                     const struct pk_source_map *sources, bool demangle, struct pk_log *log)
{
    struct encoder encoder = {
        .contexts = &profile->contexts,
        .sources = sources,
        .speller = pk_speller_of(&profile->names, demangle ? PK_DEMANGLED : 0),
        .has_function = pk_alloc_zeroed(pk_names_count(&profile->names), sizeof(bool))};
    add_header(&encoder);
    pk_profile_visit_in_order(profile, add_tree, &encoder);
    if (encoder.line_counts > INT64_MAX)
        pk_log_warning(
            log, "pprof's counts end at 2^63-1: larger ones are cut, and its sums will overflow");
    if (!output->compressor.compression)
        output->compressor.compression = PK_GZIP;
    pk_output_write(output, encoder.profile.data, encoder.profile.size);
    free(encoder.has_function);
    pk_speller_fini(&encoder.speller);
    pk_table_fini(&encoder.locations);
    pk_vector_fini(&encoder.callers);
    pk_buffer_fini(&encoder.profile);
    pk_buffer_fini(&encoder.message);
    pk_buffer_fini(&encoder.inner);
}
