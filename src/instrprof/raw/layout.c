#include "instrprof/raw/layout.h"

enum { AHEAD = 64, TIMESTAMP_BYTES = 8 };

/*
 * Records may share counters, as the copies of a weak function do, and each then gets its own. This
 * is how many more counters than the section's the records may claim, for each record.
 */
enum { SHARED_COUNTERS_PER_RECORD = 64 };

/* The addresses of functions are left out, since they move from run to run. */
PK_INLINE uint64_t digest_records(struct pk_raw_table table)
{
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
    uint64_t records;
    if (table.encoding.version == PK_RAW_NEWEST && table.encoding.order == PK_LITTLE_ENDIAN &&
        table.encoding.pointer_size == sizeof(uint64_t)) {
        /* The usual encoding, as constants that the compiler can fold into the loop. */
        table.encoding =
            (struct pk_raw_encoding){PK_RAW_NEWEST, PK_LITTLE_ENDIAN, sizeof(uint64_t)};
        records = digest_records(table);
    } else {
        records = digest_records(table);
    }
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

/* Appends a record without its counters. Returns the cause if FUNCTION is damaged, and else NULL.
 */
static const char *add_record(struct pk_raw_layout *layout, const struct pk_raw_sections *sections,
                              struct pk_raw_function function, const struct pk_raw_name *name)
{
    size_t counter_size = sections->flags & PK_BYTE_COUNTERS ? 1 : sizeof(uint64_t);
    size_t skipped = sections->flags & PK_TEMPORAL ? TIMESTAMP_BYTES : 0;
    uint64_t size = (uint64_t)function.counter_count * counter_size;
    if (!name || !pk_raw_name_text(name).length)
        return "the name of a record is missing";
    if (size <= skipped)
        return "a record has no counters";
    if (!is_inside(&sections->counters, function.counters_offset, size))
        return "the counters of a record lie outside their section";
    if (!is_inside(&sections->bitmap, function.bitmap_offset, function.bitmap_size))
        return "the bitmap of a record lies outside its section";

    struct pk_instr_record record = {
        .name = name->start,
        .name_length = (uint32_t)pk_raw_name_text(name).length,
        .name_hash = function.name_hash,
        .hash = function.hash,
        .counter_count = function.counter_count -
                         (uint32_t)(counter_size == 1 ? skipped : skipped / sizeof(uint64_t))};
    uint32_t site_counts[] = {function.site_counts[0], function.site_counts[1],
                              function.site_counts[2]};
    layout->counter_count += record.counter_count;
    layout->bitmap_size += function.bitmap_size;
    layout->site_count += pk_site_total(site_counts);
    size_t stored = pk_cursor_left(&sections->counters) + pk_cursor_left(&sections->bitmap);
    if (layout->counter_count + layout->bitmap_size + layout->site_count / 2 >
        stored + sections->values_size + sections->table.record_count * SHARED_COUNTERS_PER_RECORD)
        return "the records claim far more counters or value sites than the file has";

    add_span(&layout->counter_spans, function.counters_offset + skipped, record.counter_count,
             counter_size);
    if (function.bitmap_size)
        add_span(&layout->bitmap_spans, function.bitmap_offset, function.bitmap_size, 1);
    if (function.bitmap_size || pk_site_total(site_counts)) {
        record.extras =
            pk_instr_extras_new(&layout->store.arena, site_counts, function.bitmap_size);
        *pk_vector_add(&layout->with_extras) =
            (struct pk_record_with_extras){layout->records.count, record.extras};
    }
    *pk_vector_add(&layout->records) = record;
    return NULL;
}

static struct pk_error *add_records(struct pk_raw_layout *layout,
                                    const struct pk_raw_sections *sections,
                                    struct pk_raw_names *names)
{
    const struct pk_raw_table *table = &sections->table;
    pk_vector_reserve(&layout->records, table->record_count);
    for (size_t i = 0; i < table->record_count; i++) {
        struct pk_raw_function function = pk_raw_function_at(table, i);
        const char *fault =
            add_record(layout, sections, function, pk_raw_names_find(names, function.name_hash));
        if (fault) {
            struct pk_cursor in = table->records;
            in.at += i * pk_raw_record_size(table->encoding);
            pk_cursor_fail(&in, "%s", fault);
            return pk_cursor_error(&in);
        }
    }
    uint64_t *next = layout->counters =
        pk_arena_alloc(&layout->store.arena, (layout->counter_count + 1) * sizeof *next);
    for (size_t i = 0; i < layout->records.count; i++) {
        layout->records.items[i].counters = next;
        next += layout->records.items[i].counter_count;
    }
    return NULL;
}

struct pk_error *pk_layout_new(struct pk_raw_layout **result,
                               const struct pk_raw_sections *sections, struct pk_name_cache *cache,
                               unsigned threads)
{
    struct pk_raw_layout *layout = pk_alloc_zeroed(1, sizeof *layout);
    struct pk_raw_names names = {0};
    struct pk_error *error =
        pk_read_raw_names(&names, sections->table.names, cache, &layout->store.arena, threads);
    if (!error)
        error = add_records(layout, sections, &names);
    layout->has_cached_names = names.are_cached;
    pk_raw_names_fini(&names);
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
