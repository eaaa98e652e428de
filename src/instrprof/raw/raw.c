#include "instrprof/raw/raw.h"

#include "instrprof/formats/lists.h"

enum { MAX_KEPT_BUFFER = 32 << 20, READ_BYTES = 4 << 20 };

struct pk_raw_cache *pk_raw_cache_new(void)
{
    struct pk_raw_cache *cache = pk_alloc_zeroed(1, sizeof *cache);
    pk_layouts_init(&cache->layouts);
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
    pk_layouts_fini(&cache->layouts);
    free(cache);
}

void pk_raw_cache_drain(struct pk_raw_cache *cache, struct pk_instr_profile *sum)
{
    free_buffers(cache);
    pk_layouts_close_all(&cache->layouts, sum);
}

/* The profiles of one file come from a program and its libraries, which may be built differently.
 */
static struct pk_error *add_flags(const struct pk_instr_reading *reading,
                                  const struct pk_raw_sections *sections, uint64_t offset)
{
    struct pk_instr_file_info *info = reading->info;
    if (info->record_count && sections->table.record_count)
        PK_TRY(pk_error_at(pk_check_instr_mix("the profile here", sections->flags,
                                              "the file's first", info->flags),
                           "%s: header, offset 0x%" PRIx64, reading->input->path, offset));
    if (!info->record_count)
        info->flags = sections->flags;
    else if (sections->table.record_count)
        info->flags |= sections->flags;
    info->version = PK_MAX(info->version, sections->encoding.version);
    info->record_count += sections->table.record_count;
    reading->profile->flags = info->flags & ~(uint32_t)PK_NEEDS_DEBUG_INFO;
    return NULL;
}

static struct pk_error *read_ids_and_correlate(const struct pk_instr_reading *reading,
                                               const struct pk_raw_reading *raw,
                                               struct pk_raw_sections *sections)
{
    struct pk_names ids = {0};
    struct pk_error *error =
        pk_read_binary_ids(sections->binary_ids, sections->encoding.order, &ids);
    if (!error)
        error = pk_error_at(pk_correlate(&raw->cache->correlator, sections, &ids, raw->correlation),
                            "%s", reading->input->path);
    free(pk_names_import(&reading->profile->binary_ids, &ids));
    pk_names_fini(&ids);
    return error;
}

static struct pk_error *read_profile(const struct pk_instr_reading *reading,
                                     const struct pk_raw_reading *raw, struct pk_cursor *in)
{
    struct pk_instr_profile *profile = reading->profile;
    uint64_t offset = pk_cursor_offset(in);
    struct pk_raw_sections sections;
    PK_TRY(pk_read_raw_sections(in, &sections));
    PK_TRY(read_ids_and_correlate(reading, raw, &sections));
    PK_TRY(add_flags(reading, &sections, offset));
    PK_TRY(pk_read_vtable_names(sections.vtable_names, profile));

    struct pk_run run = {0};
    struct pk_error *error =
        pk_layouts_acquire(&raw->cache->layouts, &sections, profile->threads, &run.layout);
    if (error)
        return sections.table.records.path == in->path ? error : pk_error_at(error, "%s", in->path);
    *pk_vector_add(raw->runs) = run;
    PK_TRY(pk_read_run(pk_vector_last(raw->runs), &sections, in, &profile->stores->arena,
                       profile->threads, &reading->info->lacks_values));
    reading->info->lacks_bitmaps |= pk_cursor_left(&sections.bitmap) && !run.layout->bitmap_size;
    if (sections.flags & PK_TEMPORAL) {
        struct pk_temporal_trace *trace = pk_traces_append(&profile->traces, 1);
        pk_read_trace(trace, &sections);
        profile->traces.kept.count -= trace->functions.count == 0;
        profile->traces.seen = profile->traces.kept.count;
    }
    return NULL;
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
    struct pk_cursor in =
        pk_cursor_over(contents->data, contents->size, reading->input->path, "header");
    while (!error && pk_cursor_left(&in)) {
        error = read_profile(reading, raw, &in);
        pk_skip_zeros(&in);
    }
    if (contents->capacity > MAX_KEPT_BUFFER)
        pk_buffer_fini(contents);
    return error;
}
