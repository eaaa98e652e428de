/*
 * What one function counted. The text
 *
 *     parse         the name
 *     4660          the hash of its control flow, which changes when the code does
 *     2             two counters
 *     100
 *     7
 *     1             one kind of value,
 *     0             call targets,
 *     1             at one site,
 *     1             which saw one value
 *     lex:93
 *
 * is one record. Only the compiler knows which block a counter stands for, or which call a site.
 * So two records can be added as they are only if they have the same name, hash and shape. The
 * shape is the number of counters, of bitmap bytes and of the sites of each kind.
 */
#ifndef PK_INSTRPROF_MODEL_RECORD_H
#define PK_INSTRPROF_MODEL_RECORD_H

#include "base/arena.h"
#include "base/ratio.h"
#include "base/vector.h"

/* A first counter with one of these pseudo counts says "hot" or "warm" in place of any counts. */
#define PK_PSEUDO_HOT UINT64_MAX
#define PK_PSEUDO_WARM (UINT64_MAX - 1)
#define PK_MAX_COUNTER (UINT64_MAX - 2)

/* In an IR profile, this hash bit marks a context-sensitive record: one made after inlining. */
#define PK_CS_HASH_BIT (UINT64_C(1) << 60)

/* The values of call targets and vtables are hashes of names, or 0 for an unknown one. */
enum pk_value_kind {
    PK_CALL_TARGET_VALUES,
    PK_MEMOP_SIZE_VALUES,
    PK_VTABLE_VALUES,
    PK_VALUE_KINDS
};

struct pk_value {
    uint64_t value, count;
};

/* A place in the code that records values, such as an indirect call. */
struct pk_value_site {
    struct pk_value *values;
    uint32_t count, capacity : 31;
    /* Unknown names come first, by falling count. Other values may repeat until it is ranked. */
    bool is_growing : 1;
};

/*
 * On a GPU: how much of a counter came from the lanes of a wave running together. A raw profile has
 * the counts, and an indexed one only the verdict. So both are kept, and add up in any order.
 */
struct pk_uniformity {
    uint64_t uniform, count;
    bool is_divergent;
};

static inline bool pk_is_uniform(struct pk_uniformity uniformity)
{
    return !uniformity.is_divergent &&
           uniformity.uniform >= uniformity.count - uniformity.count / 10;
}

/* What most records lack. */
struct pk_instr_extras {
    uint32_t site_counts[PK_VALUE_KINDS], bitmap_size;
    uint8_t *bitmap;                  /* the combinations of conditions that were seen, for MC/DC */
    struct pk_uniformity *uniformity; /* one for each counter, or NULL */
    bool is_sum; /* of several records; else equal counts keep their file's order */
    struct pk_value_site sites[]; /* kind after kind */
};

struct pk_instr_record {
    const char *name; /* NUL-terminated */
    uint64_t name_hash, hash;
    uint64_t *counters;
    struct pk_instr_extras *extras;      /* NULL if it would hold nothing */
    uint32_t name_length, counter_count; /* there is at least one counter */
    uint32_t precedence;                 /* the least of its inputs'; see pk_instr_input */
    uint32_t overflowed_in; /* one more than the position of the input that saturated it; else 0 */
};

typedef PK_VECTOR(struct pk_instr_record) pk_instr_records;

/* Where records come from. */
struct pk_instr_input {
    struct pk_ratio weight;
    uint32_t position;   /* among the inputs, from 0 */
    uint32_t precedence; /* the lowest wins where the order of the inputs decides among shapes */
};

/* One thread's memory for records. Starts zeroed. */
struct pk_instr_store {
    struct pk_arena arena;
    PK_VECTOR(struct pk_value) scratch;
    PK_CACHE_LINE_GAP;
};

void pk_instr_store_fini(struct pk_instr_store *store);

static inline struct pk_text pk_instr_name(const struct pk_instr_record *record)
{
    return (struct pk_text){record->name, record->name_length};
}

static inline bool pk_is_pseudo(const struct pk_instr_record *record)
{
    return record->counters[0] > PK_MAX_COUNTER;
}

static inline size_t pk_bitmap_size(const struct pk_instr_record *record)
{
    return record->extras ? record->extras->bitmap_size : 0;
}

static inline const struct pk_uniformity *pk_uniformity_of(const struct pk_instr_record *record)
{
    return record->extras ? record->extras->uniformity : NULL;
}

/* Starts to fetch RECORD itself, which may lie across two cache lines. */
PK_INLINE void pk_instr_prefetch_fields(const struct pk_instr_record *record)
{
    __builtin_prefetch(&record->name);
    __builtin_prefetch(&record->overflowed_in);
}

