/*
 * The table says where each bucket starts, so the buckets are cut into pieces that the threads
 * fetch and decode on their own. Only those pieces are in memory, and not the whole file.
 */
#include "base/parallel.h"
#include "base/zlib.h"
#include "instrprof/formats/indexed.h"
#include "instrprof/formats/lists.h"
#include "instrprof/formats/value_block.h"

enum { PIECE_BYTES = 256 << 10, PEEK_BUCKETS = 64, HEAD_BYTES = 64 << 10, WORD = sizeof(uint64_t) };

/* Enough for the others to go on while one thread waits for a huge page. */
enum { PIECES_PER_THREAD = 16 };
enum { LEAST_NAME_BYTES = 5 * WORD };

struct piece {
    uint64_t start, end; /* in the file */
    uint64_t name_count, record_count;
    pk_instr_records records; /* that are kept */
    struct pk_buffer remarks; /* of the sieve */
    struct pk_error *error;
    PK_CACHE_LINE_GAP;
};

struct worker {
    struct pk_buffer offsets, bytes;
    PK_CACHE_LINE_GAP;
};

struct file {
    const struct pk_instr_reading *reading;
    uint32_t version;
    struct pk_buffer contents; /* all of an input that cannot be read at offsets */
    uint64_t buckets_offset, table_offset, ids_offset, traces_offset, vtables_offset;
    uint64_t bucket_count, name_count;
    size_t piece_buckets;
    struct piece *pieces; /* by slot */
    struct worker *workers;

