/*
 * BOLT's two text profiles: fdata, whose places are offsets from symbols, and the pre-aggregated
 * form, whose places are addresses, some after a build id. Both are sets of counted records. Here
 * a symbol and a build id are alike a name, and a record is kept under the name of its first place.
 */
#ifndef PK_BOLT_PROFILE_H
#define PK_BOLT_PROFILE_H

#include "base/error.h"
#include "names/names.h"

enum pk_bolt_form {
    PK_BOLT_UNDECIDED, /* nothing has been read that would tell */
    PK_FDATA_BRANCHES,
    PK_FDATA_SAMPLES, /* no_lbr */
    PK_PREAGG_BRANCHES,
    PK_PREAGG_SAMPLES,
};

/* The letters that stand for fdata's records, which have none. */
enum { PK_FDATA_BRANCH = 'b', PK_FDATA_SAMPLE = 's', PK_FDATA_MEMORY = 'm' };

struct pk_bolt_key {
    uint64_t offsets[3];
    pk_name names[2]; /* of the second and third place */
    /* The record's letter, then in fdata the digit before each place. The rest is 0. */
    char kind[8];
};

struct pk_bolt_record {
    struct pk_bolt_key key; /* unused places are 0 */
    uint64_t count, mispredicted;
};

/* A function's records arrive together, so a table of its own stays in the cache meanwhile. */
struct pk_bolt_group {
    PK_VECTOR(struct pk_bolt_record) records;
    struct pk_index index; /* empty once settled */
};

/* What a file says of all its records. */
struct pk_bolt_header {
    enum pk_bolt_form form;
    bool is_bolted; /* collected from a binary that BOLT had rewritten */
    bool has_records;
    char *event; /* as spelt there; NULL if not given */
    size_t form_line, event_line;
};

/* A zeroed profile is empty. */
struct pk_bolt_profile {
    struct pk_bolt_header header;
    struct pk_names names;
    PK_VECTOR(struct pk_bolt_group) groups; /* one for each name */
    bool saturated;
};

static inline bool pk_bolt_is_fdata(enum pk_bolt_form form)
{
    return form == PK_FDATA_BRANCHES || form == PK_FDATA_SAMPLES;
}

/* Such as "fdata with branches". */
const char *pk_bolt_form_name(enum pk_bolt_form form);
/* How many places a record has; 0 if LETTER stands for none. */
size_t pk_bolt_place_count(char letter);

static inline bool pk_bolt_counts_mispredictions(char letter)
{
    return letter == PK_FDATA_BRANCH || letter == 'B';
}

pk_name pk_bolt_intern(struct pk_bolt_profile *profile, struct pk_text name);
void pk_bolt_add(struct pk_bolt_profile *profile, pk_name first,
                 const struct pk_bolt_record *record);
/* Gets the records under FIRST on their way to the cache, as some are about to be added. */
void pk_bolt_prefetch(const struct pk_bolt_profile *profile, pk_name first);
/* Adds the records of OTHER, and leaves that empty. Neither has a header yet. */
void pk_bolt_absorb(struct pk_bolt_profile *profile, struct pk_bolt_profile *other,
                    unsigned threads);
/* Sorts names and records. Nothing may be added afterwards. */
void pk_bolt_settle(struct pk_bolt_profile *profile, unsigned threads);
size_t pk_bolt_record_count(const struct pk_bolt_profile *profile);
/* The sum of the counts of branches and samples. */
uint64_t pk_bolt_total(const struct pk_bolt_profile *profile);
void pk_bolt_fini(struct pk_bolt_profile *profile);

/* Memory accesses are counted apart from branches and samples. */
static inline uint64_t pk_bolt_record_samples(const struct pk_bolt_record *record)
{
    return record->key.kind[0] == PK_FDATA_MEMORY ? 0 : record->count;
}

/* The function that an fdata record belongs to: where it starts, unless that is in none. */
static inline pk_name pk_fdata_owner(pk_name first, const struct pk_bolt_record *record)
{
    bool enters = record->key.kind[0] == PK_FDATA_BRANCH && record->key.kind[1] == '0';
    return enters ? record->key.names[0] : first;
}

/* NAME without the /1 or /file.c/1 that BOLT puts after a local symbol. */
struct pk_text pk_fdata_symbol(struct pk_text name);

#endif
