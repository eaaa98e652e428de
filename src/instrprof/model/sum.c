#include "instrprof/model/sum.h"

#include "base/parallel.h"

enum { BLOCK = 32, BATCH = 2048, AHEAD = 8 };

/*
 * The threads first find where each record belongs, and then add or copy it there. In between, a
 * record whose place another has taken too is added at once, so that no two threads write to one
 * place.
 */
struct adding {
    struct pk_instr_profile *sum;
    const struct pk_instr_addition *addition;
    uint32_t *places; /* by record: an id in the sum, which is past its end for a new one */
};

static uint32_t key_of(const struct pk_instr_record *record)
{
    return (uint32_t)pk_hash_pair(record->name_hash, record->hash);
}

static void complete_index(struct pk_instr_profile *sum)
{
    const struct pk_instr_record *records = sum->records.items;
    pk_index_reserve(&sum->index, sum->records.count);
    for (size_t i = sum->index.count; i < sum->records.count; i++) {
        if (i + BLOCK < sum->records.count)
            pk_index_prefetch(&sum->index, key_of(&records[i + BLOCK]));
        pk_index_add(&sum->index, key_of(&records[i]), (uint32_t)i);
    }
}

PK_INLINE bool is_same(const struct pk_instr_record *a, const struct pk_instr_record *b)
{
    return a->name_hash == b->name_hash && a->hash == b->hash && pk_compare_shapes(a, b) == 0 &&
           (a->name == b->name || pk_text_equal(pk_instr_name(a), pk_instr_name(b)));
}

PK_INLINE void prefetch_shape(const struct pk_instr_record *record)
{
    __builtin_prefetch(record->counters);
    __builtin_prefetch(record->extras);
}

static uint32_t find(const struct pk_instr_profile *sum, const struct pk_instr_record *wanted)
{
    struct pk_lookup lookup = pk_index_lookup(&sum->index, key_of(wanted));
    for (uint32_t id; pk_lookup_next(&lookup, &id);)
        if (is_same(&sum->records.items[id], wanted))
            return id;
    return PK_NONE;
}

/* A lookup waits for memory three times in a row. The lookups of a block share those waits. */
static void find_block(const struct pk_instr_profile *sum, const struct pk_instr_record *wanted,
                       uint32_t *places, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        pk_index_prefetch(&sum->index, key_of(&wanted[i]));
        prefetch_shape(&wanted[i]);
    }
    for (size_t i = 0; i < count; i++) {
        struct pk_lookup lookup = pk_index_lookup(&sum->index, key_of(&wanted[i]));
        if (pk_lookup_next(&lookup, &places[i]))
            pk_instr_prefetch_fields(&sum->records.items[places[i]]);
        else
            places[i] = PK_NONE;
    }
    for (size_t i = 0; i < count; i++)
        if (places[i] != PK_NONE)
            pk_instr_prefetch(&sum->records.items[places[i]]);
    for (size_t i = 0; i < count; i++)
        if (places[i] != PK_NONE && !is_same(&sum->records.items[places[i]], &wanted[i]))
            places[i] = find(sum, &wanted[i]);
}

/* An object file's records have the same order in every program, so try the next place first. */
static void find_places(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct adding *adding = context;
    const pk_instr_records *own = &adding->sum->records;
    const struct pk_instr_record *wanted = adding->addition->records->items;
    for (size_t i = first; i < end;) {
        size_t count = PK_MIN((size_t)BLOCK, end - i);
        find_block(adding->sum, wanted + i, adding->places + i, count);
        i += count;
        for (size_t next = (size_t)adding->places[i - 1] + 1;
             i < end && next < own->count && is_same(&own->items[next], &wanted[i]); i++, next++) {
            adding->places[i] = (uint32_t)next;
            if (next + 2 * (size_t)AHEAD < own->count && i + AHEAD < end) {
                pk_instr_prefetch_fields(&own->items[next + 2 * (size_t)AHEAD]);
                prefetch_shape(&own->items[next + AHEAD]);
                prefetch_shape(&wanted[i + AHEAD]);
            }
        }
    }
}

