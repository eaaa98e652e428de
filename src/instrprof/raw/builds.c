#include "instrprof/raw/builds.h"

#include "base/md5.h"
#include "instrprof/raw/sections.h"
#include "object/instrumentation.h"

struct listing {
    pk_build_shapes *builds;
    const char *path;
    uint32_t flags;
    uint64_t counter_count; /* of all the functions so far */
};

/* A profile may be the sum of builds with and without times, so either number of counters fits. */
static void add_function(struct listing *listing, struct pk_raw_function function)
{
    struct pk_instr_extras extras = {
        .site_counts = {function.site_counts[0], function.site_counts[1], function.site_counts[2]},
        .bitmap_size = function.bitmap_size};
    struct pk_instr_record record = {.name_hash = function.name_hash,
                                     .hash = function.hash,
                                     .extras = &extras,
                                     .counter_count = function.counter_count};
    pk_add_build_shape(listing->builds, &record);
    record.counter_count -= PK_MIN(pk_raw_timestamp_counters(listing->flags), record.counter_count);
    pk_add_build_shape(listing->builds, &record);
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
            add_function(listing, pk_raw_function_at(&table, record));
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
                                              .bitmap_size = function->bitmap_size});
    }
    pk_instrumentation_fini(&contents);
    return error;
}

static struct pk_error *add_binary(struct listing *listing, struct pk_instrumentation *contents)
{
    PK_TRY(pk_read_instrumentation(contents, listing->path, PK_RECORDS_IN_ANY_SECTION));
    PK_TRY(add_records(listing, contents, &contents->loaded_records));
    PK_TRY(add_records(listing, contents, &contents->records));
    bool has_all =
        listing->counter_count * pk_raw_counter_size(listing->flags) >= contents->counters_size;
    return has_all ? NULL : add_described_functions(listing);
}

struct pk_error *pk_read_build_shapes(pk_build_shapes *builds, const char *path, uint32_t flags)
{
    struct pk_instrumentation contents = {0};
    struct pk_error *error = add_binary(&(struct listing){builds, path, .flags = flags}, &contents);
    pk_instrumentation_fini(&contents);
    return error;
}
