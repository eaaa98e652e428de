/*
 * The records of one object, each with the stored mapping of a function.
 *
 *     __llvm_covmap = for each unit: u32 0, u32 size, u32 0, u32 version, table, padding
 *     table         = numPaths, plainSize, packedSize or 0, and paths, each after its length
 *     __llvm_covfun = records: u64 nameHash, u32 size, u64 hash, u64 tableHash, mapping, padding
 *
 * The names are stored as in a raw profile. Both they and the tables are found by their MD5.
 */
#ifndef PK_COVERAGE_RECORDS_H
#define PK_COVERAGE_RECORDS_H

#include "coverage/decode.h"
#include "instrprof/raw/names.h"
#include "object/coverage_sections.h"

struct pk_cov_record {
    uint64_t digest; /* of all its bytes */
    uint64_t name_hash, hash, table_hash;
    struct pk_text mapping;
    uint32_t section;
    enum pk_cov_presence presence;
};

struct pk_cov_stored_table {
    uint64_t key; /* the hash */
    struct pk_text bytes;
    uint32_t section;
};

/* Starts zeroed. */
struct pk_cov_records {
    const struct pk_cov_object *object;
    PK_VECTOR(struct pk_cov_record) list; /* the first of each name, unless a later one says more */
    PK_TABLE(struct pk_cov_stored_table) tables;
    struct pk_raw_names names;
    struct pk_arena spilt_names;
};

PK_MUST_USE struct pk_error *pk_cov_list_records(struct pk_cov_records *records,
                                                 const struct pk_cov_object *object,
                                                 struct pk_name_cache *cache, unsigned threads);
void pk_cov_records_fini(struct pk_cov_records *records);

/* A cursor over BYTES, which lie in the object's SECTION of that KIND. */
struct pk_cursor pk_cov_cursor_within(const struct pk_cov_records *records,
                                      enum pk_cov_section_kind kind, uint32_t section,
                                      struct pk_text bytes);

typedef PK_VECTOR(pk_name) pk_cov_path_ids;

/*
 * Interns the paths of the table IN among PATHS, and appends their IDS. Relative ones are resolved
 * from FOLDER, or if that is NULL from the folder of the compilation, which is the table's first.
 */
PK_MUST_USE struct pk_error *pk_cov_read_table(struct pk_cursor in, const char *folder,
                                               struct pk_names *paths, pk_cov_path_ids *ids);

#endif
