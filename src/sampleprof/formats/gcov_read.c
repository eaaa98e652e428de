#include "base/cursor.h"
#include "sampleprof/formats/gcov.h"
#include "sampleprof/model/builder.h"
#include "sampleprof/model/visit.h"

/* The least bytes that each kind of item takes. */
enum { CUTOFF_BYTES = 20, LINE_BYTES = 16, TARGET_BYTES = 20, INSTANCE_BYTES = 16 };

struct entry {
    pk_name name;
    struct pk_text path; /* of its source file; empty if it has none */
};

struct reader {
    struct pk_profile *profile;
    struct pk_cursor in;
    uint32_t version;
    PK_VECTOR(struct entry) names;
    struct pk_builder builder;
    pk_target_vector targets; /* of one line */
    bool has_samples;         /* so far, in the open function */
};

static size_t read_count(struct pk_cursor *in, size_t item_bytes)
{
    return pk_cursor_bound(in, pk_read_u32(in), item_bytes);
}

static void expect_tag(struct pk_cursor *in, uint32_t tag, const char *part)
{
    if (!in->failed)
        in->part = part;
    if (pk_read_u32(in) != tag)
        pk_cursor_fail(in, "the section's tag is missing");
}

static struct pk_text read_string(struct reader *reader)
{
    uint64_t size = pk_read_u32(&reader->in);
    size *= pk_gcov_pads_strings(reader->version) ? PK_GCOV_WORD : 1;
    const char *bytes = (const char *)pk_read_bytes(&reader->in, size);
    struct pk_text text = bytes ? (struct pk_text){bytes, strnlen(bytes, size)} : pk_text_of("");
    if (text.length > PK_MAX_NAME_BYTES)
        pk_cursor_fail(&reader->in, PK_NAME_TOO_LONG);
    return text;
}

static void skip_summary(struct pk_cursor *in)
{
    expect_tag(in, PK_GCOV_TAG_SUMMARY, "summary");
    pk_read_bytes(in, 5 * sizeof(uint64_t));
    pk_read_bytes(in, pk_cursor_bound(in, pk_read_u64(in), CUTOFF_BYTES) * CUTOFF_BYTES);
}

static void read_names(struct reader *reader)
{
    struct pk_cursor *in = &reader->in;
    expect_tag(in, PK_GCOV_TAG_NAMES, "name table");
    pk_read_u32(in);
    PK_VECTOR(struct pk_text) paths = {0};
    if (reader->version == 3)
        for (size_t files = read_count(in, PK_GCOV_WORD); files && !in->failed; files--)
            *pk_vector_add(&paths) = read_string(reader);
    for (size_t left = read_count(in, PK_GCOV_WORD); left && !in->failed; left--) {
        struct pk_text name = read_string(reader);
        uint32_t file = reader->version == 3 ? pk_read_u32(in) : PK_GCOV_NO_FILE;
        if (file >= paths.count && file != PK_GCOV_NO_FILE)
            pk_cursor_fail_index(in, "file", file, paths.count);
        struct pk_text path = file < paths.count ? paths.items[file] : pk_text_of("");
        if (pk_file_key(path))
            name = pk_name_without_number(name);
        pk_name id = pk_names_intern(&reader->profile->names, name);
        *pk_vector_add(&reader->names) = (struct entry){id, path};
        pk_origins_add(&reader->profile->origins, pk_name_text(&reader->profile->names, id),
                       (struct pk_origin){.path = path});
    }
    pk_vector_fini(&paths);
}

static struct entry entry_at(struct reader *reader, uint64_t index)
{
    if (index < reader->names.count)
        return reader->names.items[index];
    pk_cursor_fail_index(&reader->in, "name", index, reader->names.count);
    return (struct entry){0};
}

static pk_loc read_location(struct pk_cursor *in)
{
    uint32_t location = pk_read_u32(in);
    return pk_loc_of(location >> 16, location & UINT16_MAX);
}

