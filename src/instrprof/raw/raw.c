#include "instrprof/raw/raw.h"

#include "base/saturate.h"
#include "base/zlib.h"
#include "instrprof/formats/lists.h"
#include "instrprof/raw/unclaimed.h"

enum { MAX_KEPT_BUFFER = 32 << 20, READ_BYTES = 4 << 20 };

struct pk_raw_cache *pk_raw_cache_new(void)
{
    struct pk_raw_cache *cache = pk_alloc_zeroed(1, sizeof *cache);
    pk_schemas_init(&cache->schemas);
    pk_correlator_init(&cache->correlator);
    return cache;
}

static void free_buffers(struct pk_raw_cache *cache)
{
    for (size_t i = 0; i < PK_COUNT(cache->contents); i++)
        pk_buffer_fini(&cache->contents[i]);
}

void pk_raw_cache_free(struct pk_raw_cache *cache)
{
    free_buffers(cache);
    pk_correlator_fini(&cache->correlator);
    pk_schemas_fini(&cache->schemas);
    free(cache);
}

void pk_raw_cache_drain(struct pk_raw_cache *cache, struct pk_instr_profile *sum)
{
    free_buffers(cache);
    pk_schemas_close_all(&cache->schemas, sum);
}

/* A file has a profile for the program, and may have one for each of its libraries. */
struct file {
    const struct pk_instr_reading *reading;
    const struct pk_raw_reading *raw;
    struct pk_cursor in;
    size_t profile_count;
    uint64_t inflated;                          /* the bytes of compressed names so far */
    PK_VECTOR(struct pk_raw_sections) sections; /* by run, each with the table of that run */
    struct pk_unnamed_values unnamed;
};

/* A program and its libraries may be built differently. */
static struct pk_error *add_flags(const struct pk_instr_reading *reading,
                                  const struct pk_raw_sections *sections, size_t record_count,
                                  uint64_t offset)
{
    struct pk_instr_file_info *info = reading->info;
    if (info->record_count && record_count)
        PK_TRY(pk_error_at(pk_check_instr_mix("the profile here", sections->flags,
                                              "the file's first", info->flags),
                           "%s: header, offset 0x%" PRIx64, reading->input->path, offset));
    if (!info->record_count)
        info->flags = sections->flags;
    else if (record_count)
        info->flags |= sections->flags;
    info->version = PK_MAX(info->version, sections->encoding.version);
    info->record_count += record_count;
    reading->profile->flags = info->flags & ~(uint32_t)PK_NEEDS_DEBUG_INFO;
    return NULL;
}

/* In continuous mode, the program maps its counters onto the file, and never appends values. */
static bool has_value_blocks(struct pk_cursor in)
{
    struct pk_raw_encoding encoding;
    pk_skip_zeros(&in);
    return pk_cursor_left(&in) &&
           !pk_is_raw_magic((struct pk_text){(const char *)in.at, pk_cursor_left(&in)}, &encoding);
}

/* SECTIONS has the profile's own table, or a binary's, for which no values are written. */
static struct pk_error *add_run(struct file *file, const struct pk_raw_sections *sections,
                                bool is_own)
{
    const struct pk_instr_reading *reading = file->reading;
    struct pk_run run = {0};
    struct pk_error *error = pk_schemas_acquire(&file->raw->cache->schemas, sections,
                                                reading->profile->threads, &run.schema);
    if (error)
        return is_own ? error : pk_error_at(error, "%s", file->in.path);
    *pk_vector_add(file->raw->runs) = run;
    *pk_vector_add(&file->sections) = *sections;
    bool has_values = is_own && has_value_blocks(file->in);
    reading->info->gaps.lacks_values |= run.schema->site_count && !has_values;
    reading->info->is_correlated |= !is_own;
    reading->info->has_uniform_counters |= pk_cursor_left(&sections->uniform) > 0;
    reading->info->hash_sign = PK_MAX(reading->info->hash_sign, run.schema->hash_sign);
    return pk_read_run(pk_vector_last(file->raw->runs),
                       &(struct pk_run_reading){sections, has_values ? &file->in : NULL,
                                                reading->profile, &file->unnamed,
                                                file->raw->skips_wild_records});
}

static struct pk_error *add_correlated_runs(struct file *file, struct pk_raw_sections sections,
                                            const struct pk_names *ids)
{
    struct pk_raw_table tables[PK_CORRELATION_SOURCES];
    PK_TRY(pk_error_at(
        pk_correlate(&file->raw->cache->correlator, &sections, ids, file->raw->correlation, tables),
        "%s", file->in.path));
    sections.uniform.at = sections.uniform.end;
    for (size_t i = 0; i < PK_COUNT(tables); i++) {
        sections.table = tables[i];
        if (tables[i].record_count)
            PK_TRY(add_run(file, &sections, false));
    }
    return NULL;
}

static struct pk_error *add_runs(struct file *file, const struct pk_raw_sections *sections)
{
    struct pk_names ids = {0};
    struct pk_error *error =
        pk_read_binary_ids(sections->binary_ids, sections->encoding.order, &ids);
    bool has_records = sections->table.record_count > 0;
    if (!error && has_records)
        error = add_run(file, sections, true);
    if (!error && (has_records ? pk_vector_last(file->raw->runs)->schema->unclaimed.count
                               : pk_cursor_left(&sections->counters)))
        error = add_correlated_runs(file, *sections, &ids);
    free(pk_names_import(&file->reading->profile->binary_ids, &ids));
    pk_names_fini(&ids);
    return error;
}