/* Returns how many records are new. */
static size_t settle_places(const struct adding *adding)
{
    const struct pk_instr_addition *addition = adding->addition;
    struct pk_instr_profile *sum = adding->sum;
    size_t next = sum->records.count;
    /* One thread adds a single batch. Its cost must not grow with the sum. */
    bool is_shared = addition->records->count > BATCH;
    uint64_t *taken =
        is_shared ? pk_alloc_zeroed(sum->records.count / 64 + 1, sizeof *taken) : NULL;
    for (size_t i = 0; i < addition->records->count; i++) {
        uint32_t place = adding->places[i];
        if (place == PK_NONE) {
            adding->places[i] = (uint32_t)next++;
        } else if (taken && taken[place / 64] >> place % 64 & 1) {
            pk_instr_record_add(&sum->records.items[place], &addition->records->items[i],
                                &addition->input, sum->stores);
            adding->places[i] = PK_NONE;
        } else if (taken) {
            taken[place / 64] |= UINT64_C(1) << place % 64;
        }
    }
    free(taken);
    return next - sum->records.count;
}

static void add_range(void *context, size_t first, size_t end, unsigned worker)
{
    const struct adding *adding = context;
    const struct pk_instr_addition *addition = adding->addition;
    const pk_instr_records *own = &adding->sum->records;
    struct pk_instr_store *store = &adding->sum->stores[worker];
    const uint32_t *places = adding->places;
    for (size_t i = first; i < end; i++) {
        if (i + 2 * (size_t)AHEAD < end && places[i + 2 * (size_t)AHEAD] < own->count)
            pk_instr_prefetch_fields(&own->items[places[i + 2 * (size_t)AHEAD]]);
        if (i + AHEAD < end && places[i + AHEAD] < own->count)
            __builtin_prefetch(own->items[places[i + AHEAD]].counters);
        const struct pk_instr_record *from = &addition->records->items[i];
        if (places[i] < own->count) {
            pk_instr_record_add(&own->items[places[i]], from, &addition->input, store);
        } else if (places[i] != PK_NONE) {
            own->items[places[i]] = pk_instr_record_copy(from, &addition->input, store);
            if (!addition->names_last)
                own->items[places[i]].name =
                    pk_arena_string(&store->arena, from->name, from->name_length);
        }
    }
}

void pk_instr_add_records(struct pk_instr_profile *sum, const struct pk_instr_addition *addition)
{
    size_t count = addition->records->count;
    struct adding adding = {sum, addition, pk_alloc(count, sizeof *adding.places)};
    if (sum->records.count && !addition->appends) {
        complete_index(sum);
        pk_parallel_ranges(sum->threads, count, BATCH, find_places, &adding);
    } else {
        memset(adding.places, 0xff, count * sizeof *adding.places);
    }
    size_t new_count = settle_places(&adding);
    pk_vector_reserve(&sum->records, new_count);
    pk_parallel_ranges(sum->threads, count, BATCH, add_range, &adding);
    sum->records.count += new_count;
    free(adding.places);
}

void pk_instr_take_records(struct pk_instr_profile *sum, pk_instr_records *records,
                           const struct pk_instr_input *input, struct pk_instr_store *stores,
                           size_t store_count)
{
    assert(pk_instr_can_take(sum, input));
    pk_vector_fini(&sum->records);
    sum->records = *records;
    *records = (pk_instr_records){0};
    for (size_t i = 0; input->precedence && i < sum->records.count; i++)
        sum->records.items[i].precedence = input->precedence;
    for (size_t i = 0; i < store_count; i++)
        pk_arena_adopt(&sum->stores->arena, &stores[i].arena);
}

void pk_instr_add_profile(struct pk_instr_profile *sum, struct pk_instr_profile *part,
                          const struct pk_instr_input *input, struct pk_trace_limits limits)
{
    sum->flags |= part->flags;
    free(pk_names_import(&sum->binary_ids, &part->binary_ids));
    for (size_t i = 0; i < part->vtable_names.count; i++)
        pk_instr_keep_name(sum, &sum->vtable_names, part->vtable_names.items[i]);
    for (size_t i = 0; i < part->spare_names.count; i++)
        pk_instr_keep_name(sum, &sum->spare_names, part->spare_names.items[i]);
    pk_traces_add(&sum->traces, &part->traces, limits);
    if (!part->records.count)
        return;
    if (pk_instr_can_take(sum, input))
        pk_instr_take_records(sum, &part->records, input, part->stores, part->threads);
    else
        pk_instr_add_records(sum, &(struct pk_instr_addition){&part->records, .input = *input});
}
