/*
 * The table says where each bucket starts, so the buckets are cut into pieces that the threads
 * fetch and decode on their own. Only those pieces are in memory, and not the whole file.
 */
#include "base/parallel.h"
#include "instrprof/formats/indexed.h"
#include "instrprof/formats/lists.h"
#include "instrprof/formats/value_block.h"

enum { PIECE_BYTES = 512 << 10, HEAD_BYTES = 64 << 10, WORD = sizeof(uint64_t) };

struct piece {
    size_t first_bucket, end_bucket;
    uint64_t start, end; /* in the file */
    uint64_t name_count, record_count;
    pk_instr_records records;
};

struct file {
    const struct pk_instr_reading *reading;
    uint32_t version;
    struct pk_buffer contents; /* all of an input that cannot be read at offsets */
    uint64_t buckets_offset, table_offset, ids_offset, traces_offset, vtables_offset;
    uint64_t bucket_count, name_count;
    const uint8_t *offsets; /* of the buckets */
    PK_VECTOR(struct piece) pieces;
    struct pk_buffer *buffers; /* by worker */
};

/* Sets *IN to the bytes from START up to END or the end of the file. They may live in BUFFER. */
static struct pk_error *fetch(const struct file *file, uint64_t start, uint64_t end,
                              const char *part, struct pk_buffer *buffer, struct pk_cursor *in)
{
    const struct pk_input *input = file->reading->input;
    uint64_t file_size = file->reading->info->size;
    if (start > file_size)
        return pk_fail("%s: %s, offset 0x%" PRIx64
                       ": truncated or damaged: the file ends at 0x%" PRIx64,
                       input->path, part, start, file_size);
    size_t size = (size_t)(PK_MIN(end, file_size) - start);
    const char *bytes =
        input->is_regular ? pk_buffer_reserve(buffer, size) : file->contents.data + start;
    *in = pk_cursor_over(bytes, size, input->path, part);
    in->origin_offset = start;
    return input->is_regular ? pk_input_read_at(input, start, buffer->data, size) : NULL;
}

static struct pk_summary read_summary(struct pk_cursor *in)
{
    struct pk_summary summary = {0};
    uint64_t *fields[PK_SUMMARY_FIELDS] = {&summary.functions,    &summary.blocks,
                                           &summary.max_head,     &summary.max_count,
                                           &summary.max_internal, &summary.total};
    size_t field_count = pk_cursor_bound(in, pk_read_u64(in), WORD);
    size_t cutoff_count = pk_cursor_bound(in, pk_read_u64(in), sizeof(struct pk_cutoff));
    for (size_t i = 0; i < field_count; i++) {
        uint64_t value = pk_read_u64(in);
        if (i < PK_SUMMARY_FIELDS)
            *fields[i] = value;
    }
    for (size_t i = 0; i < cutoff_count; i++) {
        struct pk_cutoff cutoff = {.cutoff = pk_read_u64(in)};
        cutoff.min_count = pk_read_u64(in);
        cutoff.blocks = pk_read_u64(in);
        if (i < PK_CUTOFF_COUNT)
            summary.cutoffs[summary.cutoff_count++] = cutoff;
    }
    return summary;
}

static void read_version(struct file *file, struct pk_cursor *in)
{
    struct pk_instr_file_info *info = file->reading->info;
    const uint8_t *word = pk_read_bytes(in, WORD);
    if (!word)
        return;
    file->version = info->version = pk_load_u32(word, PK_LITTLE_ENDIAN);
    info->flags = pk_load_u32(word + 4, PK_LITTLE_ENDIAN);
    in->at = word;
    if (file->version == 0 || file->version > PK_INDEXED_NEWEST)
        pk_cursor_fail(in,
                       "indexed version %" PRIu32
                       " is not supported: profkit reads 1 to %d, so use "
                       "a newer profkit or that compiler's llvm-profdata",
                       file->version, PK_INDEXED_NEWEST);
    else if (info->flags & PK_HAS_MEMPROF)
        pk_cursor_fail(in, PK_NO_MEMPROF);
    else if (info->flags % PK_LOOP_ENTRIES)
        pk_cursor_fail(in, "the version word has flags that profkit does not know");
    pk_read_bytes(in, WORD);
}

