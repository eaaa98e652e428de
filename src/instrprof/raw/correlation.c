#include "instrprof/raw/correlation.h"

#include "instrprof/formats/lists.h"
#include "object/debug_paths.h"
#include "object/instrumentation.h"

/* What the debug information says is put into records of this encoding. */
static const struct pk_raw_encoding OWN_ENCODING = {10, PK_LITTLE_ENDIAN, sizeof(uint64_t)};

struct pk_correlated_binary {
    char *path;
    bool uses_debug_info;
    struct pk_instrumentation contents;
};

void pk_correlator_init(struct pk_correlator *correlator)
{
    *correlator = (struct pk_correlator){0};
    pthread_mutex_init(&correlator->lock, NULL);
}

static void free_binary(struct pk_correlated_binary *binary)
{
    pk_instrumentation_fini(&binary->contents);
    free(binary->path);
    free(binary);
}

void pk_correlator_fini(struct pk_correlator *correlator)
{
    for (size_t i = 0; i < correlator->binaries.count; i++)
        free_binary(correlator->binaries.items[i]);
    pk_vector_fini(&correlator->binaries);
    pthread_mutex_destroy(&correlator->lock);
}

static void encode_functions(struct pk_instrumentation *contents)
{
    struct pk_buffer *records = &contents->records, names = {0};
    for (size_t i = 0; i < contents->functions.count; i++) {
        const struct pk_instrumented_function *function = &contents->functions.items[i];
        const uint64_t words[] = {pk_md5(pk_text_of(function->name)),
                                  function->hash,
                                  function->counters,
                                  function->bitmap,
                                  0,
                                  0,
                                  function->counter_count,
                                  (uint64_t)function->bitmap_size << 32};
        for (size_t word = 0; word < PK_COUNT(words); word++)
            pk_put_u64(records, words[word]);
        pk_put_string(&names, function->name);
        pk_put_char(&names, PK_NAME_SEPARATOR);
    }
    pk_put_uleb(&contents->names, names.size);
    pk_put_uleb(&contents->names, 0);
    pk_put_text(&contents->names, pk_buffer_text(&names));
    pk_buffer_fini(&names);
}

/* The caller holds the lock. */
static struct pk_error *find_binary(struct pk_correlator *correlator, const char *path,
                                    bool uses_debug_info, const struct pk_correlated_binary **found)
{
    for (size_t i = 0; i < correlator->binaries.count; i++) {
        *found = correlator->binaries.items[i];
        if ((*found)->uses_debug_info == uses_debug_info && strcmp((*found)->path, path) == 0)
            return NULL;
    }
    struct pk_correlated_binary *binary = pk_alloc_zeroed(1, sizeof *binary);
    binary->path = pk_copy_string(path, strlen(path));
    binary->uses_debug_info = uses_debug_info;
    struct pk_error *error = pk_read_instrumentation(
        &binary->contents, path,
        uses_debug_info ? PK_RECORDS_IN_DEBUG_INFO : PK_RECORDS_IN_UNLOADED_SECTION);
    if (error) {
        free_binary(binary);
        return error;
    }
    if (uses_debug_info)
        encode_functions(&binary->contents);
    *found = *pk_vector_add(&correlator->binaries) = binary;
    return NULL;
}

static struct pk_error *find_by_id(struct pk_buffer *path, const struct pk_names *ids,
                                   const pk_strings *folders)
{
    if (pk_names_count(ids) != 1)
        return pk_fail("the profile has no single build id to find its binary by; name the binary");
    if (pk_find_by_build_id(path, pk_name_text(ids, 0), folders))
        return NULL;
    return pk_fail(
        "its binary is not at %s, and profkit does not use the network; see --debug-file-directory",
        pk_buffer_string(path));
}

/* Without build ids, the size of the counters is all that can be compared. */
static struct pk_error *check_identity(const struct pk_correlated_binary *binary,
                                       const struct pk_raw_sections *sections,
                                       const struct pk_names *ids)
{
    struct pk_text own = pk_buffer_text(&binary->contents.build_id);
    bool has_id = !own.length || !pk_names_count(ids);
    for (pk_name id = 0; id < pk_names_count(ids); id++)
        has_id |= pk_text_equal(pk_name_text(ids, id), own);
    if (!has_id)
        return pk_fail("%s did not write this profile: their build ids differ", binary->path);
    if (binary->contents.counters_size != pk_cursor_left(&sections->counters))
        return pk_fail("%s did not write this profile: it has %" PRIu64
                       " bytes of counters, and the profile %zu",
                       binary->path, binary->contents.counters_size,
                       pk_cursor_left(&sections->counters));
    return NULL;
}

