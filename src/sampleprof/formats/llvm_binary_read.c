#include "base/parallel.h"
#include "base/sort.h"
#include "sampleprof/formats/llvm_binary.h"
#include "sampleprof/model/survey.h"

enum { CUTOFF_BYTES = 3, BATCH_BYTES = 32 << 10, BATCH_ENTRIES = 4096 };

void pk_decode_header(struct pk_cursor *in)
{
    pk_read_bytes(in, PK_MAGIC_BYTES);
    uint64_t version = pk_read_uleb(in);
    if (version < PK_BINARY_VERSION || version > PK_NEWEST_BINARY_VERSION)
        pk_cursor_fail(in,
                       "format version %" PRIu64 "%s is not supported, only 103 and 104; convert "
                       "it to text with the llvm-profdata that wrote it",
                       version, version == 105 ? " (composite profiles, of LLVM 24)" : "");
}

void pk_decode_summary(struct pk_decoder *decoder, struct pk_cursor *in)
{
    struct pk_summary summary = {0};
    summary.total = pk_read_uleb(in);
    summary.max_count = pk_read_uleb(in);
    summary.max_head = pk_read_uleb(in);
    summary.blocks = pk_read_uleb(in);
    summary.functions = pk_read_uleb(in);
    for (size_t left = pk_read_count(in, CUTOFF_BYTES); left; left--) {
        struct pk_cutoff cutoff;
        cutoff.cutoff = pk_read_uleb(in);
        cutoff.min_count = pk_read_uleb(in);
        cutoff.blocks = pk_read_uleb(in);
        if (summary.cutoff_count < PK_CUTOFF_COUNT)
            summary.cutoffs[summary.cutoff_count++] = cutoff;
    }
    decoder->reading->info->summary = summary;
    decoder->reading->info->has_summary = true;
}

void pk_decode_names(struct pk_decoder *decoder, struct pk_cursor *in,
                     enum pk_name_encoding encoding)
{
    struct pk_names *names = &decoder->reading->profile->names;
    size_t count = pk_read_count(in, encoding == PK_NAMES_AS_FIXED_MD5 ? sizeof(uint64_t) : 1);
    size_t likely_count = PK_MIN(count, pk_cursor_left(in) / sizeof(uint64_t));
    pk_vector_reserve(&names->entries, likely_count);
    pk_vector_reserve(&decoder->names, likely_count);
    for (size_t i = 0; i < count && !in->failed; i++) {
        pk_name name;
        if (encoding <= PK_NAMES_AS_LASTING_STRINGS) {
            struct pk_text text = pk_read_string(in);
            if (text.length > PK_MAX_NAME_BYTES)
                pk_cursor_fail(in, PK_NAME_TOO_LONG);
            name = encoding == PK_NAMES_AS_STRINGS ? pk_names_intern(names, text)
                                                   : pk_names_intern_in_place(names, text);
        } else {
            name = pk_names_intern_hash(
                names, encoding == PK_NAMES_AS_FIXED_MD5 ? pk_read_u64(in) : pk_read_uleb(in));
        }
        *pk_vector_add(&decoder->names) = name;
    }
}

void pk_decode_offset_table(struct pk_cursor *in, struct pk_entries *entries)
{
    size_t count = pk_read_count(in, 2);
    uint64_t *key_indexes = pk_alloc(count, sizeof *key_indexes);
    struct pk_sort_key *offsets = pk_alloc(count, sizeof *offsets);
    for (uint32_t i = 0; i < count; i++) {
        key_indexes[i] = pk_read_uleb(in);
        offsets[i] = (struct pk_sort_key){pk_read_uleb(in), 0, i};
    }
    pk_sort_keys(offsets, count);
    entries->has_offsets = true;
    entries->list.count = 0;
    pk_vector_reserve(&entries->list, count);
    for (size_t i = 0; i < count; i++)
        *pk_vector_add(&entries->list) = (struct pk_entry){
            .key_index = key_indexes[offsets[i].index], .offset = offsets[i].major};
    free(offsets);
    free(key_indexes);
}

/* Nothing else has added contexts, so a table by name finds them faster than the trie's index. */
static pk_context plain_context(struct pk_decoder *decoder, pk_name name)
{
    while (decoder->plain_contexts.count <= name)
        *pk_vector_add(&decoder->plain_contexts) = PK_NONE;
    pk_context *context = pk_vector_at(&decoder->plain_contexts, name);
    if (*context == PK_NONE)
        *context = pk_contexts_add(&decoder->reading->profile->contexts, PK_NONE, 0, name);
    return *context;
}