static struct pk_error *read_profile(struct file *file)
{
    const struct pk_instr_reading *reading = file->reading;
    struct pk_instr_profile *profile = reading->profile;
    uint64_t offset = pk_cursor_offset(&file->in);
    size_t first = file->sections.count, record_count = 0;
    struct pk_raw_sections sections;
    PK_TRY(pk_read_raw_sections(&file->in, &sections));
    pk_add_to(&file->inflated, pk_inflated_name_bytes(sections.table.names));
    pk_add_to(&file->inflated, pk_inflated_name_bytes(sections.vtable_names));
    struct pk_cursor names = sections.table.names;
    pk_check_inflation(&names, file->inflated, pk_input_stored_size(reading->input));
    PK_TRY(pk_cursor_error(&names));
    PK_TRY(pk_read_vtable_names(sections.vtable_names, profile));
    PK_TRY(add_runs(file, &sections));
    size_t count = file->sections.count - first;
    for (size_t i = first; i < first + count; i++)
        record_count += file->raw->runs->items[i].schema->records.count;
    PK_TRY(add_flags(reading, &sections, record_count, offset));
    if (!count)
        return NULL;
    file->profile_count++;
    pk_count_unclaimed(&reading->info->gaps, &sections, &file->raw->runs->items[first], count);
    if (sections.flags & PK_TEMPORAL) {
        struct pk_temporal_trace *trace = pk_traces_append(&profile->traces, 1);
        pk_read_trace(trace, &file->sections.items[first], count);
        profile->traces.kept.count -= trace->functions.count == 0;
        profile->traces.seen = profile->traces.kept.count;
    }
    return NULL;
}

/* Only for values that their own profile did not name: joined files may be of other processes. */
static void name_across_profiles(const struct file *file)
{
    if (file->profile_count < 2 || !(file->unnamed.calls.count || file->unnamed.vtables.count))
        return;
    struct pk_address_map map = {0};
    for (size_t i = 0; i < file->sections.count; i++) {
        const struct pk_raw_sections *sections = &file->sections.items[i];
        if (sections->table.records.path == file->in.path) /* its own, not a binary's */
            pk_map_functions(&map, &sections->table);
        pk_map_vtables(&map, sections);
    }
    pk_address_map_sort(&map);
    pk_name_values(&map, &file->unnamed, NULL, file->reading->profile->threads);
    pk_address_map_fini(&map);
}

static struct pk_error *turn_odd_runs_into_records(const struct file *file)
{
    pk_runs *runs = file->raw->runs;
    struct pk_error *error = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < runs->count; i++) {
        const struct pk_raw_sections *sections = pk_vector_at(&file->sections, i);
        if (error || !pk_run_needs_records(&runs->items[i], sections)) {
            runs->items[kept++] = runs->items[i];
            continue;
        }
        error = pk_run_to_records(&runs->items[i], sections, file->reading->profile,
                                  &file->reading->info->gaps.wild_records);
        pk_schema_release(runs->items[i].schema);
    }
    runs->count = kept;
    return error;
}

static struct pk_error *read_file(struct file *file)
{
    for (; pk_cursor_left(&file->in); pk_skip_zeros(&file->in))
        PK_TRY(read_profile(file));
    name_across_profiles(file);
    return turn_odd_runs_into_records(file);
}

struct fetching {
    const struct pk_input *input;
    char *contents;
};

static struct pk_error *fetch_piece(void *context, size_t piece, unsigned worker PK_UNUSED)
{
    const struct fetching *fetching = context;
    size_t offset = piece * READ_BYTES;
    return pk_input_read_at(fetching->input, offset, fetching->contents + offset,
                            (size_t)PK_MIN(fetching->input->size - offset, (uint64_t)READ_BYTES));
}

static struct pk_error *fetch(struct pk_input *input, struct pk_buffer *contents, unsigned threads)
{
    contents->size = 0;
    if (!input->is_regular || !input->size)
        return pk_input_read_all(input, contents);
    if (contents->capacity <= input->size)
        pk_buffer_fini(contents); /* growing it would copy what it held */
    struct fetching fetching = {input, pk_buffer_reserve(contents, (size_t)input->size)};
    contents->size = (size_t)input->size;
    return pk_parallel_for(threads, (contents->size - 1) / READ_BYTES + 1, fetch_piece, &fetching);
}

struct pk_error *pk_read_raw(const struct pk_instr_reading *reading,
                             const struct pk_raw_reading *raw)
{
    struct pk_buffer *contents = &raw->cache->contents[raw->worker];
    struct pk_error *error = fetch(reading->input, contents, reading->profile->threads);
    *reading->info = (struct pk_instr_file_info){.format = PK_INSTR_RAW, .size = contents->size};
    struct file file = {
        reading, raw,
        .in = pk_cursor_over(contents->data, contents->size, reading->input->path, "header")};
    if (!error)
        error = read_file(&file);
    pk_vector_fini(&file.sections);
    pk_unnamed_values_fini(&file.unnamed);
    if (contents->capacity > MAX_KEPT_BUFFER)
        pk_buffer_fini(contents);
    return error;
}
