/* Every size is known before the first byte is written, so the output may be a pipe. */
#include "base/parallel.h"
#include "base/sort.h"
#include "instrprof/formats/indexed.h"
#include "instrprof/formats/indexed_order.h"
#include "instrprof/formats/lists.h"
#include "instrprof/formats/value_block.h"

enum { WORD = sizeof(uint64_t), NAME_HEADER_BYTES = 3 * WORD, BATCH = 4096, AHEAD = 8 };
enum { PIECE_NAMES = 2048, PIECE_BUCKETS = 32 << 10 };

/* One name with its records. */
struct entry {
    union {
        uint64_t size;   /* with its header */
        uint64_t offset; /* once the entries are placed */
    };
    uint32_t first_record, record_count;
    uint32_t bucket;
    uint32_t bucket_size; /* 0 unless it is the first of its bucket */
};

struct file {
    const struct pk_instr_profile *profile;
    uint32_t version, flags;
    enum pk_value_kind kind_count;
    size_t name_count, bucket_count;
    struct entry *entries; /* in the order of the records, and then in that of the file */
    uint64_t *hashes;      /* in the order of the records */
    struct pk_buffer ids, vtables, traces;
    const struct pk_indexed_options *options;
    struct pk_summary summaries[PK_RECORD_CLASSES];
};

/* What a bitmap of SIZE bytes takes, if the file's version is at least SINCE. */
PK_INLINE size_t stored_bitmap_size(const struct file *file, uint32_t since, size_t size)
{
    size *= pk_bitmap_stride(file->version);
    return file->version >= since ? WORD + size + pk_padding(size) : 0;
}

static size_t uniformity_size(const struct pk_instr_record *record)
{
    return pk_uniformity_of(record) ? pk_uniformity_size(record->counter_count) : 0;
}

/* All but the value block. */
PK_INLINE size_t counts_size(const struct file *file, const struct pk_instr_record *record)
{
    return (2 + (size_t)record->counter_count) * WORD +
           stored_bitmap_size(file, PK_INDEXED_BITMAPS, pk_bitmap_size(record)) +
           stored_bitmap_size(file, PK_INDEXED_UNIFORMITY, uniformity_size(record));
}

static size_t record_size(const struct file *file, const struct pk_instr_record *record)
{
    return counts_size(file, record) +
           (record->extras ? pk_value_block_size(record, file->kind_count) : PK_EMPTY_BLOCK_BYTES);
}

static void measure_entries(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct file *file = context;
    const struct pk_instr_record *records = file->profile->records.items;
    for (size_t i = first; i < end; i++) {
        struct entry *entry = &file->entries[i];
        const struct pk_instr_record *record = &records[entry->first_record];
        if (i + 2 * (size_t)AHEAD < end)
            __builtin_prefetch(record[2 * (size_t)AHEAD].extras);
        file->hashes[i] = record->name_hash;
        entry->bucket = (uint32_t)(record->name_hash & (file->bucket_count - 1));
        entry->size = NAME_HEADER_BYTES + (size_t)record->name_length;
        for (size_t left = entry->record_count; left; left--)
            entry->size += record_size(file, record++);
    }
}

struct reordering {
    struct entry *into;
    const struct entry *from;
    const uint32_t *order;
};

static void reorder(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct reordering *reordering = context;
    for (size_t i = first; i < end; i++)
        reordering->into[i] = reordering->from[reordering->order[i]];
}

static struct pk_text name_at(const void *context, size_t index)
{
    const struct file *file = context;
    return pk_instr_name(&file->profile->records.items[file->entries[index].first_record]);
}

