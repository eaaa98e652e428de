/*
 * BOLT's two text profiles. Both are sets of counted records, and a record has one to three
 * locations. In fdata a location is an offset from a symbol. In the pre-aggregated form it is an
 * address, which may follow a build id. These two lines are each a branch that was taken 70 times
 * and mispredicted twice:
 *
 *     1 main 1c 1 parse 0 2 70
 *     B 40111c 401200 70 2
 *
 * Symbols and build ids are both interned as names, and the records are grouped by the name of
 * their first location. Each group has a hash index of its own, so adding a file adds each record
 * to its equal. Settling sorts the names and the groups, which makes the output independent of the
 * order of the inputs.
 */
#ifndef PK_BOLT_PROFILE_H
#define PK_BOLT_PROFILE_H

#include "base/error.h"
#include "base/ratio.h"
#include "names/names.h"

enum pk_bolt_form {
    PK_BOLT_UNDECIDED, /* nothing has been read that would tell */
    PK_FDATA_BRANCHES,
    PK_FDATA_SAMPLES, /* no_lbr */
    PK_PREAGG_BRANCHES,
    PK_PREAGG_SAMPLES,
};

/* A pre-aggregated record starts with a letter. fdata's records have none, and get these. */
enum { PK_FDATA_BRANCH = 'b', PK_FDATA_SAMPLE = 's', PK_FDATA_MEMORY = 'm' };

struct pk_bolt_key {
    uint64_t offsets[3];
    pk_name names[2]; /* of the second and third location */
    /* The record's letter, then in fdata the symbol type of each location. The rest is 0. */
    char types[8];
};

struct pk_bolt_record {
    struct pk_bolt_key key; /* unused locations are 0 */
    uint64_t count, mispredicted;
};

/*
 * The records of one name. They arrive together, so their small index stays in the cache. Both are
 * in the profile's arenas.
 */
struct pk_bolt_group {
    PK_VECTOR(struct pk_bolt_record) records;
    struct pk_index index; /* empty once settled */
};

/* What a file says of all its records. */
struct pk_bolt_header {
    enum pk_bolt_form form;
    bool is_bolted; /* collected from a binary that BOLT had rewritten */
    bool has_records;
    char *event; /* a list, as in events.h; NULL if not given */
    size_t form_line, event_line;
};

enum { PK_BOLT_ARENAS = 8 };

/* A zeroed profile is empty. */
struct pk_bolt_profile {
    struct pk_bolt_header header;
    struct pk_names names;
    PK_VECTOR(struct pk_bolt_group) groups; /* one for each name */
    struct pk_arena arenas[PK_BOLT_ARENAS]; /* one for each thread that adds records */
    bool saturated;
};

static inline bool pk_bolt_is_fdata(enum pk_bolt_form form)
{
    return form == PK_FDATA_BRANCHES || form == PK_FDATA_SAMPLES;
}

/* Such as "fdata with branches". */
const char *pk_bolt_form_name(enum pk_bolt_form form);

/* How many locations a record with LETTER has; 0 for an unknown letter. */
static inline size_t pk_bolt_location_count(char letter)
{
    switch (letter) {
    case 'T':
    case 'R':
        return 3;
    case 'B':
    case 'F':
    case 'f':
    case 'r':
    case PK_FDATA_BRANCH:
    case PK_FDATA_MEMORY:
        return 2;
    case 'S':
    case PK_FDATA_SAMPLE:
        return 1;
    default:
        return 0;
    }
}

static inline bool pk_bolt_counts_mispredictions(char letter)
{
    return letter == PK_FDATA_BRANCH || letter == 'B';
}

/* Newer BOLTs let a trace end in a count of mispredictions too. */
static inline bool pk_bolt_is_trace(char letter)
{
    return letter == 'T' || letter == 'R';
}

/* BOLT reads a count as a signed number, and refuses the file for a greater one. */
static inline uint64_t pk_bolt_readable_count(uint64_t count)
{
    return PK_MIN(count, (uint64_t)INT64_MAX);
}

pk_name pk_bolt_intern(struct pk_bolt_profile *profile, struct pk_text name);
/* The same for COUNT names from pk_verbatim_entry_of. */
void pk_bolt_intern_all(struct pk_bolt_profile *profile, const struct pk_name_entry *names,
                        size_t count, pk_name *ids);
void pk_bolt_add(struct pk_bolt_profile *profile, pk_name first,
                 const struct pk_bolt_record *record);
void pk_bolt_add_all(struct pk_bolt_profile *profile, pk_name first,
                     const struct pk_bolt_record *records, size_t count);
/* Prefetches the group of the name FIRST, unless it is far larger than the COUNT records to add. */
void pk_bolt_prefetch(const struct pk_bolt_profile *profile, pk_name first, size_t count);
/* Adds the records of OTHER, and leaves that empty. Neither has a header yet. */
void pk_bolt_absorb(struct pk_bolt_profile *profile, struct pk_bolt_profile *other,
                    unsigned threads);
void pk_bolt_scale(struct pk_bolt_profile *profile, struct pk_ratio weight);
/* Sorts names and records, and saturates the counts for BOLT. Nothing may be added afterwards. */
void pk_bolt_settle(struct pk_bolt_profile *profile, unsigned threads);
size_t pk_bolt_record_count(const struct pk_bolt_profile *profile);
/* The sum of the counts of branches and samples. */
uint64_t pk_bolt_total(const struct pk_bolt_profile *profile);
void pk_bolt_fini(struct pk_bolt_profile *profile);

/* Memory accesses are counted apart from branches and samples. */
static inline uint64_t pk_bolt_record_samples(const struct pk_bolt_record *record)
{
    return record->key.types[0] == PK_FDATA_MEMORY ? 0 : record->count;
}

/* An fdata record belongs to the function of its first location, or else to that of its second. */
static inline pk_name pk_fdata_owner(pk_name first, const struct pk_bolt_record *record)
{
    bool enters = record->key.types[0] == PK_FDATA_BRANCH && record->key.types[1] == '0';
    return enters ? record->key.names[0] : first;
}

/* NAME without the /1 or /file.c/1 that BOLT puts after a local symbol. */
struct pk_text pk_fdata_symbol(struct pk_text name);

#endif
