#include "instrprof/formats/versions.h"

#include "instrprof/formats/indexed.h"
#include "names/rust.h"

/* The first release of LLVM that wrote each version. */
static const uint8_t RELEASES[PK_INDEXED_NEWEST + 1] = {
    [5] = 6,   [6] = 11,  [7] = 12,  [8] = 15,  [9] = 16,
    [10] = 17, [11] = 18, [12] = 19, [13] = 22, [14] = 23};

/* The versions before 13 in which the front end changed its hashes or its counters. */
enum { FIRST_FRONT_END_CHANGE = 5, LAST_FRONT_END_CHANGE = 7 };

uint32_t pk_version_of_llvm(uint64_t release)
{
    uint32_t version = PK_INDEXED_NEWEST;
    while (RELEASES[version] > release)
        version--;
    return version;
}

/* With up to ten statements that count, a function's hash is their codes, six bits each. */
static bool is_list_of_codes(uint64_t hash)
{
    enum { CODE_BITS = 6, LAST_CODE = 32 };
    if (hash >> 60)
        return false;
    for (; hash; hash >>= CODE_BITS)
        if (hash % (1 << CODE_BITS) == 0 || hash % (1 << CODE_BITS) > LAST_CODE)
            return false;
    return true;
}

/* Whether version 13 changes RECORD's hash. rustc has its own, and never compares them. */
static bool has_clang_digest(const struct pk_instr_record *record)
{
    return !is_list_of_codes(record->hash) && !pk_is_rust_name(pk_instr_name(record));
}

/*
 * Before clang 22, one digest in 16 has its top four bits clear by chance. So such short digests
 * outnumber long ones by this many in at most one in a million older programs. A lead is enough,
 * since a program may link code from several releases.
 */
enum { SURE_LEAD = 5 };

struct digest {
    uint64_t key;
};

enum pk_hash_sign pk_hash_sign_of(const pk_instr_records *records)
{
    size_t long_count = 0;
    for (size_t i = 0; i < records->count; i++)
        long_count += records->items[i].hash >> 60 && has_clang_digest(&records->items[i]);
    /* Functions of one form have one hash, which counts once. */
    PK_TABLE(struct digest) shorts = {0};
    for (size_t i = 0; i < records->count && shorts.count < long_count + SURE_LEAD; i++) {
        const struct pk_instr_record *record = &records->items[i];
        if (!(record->hash >> 60) && has_clang_digest(record) &&
            pk_table_find(&shorts, &record->hash) == PK_NONE)
            (void)pk_table_add(&shorts, (struct digest){record->hash});
    }
    size_t short_count = shorts.count;
    pk_table_fini(&shorts);
    return short_count == long_count + SURE_LEAD ? PK_SURELY_SHORT_HASHES
           : short_count > long_count            ? PK_LIKELY_SHORT_HASHES
                                                 : PK_NO_SHORT_HASHES;
}

static struct pk_version_need exactly(uint32_t version)
{
    return (struct pk_version_need){version, version};
}

static struct pk_version_need need_by_hashes(enum pk_hash_sign sign)
{
    return (struct pk_version_need){
        sign == PK_SURELY_SHORT_HASHES ? PK_INDEXED_SHORT_HASHES : PK_INDEXED_VTABLES,
        sign == PK_NO_SHORT_HASHES ? PK_INDEXED_VTABLES : PK_INDEXED_SHORT_HASHES};
}

/* The indexed version of the oldest LLVM with this raw version, unless a later LLVM needs more. */
static struct pk_version_need need_of_raw(const struct pk_instr_file_info *info)
{
    switch (info->version) {
    case 5:
        return (struct pk_version_need){pk_version_of_llvm(10),
                                        pk_version_of_llvm(info->flags & PK_IR_LEVEL ? 10 : 12)};
    case 7:
    case 8:
        return exactly(pk_version_of_llvm(info->flags & PK_TEMPORAL ? 17 : 13));
    case 9:
        return exactly(pk_version_of_llvm(18));
    case 10:
        return need_by_hashes(info->hash_sign);
    default:
        return exactly(info->has_uniform_counters ? PK_INDEXED_UNIFORMITY
                                                  : PK_INDEXED_SHORT_HASHES);
    }
}

struct pk_version_need pk_version_need_of(const struct pk_instr_file_info *info)
{
    if (info->format == PK_INSTR_INDEXED)
        return exactly(PK_MAX(info->version, (uint32_t)PK_INDEXED_SUMMARY));
    if (info->format == PK_INSTR_RAW)
        return need_of_raw(info);
    return info->stated_need.least ? info->stated_need : need_by_hashes(info->hash_sign);
}

bool pk_changes_hashes(const struct pk_instr_profile *profile, struct pk_version_need need,
                       uint32_t version)
{
    uint32_t own = PK_MIN(PK_MAX(version, need.least), need.likely);
    uint32_t low = PK_MIN(version, own), high = PK_MAX(version, own);
    if (profile->flags & PK_IR_LEVEL || low == high || !profile->records.count)
        return false;
    if (low < LAST_FRONT_END_CHANGE && high >= FIRST_FRONT_END_CHANGE)
        return true;
    if (low >= PK_INDEXED_SHORT_HASHES || high < PK_INDEXED_SHORT_HASHES)
        return false;
    for (size_t i = 0; i < profile->records.count; i++)
        if (has_clang_digest(&profile->records.items[i]))
            return true;
    return false;
}
