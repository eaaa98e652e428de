#include "instrprof/raw/layout.h"

#include "base/parallel.h"

enum { AHEAD = 64, TIMESTAMP_BYTES = 8 };

/*
 * Records may share counters, as the copies of a weak function do, and each then gets its own. This
 * is how many more counters than the section's the records may claim, for each record.
 */
enum { SHARED_COUNTERS_PER_RECORD = 64 };

/* The addresses of functions are left out, since they move from run to run. */
PK_INLINE uint64_t digest_records(struct pk_raw_table table, struct pk_raw_encoding encoding)
{
    table.encoding = encoding;
    uint64_t digest = 0;
    for (size_t i = 0; i < table.record_count; i++) {
        if (i + AHEAD < table.record_count)
            __builtin_prefetch(table.records.at + (i + AHEAD) * pk_raw_record_size(table.encoding));
        struct pk_raw_function function = pk_raw_function_at(&table, i);
        uint64_t sites = function.site_counts[0] | (uint64_t)function.site_counts[1] << 16 |
                         (uint64_t)function.site_counts[2] << 32;
        uint64_t key = pk_fold_pair(function.name_hash + i, function.hash);
        if (sites || function.bitmap_size)
            key = pk_fold_pair(key, sites) +
                  pk_fold_pair(function.bitmap_offset, function.bitmap_size);
        digest += pk_fold_pair(key + function.counter_count, function.counters_offset);
    }
    return digest;
}

struct pk_layout_key pk_layout_key_of(const struct pk_raw_sections *sections)
{
    struct pk_raw_table table = sections->table;
    uint64_t records = pk_is_usual_encoding(table.encoding)
                           ? digest_records(table, PK_USUAL_ENCODING)
                           : digest_records(table, table.encoding);
    return (struct pk_layout_key){
        sections->flags, pk_cursor_left(&sections->counters), pk_cursor_left(&sections->bitmap),
        pk_hash_pair(records, pk_hash_bytes(table.names.at, pk_cursor_left(&table.names)))};
}

PK_INLINE void add_span(pk_raw_spans *spans, uint64_t offset, size_t count, size_t item_size)
{
    if (spans->count &&
        pk_vector_last(spans)->offset + pk_vector_last(spans)->count * item_size == offset)
        pk_vector_last(spans)->count += count;
    else
        *pk_vector_add(spans) = (struct pk_raw_span){(size_t)offset, count};
}

static bool is_inside(const struct pk_cursor *section, uint64_t offset, uint64_t size)
{
    return offset <= pk_cursor_left(section) && size <= pk_cursor_left(section) - offset;
}

/*
 * Appends a record without its name and counters, for which the layout has room. Returns the cause
 * if FUNCTION is damaged, and else NULL.
 */
PK_INLINE const char *add_record(struct pk_raw_layout *restrict layout,
                                 const struct pk_raw_sections *restrict sections,
                                 struct pk_raw_function function)
{
    size_t counter_size = sections->flags & PK_BYTE_COUNTERS ? 1 : sizeof(uint64_t);
    size_t skipped = sections->flags & PK_TEMPORAL ? TIMESTAMP_BYTES : 0;
    uint64_t size = (uint64_t)function.counter_count * counter_size;
    if (size <= skipped)
        return "a record has no counters";
    if (!is_inside(&sections->counters, function.counters_offset, size))
        return "the counters of a record lie outside their section";
    if (!is_inside(&sections->bitmap, function.bitmap_offset, function.bitmap_size))
        return "the bitmap of a record lies outside its section";

    uint32_t counter_count = function.counter_count -
                             (uint32_t)(counter_size == 1 ? skipped : skipped / sizeof(uint64_t));
    uint32_t site_counts[] = {function.site_counts[0], function.site_counts[1],
                              function.site_counts[2]};
    layout->counter_count += counter_count;
    layout->bitmap_size += function.bitmap_size;
    layout->site_count += pk_site_total(site_counts);
    size_t stored = pk_cursor_left(&sections->counters) + pk_cursor_left(&sections->bitmap);
    if (layout->counter_count + layout->bitmap_size + layout->site_count / 2 >
        stored + sections->values_size + sections->table.record_count * SHARED_COUNTERS_PER_RECORD)
        return "the records claim far more counters or value sites than the file has";