static struct pk_error *read_header(struct file *file)
{
    struct pk_instr_file_info *info = file->reading->info;
    struct pk_cursor in;
    PK_TRY(fetch(file, 0, HEAD_BYTES, "header", file->buffers, &in));
    pk_read_bytes(&in, strlen(PK_INDEXED_MAGIC));
    read_version(file, &in);
    pk_read_u64(&in);
    if (pk_read_u64(&in) != 0)
        pk_cursor_fail(&in, "the names are hashed with something else than MD5");
    file->table_offset = pk_read_u64(&in);
    pk_read_bytes(&in, file->version >= PK_INDEXED_MEMPROF ? WORD : 0);
    file->ids_offset = file->version >= PK_INDEXED_BINARY_IDS ? pk_read_u64(&in) : 0;
    file->traces_offset = file->version >= PK_INDEXED_TRACES ? pk_read_u64(&in) : 0;
    file->vtables_offset = file->version >= PK_INDEXED_VTABLES ? pk_read_u64(&in) : 0;
    PK_TRY(pk_cursor_error(&in));

    in.part = "summary";
    info->has_summaries = file->version >= PK_INDEXED_SUMMARY;
    if (info->has_summaries)
        info->summaries[PK_PLAIN_RECORDS] = read_summary(&in);
    if (info->has_summaries && info->flags & PK_HAS_CS_RECORDS)
        info->summaries[PK_CS_RECORDS] = read_summary(&in);
    file->buckets_offset = pk_cursor_offset(&in);
    file->reading->profile->flags = info->flags & ~(uint32_t)PK_NEEDS_DEBUG_INFO;
    return pk_cursor_error(&in);
}

static uint64_t bucket_offset(const struct file *file, size_t bucket)
{
    return pk_load_u64(file->offsets + bucket * WORD, PK_LITTLE_ENDIAN);
}

/* Any offset that is passed over here is checked when its piece is decoded. */
static void cut_pieces(struct file *file)
{
    struct piece piece = {.start = file->buckets_offset};
    for (size_t bucket = 0; bucket < file->bucket_count; bucket++) {
        uint64_t offset = bucket_offset(file, bucket);
        if (offset < piece.start + PIECE_BYTES || offset >= file->table_offset)
            continue;
        piece.end_bucket = bucket;
        piece.end = offset;
        *pk_vector_add(&file->pieces) = piece;
        piece = (struct piece){.first_bucket = bucket, .start = offset};
    }
    piece.end_bucket = (size_t)file->bucket_count;
    piece.end = file->table_offset;
    *pk_vector_add(&file->pieces) = piece;
}

static void read_table(struct file *file, struct pk_cursor *in)
{
    file->bucket_count = pk_read_u64(in);
    file->name_count = pk_read_u64(in);
    if (file->table_offset < file->buckets_offset)
        pk_cursor_fail(in, "the table starts before the buckets");
    if (__builtin_popcountll(file->bucket_count) != 1)
        pk_cursor_fail(in, "the number of buckets, %" PRIu64 ", is not a power of 2",
                       file->bucket_count);
    file->offsets =
        pk_read_bytes(in, (uint64_t)pk_cursor_bound(in, file->bucket_count, WORD) * WORD);
}

/* Moves TAIL, which holds all from the table on, to OFFSET. */
static struct pk_cursor list_at(struct pk_cursor tail, uint64_t offset, const char *part)
{
    tail.at = tail.origin;
    tail.part = part;
    if (offset < tail.origin_offset || offset - tail.origin_offset > pk_cursor_left(&tail))
        pk_cursor_fail(&tail, "truncated or damaged: the header places them at 0x%" PRIx64, offset);
    pk_read_bytes(&tail, offset - tail.origin_offset);
    return tail;
}

static struct pk_cursor sized_list_at(struct pk_cursor tail, uint64_t offset, const char *part)
{
    struct pk_cursor in = list_at(tail, offset, part);
    return pk_read_part(&in, pk_read_u64(&in), part);
}

