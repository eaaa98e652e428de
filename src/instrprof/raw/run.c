#include "instrprof/raw/run.h"

#include "base/parallel.h"
#include "base/saturate.h"
#include "base/sort.h"
#include "instrprof/formats/value_block.h"

/* No program counts this far, so a larger counter is damage. llvm-profdata has the same limit. */
#define MAX_RAW_COUNTER (UINT64_C(1) << 56)

/* Returns the OR of the counters, which bounds them as their largest would, and is cheaper. */
static uint64_t copy_counters(uint64_t *into, const uint8_t *from, size_t count,
                              enum pk_byte_order order)
{
    bool is_native = order == (BYTE_ORDER == BIG_ENDIAN ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN);
    pk_lanes bits = {0};
    size_t i = 0;
    for (; is_native && i + PK_LANES <= count; i += PK_LANES) {
        pk_lanes counters;
        memcpy(&counters, from + i * sizeof *into, sizeof counters);
        memcpy(into + i, &counters, sizeof counters);
        bits |= counters;
    }
    uint64_t bound = bits[0] | bits[1];
    for (; i < count; i++)
        bound |= into[i] = pk_load_u64(from + i * sizeof *into, order);
    return bound;
}

/* A program clears the byte of a block that it reaches. */
static uint64_t copy_byte_counters(uint64_t *into, const uint8_t *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        into[i] = from[i] == 0;
    return 1;
}

static struct pk_error *read_counters(struct pk_run *run, const struct pk_run_reading *reading)
{
    const struct pk_raw_sections *sections = reading->sections;
    const pk_raw_spans *spans = &run->schema->counter_spans;
    struct pk_cursor in = sections->counters;
    uint64_t *into = run->counters;
    for (size_t i = 0; i < spans->count; into += spans->items[i++].count) {
        const uint8_t *from = sections->counters.at + spans->items[i].offset;
        size_t count = spans->items[i].count;
        uint64_t bound = sections->flags & PK_BYTE_COUNTERS
                             ? copy_byte_counters(into, from, count)
                             : copy_counters(into, from, count, sections->encoding.order);
        for (size_t at = 0; bound > MAX_RAW_COUNTER && at < count; at++) {
            if (into[at] <= MAX_RAW_COUNTER || reading->allows_wild_counters)
                continue;
            in.at = from + at * sizeof *into;
            pk_cursor_fail(&in, "damaged: excessively large counter value %" PRIu64, into[at]);
            return pk_cursor_error(&in);
        }
        run->bound |= bound;
    }
    return NULL;
}

static void read_bitmap(const struct pk_run *run, const struct pk_raw_sections *sections)
{
    const pk_raw_spans *spans = &run->schema->bitmap_spans;
    uint8_t *into = run->bitmap;
    for (size_t i = 0; i < spans->count; into += spans->items[i++].count)
        memcpy(into, sections->bitmap.at + spans->items[i].offset, spans->items[i].count);
}

static void read_values(const struct pk_run *run, const struct pk_run_reading *reading,
                        struct pk_unnamed_values *unnamed)
{
    const struct pk_raw_schema *schema = run->schema;
    struct pk_cursor *in = reading->in;
    struct pk_value_site *sites = run->sites;
    for (size_t i = 0; i < schema->with_extras.count && !in->failed; i++) {
        const uint32_t *site_counts = schema->with_extras.items[i].extras->site_counts;
        if (!pk_site_total(site_counts))
            continue;
        struct pk_value_block block = pk_read_value_block(in, reading->sections->encoding.order);
        if (memcmp(block.site_counts, site_counts, sizeof block.site_counts) != 0) {
            pk_cursor_fail(
                in, "the block of values before this place does not have the sites of its record");
            break;
        }
        pk_decode_value_block(&block, sites, &reading->profile->stores->arena);
        pk_take_addresses(unnamed, sites, site_counts);
        sites += pk_site_total(site_counts);
    }
}

/* These can be read at the same time. */
enum part { COUNTERS, VALUES, ADDRESSES, PART_COUNT };

struct parts {
    struct pk_run *run;
    const struct pk_run_reading *reading;
    struct pk_unnamed_values unnamed;
    PK_CACHE_LINE_GAP;
    struct pk_address_map map;
};

static struct pk_error *read_part(void *context, size_t part, unsigned worker PK_UNUSED)
{
    struct parts *parts = context;
    if (part == VALUES) {
        read_values(parts->run, parts->reading, &parts->unnamed);
    } else if (part == ADDRESSES) {
        if (parts->run->schema->has_call_sites)
            pk_map_functions(&parts->map, &parts->reading->sections->table);
        pk_map_vtables(&parts->map, parts->reading->sections);
        pk_address_map_sort(&parts->map);
    }
    return part == COUNTERS ? read_counters(parts->run, parts->reading) : NULL;
}

struct pk_error *pk_read_run(struct pk_run *run, const struct pk_run_reading *reading)
{
    const struct pk_raw_schema *schema = run->schema;
    struct pk_arena *arena = &reading->profile->stores->arena;
    unsigned threads = reading->profile->threads;
    size_t sites_size = schema->site_count * sizeof *run->sites;
    run->counters = pk_arena_alloc(arena, (schema->counter_count + 1) * sizeof *run->counters);
    run->bitmap = pk_arena_alloc(arena, schema->bitmap_size + 1);
    run->sites = memset(pk_arena_alloc(arena, sites_size + 1), 0, sites_size);
    read_bitmap(run, reading->sections);
    if (!schema->site_count || !reading->in)
        return read_counters(run, reading);
    struct parts parts = {run, .reading = reading};
    struct pk_error *error = pk_parallel_for(threads, PART_COUNT, read_part, &parts);
    if (!error)
        pk_name_values(&parts.map, &parts.unnamed, reading->unnamed, threads);
    pk_unnamed_values_fini(&parts.unnamed);
    pk_address_map_fini(&parts.map);
    return pk_first_error(error, pk_cursor_error(reading->in));
}

