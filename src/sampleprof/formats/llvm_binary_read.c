#include "base/parallel.h"
#include "base/sort.h"
#include "sampleprof/formats/llvm_binary.h"

enum { CUTOFF_BYTES = 3, BATCH_BYTES = 32 << 10 };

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

void pk_decode_offset_table(struct pk_cursor *in, pk_entry_offsets *offsets)
{
    for (size_t left = pk_read_count(in, 2); left && !in->failed; left--) {
        struct pk_entry_offset *entry = pk_vector_add(offsets);
        entry->key_index = pk_read_uleb(in);
        entry->offset = pk_read_uleb(in);
    }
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
    return pk_contexts_intern(&profile->contexts, PK_NONE, 0, decoder->names.items[index]);
}

void pk_decoder_fini(struct pk_decoder *decoder)
{
    pk_vector_fini(&decoder->names);
    pk_vector_fini(&decoder->contexts);
}

struct entries {
    struct pk_decoder *decoder;
    const struct pk_cursor *section;
    PK_VECTOR(size_t) batches; /* the function at which each begins, and the last ends */
    size_t unbatched_bytes;
    PK_VECTOR(struct pk_function) skipped; /* with only their totals */
    struct pk_record_checker *checkers;    /* by worker */
};

/* Damage here gives a total of 0 and no error, so that asking for totals cannot fail a job. */
static void note_skipped(struct entries *entries, pk_context context, const uint8_t *record,
                         size_t size)
{
    const struct pk_profile *profile = entries->decoder->reading->profile;
    struct pk_cursor in = pk_cursor_over(record, size, "", "");
    struct pk_body body = {.name = pk_context_frame(&profile->contexts, context)->name,
                           .total = pk_read_uleb(&in)};
    *pk_vector_add(&entries->skipped) = (struct pk_function){.body = body, .context = context};
}

/* Reads the start of an entry. Moves to END if given, or else checks the record to its end. */
static uint64_t list_entry(struct entries *entries, struct pk_cursor *in, const uint8_t *end)
{
    const struct pk_reading *reading = entries->decoder->reading;
    uint64_t head = pk_read_uleb(in), key_index = pk_read_uleb(in);
    pk_context context = pk_decode_key(entries->decoder, in, key_index);
    const uint8_t *start = in->at;
    struct pk_body body = {0};
    if (!end)
        body.total = pk_check_record(entries->checkers, in);
    else if (end < start)
        pk_cursor_fail(in, "the offset table puts a function inside another");
    if (in->failed)
        return key_index;
    in->at = end ? end : in->at;
    size_t size = (size_t)(in->at - start);
    reading->info->has_functions = true;
    const struct pk_read_options *options = reading->options;
    if (options->wanted && !options->wanted(options->wanted_context, reading->profile, context)) {
        reading->info->has_skipped = true;
        if (options->keeps_totals)
            note_skipped(entries, context, start, size);
        return key_index;
    }

    struct pk_profile *profile = reading->profile;
    body.name = pk_context_frame(&profile->contexts, context)->name;
    pk_profile_add(profile, context, head, &body);
    pk_vector_last(&profile->functions)->packed = pk_pack_add(entries->decoder->pack, start, size);
    entries->unbatched_bytes += size;
    if (entries->unbatched_bytes >= BATCH_BYTES) {
        *pk_vector_add(&entries->batches) = profile->functions.count;
        entries->unbatched_bytes = 0;
    }
    return key_index;
}

static int compare_places(const void *left, const void *right)
{
    const struct pk_entry_offset *a = left, *b = right;
    return PK_COMPARE(a->offset, b->offset);
}

