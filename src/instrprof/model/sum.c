#include "instrprof/model/sum.h"

#include "base/parallel.h"

enum { BLOCK = 32, BATCH = 4096, MAX_SHARDS = 16 };

/*
 * The threads first add the records that the sum has already. Each takes the keys of one shard, so
 * no two write to one record. The records that are left are then copied, in their order.
 */
struct adding {
    struct pk_instr_profile *sum;
    const struct pk_instr_addition *addition;
    unsigned shard_count;
    struct {
        PK_VECTOR(uint32_t) indexes;
        PK_CACHE_LINE_GAP;
    } found[MAX_SHARDS];
    PK_VECTOR(uint32_t) missing;
};

static uint64_t key_of(const struct pk_instr_record *record)
{
    return pk_hash_pair(record->name_hash, record->hash);
}

static void complete_index(struct pk_instr_profile *sum)
{
    const struct pk_instr_record *records = sum->records.items;
    pk_index_reserve(&sum->index, sum->records.count);
    for (size_t i = sum->index.count; i < sum->records.count; i++) {
        if (i + BLOCK < sum->records.count)
            pk_index_prefetch(&sum->index, (uint32_t)key_of(&records[i + BLOCK]));
        pk_index_add(&sum->index, (uint32_t)key_of(&records[i]), (uint32_t)i);
    }
}

static struct pk_instr_record *find(const struct pk_instr_profile *sum,
                                    const struct pk_instr_record *wanted)
{
    struct pk_lookup lookup = pk_index_lookup(&sum->index, (uint32_t)key_of(wanted));
    for (uint32_t id; pk_lookup_next(&lookup, &id);) {
        struct pk_instr_record *record = &sum->records.items[id];
        if (record->name_hash == wanted->name_hash && record->hash == wanted->hash &&
            pk_compare_shapes(record, wanted) == 0 &&
            (record->name == wanted->name ||
             pk_text_equal(pk_instr_name(record), pk_instr_name(wanted))))
            return record;
    }
    return NULL;
}

/* A lookup waits for memory three times in a row. The lookups of a block share those waits. */
static void prefetch_block(const struct pk_instr_profile *sum, const uint32_t *keys, size_t count)
{
    const struct pk_instr_record *likely[BLOCK];
    size_t likely_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct pk_lookup lookup = pk_index_lookup(&sum->index, keys[i]);
        uint32_t id;
        if (pk_lookup_next(&lookup, &id)) {
            const struct pk_instr_record *record = likely[likely_count++] = &sum->records.items[id];
            __builtin_prefetch(&record->name);
            __builtin_prefetch(&record->overflowed_in);
        }
    }
    for (size_t i = 0; i < likely_count; i++) {
        __builtin_prefetch(likely[i]->counters);
        __builtin_prefetch(likely[i]->name);
    }
}

static void add_shard(void *context, size_t shard, unsigned worker)
{
    struct adding *adding = context;
    const struct pk_instr_profile *sum = adding->sum;
    const pk_instr_records *from = adding->addition->records;
    for (size_t next = 0; next < from->count;) {
        uint32_t indexes[BLOCK], keys[BLOCK];
        size_t count = 0;
        for (; next < from->count && count < BLOCK; next++) {
            uint64_t key = key_of(&from->items[next]);
            indexes[count] = (uint32_t)next;
            keys[count] = (uint32_t)key;
            count += ((key >> 32) * adding->shard_count) >> 32 == shard;
        }
        for (size_t i = 0; i < count; i++)
            pk_index_prefetch(&sum->index, keys[i]);
        prefetch_block(sum, keys, count);
        for (size_t i = 0; i < count; i++) {
            struct pk_instr_record *into = find(sum, &from->items[indexes[i]]);
            if (!into)
                continue;
            pk_instr_record_add(into, &from->items[indexes[i]], &adding->addition->input,
                                &sum->stores[worker]);
            *pk_vector_add(&adding->found[shard].indexes) = indexes[i];
        }
    }
}

static void list_missing(struct adding *adding)
{
    size_t count = adding->addition->records->count;
    bool *is_found = pk_alloc_zeroed(count, sizeof *is_found);
    for (unsigned shard = 0; shard < adding->shard_count; shard++) {
        for (size_t i = 0; i < adding->found[shard].indexes.count; i++)
            is_found[adding->found[shard].indexes.items[i]] = true;
        pk_vector_fini(&adding->found[shard].indexes);
    }
    for (size_t i = 0; i < count; i++)
        if (!is_found[i])
            *pk_vector_add(&adding->missing) = (uint32_t)i;
    free(is_found);
}

static void copy_missing(void *context, size_t first, size_t end, unsigned worker)
{
    const struct adding *adding = context;
    const struct pk_instr_addition *addition = adding->addition;
    struct pk_instr_store *store = &adding->sum->stores[worker];
    for (size_t i = first; i < end; i++) {
        const struct pk_instr_record *from = &addition->records->items[adding->missing.items[i]];
        struct pk_instr_record copy = pk_instr_record_copy(from, &addition->input, store);
        if (!addition->names_last)
            copy.name = pk_arena_string(&store->arena, from->name, from->name_length);
        adding->sum->records.items[adding->sum->records.count + i] = copy;
    }
}

void pk_instr_add_records(struct pk_instr_profile *sum, const struct pk_instr_addition *addition)
{
    struct adding adding = {.sum = sum, .addition = addition};
    if (sum->records.count && !addition->appends) {
        size_t shards = PK_MIN(addition->records->count / BATCH + 1, (size_t)MAX_SHARDS);
        adding.shard_count = PK_MIN(sum->threads, (unsigned)shards);
        complete_index(sum);
        pk_parallel_each(sum->threads, adding.shard_count, add_shard, &adding);
    }
    list_missing(&adding);
    pk_vector_reserve(&sum->records, adding.missing.count);
    pk_parallel_ranges(sum->threads, adding.missing.count, BATCH, copy_missing, &adding);
    sum->records.count += adding.missing.count;
    pk_vector_fini(&adding.missing);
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