pk_context pk_decode_key(struct pk_decoder *decoder, struct pk_cursor *in, uint64_t index)
{
    struct pk_profile *profile = decoder->reading->profile;
    bool is_context = profile->flags & PK_CONTEXTS;
    size_t count = is_context ? decoder->contexts.count : decoder->names.count;
    if (index >= count)
        pk_cursor_fail_index(in, is_context ? "context" : "name", index, count);
    if (in->failed || index >= count)
        return PK_NONE;
    if (is_context)
        return decoder->contexts.items[index];
    return plain_context(decoder, decoder->names.items[index]);
}

void pk_decoder_fini(struct pk_decoder *decoder)
{
    pk_vector_fini(&decoder->names);
    pk_vector_fini(&decoder->contexts);
    pk_vector_fini(&decoder->plain_contexts);
}

struct checking {
    struct pk_entries *entries;
    PK_VECTOR(size_t) batches; /* the entry at which each begins, and the last ends */
};

/* The entry at IN may reach up to END. Returns its key index. */
static uint64_t check_entry(const struct checking *checking, struct pk_entry *entry,
                            struct pk_cursor *in, const uint8_t *end, unsigned worker)
{
    entry->head = pk_read_uleb(in);
    uint64_t key_index = pk_read_uleb(in);
    if (in->at > end)
        pk_cursor_fail(in, "the offset table puts a function inside another");
    if (in->failed)
        return key_index;
    in->end = end;
    entry->body = in->at;
    entry->total = pk_survey_untrusted(checking->entries->pack, in, worker);
    entry->end = in->at;
    return key_index;
}

static struct pk_error *check_batch(void *context, size_t batch, unsigned worker)
{
    const struct checking *checking = context;
    const struct pk_entries *entries = checking->entries;
    const struct pk_cursor *section = &entries->in;
    struct pk_cursor in = *section;
    const size_t *bounds = &checking->batches.items[batch];
    for (size_t i = bounds[0]; i < bounds[1] && !in.failed; i++) {
        struct pk_entry *entry = &entries->list.items[i];
        const uint8_t *end =
            i + 1 < entries->list.count ? section->at + entry[1].offset : section->end;
        in.at = section->at + entry->offset;
        in.end = section->end;
        if (check_entry(checking, entry, &in, end, worker) != entry->key_index)
            pk_cursor_fail(&in, "the offset table names another function than the one before here");
        if (in.at != end)
            pk_cursor_fail(&in, "a function ends before the offset table says that it does");
    }
    return pk_cursor_error(&in);
}

/* The entries must cover the section exactly, or a compiler would miss or misread some. */
static struct pk_error *check_by_offsets(struct checking *checking, unsigned threads)
{
    struct pk_cursor *in = &checking->entries->in;
    const struct pk_entry *entries = checking->entries->list.items;
    size_t size = pk_cursor_left(in), count = checking->entries->list.count;
    if (count ? entries[0].offset != 0 || entries[count - 1].offset >= size : size > 0)
        pk_cursor_fail(in, "the offset table does not match the functions");
    PK_TRY(pk_cursor_error(in));

    *pk_vector_add(&checking->batches) = 0;
    for (size_t i = 1; i <= count; i++)
        if (i == count ||
            entries[i].offset - entries[*pk_vector_last(&checking->batches)].offset >= BATCH_BYTES)
            *pk_vector_add(&checking->batches) = i;
    struct pk_error *error =
        pk_parallel_for(threads, checking->batches.count - 1, check_batch, checking);
    pk_vector_fini(&checking->batches);
    return error;
}

struct pk_error *pk_check_entries(const struct pk_decoder *decoder, struct pk_entries *entries,
                                  struct pk_buffer *bytes, size_t name_count)
{
    struct pk_profile *profile = decoder->reading->profile;
    entries->pack = pk_pack_new(&profile->packs, decoder->tail_kind);
    entries->pack->section = *bytes;
    *bytes = (struct pk_buffer){0};
    pk_pack_start_findings(entries->pack, name_count, profile->threads);
    struct checking checking = {entries, {0}};
    if (entries->has_offsets)
        return check_by_offsets(&checking, profile->threads);
    while (pk_cursor_left(&entries->in)) {
        struct pk_entry entry = {0};
        entry.key_index = check_entry(&checking, &entry, &entries->in, entries->in.end, 0);
        *pk_vector_add(&entries->list) = entry;
    }
    return pk_cursor_error(&entries->in);
}

struct adding {
    const struct pk_contexts *contexts;
    const struct pk_entries *entries;
    pk_context *keys; /* by entry, as are the next two */
    struct pk_packed *bodies;
    struct pk_function *functions;
};

