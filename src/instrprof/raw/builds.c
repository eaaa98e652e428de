#include "instrprof/raw/builds.h"

#include "base/md5.h"
#include "instrprof/raw/names.h"
#include "instrprof/raw/sections.h"
#include "object/instrumentation.h"

struct listing {
    const char *path;
    uint32_t flags;
    pk_built_function_fn *visit;
    void *context;
    struct pk_name_cache *cache; /* NULL if no names are needed */
    struct pk_raw_names names;
    uint64_t counter_count; /* of all the functions so far */
};

/* NAME may be NULL. The record lacks the counters that hold a time. */
static void add_function(struct listing *listing, struct pk_raw_function function, const char *name)
{
    const struct pk_raw_name *found =
        listing->cache && !name ? pk_raw_names_find(&listing->names, function.name_hash) : NULL;
    name = found ? found->start : name ? name : "";
    struct pk_instr_extras extras = {
        .site_counts = {function.site_counts[0], function.site_counts[1], function.site_counts[2]},
        .bitmap_size = function.bitmap_size};
    uint32_t times = PK_MIN(pk_raw_timestamp_counters(listing->flags), function.counter_count);
    listing->visit(listing->context, &(struct pk_instr_record){
                                         name, function.name_hash, function.hash, .extras = &extras,
                                         .name_length = (uint32_t)strlen(name),
                                         .counter_count = function.counter_count - times});
    listing->counter_count += function.counter_count;
}

static bool is_plausible(const struct pk_raw_table *table,
                         const struct pk_instrumentation *contents)
{
    if (pk_cursor_left(&table->records) % pk_raw_record_size(table->encoding))
        return false;
    for (size_t i = 0; i < table->record_count; i++) {
        uint32_t count = pk_raw_function_at(table, i).counter_count;
        if (!count || count > contents->counters_size)
            return false;
    }
    return true;
}

/*
 * A stripped binary does not give the version of its records. Read at the wrong record size, they
 * claim counters that the binary lacks. Only versions 9 and 10 share a record size.
 */
static struct pk_error *add_records(struct listing *listing,
                                    const struct pk_instrumentation *contents,
                                    const struct pk_buffer *section)
{
    const uint32_t versions[] = {11, contents->llvm_release == 18 ? 9 : 10, 8};
    struct pk_text bytes = pk_buffer_text(section);
    for (size_t i = 0; i < PK_COUNT(versions); i++) {
        struct pk_raw_table table = {
            {versions[i], contents->order, contents->pointer_size},
            .records = pk_cursor_over(bytes.start, bytes.length, listing->path, "")};
        table.record_count = bytes.length / pk_raw_record_size(table.encoding);
        if (!is_plausible(&table, contents))
            continue;
        for (size_t record = 0; record < table.record_count; record++)
            add_function(listing, pk_raw_function_at(&table, record), NULL);
        return NULL;
    }
    return pk_fail(
        "%s: its instrumentation records are damaged, or of a version that profkit does not know",
        listing->path);
}

/* The debug information is large, so it is read only for counters that have no other record. */
static struct pk_error *add_described_functions(struct listing *listing)
{
    struct pk_instrumentation contents = {0};
    struct pk_error *error =
        pk_read_instrumentation(&contents, listing->path, PK_RECORDS_IN_DEBUG_INFO);
    if (error && listing->counter_count) {
        pk_error_free(error);
        error = NULL;
    }
    for (size_t i = 0; i < contents.functions.count; i++) {
        const struct pk_instrumented_function *function = &contents.functions.items[i];
        add_function(listing,
                     (struct pk_raw_function){pk_md5(pk_text_of(function->name)), function->hash,
                                              .counter_count = function->counter_count,
                                              .bitmap_size = function->bitmap_size},
                     function->name);
    }
    pk_instrumentation_fini(&contents);
    return error;
}

static struct pk_error *add_binary(struct listing *listing, struct pk_instrumentation *contents)
{
    PK_TRY(pk_read_instrumentation(contents, listing->path, PK_RECORDS_IN_ANY_SECTION));
    const struct pk_buffer *names[] = {&contents->loaded_names, &contents->names};
    for (size_t i = 0; listing->cache && i < PK_COUNT(names); i++)
        PK_TRY(pk_read_raw_names(
            &listing->names,
            pk_cursor_over(pk_buffer_text(names[i]).start, names[i]->size, listing->path, "names"),
            listing->cache, &contents->strings, 1));
    PK_TRY(add_records(listing, contents, &contents->loaded_records));
    PK_TRY(add_records(listing, contents, &contents->records));
    bool has_all =
        listing->counter_count * pk_raw_counter_size(listing->flags) >= contents->counters_size;
    return has_all ? NULL : add_described_functions(listing);
}

static struct pk_error *list_functions(struct listing listing)
{
    struct pk_instrumentation contents = {0};
    struct pk_error *error = add_binary(&listing, &contents);
    pk_raw_names_fini(&listing.names);
    pk_instrumentation_fini(&contents);
    return error;
}

struct pk_error *pk_each_built_function(const char *path, uint32_t flags,
                                        pk_built_function_fn *visit, void *context)
{
    struct pk_name_cache cache;
    pk_name_cache_init(&cache);
    struct pk_error *error =
        list_functions((struct listing){path, flags, visit, context, .cache = &cache});
    pk_name_cache_fini(&cache);
    return error;
}

struct shapes {
    pk_build_shapes *builds;
    uint32_t times; /* counters */
};

/* A profile may be the sum of builds with and without times, so either number of counters fits. */
static void add_shapes(void *context, const struct pk_instr_record *record)
{
    const struct shapes *shapes = context;
    struct pk_instr_record with_times = *record;
    with_times.counter_count += shapes->times;
    pk_add_build_shape(shapes->builds, record);
    pk_add_build_shape(shapes->builds, &with_times);
}

struct pk_error *pk_read_build_shapes(pk_build_shapes *builds, const char *path, uint32_t flags)
{
    struct shapes shapes = {builds, pk_raw_timestamp_counters(flags)};
    return list_functions((struct listing){path, flags, add_shapes, .context = &shapes});
}