static struct pk_error *table_of(struct pk_raw_table *table,
                                 const struct pk_correlated_binary *binary,
                                 struct pk_raw_encoding encoding)
{
    const struct pk_instrumentation *contents = &binary->contents;
    struct pk_text records = pk_buffer_text(&contents->records),
                   names = pk_buffer_text(&contents->names);
    if (binary->uses_debug_info)
        encoding = OWN_ENCODING;
    if (records.length % pk_raw_record_size(encoding))
        return pk_fail("%s did not write this profile: its records are of another version",
                       binary->path);
    *table = (struct pk_raw_table){
        .encoding = encoding,
        .records =
            pk_cursor_over(records.start, records.length, binary->path, "instrumentation records"),
        .names = pk_cursor_over(names.start, names.length, binary->path, "instrumentation names"),
        .record_count = records.length / pk_raw_record_size(encoding),
        .counters_base = contents->counters_address,
        .bitmap_base = contents->bitmap_address};
    return NULL;
}

/* For the binary of one profile. */
struct search {
    struct pk_correlator *correlator;
    const struct pk_raw_sections *sections;
    const struct pk_names *ids;
    struct pk_error *misfit; /* why the first binary that was tried is not the one */
};

/* Sets *FOUND if the binary at PATH fits. Fails only if that cannot be told. */
static struct pk_error *try_binary(struct search *search, const char *path, bool uses_debug_info,
                                   const struct pk_correlated_binary **found)
{
    const struct pk_correlated_binary *binary = NULL;
    pthread_mutex_lock(&search->correlator->lock);
    struct pk_error *error = find_binary(search->correlator, path, uses_debug_info, &binary);
    pthread_mutex_unlock(&search->correlator->lock);
    PK_TRY(error);
    if ((error = check_identity(binary, search->sections, search->ids))) {
        search->misfit = pk_first_error(search->misfit, error);
        return NULL;
    }
    if (*found && !pk_text_equal(pk_buffer_text(&(*found)->contents.records),
                                 pk_buffer_text(&binary->contents.records)))
        return pk_fail("either %s or %s could have written this profile; link them with "
                       "-Wl,--build-id, or merge the profiles of each on their own",
                       (*found)->path, path);
    *found = binary;
    return NULL;
}

static struct pk_error *try_by_id(struct search *search,
                                  const struct pk_correlation_options *options,
                                  const struct pk_correlated_binary **found)
{
    struct pk_buffer path = {0};
    struct pk_error *absence = find_by_id(&path, search->ids, &options->folders), *error = NULL;
    search->misfit = pk_first_error(search->misfit, absence);
    if (!absence)
        error = try_binary(search, pk_buffer_string(&path), options->source == PK_FROM_DEBUG_INFO,
                           found);
    pk_buffer_fini(&path);
    return error;
}

static struct pk_error *find_table(struct search *search, enum pk_correlation_source source,
                                   const struct pk_correlation_options *options,
                                   struct pk_raw_table *table)
{
    const pk_strings *paths =
        source == PK_FROM_DEBUG_INFO ? &options->debug_info : &options->binaries;
    const struct pk_correlated_binary *found = NULL;
    for (size_t i = 0; i < paths->count; i++)
        PK_TRY(try_binary(search, paths->items[i], source == PK_FROM_DEBUG_INFO, &found));
    if (!found && options->source == source)
        PK_TRY(try_by_id(search, options, &found));
    return found ? table_of(table, found, search->sections->encoding) : NULL;
}

static struct pk_error *search_sources(struct search *search,
                                       const struct pk_correlation_options *options,
                                       struct pk_raw_table tables[PK_CORRELATION_SOURCES])
{
    const struct pk_raw_sections *sections = search->sections;
    bool has_records = sections->table.record_count > 0;
    if (!has_records && sections->flags & PK_NEEDS_DEBUG_INFO && !options->debug_info.count &&
        options->source != PK_FROM_DEBUG_INFO)
        return pk_fail("the profile's records are in its binary's debug information; name that "
                       "with --debug-info=FILE");
    PK_TRY(find_table(search, PK_FROM_DEBUG_INFO, options, &tables[0]));
    PK_TRY(find_table(search, PK_FROM_SECTIONS, options, &tables[1]));
    if (has_records || tables[0].record_count || tables[1].record_count)
        return NULL;
    if (search->misfit)
        return pk_fail("%s", search->misfit->message);
    /* The front end does not set the flag. */
    return pk_fail("the profile's records are in its binary; name the unstripped one with "
                   "--binary-file=FILE or --debug-info=FILE, as it was built");
}

struct pk_error *pk_correlate(struct pk_correlator *correlator,
                              const struct pk_raw_sections *sections, const struct pk_names *ids,
                              const struct pk_correlation_options *options,
                              struct pk_raw_table tables[PK_CORRELATION_SOURCES])
{
    memset(tables, 0, PK_CORRELATION_SOURCES * sizeof *tables);
    struct search search = {correlator, sections, .ids = ids};
    struct pk_error *error = search_sources(&search, options, tables);
    pk_error_free(search.misfit);
    return error;
}
