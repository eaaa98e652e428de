#include "coverage/build.h"

#include "base/parallel.h"
#include "coverage/records.h"

enum { MAX_OPEN_BINARIES = 32, DECODING_BATCH = 128, AHEAD = 16 };

struct path_table {
    uint64_t key; /* the hash */
    size_t first, count;
};

struct digest {
    uint64_t key;
};

/* What is left of a function's mapping after its paths. */
struct stored_mapping {
    struct pk_text bytes;
    uint64_t offset; /* in its object */
};

/* A binary that is open, and waits for its turn to be added. */
struct open_binary {
    struct pk_cov_objects objects;
    struct pk_cov_records *records; /* by object */
    struct pk_error *error;
};

struct reader {
    struct pk_cov_build *build;
    const struct pk_cov_build_options *options;
    struct pk_name_cache names;
    struct open_binary open[MAX_OPEN_BINARIES];

    PK_TABLE(struct path_table) tables;
    pk_cov_path_ids path_ids; /* table after table */
    /* Of the records as they are stored, and of the functions, whose paths may be in any table. */
    PK_TABLE(struct digest) seen_records, seen_functions;
    PK_VECTOR(struct stored_mapping) mappings; /* by function */
    struct pk_arena stored_bytes;
    struct pk_cov_decoder *decoders; /* by worker */

    struct pk_error *error;
    _Atomic bool has_failed;
};

static struct pk_error *find_table(struct reader *reader, const struct pk_cov_records *records,
                                   uint64_t hash, struct pk_cursor *in, struct path_table *table)
{
    uint32_t id = pk_table_find(&reader->tables, &hash);
    if (id != PK_NONE) {
        *table = *pk_vector_at(&reader->tables, id);
        return NULL;
    }
    if ((id = pk_table_find(&records->tables, &hash)) == PK_NONE) {
        pk_cursor_fail(in, "damaged: a function has no table of paths");
        return pk_cursor_error(in);
    }
    const struct pk_cov_stored_table *stored = pk_vector_at(&records->tables, id);
    *table = (struct path_table){hash, .first = reader->path_ids.count};
    PK_TRY(pk_cov_read_table(
        pk_cov_cursor_within(records, PK_COV_PATH_TABLES, stored->section, stored->bytes),
        reader->options->compilation_folder, &reader->build->paths, &reader->path_ids));
    table->count = reader->path_ids.count - table->first;
    (void)pk_table_add(&reader->tables, *table);
    return NULL;
}

/* Returns a digest of the paths. */
static uint64_t read_parts(struct reader *reader, struct pk_cov_mapping *mapping,
                           struct path_table table, struct pk_cursor *in)
{
    mapping->part_count = (uint32_t)pk_read_count(in, 2);
    if (!mapping->part_count)
        pk_cursor_fail(in, "damaged: the mapping has no regions");
    mapping->parts =
        pk_arena_alloc(&reader->build->arena, mapping->part_count * sizeof *mapping->parts);
    uint64_t digest = 0;
    for (uint32_t id = 0; id < mapping->part_count && !in->failed; id++) {
        uint64_t index = pk_read_uleb(in);
        if (index >= table.count) {
            pk_cursor_fail_index(in, "path", index, table.count);
            break;
        }
        mapping->parts[id].path = *pk_vector_at(&reader->path_ids, table.first + index);
        digest = pk_hash_pair(digest, mapping->parts[id].path);
    }
    return digest;
}

static void name_function(struct pk_cov_build *build, struct pk_cov_function *function,
                          struct pk_text name)
{
    struct pk_text path = pk_name_text(&build->paths, function->mapping.parts->path);
    if (path.length && name.length > path.length && pk_text_has_prefix(name, path))
        name = pk_text_between(name.start + path.length + 1, pk_text_end(name));
    function->name =
        (struct pk_text){pk_arena_string(&build->arena, name.start, name.length), name.length};
}