static struct pk_error *read_traces(struct pk_cursor in, struct pk_temporal_traces *traces)
{
    size_t count = pk_cursor_bound(&in, pk_read_u64(&in), 2 * (size_t)WORD);
    traces->seen = pk_read_u64(&in);
    for (size_t i = 0; i < count && !in.failed; i++) {
        struct pk_temporal_trace *trace = pk_traces_append(traces, pk_read_u64(&in));
        for (size_t left = pk_cursor_bound(&in, pk_read_u64(&in), WORD); left; left--)
            *pk_vector_add(&trace->functions) = pk_read_u64(&in);
    }
    return pk_cursor_error(&in);
}

static struct pk_error *read_lists(const struct file *file, struct pk_cursor tail)
{
    struct pk_instr_profile *profile = file->reading->profile;
    if (file->ids_offset)
        PK_TRY(pk_read_binary_ids(sized_list_at(tail, file->ids_offset, "binary ids"),
                                  PK_LITTLE_ENDIAN, &profile->binary_ids));
    if (file->vtables_offset)
        PK_TRY(pk_read_vtable_names(sized_list_at(tail, file->vtables_offset, "vtable names"),
                                    profile));
    if (file->traces_offset && profile->flags & PK_TEMPORAL)
        PK_TRY(
            read_traces(list_at(tail, file->traces_offset, "temporal traces"), &profile->traces));
    return NULL;
}

/* IN ends with the records of this name. Leaves the counters NULL if it fails. */
static void read_record(struct pk_cursor *in, uint32_t version, struct pk_instr_record *record,
                        struct pk_arena *arena)
{
    record->hash = pk_read_u64(in);
    size_t count = pk_cursor_bound(
        in, version >= PK_INDEXED_COUNTED ? pk_read_u64(in) : pk_cursor_left(in) / WORD, WORD);
    if (!count)
        pk_cursor_fail(in, "a record has no counters");
    const uint8_t *counters = pk_read_bytes(in, count * WORD);
    size_t bitmap_size =
        version >= PK_INDEXED_BITMAPS ? pk_cursor_bound(in, pk_read_u64(in), WORD) : 0;
    const uint8_t *bitmap = pk_read_bytes(in, bitmap_size * WORD);
    struct pk_value_block block = {0};
    if (version >= PK_INDEXED_VALUES)
        block = pk_read_value_block(in, PK_LITTLE_ENDIAN);
    record->counters = NULL;
    if (in->failed || !counters || !bitmap)
        return;

    record->counter_count = (uint32_t)count;
    record->counters = pk_arena_alloc(arena, count * WORD);
    for (size_t i = 0; i < count; i++)
        record->counters[i] = pk_load_u64(counters + i * WORD, PK_LITTLE_ENDIAN);
    record->extras = pk_instr_extras_new(arena, block.site_counts, bitmap_size);
    if (!record->extras)
        return;
    for (size_t i = 0; i < bitmap_size; i++)
        record->extras->bitmap[i] = bitmap[i * WORD];
    pk_decode_value_block(&block, record->extras->sites, arena);
}

/* The name is copied only once a record of it is kept. */
static void read_records(const struct file *file, struct pk_cursor *in, struct piece *piece,
                         struct pk_instr_record record, unsigned worker)
{
    const struct pk_instr_reading *reading = file->reading;
    struct pk_arena *arena = &reading->profile->stores[worker].arena;
    bool has_own_name = false;
    do {
        struct pk_arena mark = *arena;
        read_record(in, file->version, &record, arena);
        if (!record.counters)
            return;
        piece->record_count++;
        if (reading->sieve.keeps &&
            !reading->sieve.keeps(reading->sieve.context, reading->profile->flags, &record,
                                  worker)) {
            pk_arena_rewind(arena, &mark);
            continue;
        }
        if (!has_own_name)
            record.name = pk_arena_string(arena, record.name, record.name_length);
        has_own_name = true;
        *pk_vector_add(&piece->records) = record;
    } while (pk_cursor_left(in));
}

static void read_name(const struct file *file, struct pk_cursor *in, struct piece *piece,
                      size_t bucket, unsigned worker)
{
    struct pk_instr_record record = {.name_hash = pk_read_u64(in)};
    if ((record.name_hash & (file->bucket_count - 1)) != bucket)
        pk_cursor_fail(in, "a name's hash does not belong to its bucket");
    uint64_t length = pk_read_u64(in), size = pk_read_u64(in);
    if (length > PK_MAX_NAME_BYTES)
        pk_cursor_fail(in, PK_NAME_TOO_LONG);
    record.name = (const char *)pk_read_bytes(in, length);
    record.name_length = (uint32_t)length;
    const uint8_t *records = pk_read_bytes(in, size), *end = in->end;
    if (!records)
        return;
    in->end = in->at;
    in->at = records;
    read_records(file, in, piece, record, worker);
    if (!in->failed)
        in->end = end;
    piece->name_count++;
}

