#include "coverage/records.h"

#include "base/zlib.h"
#include "coverage/paths.h"

/* As stored. LLVM's documents count one higher. */
enum { VERSION_OF_CLANG_14 = 5, VERSION_WITH_MCDC = 6 };
enum { TABLE_HEADER_BYTES = 16, RECORD_HEADER_BYTES = 28, LIKELY_RECORD_BYTES = 128 };
enum { MAX_PATH_BYTES = 64 << 10 };

static void skip_padding(struct pk_cursor *in)
{
    in->at += PK_MIN(pk_padding((uint64_t)(in->at - in->origin)), pk_cursor_left(in));
}

static struct pk_error *list_tables(struct pk_cov_records *records, uint32_t section)
{
    const struct pk_cov_object *object = records->object;
    struct pk_cursor in =
        pk_cov_section_cursor(object, object->sections[PK_COV_PATH_TABLES].items[section]);
    for (const uint8_t *header;
         pk_cursor_left(&in) && (header = pk_read_bytes(&in, TABLE_HEADER_BYTES));
         skip_padding(&in)) {
        uint32_t size = pk_load_u32(header + 4, object->order),
                 version = pk_load_u32(header + 12, object->order);
        if (version < VERSION_OF_CLANG_14 || version > VERSION_WITH_MCDC)
            pk_cursor_fail(&in,
                           "the mappings have version %" PRIu64 ", and profkit reads 6 and 7, "
                           "as clang 14 to 23 write them; use that compiler's own llvm-cov",
                           (uint64_t)version + 1);
        struct pk_text bytes = {(const char *)pk_read_bytes(&in, size), size};
        if (!bytes.start)
            break;
        struct pk_cov_stored_table table = {pk_md5(bytes), bytes, section};
        if (pk_table_find(&records->tables, &table.key) == PK_NONE)
            (void)pk_table_add(&records->tables, table);
    }
    return pk_cursor_error(&in);
}

/*
 * Compiled code takes the place of a placeholder, as in llvm-cov. It goes beside any other unused
 * record, since only the profile can tell whether llvm-cov is right to prefer that.
 */
static void add_record(struct pk_cov_records *records, struct pk_index *by_name,
                       struct pk_cov_record record)
{
    struct pk_lookup lookup = pk_index_lookup(by_name, (uint32_t)record.name_hash);
    for (uint32_t id; pk_lookup_next(&lookup, &id);) {
        struct pk_cov_record *earlier = pk_vector_at(&records->list, id);
        if (earlier->name_hash != record.name_hash)
            continue;
        if (earlier->presence == PK_COV_PLACEHOLDER && record.presence != PK_COV_PLACEHOLDER) {
            *earlier = record;
            return;
        }
        if (earlier->presence == PK_COV_COMPILED || record.presence != PK_COV_COMPILED)
            return;
    }
    pk_index_add(by_name, (uint32_t)record.name_hash, (uint32_t)records->list.count);
    *pk_vector_add(&records->list) = record;
}

static struct pk_error *list_records(struct pk_cov_records *records, struct pk_index *by_name,
                                     uint32_t section)
{
    const struct pk_cov_object *object = records->object;
    struct pk_cursor in =
        pk_cov_section_cursor(object, object->sections[PK_COV_RECORDS].items[section]);
    pk_index_reserve(by_name, records->list.count + pk_cursor_left(&in) / LIKELY_RECORD_BYTES);
    pk_vector_reserve(&records->list, pk_cursor_left(&in) / LIKELY_RECORD_BYTES);
    for (const uint8_t *header;
         pk_cursor_left(&in) && (header = pk_read_bytes(&in, RECORD_HEADER_BYTES));
         skip_padding(&in)) {
        uint32_t size = pk_load_u32(header + 8, object->order);
        struct pk_text mapping = {(const char *)pk_read_bytes(&in, size), size};
        if (!mapping.start)
            break;
        uint64_t hash = pk_load_u64(header + 12, object->order);
        add_record(records, by_name,
                   (struct pk_cov_record){pk_hash_bytes(header, RECORD_HEADER_BYTES + (size_t)size),
                                          pk_load_u64(header, object->order), hash,
                                          pk_load_u64(header + 20, object->order), mapping, section,
                                          pk_cov_presence_of(hash, mapping)});
    }
    return pk_cursor_error(&in);
}