static struct pk_error *add_function(struct reader *reader, struct pk_cov_records *records,
                                     const struct pk_cov_record *record, const char *binary)
{
    struct pk_cov_build *build = reader->build;
    struct pk_cursor in =
        pk_cov_cursor_within(records, PK_COV_RECORDS, record->section, record->mapping);
    struct path_table table = {0};
    PK_TRY(find_table(reader, records, record->table_hash, &in, &table));
    struct pk_cov_function function = {.name_hash = record->name_hash,
                                       .hash = record->hash,
                                       .binary = binary,
                                       .presence = record->presence};
    uint64_t paths = read_parts(reader, &function.mapping, table, &in);
    const struct pk_raw_name *name = pk_raw_names_find(&records->names, record->name_hash);
    if (!name)
        pk_cursor_fail(&in, "damaged, or stripped of its names: a function has none");
    PK_TRY(pk_cursor_error(&in));

    size_t size = pk_cursor_left(&in);
    struct digest whole = {pk_hash_pair(pk_hash_pair(record->name_hash, record->hash),
                                        pk_hash_pair(paths, pk_hash_bytes(in.at, size)))};
    if (pk_table_find(&reader->seen_functions, &whole.key) != PK_NONE) {
        pk_arena_take_back(&build->arena, function.mapping.parts,
                           function.mapping.part_count * sizeof *function.mapping.parts);
        return NULL;
    }
    (void)pk_table_add(&reader->seen_functions, whole);
    name_function(build, &function, pk_raw_name_text(name));
    function.identity =
        pk_hash_pair(paths, pk_hash_bytes(function.name.start, function.name.length));
    *pk_vector_add(&build->functions) = function;
    *pk_vector_add(&reader->mappings) = (struct stored_mapping){
        {pk_arena_string(&reader->stored_bytes, (const char *)in.at, size), size},
        pk_cursor_offset(&in)};
    return NULL;
}

static struct pk_error *add_object(struct reader *reader, struct pk_cov_records *records)
{
    const struct pk_cov_object *object = records->object;
    const char *binary = pk_arena_string(&reader->build->arena, object->path, strlen(object->path));
    if (object->build_id.length)
        pk_names_intern_verbatim(&reader->build->build_ids, object->build_id);
    const struct pk_cov_record *list = records->list.items;
    if (!reader->seen_records.count) {
        pk_index_reserve(&reader->seen_records.index, records->list.count);
        pk_index_reserve(&reader->seen_functions.index, records->list.count);
        pk_vector_reserve(&reader->build->functions, records->list.count);
    }
    for (size_t i = 0; i < records->list.count; i++) {
        if (i + AHEAD < records->list.count)
            pk_index_prefetch(&reader->seen_records.index,
                              pk_hash_key(&list[i + AHEAD].digest, sizeof(uint64_t)));
        if (pk_table_find(&reader->seen_records, &list[i].digest) != PK_NONE)
            continue;
        (void)pk_table_add(&reader->seen_records, (struct digest){list[i].digest});
        PK_TRY(add_function(reader, records, &list[i], binary));
    }
    return NULL;
}

static void open_binary(void *context, size_t item, unsigned slot, unsigned worker PK_UNUSED)
{
    struct reader *reader = context;
    const struct pk_cov_build_options *options = reader->options;
    struct open_binary *binary = &reader->open[slot];
    *binary = (struct open_binary){0};
    if (reader->has_failed)
        return;
    binary->error = pk_cov_objects_open(
        &binary->objects, options->binaries.items[item],
        item < options->architectures.count ? options->architectures.items[item] : NULL);
    binary->records = pk_alloc_zeroed(binary->objects.list.count, sizeof *binary->records);
    for (size_t i = 0; i < binary->objects.list.count && !binary->error; i++)
        binary->error = pk_cov_list_records(&binary->records[i], &binary->objects.list.items[i],
                                            &reader->names, options->threads);
}