static void add_range(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct adding *adding = context;
    for (size_t i = first; i < end; i++) {
        const struct pk_entry *entry = &adding->entries->list.items[i];
        size_t size = (size_t)(entry->end - entry->body);
        adding->bodies[i] = (struct pk_packed){NULL, adding->entries->pack, entry->body, size};
        adding->functions[i] =
            (struct pk_function){.context = adding->keys[i],
                                 .name = pk_context_frame(adding->contexts, adding->keys[i])->name,
                                 .total = entry->total,
                                 .head = entry->head,
                                 .packed = &adding->bodies[i],
                                 .packed_size = size};
    }
}

struct pk_error *pk_add_entries(struct pk_decoder *decoder, struct pk_entries *entries)
{
    struct pk_profile *profile = decoder->reading->profile;
    struct pk_pack *pack = entries->pack;
    size_t count = entries->list.count;
    pk_vector_append(&pack->names, decoder->names.items, decoder->names.count);
    pk_vector_reserve(&decoder->plain_contexts, decoder->names.count);
    struct adding adding = {&profile->contexts, entries,
                            .keys = pk_alloc(count, sizeof *adding.keys)};
    struct pk_cursor in = entries->in;
    for (size_t i = 0; i < count && !in.failed; i++) {
        in.at = entries->list.items[i].body;
        adding.keys[i] = pk_decode_key(decoder, &in, entries->list.items[i].key_index);
    }
    if (count && !in.failed) {
        pk_vector_reserve(&profile->functions, count);
        adding.functions = profile->functions.items + profile->functions.count;
        adding.bodies = pk_arena_alloc(&pack->arena, count * sizeof *adding.bodies);
        pk_parallel_ranges(profile->threads, count, BATCH_ENTRIES, add_range, &adding);
        profile->functions.count += count;
    }
    free(adding.keys);
    return pk_cursor_error(&in);
}

static void begin_part(struct pk_cursor *in, const char *part)
{
    if (!in->failed)
        in->part = part;
}

/* The offset table is checked and left out of IN: its offsets are of no use to a full read. */
static void cut_compact_offset_table(struct pk_cursor *in)
{
    uint64_t offset = pk_read_u64(in);
    if (offset < (size_t)(in->at - in->origin) || offset >= (size_t)(in->end - in->origin))
        pk_cursor_fail(in, "truncated or damaged: the offset table is outside the file");
    if (in->failed)
        return;
    struct pk_cursor table = *in;
    table.at = in->origin + offset;
    table.part = "offset table";
    for (size_t left = 2 * pk_read_count(&table, 2); left && !table.failed; left--)
        pk_read_uleb(&table);
    if (pk_cursor_left(&table))
        pk_cursor_fail(&table, "more data follows the end of the profile");
    in->end = in->origin + offset;
    if (table.failed)
        *in = table;
}

static struct pk_error *decode_flat_file(const struct pk_reading *reading,
                                         struct pk_buffer *contents, bool is_compact)
{
    struct pk_decoder decoder = {.reading = reading};
    pk_buffer_pad(contents, PK_GUARD_PADDING);
    struct pk_cursor in =
        pk_cursor_over(contents->data, contents->size, reading->input->path, "header");
    pk_decode_header(&in);
    begin_part(&in, "summary");
    pk_decode_summary(&decoder, &in);
    begin_part(&in, "name table");
    pk_decode_names(&decoder, &in, is_compact ? PK_NAMES_AS_ULEB_MD5 : PK_NAMES_AS_STRINGS);
    if (is_compact)
        cut_compact_offset_table(&in);
    begin_part(&in, "function bodies");
    struct pk_entries entries = {.in = in};
    struct pk_error *error = pk_check_entries(&decoder, &entries, contents, decoder.names.count);
    if (!error)
        error = pk_add_entries(&decoder, &entries);
    in = entries.in;
    pk_vector_fini(&entries.list);
    pk_decoder_fini(&decoder);
    if (error)
        return error;

    /* Only the summary's count of functions shows that a file was cut between two of them. */
    size_t found = reading->profile->contexts.frames.count;
    if (found < reading->info->summary.functions)
        pk_cursor_fail(&in, "truncated: the summary counts %" PRIu64 " functions, and %zu are here",
                       reading->info->summary.functions, found);
    pk_profile_deduplicate(reading->profile);
    return pk_cursor_error(&in);
}

static struct pk_error *read_flat_file(const struct pk_reading *reading, bool is_compact)
{
    struct pk_buffer contents = {0};
    struct pk_error *error = pk_input_read_all(reading->input, &contents);
    if (!error)
        error = decode_flat_file(reading, &contents, is_compact);
    pk_buffer_fini(&contents);
    return error;
}

struct pk_error *pk_read_raw_binary(const struct pk_reading *reading)
{
    return read_flat_file(reading, false);
}

struct pk_error *pk_read_compact_binary(const struct pk_reading *reading)
{
    return read_flat_file(reading, true);
}