/* The entries must cover the section exactly, or a compiler would miss or misread some. */
static void list_by_offsets(struct entries *entries, struct pk_cursor *in,
                            pk_entry_offsets *offsets)
{
    enum { AHEAD = 8 };
    struct pk_profile *profile = entries->decoder->reading->profile;
    const uint8_t *section = in->at;
    size_t size = pk_cursor_left(in), count = offsets->count;
    struct pk_entry_offset *items = offsets->items;
    pk_sort(items, count, sizeof *items, compare_places);
    pk_vector_reserve(&profile->functions, count);
    if (!(profile->flags & PK_CONTEXTS))
        pk_index_reserve(&profile->contexts.index, count);
    if (count ? items[0].offset != 0 || items[count - 1].offset >= size : size > 0)
        pk_cursor_fail(in, "the offset table does not match the functions");
    for (size_t i = 0; i < count && !in->failed; i++) {
        __builtin_prefetch(section + items[PK_MIN(i + AHEAD, count - 1)].offset);
        const uint8_t *end = section + (i + 1 < count ? items[i + 1].offset : size);
        if (list_entry(entries, in, end) != items[i].key_index)
            pk_cursor_fail(in, "the offset table names another function than the one before here");
    }
}

static struct pk_error *check_batch(void *context, size_t batch, unsigned worker)
{
    const struct entries *entries = context;
    struct pk_function *functions = entries->decoder->reading->profile->functions.items;
    struct pk_record_checker checker = entries->checkers[worker];
    struct pk_cursor in = *entries->section;
    const size_t *bounds = &entries->batches.items[batch];
    for (size_t i = bounds[0]; i < bounds[1] && !in.failed; i++) {
        in.at = functions[i].packed->record;
        in.end = in.at + functions[i].packed->size;
        functions[i].body.total = pk_check_record(&checker, &in);
        if (in.at != in.end)
            pk_cursor_fail(&in, "a function ends before the offset table says that it does");
    }
    entries->checkers[worker] = checker;
    return pk_cursor_error(&in);
}

static struct pk_error *list_and_check(struct entries *entries, struct pk_cursor *in,
                                       pk_entry_offsets *offsets)
{
    const struct pk_profile *profile = entries->decoder->reading->profile;
    if (!offsets) {
        while (pk_cursor_left(in))
            list_entry(entries, in, NULL);
        return pk_cursor_error(in);
    }
    *pk_vector_add(&entries->batches) = profile->functions.count;
    list_by_offsets(entries, in, offsets);
    PK_TRY(pk_cursor_error(in));
    *pk_vector_add(&entries->batches) = profile->functions.count;
    return pk_parallel_for(profile->threads, entries->batches.count - 1, check_batch, entries);
}

static struct pk_pack *pack_of(struct pk_decoder *decoder)
{
    if (!decoder->pack) {
        decoder->pack = pk_pack_new(&decoder->reading->profile->packs);
        decoder->pack->has_vtables = decoder->has_vtables;
        pk_pack_set_names(decoder->pack, decoder->names.items, decoder->names.count);
    }
    return decoder->pack;
}

struct pk_error *pk_decode_entries(struct pk_decoder *decoder, struct pk_cursor *in,
                                   struct pk_buffer *bytes, pk_entry_offsets *offsets)
{
    struct pk_profile *profile = decoder->reading->profile;
    struct pk_pack *pack = pack_of(decoder);
    pk_pack_keep(pack, bytes);
    struct entries entries = {decoder, in,
                              .checkers = pk_alloc(profile->threads, sizeof *entries.checkers)};
    for (unsigned i = 0; i < profile->threads; i++)
        entries.checkers[i] = pk_pack_checker(pack);
    struct pk_error *error = list_and_check(&entries, in, offsets);
    for (unsigned i = 0; i < profile->threads; i++)
        pk_pack_note(pack, &entries.checkers[i].found, entries.checkers[i].count_bound);
    for (size_t i = 0; i < entries.skipped.count; i++)
        *pk_vector_add(&profile->functions) = entries.skipped.items[i];
    free(entries.checkers);
    pk_vector_fini(&entries.skipped);
    pk_vector_fini(&entries.batches);
    return error;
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
    pk_buffer_pad(contents, PK_ULEB_PADDING);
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
    struct pk_error *error = pk_decode_entries(&decoder, &in, contents, NULL);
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
