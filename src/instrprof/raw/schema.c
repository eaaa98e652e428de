#include "instrprof/raw/schema.h"

#include "base/parallel.h"
#include "base/sort.h"

enum { AHEAD = 64 };

/*
 * Records of different functions may share counters, and each then gets its own. This is how many
 * more counters than the section's the records may claim, for each record.
 */
enum { SHARED_COUNTERS_PER_RECORD = 64 };

/* The addresses of functions are left out, since they move from run to run. */
PK_INLINE uint64_t digest_records(struct pk_raw_table table, struct pk_raw_encoding encoding)
{
    table.encoding = encoding;
    /* The index is in each key, so a record's own offset need not be added to its pointers. */
    uint64_t digest = table.is_relative;
    table.is_relative = false;
    for (size_t i = 0; i < table.record_count; i++) {
        if (i + AHEAD < table.record_count)
            __builtin_prefetch(table.records.at + (i + AHEAD) * pk_raw_record_size(table.encoding));
        struct pk_raw_function function = pk_raw_function_at(&table, i);
        uint64_t sites = function.site_counts[0] | (uint64_t)function.site_counts[1] << 16 |
                         (uint64_t)function.site_counts[2] << 32;
        uint64_t key = pk_mix_pair(function.name_hash + i, function.hash);
        if (sites)
            key = pk_mix_pair(key, sites);
        if (PK_UNLIKELY(function.bitmap_size))
            key += pk_mix_pair(function.bitmap_offset, function.bitmap_size);
        digest += pk_mix_pair(key + function.counter_count, function.counters_offset);
    }
    return digest;
}

