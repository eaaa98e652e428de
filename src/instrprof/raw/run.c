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

static struct pk_error *read_counters(struct pk_run *run, const struct pk_raw_sections *sections)
{
    const pk_raw_spans *spans = &run->layout->counter_spans;
    struct pk_cursor in = sections->counters;
    uint64_t *into = run->counters;
    for (size_t i = 0; i < spans->count; into += spans->items[i++].count) {
        const uint8_t *from = sections->counters.at + spans->items[i].offset;
        size_t count = spans->items[i].count;
        uint64_t bound = sections->flags & PK_BYTE_COUNTERS
                             ? copy_byte_counters(into, from, count)
                             : copy_counters(into, from, count, sections->encoding.order);
        for (size_t at = 0; bound > MAX_RAW_COUNTER && at < count; at++) {
            if (into[at] <= MAX_RAW_COUNTER)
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
    const pk_raw_spans *spans = &run->layout->bitmap_spans;
    uint8_t *into = run->bitmap;
    for (size_t i = 0; i < spans->count; into += spans->items[i++].count)
        memcpy(into, sections->bitmap.at + spans->items[i].offset, spans->items[i].count);
}

struct vtable {
    uint64_t start, size, name_hash;
};

struct function_address {
    uint64_t address, name_hash;
};

/* The program recorded addresses, and files hold the hashes of names. */
struct addresses {
    PK_VECTOR(struct pk_value *) calls;
    PK_VECTOR(struct vtable) vtables; /* by start */
    PK_CACHE_LINE_GAP;
    PK_VECTOR(struct function_address) functions; /* by address */
};

static void list_vtables(struct addresses *addresses, const struct pk_raw_sections *sections)
{
    struct pk_raw_encoding encoding = sections->encoding;
    for (const uint8_t *at = sections->vtables.at; at < sections->vtables.end;
         at += pk_raw_vtable_size(encoding))
        *pk_vector_add(&addresses->vtables) =
            (struct vtable){pk_load_pointer(at + 8, encoding),
                            pk_load_u32(at + 8 + encoding.pointer_size, encoding.order),
                            pk_load_u64(at, encoding.order)};
    pk_sort(addresses->vtables.items, addresses->vtables.count, sizeof(struct vtable),
            pk_compare_starts);
}

static void name_vtable(const struct addresses *addresses, struct pk_value *value)
{
    size_t count = pk_count_up_to(&addresses->vtables, value->value);
    const struct vtable *vtable = count ? &addresses->vtables.items[count - 1] : NULL;
    value->value = vtable && value->value - vtable->start < vtable->size ? vtable->name_hash : 0;
}

static int by_address(const void *left, const void *right)
{
    const struct function_address *a = left, *b = right;
    return a->address != b->address ? PK_COMPARE(a->address, b->address)
                                    : PK_COMPARE(a->name_hash, b->name_hash);
}

/* Returns how many of the records have an address. FUNCTIONS has room for one more than all. */
PK_INLINE size_t gather_functions(struct function_address *functions, struct pk_raw_table table,
                                  struct pk_raw_encoding encoding)
{
    table.encoding = encoding;
    size_t count = 0;
    for (size_t i = 0; i < table.record_count; i++) {
        functions[count] =
            (struct function_address){pk_raw_address_at(&table, i), pk_raw_name_hash_at(&table, i)};
        count += functions[count].address != 0;
    }
    return count;
}

/*
 * The linker keeps records and functions in much the same order, so the sort has little to do. Of
 * functions that the linker has folded into one, the lowest hash wins, as in llvm-profdata.
 */
static void list_functions(struct addresses *addresses, struct pk_raw_table table)
{
    pk_vector_reserve(&addresses->functions, table.record_count + 1);
    struct function_address *functions = addresses->functions.items;
    addresses->functions.count = pk_is_usual_encoding(table.encoding)
                                     ? gather_functions(functions, table, PK_USUAL_ENCODING)
                                     : gather_functions(functions, table, table.encoding);
    pk_sort(functions, addresses->functions.count, sizeof *functions, by_address);
}

/* A search has no branches, and those of a few calls go in step, so that their waits overlap. */
static void name_calls(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    enum { AT_ONCE = 8 };
    const struct addresses *addresses = context;
    const struct function_address *functions = addresses->functions.items;
    size_t count = addresses->functions.count;
    for (; first < end; first += AT_ONCE) {
        struct pk_value *const *calls = addresses->calls.items + first;
        size_t size = PK_MIN(end - first, (size_t)AT_ONCE);
        size_t below[AT_ONCE] = {0}; /* the last function below each address */
        for (size_t left = count; left > 1; left -= left / 2)
            for (size_t i = 0; i < size; i++)
                below[i] +=
                    left / 2 & -(size_t)(functions[below[i] + left / 2].address < calls[i]->value);
        for (size_t i = 0; i < size; i++) {
            size_t at = below[i] + (count && functions[below[i]].address < calls[i]->value);
            calls[i]->value = at < count && functions[at].address == calls[i]->value
                                  ? functions[at].name_hash
                                  : 0;
        }
    }
}

static void translate_sites(struct addresses *addresses, struct pk_value_site *site,
                            const uint32_t *site_counts)
{
    for (enum pk_value_kind kind = 0; kind < PK_VALUE_KINDS; kind++) {
        for (size_t left = site_counts[kind]; left; left--, site++) {
            for (size_t i = 0; kind == PK_CALL_TARGET_VALUES && i < site->count; i++)
                *pk_vector_add(&addresses->calls) = &site->values[i];
            for (size_t i = 0; kind == PK_VTABLE_VALUES && i < site->count; i++)
                name_vtable(addresses, &site->values[i]);
        }
    }
}

/* Leaves the call targets as addresses. */
static void read_values(const struct pk_run *run, const struct pk_raw_sections *sections,
                        struct pk_cursor *in, struct pk_arena *arena, struct addresses *addresses)
{
    const struct pk_raw_layout *layout = run->layout;
    list_vtables(addresses, sections);
    struct pk_value_site *sites = run->sites;
    for (size_t i = 0; i < layout->with_extras.count && !in->failed; i++) {
        const uint32_t *site_counts = layout->with_extras.items[i].extras->site_counts;
        if (!pk_site_total(site_counts))
            continue;
        struct pk_value_block block = pk_read_value_block(in, sections->encoding.order);
        if (memcmp(block.site_counts, site_counts, sizeof block.site_counts) != 0) {
            pk_cursor_fail(
                in, "the block of values before this place does not have the sites of its record");
            break;
        }
        pk_decode_value_block(&block, sites, arena);
        translate_sites(addresses, sites, site_counts);
        sites += pk_site_total(site_counts);
    }
}

/* In continuous mode, the program maps its counters onto the file, and never appends values. */
static bool has_blocks(struct pk_cursor in)
{
    struct pk_raw_encoding encoding;
    pk_skip_zeros(&in);
    return pk_cursor_left(&in) &&
           !pk_is_raw_magic((struct pk_text){(const char *)in.at, pk_cursor_left(&in)}, &encoding);
}

/* These can be read at the same time. */
enum part { COUNTERS, VALUES, FUNCTIONS, PART_COUNT };

struct run_reading {
    struct pk_run *run;
    const struct pk_raw_sections *sections;
    struct pk_cursor *in;
    struct pk_arena *arena;
    struct addresses addresses;
};

static struct pk_error *read_part(void *context, size_t part, unsigned worker PK_UNUSED)
{
    struct run_reading *reading = context;
    if (part == VALUES)
        read_values(reading->run, reading->sections, reading->in, reading->arena,
                    &reading->addresses);
    else if (part == FUNCTIONS && reading->run->layout->has_call_sites)
        list_functions(&reading->addresses, reading->sections->table);
    return part == COUNTERS ? read_counters(reading->run, reading->sections) : NULL;
}

struct pk_error *pk_read_run(struct pk_run *run, const struct pk_raw_sections *sections,
                             struct pk_cursor *in, struct pk_arena *arena, unsigned threads,
                             bool *lacks_values)
{
    enum { CALL_BATCH = 4096 };
    const struct pk_raw_layout *layout = run->layout;
    size_t sites_size = layout->site_count * sizeof *run->sites;
    run->counters = pk_arena_alloc(arena, (layout->counter_count + 1) * sizeof *run->counters);
    run->bitmap = pk_arena_alloc(arena, layout->bitmap_size + 1);
    run->sites = memset(pk_arena_alloc(arena, sites_size + 1), 0, sites_size);
    read_bitmap(run, sections);
    if (!layout->site_count || !has_blocks(*in)) {
        *lacks_values |= layout->site_count > 0;
        return read_counters(run, sections);
    }
    struct run_reading reading = {run, sections, in, .arena = arena};
    struct pk_error *error = pk_parallel_for(threads, PART_COUNT, read_part, &reading);
    if (!error)
        pk_parallel_ranges(threads, reading.addresses.calls.count, CALL_BATCH, name_calls,
                           &reading.addresses);
    pk_vector_fini(&reading.addresses.calls);
    pk_vector_fini(&reading.addresses.vtables);
    pk_vector_fini(&reading.addresses.functions);
    return pk_first_error(error, pk_cursor_error(in));
}

struct first_call {
    uint64_t time, name_hash;
};

static int by_time(const void *left, const void *right)
{
    const struct first_call *a = left, *b = right;
    return a->time != b->time ? PK_COMPARE(a->time, b->time)
                              : PK_COMPARE(a->name_hash, b->name_hash);
}

/* The time comes before a function's counters. It keeps the value that those start with until the
 * call. */
void pk_read_trace(struct pk_temporal_trace *trace, const struct pk_raw_sections *sections)
{
    PK_VECTOR(struct first_call) calls = {0};
    for (size_t i = 0; i < sections->table.record_count; i++) {
        struct pk_raw_function function = pk_raw_function_at(&sections->table, i);
        struct pk_cursor in = sections->counters;
        pk_read_bytes(&in, function.counters_offset);
        const uint8_t *word = pk_read_bytes(&in, sizeof(uint64_t));
        uint64_t time = word ? pk_load_u64(word, sections->encoding.order) : 0;
        if (time != 0 && time != UINT64_MAX)
            *pk_vector_add(&calls) = (struct first_call){time, function.name_hash};
    }
    pk_sort(calls.items, calls.count, sizeof *calls.items, by_time);
    for (size_t i = 0; i < calls.count; i++)
        *pk_vector_add(&trace->functions) = calls.items[i].name_hash;
    pk_vector_fini(&calls);
}

uint64_t pk_run_total(const struct pk_run *run)
{
    uint64_t total = 0;
    for (size_t i = 0; i < run->layout->counter_count; i++)
        total = pk_saturating_add(total, run->counters[i]);
    return total;
}