bool pk_run_needs_records(const struct pk_run *run, const struct pk_raw_sections *sections)
{
    return run->bound > MAX_RAW_COUNTER || pk_cursor_left(&sections->uniform);
}

static struct pk_error *read_uniform_counters(struct pk_instr_record *record, size_t place,
                                              const struct pk_raw_sections *sections,
                                              struct pk_arena *arena)
{
    uint64_t offset = pk_raw_uniform_offset_at(&sections->table, place) +
                      pk_raw_timestamp_counters(sections->flags) * sizeof(uint64_t);
    if (!pk_raw_section_holds(&sections->uniform, offset, record->counter_count * sizeof(uint64_t)))
        return pk_raw_record_damage(&sections->table, place,
                                    "the uniform counters of a record lie outside their section");
    struct pk_uniformity *uniformity = pk_need_uniformity(record, arena);
    const uint8_t *at = sections->uniform.at + offset;
    for (size_t i = 0; i < record->counter_count; i++, at += sizeof(uint64_t))
        uniformity[i] = (struct pk_uniformity){pk_load_u64(at, sections->encoding.order),
                                               .count = record->counters[i]};
    return NULL;
}

/* The run's own bitmaps and sites, in the shapes of the schema. */
static void give_extras(struct pk_instr_record *records, const struct pk_run *run,
                        struct pk_arena *arena)
{
    const uint8_t *bitmap = run->bitmap;
    const struct pk_value_site *sites = run->sites;
    for (size_t i = 0; i < run->schema->with_extras.count; i++) {
        struct pk_record_with_extras with = run->schema->with_extras.items[i];
        struct pk_instr_extras *extras =
            pk_instr_extras_new(arena, with.extras->site_counts, with.extras->bitmap_size);
        memcpy(extras->bitmap, bitmap, extras->bitmap_size);
        memcpy(extras->sites, sites, pk_site_total(extras->site_counts) * sizeof *sites);
        bitmap += extras->bitmap_size;
        sites += pk_site_total(extras->site_counts);
        if (with.record != PK_NONE)
            records[with.record].extras = extras;
    }
}

struct pk_error *pk_run_to_records(const struct pk_run *run, const struct pk_raw_sections *sections,
                                   struct pk_instr_profile *profile, uint64_t *wild_records)
{
    const pk_instr_records *shapes = &run->schema->records;
    struct pk_arena *arena = &profile->stores->arena;
    pk_vector_reserve(&profile->records, shapes->count);
    struct pk_instr_record *records = profile->records.items + profile->records.count;
    uint64_t *counters = run->counters;
    for (size_t i = 0; i < shapes->count; counters += records[i++].counter_count) {
        const struct pk_instr_record *shape = &shapes->items[i];
        records[i] =
            (struct pk_instr_record){pk_arena_string(arena, shape->name, shape->name_length),
                                     shape->name_hash,
                                     shape->hash,
                                     counters,
                                     .name_length = shape->name_length,
                                     .counter_count = shape->counter_count};
    }
    give_extras(records, run, arena);
    for (size_t i = 0; i < shapes->count; i++) {
        if (pk_cursor_left(&sections->uniform))
            PK_TRY(read_uniform_counters(&records[i], pk_schema_place_of(run->schema, i), sections,
                                         arena));
        if (pk_is_pseudo(&records[i]) || pk_counter_max(&records[i]) > MAX_RAW_COUNTER) {
            ++*wild_records;
            pk_instr_keep_name(
                profile, &profile->spare_names,
                (struct pk_hashed_name){records[i].name_hash, pk_instr_name(&records[i])});
        } else {
            profile->records.items[profile->records.count++] = records[i];
        }
    }
    return NULL;
}

struct first_call {
    uint64_t time, name_hash;
};

PK_ORDER(by_time, struct first_call, PK_THEN(PK_RISING(time), PK_RISING(name_hash)));

/* A timestamp precedes each function's counters. It is 0 or all ones until the first call. */
void pk_read_trace(struct pk_temporal_trace *trace, const struct pk_raw_sections *sections,
                   size_t count)
{
    PK_VECTOR(struct first_call) calls = {0};
    for (; count; count--, sections++) {
        for (size_t i = 0; i < sections->table.record_count; i++) {
            struct pk_raw_function function = pk_raw_function_at(&sections->table, i);
            struct pk_cursor in = sections->counters;
            pk_read_bytes(&in, function.counters_offset);
            const uint8_t *word = pk_read_bytes(&in, sizeof(uint64_t));
            uint64_t time = word ? pk_load_u64(word, sections->encoding.order) : 0;
            if (time != 0 && time != UINT64_MAX)
                *pk_vector_add(&calls) = (struct first_call){time, function.name_hash};
        }
    }
    calls.count = pk_sort_distinct(calls.items, calls.count, sizeof *calls.items, by_time);
    for (size_t i = 0; i < calls.count; i++)
        *pk_vector_add(&trace->functions) = calls.items[i].name_hash;
    pk_vector_fini(&calls);
}

uint64_t pk_run_total(const struct pk_run *run)
{
    uint64_t total = 0;
    for (size_t i = 0; i < run->schema->counter_count; i++)
        pk_add_to(&total, run->counters[i]);
    return total;
}