struct pk_schema_key pk_schema_key_of(const struct pk_raw_sections *sections)
{
    struct pk_raw_table table = sections->table;
    uint64_t records = PK_WITH_ENCODING(table.encoding, digest_records, table);
    return (struct pk_schema_key){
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

struct claim {
    struct {
        uint64_t name_hash, counters_offset;
    } key;
};

/* Duplicates are looked for only once a record's counters are out of order, which is rare. */
struct claims {
    uint64_t next_offset;
    PK_TABLE(struct claim) all;
};

/* False if an earlier record has claimed the same. The first call enters all earlier records. */
static bool claim_out_of_order(struct claims *claims, const struct pk_raw_table *table,
                               size_t index)
{
    bool is_new = false;
    for (size_t i = claims->all.count ? index : 0; i <= index; i++) {
        struct claim claim = {
            {pk_raw_name_hash_at(table, i), pk_raw_offset_at(table, i, 0, table->counters_base)}};
        if ((is_new = pk_table_find(&claims->all, &claim.key) == PK_NONE))
            (void)pk_table_add(&claims->all, claim);
    }
    claims->next_offset = UINT64_MAX;
    return is_new;
}

/* Returns the cause if the schema has grown beyond what the file can justify, and else NULL. */
PK_INLINE const char *add_extras(struct pk_raw_schema *restrict schema,
                                 const struct pk_raw_sections *restrict sections,
                                 struct pk_raw_function function, size_t record)
{
    uint32_t site_counts[] = {function.site_counts[0], function.site_counts[1],
                              function.site_counts[2]};
    schema->bitmap_size += function.bitmap_size;
    schema->site_count += pk_site_total(site_counts);
    size_t stored = pk_cursor_left(&sections->counters) + pk_cursor_left(&sections->bitmap);
    if (schema->counter_count + schema->bitmap_size + schema->site_count / 2 >
        stored + sections->values_size + sections->table.record_count * SHARED_COUNTERS_PER_RECORD)
        return "the records claim far more counters or value sites than the file has";
    if (function.bitmap_size)
        add_span(&schema->bitmap_spans, function.bitmap_offset, function.bitmap_size, 1);
    if (!function.bitmap_size && !pk_site_total(site_counts))
        return NULL;
    schema->has_call_sites |= site_counts[PK_CALL_TARGET_VALUES] > 0;
    struct pk_instr_extras *extras =
        pk_instr_extras_new(&schema->store.arena, site_counts, function.bitmap_size);
    *pk_vector_add(&schema->with_extras) = (struct pk_record_with_extras){record, extras};
    if (record != PK_NONE)
        schema->records.items[record].extras = extras;
    return NULL;
}

/*
 * Appends a record without its name and counters, for which the schema has room. Returns the cause
 * if FUNCTION is damaged, and else NULL.
 */
PK_INLINE const char *add_record(struct pk_raw_schema *restrict schema,
                                 const struct pk_raw_sections *restrict sections,
                                 struct pk_raw_function function)
{
    size_t counter_size = pk_raw_counter_size(sections->flags);
    uint32_t skipped = pk_raw_timestamp_counters(sections->flags);
    if (function.counter_count <= skipped)
        return "a record has no counters";
    if (!pk_raw_section_holds(&sections->counters, function.counters_offset,
                              (uint64_t)function.counter_count * counter_size))
        return "the counters of a record lie outside their section";
    if (!pk_raw_section_holds(&sections->bitmap, function.bitmap_offset, function.bitmap_size))
        return "the bitmap of a record lies outside its section";

    uint32_t counter_count = function.counter_count - skipped;
    schema->counter_count += counter_count;
    add_span(&schema->counter_spans, function.counters_offset + skipped * counter_size,
             counter_count, counter_size);
    schema->records.items[schema->records.count] = (struct pk_instr_record){
        .name_hash = function.name_hash, .hash = function.hash, .counter_count = counter_count};
    return add_extras(schema, sections, function, schema->records.count++);
}

static const char *add_duplicate(struct pk_raw_schema *schema,
                                 const struct pk_raw_sections *sections, size_t index)
{
    struct pk_raw_function function = pk_raw_function_at(&sections->table, index);
    *pk_vector_add(&schema->duplicates) = index;
    schema->unused_size += function.counter_count * pk_raw_counter_size(sections->flags);
    function.bitmap_size = 0;
    return add_extras(schema, sections, function, PK_NONE);
}

PK_INLINE struct pk_error *add_records(struct pk_raw_schema *schema,
                                       const struct pk_raw_sections *sections,
                                       struct pk_raw_encoding encoding)
{
    struct pk_raw_table table = sections->table;
    table.encoding = encoding;
    pk_vector_reserve(&schema->records, table.record_count);
    struct claims claims = {0};
    const char *fault = NULL;
    size_t i = 0;
    for (; i < table.record_count && !fault; i++) {
        struct pk_raw_function function = pk_raw_function_at(&table, i);
        bool is_in_order = function.counters_offset >= claims.next_offset;
        claims.next_offset = function.counters_offset + 1;
        fault = PK_LIKELY(is_in_order) || claim_out_of_order(&claims, &sections->table, i)
                    ? add_record(schema, sections, function)
                    : add_duplicate(schema, sections, i);
    }
    pk_table_fini(&claims.all);
    return fault ? pk_raw_record_damage(&sections->table, i - 1, fault) : NULL;
}

PK_ORDER(by_offset, struct pk_raw_span, PK_RISING(offset));

static void find_unclaimed(struct pk_raw_schema *schema, const struct pk_raw_sections *sections)
{
    size_t counter_size = pk_raw_counter_size(sections->flags), covered = 0;
    size_t timestamp_size = pk_raw_timestamp_counters(sections->flags) * counter_size;
    pk_raw_spans spans = {0};
    pk_vector_append(&spans, schema->counter_spans.items, schema->counter_spans.count);
    pk_sort(spans.items, spans.count, sizeof *spans.items, by_offset);
    *pk_vector_add(&spans) =
        (struct pk_raw_span){pk_cursor_left(&sections->counters) + timestamp_size, 0};
    for (const struct pk_raw_span *span = spans.items; span < spans.items + spans.count; span++) {
        size_t start = span->offset - timestamp_size;
        /* What is too small for a record is padding. */
        if (start >= covered + timestamp_size + counter_size)
            *pk_vector_add(&schema->unclaimed) = (struct pk_raw_span){covered, start - covered};
        covered = PK_MAX(covered, span->offset + span->count * counter_size);
    }
    pk_vector_fini(&spans);
}

size_t pk_schema_place_of(const struct pk_raw_schema *schema, size_t index)
{
    for (size_t i = 0; i < schema->duplicates.count && schema->duplicates.items[i] <= index; i++)
        index++;
    return index;
}

/* The records and the names can be read at the same time. */
enum half { NAMES, RECORDS, HALF_COUNT };

struct making {
    struct pk_raw_schema *schema;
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
    PK_TRY(PK_WITH_ENCODING(table->encoding, add_records, making->schema, making->sections));
    find_unclaimed(making->schema, making->sections);
    return NULL;
}

/* Gives each record its name, and its place among the counters. */
static struct pk_error *complete_records(struct making *making)
{
    struct pk_raw_schema *schema = making->schema;
    uint64_t *counters = schema->counters =
        pk_arena_alloc(&schema->store.arena, (schema->counter_count + 1) * sizeof *counters);
    for (size_t i = 0; i < schema->records.count; i++) {
        struct pk_instr_record *record = &schema->records.items[i];
        const struct pk_raw_name *name = pk_raw_names_find(&making->names, record->name_hash);
        if (!name || !pk_raw_name_text(name).length)
            return pk_raw_record_damage(&making->sections->table, pk_schema_place_of(schema, i),
                                        "the name of a record is missing");
        record->name = name->start;
        record->name_length = (uint32_t)pk_raw_name_text(name).length;
        record->counters = counters;
        counters += record->counter_count;
    }
    return NULL;
}

struct pk_error *pk_schema_new(struct pk_raw_schema **result,
                               const struct pk_raw_sections *sections, struct pk_name_cache *cache,
                               unsigned threads)
{
    struct pk_raw_schema *schema = pk_alloc_zeroed(1, sizeof *schema);
    struct making making = {schema, sections, cache, .threads = threads};
    struct pk_error *error = pk_parallel_for(threads, HALF_COUNT, read_half, &making);
    if (!error)
        error = complete_records(&making);
    if (!error && !(sections->flags & PK_IR_LEVEL))
        schema->hash_sign = pk_hash_sign_of(&schema->records);
    schema->has_cached_names = making.names.are_cached;
    pk_arena_adopt(&schema->store.arena, &making.uncached_names);
    pk_raw_names_fini(&making.names);
    if (error)
        pk_schema_free(schema);
    *result = error ? NULL : schema;
    return error;
}

void pk_schema_free(struct pk_raw_schema *schema)
{
    pk_vector_fini(&schema->counter_spans);
    pk_vector_fini(&schema->bitmap_spans);
    pk_vector_fini(&schema->with_extras);
    pk_vector_fini(&schema->duplicates);
    pk_vector_fini(&schema->unclaimed);
    pk_vector_fini(&schema->records);
    pk_instr_store_fini(&schema->store);
    free(schema->annex);
    free(schema);
}