/* Starts to fetch what RECORD points to, but for its name. */
PK_INLINE void pk_instr_prefetch_counts(const struct pk_instr_record *record)
{
    __builtin_prefetch(record->counters);
    if (record->extras) {
        __builtin_prefetch(record->extras);
        __builtin_prefetch(record->extras->sites + 2);
    }
}

PK_INLINE void pk_instr_prefetch(const struct pk_instr_record *record)
{
    pk_text_prefetch(pk_instr_name(record));
    pk_instr_prefetch_counts(record);
}

struct pk_value_sites {
    struct pk_value_site *items;
    size_t count;
};

static inline struct pk_value_sites pk_sites_of(const struct pk_instr_record *record,
                                                enum pk_value_kind kind)
{
    if (!record->extras)
        return (struct pk_value_sites){0};
    struct pk_value_site *first = record->extras->sites;
    for (enum pk_value_kind earlier = 0; earlier < kind; earlier++)
        first += record->extras->site_counts[earlier];
    return (struct pk_value_sites){first, record->extras->site_counts[kind]};
}

static inline size_t pk_site_total(const uint32_t site_counts[PK_VALUE_KINDS])
{
    return (size_t)site_counts[0] + site_counts[1] + site_counts[2];
}

/* The sites of every kind. */
static inline struct pk_value_sites pk_all_sites(const struct pk_instr_record *record)
{
    if (!record->extras)
        return (struct pk_value_sites){0};
    return (struct pk_value_sites){record->extras->sites,
                                   pk_site_total(record->extras->site_counts)};
}

/* With empty sites, and room for a bitmap. */
struct pk_instr_extras *pk_instr_extras_new(struct pk_arena *arena,
                                            const uint32_t site_counts[PK_VALUE_KINDS],
                                            size_t bitmap_size);

/* The uniformity of RECORD, which starts as zeros if it has had none. */
struct pk_uniformity *pk_need_uniformity(struct pk_instr_record *record, struct pk_arena *arena);

/* 0 if A and B have the same shape. Pseudo counts are a shape of their own. */
static inline int pk_compare_shapes(const struct pk_instr_record *a,
                                    const struct pk_instr_record *b)
{
    if (a->counter_count != b->counter_count)
        return PK_COMPARE(a->counter_count, b->counter_count);
    if (pk_is_pseudo(a) != pk_is_pseudo(b))
        return pk_is_pseudo(a) ? -1 : 1;
    if (!a->extras || !b->extras)
        return PK_COMPARE(a->extras != NULL, b->extras != NULL);
    for (int kind = 0; kind < PK_VALUE_KINDS; kind++)
        if (a->extras->site_counts[kind] != b->extras->site_counts[kind])
            return PK_COMPARE(a->extras->site_counts[kind], b->extras->site_counts[kind]);
    return PK_COMPARE(a->extras->bitmap_size, b->extras->bitmap_size);
}

/* Whether A and B have the same hash, shape and contents, whatever their names. */
bool pk_instr_records_equal(const struct pk_instr_record *a, const struct pk_instr_record *b);

/* The sum and the largest of the counters. Both are 0 with pseudo counts. */
uint64_t pk_counter_sum(const struct pk_instr_record *record);
uint64_t pk_counter_max(const struct pk_instr_record *record);
/* Whether any counter or any bit of the bitmap is not 0. */
bool pk_instr_record_ran(const struct pk_instr_record *record);

/* FROM times the weight of its INPUT. The name is shared with FROM. */
struct pk_instr_record pk_instr_record_copy(const struct pk_instr_record *from,
                                            const struct pk_instr_input *input,
                                            struct pk_instr_store *store);
/* Adds FROM, which has the same shape, times the weight of its INPUT. */
void pk_instr_record_add(struct pk_instr_record *into, const struct pk_instr_record *from,
                         const struct pk_instr_input *input, struct pk_instr_store *store);

/* These do the same for the sites alone. FROM has as many as INTO, kind after kind. */
void pk_instr_set_sites(struct pk_instr_record *into, const struct pk_value_site *from,
                        const struct pk_instr_input *input, struct pk_instr_store *store);
void pk_instr_add_sites(struct pk_instr_record *into, const struct pk_value_site *from,
                        const struct pk_instr_input *input, struct pk_instr_store *store);

/* Orders each site's values as files store them: each value once, the most frequent first. */
void pk_instr_rank_values(struct pk_instr_record *record, struct pk_instr_store *store);

#endif