static struct pk_error *read_piece(void *context, size_t index, unsigned worker)
{
    const struct file *file = context;
    struct piece piece = file->pieces.items[index];
    struct pk_cursor in;
    PK_TRY(fetch(file, piece.start, piece.end, "records", &file->buffers[worker], &in));
    for (size_t bucket = piece.first_bucket; bucket < piece.end_bucket && !in.failed; bucket++) {
        uint64_t offset = bucket_offset(file, bucket);
        if (!offset)
            continue;
        if (offset != pk_cursor_offset(&in))
            pk_cursor_fail(&in, "the table places the next bucket at 0x%" PRIx64 ", and not here",
                           offset);
        const uint8_t *count = pk_read_bytes(&in, sizeof(uint16_t));
        for (size_t left = count ? pk_load_u16(count, PK_LITTLE_ENDIAN) : 0; left && !in.failed;
             left--)
            read_name(file, &in, &piece, bucket, worker);
    }
    if (pk_cursor_left(&in) >= WORD)
        pk_cursor_fail(&in, "no bucket of the table holds these bytes");
    file->pieces.items[index] = piece;
    return pk_cursor_error(&in);
}

static struct pk_error *join_pieces(const struct file *file)
{
    pk_instr_records *records = &file->reading->profile->records;
    uint64_t name_count = 0;
    size_t kept = 0;
    for (size_t i = 0; i < file->pieces.count; i++) {
        name_count += file->pieces.items[i].name_count;
        kept += file->pieces.items[i].records.count;
        file->reading->info->record_count += file->pieces.items[i].record_count;
    }
    if (name_count != file->name_count)
        return pk_fail("%s: table, offset 0x%" PRIx64 ": it counts %" PRIu64
                       " names, and the buckets hold %" PRIu64,
                       file->reading->input->path, file->table_offset, file->name_count,
                       name_count);
    pk_vector_reserve(records, kept);
    for (size_t i = 0; i < file->pieces.count; i++) {
        pk_instr_records *more = &file->pieces.items[i].records;
        for (size_t record = 0; record < more->count; record++)
            records->items[records->count++] = more->items[record];
        pk_vector_fini(more);
    }
    return NULL;
}

static struct pk_error *read_file(struct file *file, struct pk_buffer *tail_buffer)
{
    struct pk_input *input = file->reading->input;
    if (!input->is_regular)
        PK_TRY(pk_input_read_all(input, &file->contents));
    file->reading->info->size = input->is_regular ? input->size : file->contents.size;
    PK_TRY(read_header(file));
    struct pk_cursor tail;
    PK_TRY(fetch(file, file->table_offset, UINT64_MAX, "table", tail_buffer, &tail));
    read_table(file, &tail);
    PK_TRY(pk_cursor_error(&tail));
    PK_TRY(read_lists(file, tail));
    cut_pieces(file);
    PK_TRY(pk_parallel_for(file->reading->profile->threads, file->pieces.count, read_piece, file));
    return join_pieces(file);
}

struct pk_error *pk_read_indexed(const struct pk_instr_reading *reading)
{
    unsigned threads = reading->profile->threads;
    struct file file = {.reading = reading,
                        .buffers = pk_alloc_zeroed(threads, sizeof *file.buffers)};
    struct pk_buffer tail = {0};
    reading->info->format = PK_INSTR_INDEXED;
    struct pk_error *error = read_file(&file, &tail);
    for (size_t i = 0; i < file.pieces.count; i++)
        pk_vector_fini(&file.pieces.items[i].records);
    for (unsigned i = 0; i < threads; i++)
        pk_buffer_fini(&file.buffers[i]);
    pk_vector_fini(&file.pieces);
    free(file.buffers);
    pk_buffer_fini(&tail);
    pk_buffer_fini(&file.contents);
    return error;
}