static void list_entries(struct file *file)
{
    const struct pk_instr_profile *profile = file->profile;
    file->entries = pk_alloc(profile->records.count, sizeof *file->entries);
    for (size_t first = 0, end; first < profile->records.count; first = end) {
        end = pk_end_of_name(profile, first);
        file->entries[file->name_count++] = (struct entry){.first_record = (uint32_t)first,
                                                           .record_count = (uint32_t)(end - first)};
    }
    file->bucket_count = pk_bucket_count_for(file->name_count);
    file->hashes = pk_alloc(file->name_count, sizeof *file->hashes);
    pk_parallel_ranges(profile->threads, file->name_count, BATCH, measure_entries, file);

    uint32_t *order =
        pk_order_names(file->hashes, file->name_count, name_at, file, profile->threads);
    struct entry *ordered = pk_alloc(file->name_count, sizeof *ordered);
    pk_parallel_ranges(profile->threads, file->name_count, BATCH, reorder,
                       &(struct reordering){ordered, file->entries, order});
    free(order);
    free(file->hashes);
    free(file->entries);
    file->entries = ordered;
}

/* Moves *OFFSET from the start of the buckets to their end. */
static struct pk_error *place_entries(struct file *file, uint64_t *offset)
{
    struct entry *first = file->entries;
    for (struct entry *entry = first; entry < file->entries + file->name_count; entry++) {
        if (entry->bucket != first->bucket)
            first = entry;
        if (++first->bucket_size > UINT16_MAX)
            return pk_fail(
                "more than 65,535 names fall into one bucket, so their hashes are damaged");
        uint64_t size = entry->size + (entry == first ? sizeof(uint16_t) : 0);
        entry->offset = *offset;
        *offset += size;
    }
    return NULL;
}

static char *encode_bitmap(char *at, const struct file *file, const struct pk_instr_record *record)
{
    size_t size = pk_bitmap_size(record);
    char *bytes = pk_encode_u64(at, size),
         *end = at + stored_bitmap_size(file, PK_INDEXED_BITMAPS, size);
    if (size)
        memset(bytes, 0, (size_t)(end - bytes));
    for (size_t i = 0; i < size; i++)
        bytes[i * pk_bitmap_stride(file->version)] = (char)record->extras->bitmap[i];
    return end;
}

static char *encode_uniformity(char *at, const struct pk_instr_record *record)
{
    size_t size = uniformity_size(record);
    at = pk_encode_u64(at, size);
    if (!size)
        return at;
    memset(at, 0xff, size);
    memset(at + size, 0, pk_padding(size));
    for (size_t i = 0; i < record->counter_count; i++)
        if (!pk_is_uniform(record->extras->uniformity[i]))
            at[i / 8] = (char)(at[i / 8] & ~(1 << i % 8));
    return at + size + pk_padding(size);
}

static void put_record(struct pk_buffer *out, const struct file *file,
                       const struct pk_instr_record *record)
{
    char *at = pk_buffer_reserve(out, counts_size(file, record) + PK_EMPTY_BLOCK_BYTES);
    at = pk_encode_u64(at, record->hash);
    at = pk_encode_u64(at, record->counter_count);
    for (size_t i = 0; i < record->counter_count; i++)
        at = pk_encode_u64(at, record->counters[i]);
    if (file->version >= PK_INDEXED_BITMAPS)
        at = encode_bitmap(at, file, record);
    if (file->version >= PK_INDEXED_UNIFORMITY)
        at = encode_uniformity(at, record);
    pk_buffer_commit(out, record->extras ? at : pk_encode_u64(at, PK_EMPTY_BLOCK_BYTES));
    if (record->extras)
        pk_put_value_block(out, record, file->kind_count);
}

static void put_entry(struct pk_buffer *out, const struct file *file, const struct entry *entry)
{
    const struct pk_instr_record *records = &file->profile->records.items[entry->first_record];
    if (entry->bucket_size)
        pk_put_bytes(out, &(uint16_t){htole16((uint16_t)entry->bucket_size)}, sizeof(uint16_t));
    pk_put_u64(out, records->name_hash);
    pk_put_u64(out, records->name_length);
    size_t size_at = out->size;
    pk_put_u64(out, 0);
    pk_put_text(out, pk_instr_name(records));
    size_t start = out->size;
    uint32_t *order = entry->record_count > 1
                          ? pk_order_records(records, entry->record_count, file->version)
                          : NULL;
    for (size_t i = 0; i < entry->record_count; i++)
        put_record(out, file, &records[order ? order[i] : 0]);
    free(order);
    pk_encode_u64(out->data + size_at, out->size - start);
}