    uint64_t names_found;
    struct pk_error *error; /* of the first piece that has one */
    _Atomic bool has_failed;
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
    PK_TRY(fetch(file, 0, HEAD_BYTES, "header", &file->workers->bytes, &in));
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

static uint64_t offset_of_entry(const struct file *file, uint64_t bucket)
{
    return file->table_offset + (2 + bucket) * WORD;
}

static struct pk_error *read_table_header(struct file *file)
{
    struct pk_cursor in;
    PK_TRY(fetch(file, file->table_offset, offset_of_entry(file, 0), "table", &file->workers->bytes,
                 &in));
    file->bucket_count = pk_read_u64(&in);
    file->name_count = pk_read_u64(&in);
    if (file->table_offset < file->buckets_offset)
        pk_cursor_fail(&in, "the table starts before the buckets");
    if (__builtin_popcountll(file->bucket_count) != 1)
        pk_cursor_fail(&in, "the number of buckets, %" PRIu64 ", is not a power of 2",
                       file->bucket_count);
    if (file->bucket_count > (file->reading->info->size - pk_cursor_offset(&in)) / WORD)
        pk_cursor_fail(&in,
                       "truncated or damaged: the rest of the file cannot hold %" PRIu64 " buckets",
                       file->bucket_count);
    return pk_cursor_error(&in);
}

/* Moves TAIL, which holds all that follows the table, to OFFSET. */
static struct pk_cursor list_at(struct pk_cursor tail, uint64_t offset, const char *part)
{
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

static struct pk_error *read_lists(const struct file *file)
{
    struct pk_cursor tail;
    PK_TRY(fetch(file, offset_of_entry(file, file->bucket_count), UINT64_MAX, "table",
                 &file->workers->bytes, &tail));
    struct pk_instr_profile *profile = file->reading->profile;
    if (file->ids_offset)
        PK_TRY(pk_read_binary_ids(sized_list_at(tail, file->ids_offset, "binary ids"),
                                  PK_LITTLE_ENDIAN, &profile->binary_ids));
    if (file->vtables_offset) {
        struct pk_cursor names = sized_list_at(tail, file->vtables_offset, "vtable names");
        pk_check_inflation(&names, pk_inflated_name_bytes(names),
                           pk_input_stored_size(file->reading->input));
        PK_TRY(pk_read_vtable_names(names, profile));
    }
    if (file->traces_offset && profile->flags & PK_TEMPORAL)
        PK_TRY(
            read_traces(list_at(tail, file->traces_offset, "temporal traces"), &profile->traces));
    return NULL;
}

struct stored_bitmap {
    const uint8_t *bytes;
    size_t size;
};

/* A record that still lies in the file. */
struct stored_record {
    uint64_t hash;
    const uint8_t *counters;
    size_t counter_count;
    struct stored_bitmap bitmap, uniformity;
    struct pk_value_block block;
};

/* It is empty unless VERSION is at least SINCE. */
PK_INLINE struct stored_bitmap read_bitmap(struct pk_cursor *in, uint32_t version, uint32_t since)
{
    uint64_t claimed = version >= since ? pk_read_u64(in) : 0;
    if (PK_LIKELY(!claimed))
        return (struct stored_bitmap){0};
    size_t stride = pk_bitmap_stride(version), size = pk_cursor_bound(in, claimed, stride);
    const uint8_t *bytes = pk_read_bytes(in, size * stride + pk_padding(size * stride));
    return (struct stored_bitmap){bytes, in->failed ? 0 : size};
}

/* IN ends with the records of this name. */
PK_INLINE void read_record(struct pk_cursor *in, uint32_t version, struct stored_record *stored)
{
    stored->hash = pk_read_u64(in);
    stored->counter_count = pk_cursor_bound(
        in, version >= PK_INDEXED_COUNTED ? pk_read_u64(in) : pk_cursor_left(in) / WORD, WORD);
    if (!stored->counter_count)
        pk_cursor_fail(in, "a record has no counters");
    stored->counters = pk_read_bytes(in, stored->counter_count * WORD);
    stored->bitmap = read_bitmap(in, version, PK_INDEXED_BITMAPS);
    stored->uniformity = read_bitmap(in, version, PK_INDEXED_UNIFORMITY);
    if (stored->uniformity.size &&
        stored->uniformity.size != pk_uniformity_size(stored->counter_count))
        pk_cursor_fail(in, "the uniformity before this place does not have a bit for each counter");
    memset(stored->block.site_counts, 0, sizeof stored->block.site_counts);
    if (version >= PK_INDEXED_VALUES && !pk_skip_empty_value_block(in))
        stored->block = pk_read_value_block(in, PK_LITTLE_ENDIAN);
}

static void decode_extras(struct pk_instr_record *record, const struct stored_record *stored,
                          uint32_t version, struct pk_arena *arena)
{
    record->extras = pk_instr_extras_new(arena, stored->block.site_counts, stored->bitmap.size);
    for (size_t i = 0; i < stored->bitmap.size; i++)
        record->extras->bitmap[i] = stored->bitmap.bytes[i * pk_bitmap_stride(version)];
    pk_decode_value_block(&stored->block, record->extras->sites, arena);
    for (size_t i = 0; stored->uniformity.size && i < record->counter_count; i++)
        pk_need_uniformity(record, arena)[i].is_divergent =
            !(stored->uniformity.bytes[i / 8] >> i % 8 & 1);
}

/* The name is copied only once a record of it is kept. */
static void read_records(const struct file *file, struct pk_cursor *in, struct piece *piece,
                         struct pk_instr_record record, unsigned worker)
{
    const struct pk_instr_reading *reading = file->reading;
    struct pk_arena *arena = &reading->profile->stores[worker].arena;
    bool has_own_name = false;
    do {
        struct stored_record stored;
        read_record(in, file->version, &stored);
        if (in->failed || !stored.counters)
            return;
        piece->record_count++;
        record.hash = stored.hash;
        record.counter_count = (uint32_t)stored.counter_count;
        record.counters = pk_arena_copy(arena, stored.counters, stored.counter_count, WORD);
        for (size_t i = 0; BYTE_ORDER == BIG_ENDIAN && i < stored.counter_count; i++)
            record.counters[i] = le64toh(record.counters[i]);
        record.extras = NULL;
        if (reading->sieve.keeps &&
            !reading->sieve.keeps(reading->sieve.context, reading->profile->flags, &record, worker,
                                  &piece->remarks)) {
            pk_arena_take_back(arena, record.counters, stored.counter_count * WORD);
            continue;
        }
        if (stored.bitmap.size || stored.uniformity.size || pk_site_total(stored.block.site_counts))
            decode_extras(&record, &stored, file->version, arena);
        if (!has_own_name)
            record.name = pk_arena_string(arena, record.name, record.name_length);
        has_own_name = true;
        *pk_vector_add(&piece->records) = record;
    } while (pk_cursor_left(in));
}

static void read_name(const struct file *file, struct pk_cursor *in, struct piece *piece,
                      size_t bucket, unsigned worker)
{
    const uint8_t *header = pk_read_bytes(in, 3 * (size_t)WORD);
    if (!header)
        return;
    struct pk_instr_record record = {.name_hash = pk_load_u64(header, PK_LITTLE_ENDIAN)};
    if ((record.name_hash & (file->bucket_count - 1)) != bucket)
        pk_cursor_fail(in, "a name's hash does not belong to its bucket");
    uint64_t length = pk_load_u64(header + WORD, PK_LITTLE_ENDIAN);
    uint64_t size = pk_load_u64(header + 2 * (size_t)WORD, PK_LITTLE_ENDIAN);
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

/* Sets *OFFSET to the start of the first non-empty bucket from FIRST on, or else of the table. */
static struct pk_error *find_next_bucket(const struct file *file, uint64_t first,
                                         struct pk_buffer *buffer, uint64_t *offset)
{
    for (*offset = 0; !*offset && first < file->bucket_count; first += PEEK_BUCKETS) {
        struct pk_cursor in;
        PK_TRY(fetch(file, offset_of_entry(file, first),
                     offset_of_entry(file, PK_MIN(first + PEEK_BUCKETS, file->bucket_count)),
                     "table", buffer, &in));
        while (!*offset && pk_cursor_left(&in))
            *offset = pk_read_u64(&in);
    }
    *offset = *offset ? *offset : file->table_offset;
    return NULL;
}

static void read_bucket(const struct file *file, struct pk_cursor *in, struct piece *piece,
                        size_t bucket, unsigned worker)
{
    const uint8_t *count = pk_read_bytes(in, sizeof(uint16_t));
    for (size_t left = count ? pk_load_u16(count, PK_LITTLE_ENDIAN) : 0; left && !in->failed;
         left--)
        read_name(file, in, piece, bucket, worker);
}

/* Which buckets are empty is unpredictable, so a mask skips them, 64 buckets at a time. */
static void read_buckets(const struct file *file, struct pk_cursor *in, struct piece *piece,
                         struct pk_cursor offsets, size_t first, unsigned worker)
{
    for (; pk_cursor_left(&offsets) && !in->failed; first += 64) {
        size_t count = PK_MIN(pk_cursor_left(&offsets) / WORD, 64);
        const uint8_t *words = offsets.at;
        uint64_t used = 0;
        for (size_t i = 0; i < count; i++, offsets.at += WORD)
            used |= (uint64_t)(pk_load_u64(offsets.at, PK_LITTLE_ENDIAN) != 0) << i;
        for (; used; used &= used - 1) {
            size_t i = (size_t)__builtin_ctzll(used);
            uint64_t offset = pk_load_u64(words + i * WORD, PK_LITTLE_ENDIAN);
            if (offset != pk_cursor_offset(in))
                pk_cursor_fail(
                    in, "the table places the next bucket at 0x%" PRIx64 ", and not here", offset);
            read_bucket(file, in, piece, first + i, worker);
        }
    }
    if (pk_cursor_left(in) >= WORD)
        pk_cursor_fail(in, "no bucket of the table holds these bytes");
}

static struct pk_error *read_piece(const struct file *file, struct piece *piece, size_t first,
                                   unsigned worker)
{
    struct worker *own = &file->workers[worker];
    size_t end = (size_t)PK_MIN(first + file->piece_buckets, file->bucket_count);
    struct pk_cursor offsets, in;
    PK_TRY(fetch(file, offset_of_entry(file, first), offset_of_entry(file, end), "table",
                 &own->offsets, &offsets));
    for (in = offsets; !piece->start && pk_cursor_left(&in);)
        piece->start = pk_read_u64(&in);
    if (!piece->start)
        return NULL;
    PK_TRY(find_next_bucket(file, end, &own->bytes, &piece->end));
    if (piece->start < file->buckets_offset || piece->start > piece->end ||
        piece->end > file->table_offset) {
        pk_cursor_fail(&in, "damaged: the buckets do not follow each other");
        return pk_cursor_error(&in);
    }
    PK_TRY(fetch(file, piece->start, piece->end, "records", &own->bytes, &in));
    read_buckets(file, &in, piece, offsets, first, worker);
    return pk_cursor_error(&in);
}

static void fill_piece(void *context, size_t index, unsigned slot, unsigned worker)
{
    const struct file *file = context;
    struct piece *piece = &file->pieces[slot];
    *piece = (struct piece){.records = piece->records, .remarks = piece->remarks};
    piece->records.count = piece->remarks.size = 0;
    if (!file->has_failed)
        piece->error = read_piece(file, piece, index * file->piece_buckets, worker);
}

static void add_piece(void *context, size_t index PK_UNUSED, unsigned slot)
{
    struct file *file = context;
    const struct piece *piece = &file->pieces[slot];
    file->error = pk_first_error(file->error, piece->error);
    file->has_failed = file->error != NULL;
    if (piece->remarks.size && !file->error)
        file->reading->sieve.pass_on(file->reading->sieve.context, pk_buffer_text(&piece->remarks));
    file->names_found += piece->name_count;
    file->reading->info->record_count += piece->record_count;
    pk_vector_append(&file->reading->profile->records, piece->records.items, piece->records.count);
}

static struct pk_error *read_pieces(struct file *file)
{
    struct pk_instr_profile *profile = file->reading->profile;
    /* Untouched memory is free, and with two records per name a merge seldom has to reallocate. */
    if (!file->reading->sieve.keeps)
        pk_vector_reserve(
            &profile->records,
            2 * (size_t)PK_MIN(file->name_count, file->table_offset / LEAST_NAME_BYTES));
    struct pk_pipeline stages = {
        .produce = fill_piece,
        .consume = add_piece,
        .slots = PK_MIN(profile->threads * PIECES_PER_THREAD, (unsigned)PK_MAX_SLOTS)};
    file->piece_buckets = (size_t)(file->bucket_count / (file->table_offset / PIECE_BYTES + 1) + 1);
    file->pieces = pk_alloc_zeroed(stages.slots, sizeof *file->pieces);
    pk_parallel_in_order(profile->threads,
                         (size_t)((file->bucket_count - 1) / file->piece_buckets + 1), &stages,
                         file);
    for (unsigned slot = 0; slot < stages.slots; slot++) {
        pk_vector_fini(&file->pieces[slot].records);
        pk_buffer_fini(&file->pieces[slot].remarks);
    }
    free(file->pieces);
    if (file->error || file->names_found == file->name_count)
        return file->error;
    return pk_fail("%s: table, offset 0x%" PRIx64 ": it counts %" PRIu64
                   " names, and the buckets hold %" PRIu64,
                   file->reading->input->path, file->table_offset, file->name_count,
                   file->names_found);
}

static struct pk_error *read_file(struct file *file)
{
    struct pk_input *input = file->reading->input;
    if (!input->is_regular)
        PK_TRY(pk_input_read_all(input, &file->contents));
    file->reading->info->size = input->is_regular ? input->size : file->contents.size;
    PK_TRY(read_header(file));
    PK_TRY(read_table_header(file));
    PK_TRY(read_lists(file));
    return read_pieces(file);
}

struct pk_error *pk_read_indexed(const struct pk_instr_reading *reading)
{
    unsigned threads = reading->profile->threads;
    struct file file = {.reading = reading,
                        .workers = pk_alloc_zeroed(threads, sizeof *file.workers)};
    reading->info->format = PK_INSTR_INDEXED;
    struct pk_error *error = read_file(&file);
    for (struct worker *worker = file.workers; worker < file.workers + threads; worker++) {
        pk_buffer_fini(&worker->offsets);
        pk_buffer_fini(&worker->bytes);
    }
    free(file.workers);
    pk_buffer_fini(&file.contents);
    return error;
}