static void read_line(struct reader *reader)
{
    struct pk_cursor *in = &reader->in;
    pk_loc loc = read_location(in);
    size_t left = read_count(in, TARGET_BYTES);
    struct pk_line line = {loc, pk_read_u64(in)};
    reader->has_samples |= line.count > 0;
    for (reader->targets.count = 0; left && !in->failed; left--) {
        if (pk_read_u32(in) != PK_GCOV_CALL_HISTOGRAM)
            pk_cursor_fail(in, "a histogram is not one of call targets");
        pk_name name = entry_at(reader, pk_read_u64(in)).name;
        *pk_vector_add(&reader->targets) = (struct pk_target){loc, pk_read_u64(in), name};
    }
    pk_builder_add_line(&reader->builder, line, PK_TARGETS_IN(reader->targets));
}

/* Into the innermost open body. */
static void read_instance(struct reader *reader, size_t depth)
{
    struct pk_cursor *in = &reader->in;
    if (depth > PK_MAX_DEPTH)
        pk_cursor_fail(in, PK_TOO_DEEP);
    size_t lines = read_count(in, LINE_BYTES), inlinees = read_count(in, INSTANCE_BYTES);
    for (; lines && !in->failed; lines--)
        read_line(reader);
    for (; inlinees && !in->failed; inlinees--) {
        pk_loc site = read_location(in);
        pk_builder_open_inlinee(&reader->builder, site, entry_at(reader, pk_read_u32(in)).name, 0);
        read_instance(reader, depth + 1);
        pk_builder_close(&reader->builder);
    }
}

static void read_functions(struct reader *reader)
{
    struct pk_cursor *in = &reader->in;
    struct pk_profile *profile = reader->profile;
    expect_tag(in, PK_GCOV_TAG_FUNCTIONS, "function bodies");
    pk_read_u32(in);
    bool *has_samples = pk_alloc_zeroed(pk_names_count(&profile->names), sizeof *has_samples);
    for (size_t left = read_count(in, INSTANCE_BYTES); left; left--) {
        uint64_t head = pk_read_u64(in);
        uint64_t timestamp = reader->version == 3 ? pk_read_u64(in) : 0;
        struct entry entry = entry_at(reader, pk_read_u32(in));
        if (in->failed)
            break;
        struct pk_function *function = pk_profile_add_function(profile, entry.name);
        function->head = head;
        function->file_key = pk_file_key(entry.path);
        pk_origins_add(&profile->origins, pk_name_text(&profile->names, entry.name),
                       (struct pk_origin){entry.path, timestamp});
        reader->has_samples = false;
        pk_builder_open_function(&reader->builder);
        read_instance(reader, 0);
        pk_builder_close_function(&reader->builder, function);
        /* LLVM's variant repeats a body for each alias, and only the head counts add up. */
        if (reader->version == PK_GCOV_LLVM && has_samples[entry.name])
            pk_function_drop_bodies(function);
        has_samples[entry.name] |= reader->has_samples;
    }
    free(has_samples);
}

static struct pk_error *read_contents(const struct pk_reading *reading, struct pk_text contents)
{
    struct reader reader = {.profile = reading->profile};
    pk_builder_start(&reader.builder, NULL);
    struct pk_cursor *in = &reader.in;
    *in = pk_cursor_over(contents.start, contents.length, reading->input->path, "header");
    pk_read_u32(in);
    reader.version = reading->info->encoding.gcov_version = pk_read_u32(in);
    if (reader.version != PK_GCOV_LLVM && (reader.version < 1 || reader.version > 3))
        pk_cursor_fail(in,
                       "gcov version %" PRIu32 " is not supported, only AutoFDO's 1 to 3 and "
                       "LLVM's; a .gcda file from instrumentation is no sample profile",
                       reader.version);
    pk_read_u32(in);
    if (reader.version == 3)
        skip_summary(in);
    read_names(&reader);
    read_functions(&reader);
    pk_builder_finish(&reader.builder, reading->profile);
    if (!in->failed) {
        /* No total is stored: it is the sum of the lines, those of inlinees included. */
        pk_profile_deduplicate(reading->profile);
        pk_profile_recount_totals(reading->profile);
    }
    pk_vector_fini(&reader.targets);
    pk_vector_fini(&reader.names);
    return pk_cursor_error(in);
}

struct pk_error *pk_read_gcov(const struct pk_reading *reading)
{
    struct pk_buffer contents = {0};
    struct pk_error *error = pk_input_read_all(reading->input, &contents);
    if (!error)
        error = read_contents(reading, pk_buffer_text(&contents));
    pk_buffer_fini(&contents);
    return error;
}