/* In the order of the file, each record is somewhere else in memory. */
static void encode_entries(void *context, size_t first, size_t end, unsigned worker PK_UNUSED,
                           struct pk_buffer *out)
{
    const struct file *file = context;
    const struct pk_instr_record *records = file->profile->records.items;
    for (size_t i = first; i < end; i++) {
        if (i + 2 * (size_t)AHEAD < end) {
            pk_instr_prefetch_fields(&records[file->entries[i + 2 * (size_t)AHEAD].first_record]);
            pk_instr_prefetch(&records[file->entries[i + AHEAD].first_record]);
        }
        put_entry(out, file, &file->entries[i]);
    }
}

PK_ORDER(by_bucket, struct entry, PK_RISING(bucket));

static void encode_offsets(void *context, size_t first, size_t end, unsigned worker PK_UNUSED,
                           struct pk_buffer *out)
{
    const struct file *file = context;
    struct entry least = {.bucket = (uint32_t)first};
    pk_put_repeated(out, '\0', (end - first) * WORD);
    for (size_t i =
             pk_count_below(&least, file->entries, file->name_count, sizeof least, by_bucket);
         i < file->name_count && file->entries[i].bucket < end; i++)
        if (file->entries[i].bucket_size)
            pk_encode_u64(out->data + (file->entries[i].bucket - first) * WORD,
                          file->entries[i].offset);
}

static void put_summary(struct pk_buffer *out, const struct pk_summary *summary)
{
    const uint64_t words[] = {PK_SUMMARY_FIELDS,     summary->cutoff_count, summary->functions,
                              summary->blocks,       summary->max_head,     summary->max_count,
                              summary->max_internal, summary->total};
    for (size_t i = 0; i < PK_COUNT(words); i++)
        pk_put_u64(out, words[i]);
    for (size_t i = 0; i < summary->cutoff_count; i++) {
        pk_put_u64(out, summary->cutoffs[i].cutoff);
        pk_put_u64(out, summary->cutoffs[i].min_count);
        pk_put_u64(out, summary->cutoffs[i].blocks);
    }
}

/* OUT has a word of room for the size, and then the list. */
static void finish_sized_list(struct pk_buffer *out)
{
    pk_encode_u64(out->data, out->size - WORD);
    pk_put_repeated(out, '\0', pk_padding(out->size));
}

static void encode_lists(struct file *file)
{
    const struct pk_temporal_traces *traces = &file->profile->traces;
    if (file->version >= PK_INDEXED_BINARY_IDS) {
        pk_put_u64(&file->ids, 0);
        pk_put_binary_ids(&file->ids, &file->profile->binary_ids);
        finish_sized_list(&file->ids);
    }
    if (file->version >= PK_INDEXED_VTABLES) {
        pk_put_u64(&file->vtables, 0);
        pk_put_vtable_names(&file->vtables, file->profile);
        finish_sized_list(&file->vtables);
    }
    if (!(file->flags & PK_TEMPORAL))
        return;
    pk_put_u64(&file->traces, traces->kept.count);
    pk_put_u64(&file->traces, traces->seen);
    for (size_t i = 0; i < traces->kept.count; i++) {
        const struct pk_temporal_trace *trace = &traces->kept.items[i];
        pk_put_u64(&file->traces, trace->weight);
        pk_put_u64(&file->traces, trace->functions.count);
        for (size_t step = 0; step < trace->functions.count; step++)
            pk_put_u64(&file->traces, trace->functions.items[step]);
    }
}