static void add_binary(void *context, size_t item, unsigned slot)
{
    struct reader *reader = context;
    struct open_binary *binary = &reader->open[slot];
    reader->error = pk_first_error(reader->error, binary->error);
    size_t record_count = 0;
    for (size_t i = 0; i < binary->objects.list.count; i++) {
        if (!reader->error)
            reader->error = add_object(reader, &binary->records[i]);
        record_count += binary->records[i].list.count;
        pk_cov_records_fini(&binary->records[i]);
    }
    if (record_count)
        reader->build->binary_count++;
    else
        *pk_vector_add(&reader->build->unmapped) = reader->options->binaries.items[item];
    reader->has_failed = reader->error;
    free(binary->records);
    pk_cov_objects_close(&binary->objects);
}

static struct pk_error *decode_batch(void *context, size_t batch, unsigned worker)
{
    const struct reader *reader = context;
    size_t first = batch * DECODING_BATCH;
    for (size_t i = first; i < PK_MIN(first + DECODING_BATCH, reader->mappings.count); i++) {
        struct pk_cov_function *function = &reader->build->functions.items[i];
        struct stored_mapping stored = reader->mappings.items[i];
        struct pk_cursor in = pk_cursor_over(stored.bytes.start, stored.bytes.length,
                                             function->binary, PK_COV_RECORDS_SECTION);
        in.origin_offset = stored.offset;
        pk_cov_decode(&reader->decoders[worker], &function->mapping, &in);
        if (in.failed) {
            struct pk_error *cause = pk_cursor_error(&in);
            return pk_first_error(
                pk_fail("%s, in the function '%.*s'", cause->message, PK_TEXT_ARGS(function->name)),
                cause);
        }
    }
    return NULL;
}

/* Decodes the mappings, unless there has been an error, and releases READER. */
static struct pk_error *finish(struct reader *reader)
{
    pk_name_cache_fini(&reader->names);
    pk_table_fini(&reader->tables);
    pk_vector_fini(&reader->path_ids);
    pk_table_fini(&reader->seen_records);
    pk_table_fini(&reader->seen_functions);
    unsigned threads = reader->options->threads;
    reader->decoders = pk_alloc_zeroed(threads, sizeof *reader->decoders);
    if (!reader->error)
        reader->error =
            pk_parallel_for(threads, (reader->mappings.count + DECODING_BATCH - 1) / DECODING_BATCH,
                            decode_batch, reader);
    for (unsigned i = 0; i < threads; i++) {
        pk_arena_adopt(&reader->build->arena, &reader->decoders[i].arena);
        pk_cov_decoder_fini(&reader->decoders[i]);
    }
    free(reader->decoders);
    pk_vector_fini(&reader->mappings);
    pk_arena_fini(&reader->stored_bytes);
    return reader->error;
}

struct pk_error *pk_cov_build_read(struct pk_cov_build *build,
                                   const struct pk_cov_build_options *options)
{
    struct reader reader = {build, .options = options};
    pk_name_cache_init(&reader.names);
    struct pk_pipeline stages = {.produce = open_binary,
                                 .consume = add_binary,
                                 .slots = PK_MIN(options->threads + 1, MAX_OPEN_BINARIES)};
    pk_parallel_in_order(options->threads, options->binaries.count, &stages, &reader);
    return finish(&reader);
}

struct pk_error *pk_cov_build_of_object(struct pk_cov_build *build,
                                        const struct pk_cov_object *object)
{
    struct reader reader = {build, .options = &(struct pk_cov_build_options){.threads = 1}};
    pk_name_cache_init(&reader.names);
    struct pk_cov_records records = {0};
    reader.error = pk_cov_list_records(&records, object, &reader.names, 1);
    if (!reader.error)
        reader.error = add_object(&reader, &records);
    pk_cov_records_fini(&records);
    return finish(&reader);
}

void pk_cov_build_fini(struct pk_cov_build *build)
{
    pk_vector_fini(&build->functions);
    pk_names_fini(&build->paths);
    pk_names_fini(&build->build_ids);
    pk_vector_fini(&build->unmapped);
    pk_arena_fini(&build->arena);
}