struct pk_error *pk_cov_list_records(struct pk_cov_records *records,
                                     const struct pk_cov_object *object,
                                     struct pk_name_cache *cache, unsigned threads)
{
    records->object = object;
    for (uint32_t i = 0; i < object->sections[PK_COV_PATH_TABLES].count; i++)
        PK_TRY(list_tables(records, i));
    for (size_t i = 0; i < object->sections[PK_COV_NAMES].count; i++)
        PK_TRY(pk_read_raw_names(
            &records->names, pk_cov_section_cursor(object, object->sections[PK_COV_NAMES].items[i]),
            cache, &records->spilt_names, threads));
    struct pk_index by_name = {0};
    struct pk_error *error = NULL;
    for (uint32_t i = 0; i < object->sections[PK_COV_RECORDS].count && !error; i++)
        error = list_records(records, &by_name, i);
    pk_index_fini(&by_name);
    return error;
}

void pk_cov_records_fini(struct pk_cov_records *records)
{
    pk_vector_fini(&records->list);
    pk_table_fini(&records->tables);
    pk_raw_names_fini(&records->names);
    pk_arena_fini(&records->spilt_names);
}

struct pk_cursor pk_cov_cursor_within(const struct pk_cov_records *records,
                                      enum pk_cov_section_kind kind, uint32_t section,
                                      struct pk_text bytes)
{
    const struct pk_cov_object *object = records->object;
    struct pk_cursor in = pk_cov_section_cursor(object, object->sections[kind].items[section]);
    in.at = (const uint8_t *)bytes.start;
    in.end = in.at + bytes.length;
    return in;
}

static void read_paths(struct pk_cursor *in, uint64_t count, const char *given_folder,
                       struct pk_names *paths, pk_cov_path_ids *ids)
{
    struct pk_text folder = pk_text_of(given_folder ? given_folder : "");
    struct pk_buffer resolved = {0};
    for (size_t i = 0, end = pk_cursor_bound(in, count, 1); i < end; i++) {
        size_t length = pk_read_count(in, 1);
        struct pk_text path = {(const char *)pk_read_bytes(in, length), length};
        if (!path.start)
            break;
        if (i == 0 && !given_folder)
            folder = path;
        if (i > 0 && !pk_text_starts_with(path, "/")) {
            pk_cov_resolve_path(&resolved, folder, path);
            path = pk_buffer_text(&resolved);
        }
        if (path.length > MAX_PATH_BYTES)
            pk_cursor_fail(in, "a path is longer than the limit of 64 KiB");
        *pk_vector_add(ids) = pk_names_intern_verbatim(paths, path);
    }
    pk_buffer_fini(&resolved);
}

struct pk_error *pk_cov_read_table(struct pk_cursor in, const char *folder, struct pk_names *paths,
                                   pk_cov_path_ids *ids)
{
    uint64_t count = pk_read_uleb(&in), size = pk_read_uleb(&in);
    size_t packed_size = pk_read_count(&in, 1);
    struct pk_buffer plain = {0};
    if (packed_size)
        pk_read_inflated(&in, packed_size, size, &plain);
    if (packed_size && !in.failed)
        in = pk_cursor_over(pk_buffer_text(&plain).start, plain.size, in.path,
                            "an unpacked table of paths");
    read_paths(&in, count, folder, paths, ids);
    struct pk_error *error = pk_cursor_error(&in);
    pk_buffer_fini(&plain);
    return error;
}