static void put_head(struct pk_buffer *out, const struct file *file, uint64_t table_offset)
{
    uint64_t ids_offset = table_offset + (2 + file->bucket_count) * WORD;
    uint64_t vtables_offset = ids_offset + file->ids.size;
    pk_put_string(out, PK_INDEXED_MAGIC);
    pk_put_u32(out, file->version);
    pk_put_u32(out, file->flags);
    pk_put_u64(out, 0);
    pk_put_u64(out, 0);
    pk_put_u64(out, table_offset);
    if (file->version >= PK_INDEXED_MEMPROF)
        pk_put_u64(out, 0);
    if (file->version >= PK_INDEXED_BINARY_IDS)
        pk_put_u64(out, ids_offset);
    if (file->version >= PK_INDEXED_TRACES)
        pk_put_u64(out, file->traces.size ? vtables_offset + file->vtables.size : 0);
    if (file->version >= PK_INDEXED_VTABLES)
        pk_put_u64(out, vtables_offset);
    put_summary(out, &file->summaries[PK_PLAIN_RECORDS]);
    if (file->flags & PK_HAS_CS_RECORDS)
        put_summary(out, &file->summaries[PK_CS_RECORDS]);
}

static struct pk_error *write_file(struct file *file, struct pk_output *output)
{
    struct pk_buffer *out = &output->buffer;
    size_t start = out->size;
    put_head(out, file, 0); /* only to measure it */
    uint64_t end = out->size - start;
    out->size = start;
    PK_TRY(place_entries(file, &end));

    unsigned threads = file->profile->threads;
    put_head(out, file, end + pk_padding(end));
    pk_output_ranges(output, threads, file->name_count, PIECE_NAMES, encode_entries, file);
    pk_put_repeated(out, '\0', pk_padding(end));
    pk_put_u64(out, file->bucket_count);
    pk_put_u64(out, file->name_count);
    pk_output_ranges(output, threads, file->bucket_count, PIECE_BUCKETS, encode_offsets, file);
    pk_output_write(output, file->ids.data, file->ids.size);
    pk_output_write(output, file->vtables.data, file->vtables.size);
    pk_output_write(output, file->traces.data, file->traces.size);
    return NULL;
}

static void summarise(struct file *file)
{
    const struct pk_indexed_options *options = file->options;
    for (enum pk_record_class class = 0; class < PK_RECORD_CLASSES; class ++)
        if (class == PK_PLAIN_RECORDS || file->flags & PK_HAS_CS_RECORDS)
            file->summaries[class] =
                options->summaries
                    ? options->summaries[class]
                    : pk_instr_summary_of(file->profile, options->summary_flags, class);
}

/* These run side by side, so that during the serial steps of one, idle threads help the other. */
static void (*const PREPARATIONS[])(struct file *file) = {summarise, list_entries};

static void prepare(void *file, size_t step, unsigned worker PK_UNUSED)
{
    PREPARATIONS[step](file);
}

struct pk_error *pk_write_indexed(const struct pk_instr_profile *profile, struct pk_output *output,
                                  const struct pk_indexed_options *options)
{
    uint32_t version = options->version;
    assert(version >= PK_INDEXED_SUMMARY && version <= PK_INDEXED_NEWEST);
    struct file file = {
        .profile = profile,
        .options = options,
        .version = version,
        .flags = version >= PK_INDEXED_TRACES ? profile->flags : profile->flags & ~PK_TEMPORAL,
        .kind_count = version >= PK_INDEXED_VTABLES ? PK_VALUE_KINDS : PK_VTABLE_VALUES};
    pk_parallel_each(profile->threads, PK_COUNT(PREPARATIONS), prepare, &file);
    encode_lists(&file);
    struct pk_error *error = write_file(&file, output);
    free(file.entries);
    pk_buffer_fini(&file.ids);
    pk_buffer_fini(&file.vtables);
    pk_buffer_fini(&file.traces);
    return error;
}