    add_span(&layout->counter_spans, function.counters_offset + skipped, counter_count,
             counter_size);
    if (function.bitmap_size)
        add_span(&layout->bitmap_spans, function.bitmap_offset, function.bitmap_size, 1);
    struct pk_instr_extras *extras = NULL;
    if (function.bitmap_size || pk_site_total(site_counts)) {
        layout->has_call_sites |= site_counts[PK_CALL_TARGET_VALUES] > 0;
        extras = pk_instr_extras_new(&layout->store.arena, site_counts, function.bitmap_size);
        *pk_vector_add(&layout->with_extras) =
            (struct pk_record_with_extras){layout->records.count, extras};
    }
    layout->records.items[layout->records.count++] =
        (struct pk_instr_record){.name_hash = function.name_hash,
                                 .hash = function.hash,
                                 .extras = extras,
                                 .counter_count = counter_count};
    return NULL;
}

/* Stops at a damaged record, and returns the cause. */
PK_INLINE const char *add_records(struct pk_raw_layout *layout,
                                  const struct pk_raw_sections *sections,
                                  struct pk_raw_encoding encoding)
{
    struct pk_raw_table table = sections->table;
    table.encoding = encoding;
    pk_vector_reserve(&layout->records, table.record_count);
    const char *fault = NULL;
    for (size_t i = 0; i < table.record_count && !fault; i++)
        fault = add_record(layout, sections, pk_raw_function_at(&table, i));
    return fault;
}

static struct pk_error *damaged_record(const struct pk_raw_table *table, size_t index,
                                       const char *cause)
{
    struct pk_cursor in = table->records;
    in.at += index * pk_raw_record_size(table->encoding);
    pk_cursor_fail(&in, "%s", cause);
    return pk_cursor_error(&in);
}

/* The records and the names can be read at the same time. */
enum half { NAMES, RECORDS, HALF_COUNT };

struct making {
    struct pk_raw_layout *layout;
    const struct pk_raw_sections *sections;
    struct pk_name_cache *cache;
    unsigned threads;
    struct pk_raw_names names;
    struct pk_arena uncached_names;
};

static struct pk_error *read_half(void *context, size_t half, unsigned worker PK_UNUSED)
{
    struct making *making = context;
    const struct pk_raw_table *table = &making->sections->table;
    if (half == NAMES)
        return pk_read_raw_names(&making->names, table->names, making->cache,
                                 &making->uncached_names, making->threads);
    const char *fault = pk_is_usual_encoding(table->encoding)
                            ? add_records(making->layout, making->sections, PK_USUAL_ENCODING)
                            : add_records(making->layout, making->sections, table->encoding);
    return fault ? damaged_record(table, making->layout->records.count, fault) : NULL;
}

/* Gives each record its name, and its place among the counters. */
static struct pk_error *complete_records(struct making *making)
{
    struct pk_raw_layout *layout = making->layout;
    uint64_t *counters = layout->counters =
        pk_arena_alloc(&layout->store.arena, (layout->counter_count + 1) * sizeof *counters);
    for (size_t i = 0; i < layout->records.count; i++) {
        struct pk_instr_record *record = &layout->records.items[i];
        const struct pk_raw_name *name = pk_raw_names_find(&making->names, record->name_hash);
        if (!name || !pk_raw_name_text(name).length)
            return damaged_record(&making->sections->table, i, "the name of a record is missing");
        record->name = name->start;
        record->name_length = (uint32_t)pk_raw_name_text(name).length;
        record->counters = counters;
        counters += record->counter_count;
    }
    return NULL;
}

struct pk_error *pk_layout_new(struct pk_raw_layout **result,
                               const struct pk_raw_sections *sections, struct pk_name_cache *cache,
                               unsigned threads)
{
    struct pk_raw_layout *layout = pk_alloc_zeroed(1, sizeof *layout);
    struct making making = {layout, sections, cache, .threads = threads};
    struct pk_error *error = pk_parallel_for(threads, HALF_COUNT, read_half, &making);
    if (!error)
        error = complete_records(&making);
    layout->has_cached_names = making.names.are_cached;
    pk_arena_adopt(&layout->store.arena, &making.uncached_names);
    pk_raw_names_fini(&making.names);
    if (error)
        pk_layout_free(layout);
    *result = error ? NULL : layout;
    return error;
}

void pk_layout_free(struct pk_raw_layout *layout)
{
    pk_vector_fini(&layout->counter_spans);
    pk_vector_fini(&layout->bitmap_spans);
    pk_vector_fini(&layout->with_extras);
    pk_vector_fini(&layout->records);
    pk_instr_store_fini(&layout->store);
    free(layout);
}
