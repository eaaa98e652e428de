/*
 * An instrumentation profile in memory: records (record.h), and a few lists beside them.
 *
 * While a profile is built, its records are in any order and may repeat. Writers and reports need
 * it settled: no record then repeats, and values are ranked. The records of one name follow each
 * other by hash and shape, and share one pointer to the name. Only the order of the names still
 * depends on how the profile was built. Sorting ends that too, but the writers do without it.
 */
#ifndef PK_INSTRPROF_MODEL_PROFILE_H
#define PK_INSTRPROF_MODEL_PROFILE_H

#include "base/error.h"
#include "instrprof/model/record.h"
#include "instrprof/model/traces.h"
#include "names/names.h"

/* The upper half of a file's version word. */
enum pk_instr_flag {
    PK_LOOP_ENTRIES = 1 << (55 - 32), /* the entries of loops are counted */
    PK_IR_LEVEL = 1 << (56 - 32),     /* else the front end placed the counters */
    PK_HAS_CS_RECORDS = 1 << (57 - 32),
    PK_ENTRY_FIRST = 1 << (58 - 32),      /* the first counter of an IR record counts calls */
    PK_NEEDS_DEBUG_INFO = 1 << (59 - 32), /* only in raw files */
    PK_BYTE_COUNTERS = 1 << (60 - 32),    /* a run adds at most 1 to a counter */
    PK_ENTRIES_ONLY = 1 << (61 - 32),     /* each function has one such counter */
    PK_HAS_MEMPROF = 1 << (62 - 32),
};
/* One more, which does not fit an enum. */
#define PK_TEMPORAL (UINT32_C(1) << (63 - 32))

/* Appends what reports call each of FLAGS. PK_IR_LEVEL is left out: reports call that a kind. */
void pk_list_instr_flags(pk_strings *words, uint32_t flags);

/* Fails if the counters of the profiles A and B mean different things. Messages call them so. */
PK_MUST_USE struct pk_error *pk_check_instr_mix(const char *a, uint32_t a_flags, const char *b,
                                                uint32_t b_flags);

struct pk_hashed_name {
    uint64_t key; /* the hash */
    struct pk_text text;
};

typedef PK_TABLE(struct pk_hashed_name) pk_hashed_names;

struct pk_instr_profile {
    uint32_t flags;
    pk_instr_records records;
    struct pk_names binary_ids; /* the build ids of the programs that ran, as raw bytes */
    pk_hashed_names vtable_names;
    pk_hashed_names
        spare_names; /* of functions that values or traces mention; they may lack records */
    struct pk_temporal_traces traces;

    /* Set by settling, so that nothing searches the records for what is rarely there. */
    bool may_have_conflicts, may_have_overflows;
    bool is_sorted;
    bool doubts_hashes; /* an input gave the hashes of its names, and might have had one wrong */

    unsigned threads;
    struct pk_instr_store *stores; /* one for each thread; together they hold all but the lists */
    struct pk_index index;         /* over the first index.count records; see sum.h */
};

void pk_instr_profile_init(struct pk_instr_profile *profile, unsigned threads);
void pk_instr_profile_fini(struct pk_instr_profile *profile);

/* Adds a copy of NAME to NAMES, which is a table of PROFILE, unless its hash is there. */
void pk_instr_keep_name(struct pk_instr_profile *profile, pk_hashed_names *names,
                        struct pk_hashed_name name);

void pk_instr_settle(struct pk_instr_profile *profile);
/* The records of a settled profile in the order of their names, to be freed. */
uint32_t *pk_instr_name_order(const struct pk_instr_profile *profile);
/* Sorts a settled profile by name. */
void pk_instr_sort(struct pk_instr_profile *profile);

/* In a settled profile, whether the record INDEX is the first of its name. */
static inline bool pk_starts_name(const struct pk_instr_profile *profile, size_t index)
{
    return !index || profile->records.items[index - 1].name != profile->records.items[index].name;
}

/* In a settled profile, the end of the records that have the name of the record FIRST. */
static inline size_t pk_end_of_name(const struct pk_instr_profile *profile, size_t first)
{
    const struct pk_instr_record *records = profile->records.items;
    size_t end = first + 1;
    while (end < profile->records.count && records[end].name == records[first].name)
        end++;
    return end;
}

/* Whether any of those records ran. */
static inline bool pk_name_ran(const struct pk_instr_profile *profile, size_t first)
{
    for (size_t i = first, end = pk_end_of_name(profile, first); i < end; i++)
        if (pk_instr_record_ran(&profile->records.items[i]))
            return true;
    return false;
}

/* In a sorted profile, the first record of NAME, or PK_NONE. */
uint32_t pk_instr_find_name(const struct pk_instr_profile *profile, struct pk_text name);

/* In a settled profile, the record with WANTED's hash and shape and the name of FIRST; or NULL. */
const struct pk_instr_record *pk_instr_find_alike(const struct pk_instr_profile *profile,
                                                  size_t first,
                                                  const struct pk_instr_record *wanted);

static inline bool pk_is_cs_record(uint32_t flags, const struct pk_instr_record *record)
{
    return flags & PK_IR_LEVEL && record->hash & PK_CS_HASH_BIT;
}

/* Keeps the records I with KEEP[I], in order, and any names that values and traces still need. */
void pk_instr_keep(struct pk_instr_profile *profile, const bool *keep);

/* The sum of all counters. */
uint64_t pk_instr_total(const struct pk_instr_profile *profile);

#endif
