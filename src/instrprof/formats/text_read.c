#include <strings.h>

#include "base/hex.h"
#include "base/lines.h"
#include "instrprof/formats/indexed.h"
#include "instrprof/formats/text.h"
#include "instrprof/formats/versions.h"

const struct pk_text_flag pk_text_flags[] = {
    {":csir", PK_IR_LEVEL | PK_HAS_CS_RECORDS, 0, "# CSIR level Instrumentation Flag\n"},
    {":ir", PK_IR_LEVEL, 0, "# IR level Instrumentation Flag\n"},
    {":entry_first", PK_ENTRY_FIRST, 0, "# Always instrument the function entry block\n"},
    {":instrument_loop_entries", PK_LOOP_ENTRIES, 0, "# Always instrument the loop entry blocks\n"},
    {":single_byte_coverage", PK_BYTE_COUNTERS, 0, "# Instrument block coverage\n"},
    {":temporal_prof_traces", PK_TEMPORAL, 0, ""},
    {":fe", 0, PK_IR_LEVEL, NULL},
    {":not_entry_first", 0, PK_ENTRY_FIRST, NULL},
    {0},
};

const struct pk_flag_word pk_commented_instr_flags[] = {{PK_ENTRIES_ONLY, "entries-only"}, {0}};

/* A failure is sticky, as with a cursor: every later item is empty. */
struct parser {
    struct pk_instr_profile *profile; /* NULL while sniffing */
    struct pk_version_need need;
    struct pk_text item; /* the next one; empty at the end */
    struct pk_text rest; /* of the block, after that item's line */
    size_t line;
    bool needs_checks, has_header;
    struct pk_error *error;

    /* Of the record being read. */
    PK_VECTOR(struct pk_value_site) sites[PK_VALUE_KINDS];
    struct pk_buffer bitmap;
};

PK_PRINTF(2, 3) static void fail(struct parser *parser, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!parser->error)
        parser->error = pk_error_newv(PK_BAD_INPUT, format, args);
    va_end(args);
    parser->item.length = parser->rest.length = 0;
}

static void fail_expecting(struct parser *parser, const char *what)
{
    if (parser->item.length)
        fail(parser, "expected %s, not '%.*s'", what, PK_TEXT_ARGS(parser->item));
    else
        fail(parser, "truncated: a record or header ends where %s is expected", what);
}

static void read_binary_id(struct parser *parser, struct pk_text digits)
{
    uint8_t *id = pk_alloc(digits.length, 1);
    size_t size = pk_hex_to_bytes(digits, id, digits.length);
    if (size && 2 * size == digits.length)
        pk_names_intern_verbatim(&parser->profile->binary_ids, (struct pk_text){(char *)id, size});
    else
        fail_expecting(parser, "a binary id in hexadecimal");
    free(id);
}

static void read_comment(struct parser *parser)
{
    struct pk_text value;
    uint64_t version;
    const char *fault =
        pk_read_flags_comment(parser->item, pk_commented_instr_flags, &parser->profile->flags);
    if (fault)
        fail(parser, "%s", fault);
    if (pk_is_comment(parser->item, "binary-id", &value))
        read_binary_id(parser, value);
    bool is_sure = pk_is_comment(parser->item, "indexed-version", &value);
    if (!is_sure && !pk_is_comment(parser->item, "likely-version", &value))
        return;
    if (pk_text_to_u64(value, &version) && version >= PK_INDEXED_SUMMARY &&
        version <= PK_INDEXED_NEWEST)
        pk_add_version_need(&parser->need, (struct pk_version_need){is_sure ? (uint32_t)version : 0,
                                                                    (uint32_t)version});
    else
        fail_expecting(parser, "an indexed version that this profkit writes");
}

static void advance(struct parser *parser)
{
    for (struct pk_text line; pk_text_next_field(&parser->rest, '\n', &line);) {
        parser->line++;
        parser->item = pk_text_trim(pk_text_skip_bom(line));
        const char *fault = parser->needs_checks ? pk_line_fault(parser->item) : NULL;
        if (fault)
            fail(parser, "%s", fault);
        if (parser->item.length && parser->item.start[0] != '#')
            return;
        if (parser->profile && pk_text_starts_with(parser->item, PK_COMMENT_PREFIX))
            read_comment(parser);
    }
    parser->item.length = 0;
}

static bool is_marked_as_name(const struct parser *parser)
{
    struct pk_text rest = parser->rest, line;
    return pk_text_next_field(&rest, '\n', &line) &&
           pk_text_starts_with(pk_text_trim(line), PK_HASH_COMMENT);
}

/* Hexadecimal after "0x", octal after "0", and else decimal. */
static bool parse_any_base(struct pk_text text, uint64_t *value)
{
    if (text.length < 2 || text.start[0] != '0')
        return pk_text_to_u64(text, value);
    if (text.start[1] == 'x' || text.start[1] == 'X')
        return pk_text_to_hex(pk_text_between(text.start + 2, pk_text_end(text)), value);
    *value = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.start[i] < '0' || text.start[i] > '7' || *value >> 61)
            return false;
        *value = *value << 3 | (uint64_t)(text.start[i] - '0');
    }
    return true;
}

/* Each of these gives 0 after a failure. WHAT completes "expected". */

static uint64_t read_within(struct parser *parser,
                            bool (*parse)(struct pk_text text, uint64_t *value), uint64_t least,
                            uint64_t most, const char *what)
{
    uint64_t value;
    if (!parse(parser->item, &value) || value < least || value > most) {
        fail_expecting(parser, what);
        return 0;
    }
    advance(parser);
    return value;
}

static bool parse_decimal(struct pk_text text, uint64_t *value)
{
    return pk_text_to_u64(text, value);
}

static uint64_t read_number(struct parser *parser, const char *what)
{
    return read_within(parser, parse_any_base, 0, UINT64_MAX, what);
}

/* The number of the lines that follow, each of which takes at least two bytes. */
static size_t read_count(struct parser *parser, uint64_t least, const char *what)
{
    uint64_t count;
    if (pk_text_to_u64(parser->item, &count) &&
        count > PK_MIN((parser->rest.length + 1) / 2, PK_NONE / 2))
        fail(parser, "truncated or damaged: %s is %" PRIu64 ", more than the lines that follow",
             what, count);
    return (size_t)read_within(parser, parse_decimal, least, UINT64_MAX, what);
}

static uint64_t hash_of_mention(struct parser *parser, pk_hashed_names *names, struct pk_text name)
{
    if (name.length > PK_MAX_NAME_BYTES)
        fail(parser, PK_NAME_TOO_LONG);
    if (parser->error || !name.length || pk_text_equal(name, pk_text_of(PK_EXTERNAL_SYMBOL)))
        return 0;
    struct pk_hashed_name hashed = {pk_md5(name), name};
    pk_instr_keep_name(parser->profile, names, hashed);
    return hashed.key;
}

static void read_traces(struct parser *parser)
{
    struct pk_temporal_traces *traces = &parser->profile->traces;
    uint64_t count = read_number(parser, "the number of traces");
    traces->seen = read_number(parser, "the number of traces seen");
    for (; count && !parser->error; count--) {
        struct pk_temporal_trace *trace =
            pk_traces_append(traces, read_number(parser, "the weight of a trace"));
        if (!parser->item.length)
            fail_expecting(parser, "the names of a trace");
        for (struct pk_text rest = parser->item, name; pk_text_next_field(&rest, ',', &name);) {
            uint64_t hash =
                hash_of_mention(parser, &parser->profile->spare_names, pk_text_trim(name));
            if (hash)
                *pk_vector_add(&trace->functions) = hash;
        }
        advance(parser);
    }
}

static const struct pk_text_flag *find_flag(struct pk_text word)
{
    for (const struct pk_text_flag *flag = pk_text_flags; flag->word; flag++)
        if (word.length == strlen(flag->word) &&
            strncasecmp(word.start, flag->word, word.length) == 0)
            return flag;
    return NULL;
}

static bool is_at_flag(const struct parser *parser)
{
    return pk_text_starts_with(parser->item, ":") && !is_marked_as_name(parser);
}

static void read_header(struct parser *parser)
{
    uint32_t *flags = &parser->profile->flags, denied = 0;
    while (is_at_flag(parser)) {
        const struct pk_text_flag *flag = find_flag(parser->item);
        if (!flag) {
            fail_expecting(parser, "a flag such as :ir or :fe");
            return;
        }
        *flags |= flag->sets;
        denied |= flag->denies;
        if (*flags & denied)
            fail(parser, "%s contradicts an earlier flag", flag->word);
        advance(parser);
        if (flag->sets & PK_TEMPORAL)
            read_traces(parser);
    }
}

static struct pk_value read_value(struct parser *parser, enum pk_value_kind kind)
{
    struct pk_text item = parser->item;
    struct pk_value value = {0};
    const char *colon = memrchr(item.start, ':', item.length);
    struct pk_text before = pk_text_trim(pk_text_between(item.start, colon ? colon : item.start));
    bool is_size = kind == PK_MEMOP_SIZE_VALUES;
    if (!colon ||
        !pk_text_to_u64(pk_text_trim(pk_text_between(colon + 1, pk_text_end(item))),
                        &value.count) ||
        (is_size && !pk_text_to_u64(before, &value.value)))
        fail_expecting(parser, is_size ? "SIZE:COUNT" : "NAME:COUNT");
    else if (!is_size)
        value.value = hash_of_mention(parser,
                                      kind == PK_VTABLE_VALUES ? &parser->profile->vtable_names
                                                               : &parser->profile->spare_names,
                                      before);
    advance(parser);
    return value;
}

static void read_kind(struct parser *parser)
{
    enum pk_value_kind kind = (enum pk_value_kind)read_within(
        parser, parse_decimal, 0, PK_VALUE_KINDS - 1, "a value kind from 0 to 2");
    if (parser->sites[kind].count)
        fail(parser, "value kind %u comes twice in one record", kind);
    for (size_t left = read_count(parser, 0, "the number of value sites"); left && !parser->error;
         left--) {
        uint32_t count = (uint32_t)read_count(parser, 0, "the number of values");
        struct pk_value *values =
            count ? pk_arena_alloc(&parser->profile->stores->arena, count * sizeof *values) : NULL;
        for (size_t i = 0; i < count && !parser->error; i++)
            values[i] = read_value(parser, kind);
        *pk_vector_add(&parser->sites[kind]) = (struct pk_value_site){values, .count = count};
    }
}

static struct pk_instr_extras *read_extras(struct parser *parser)
{
    uint64_t number;
    parser->bitmap.size = 0;
    if (pk_text_starts_with(parser->item, "$") && !is_marked_as_name(parser) &&
        parse_any_base(
            pk_text_trim((struct pk_text){parser->item.start + 1, parser->item.length - 1}),
            &number))
        for (advance(parser); number && !parser->error; number--)
            pk_put_char(&parser->bitmap, (char)read_within(parser, parse_any_base, 0, UINT8_MAX,
                                                           "a byte of the bitmap"));
    if (pk_text_to_u64(parser->item, &number) && number >= 1 && number <= PK_VALUE_KINDS &&
        !is_marked_as_name(parser))
        for (advance(parser); number; number--)
            read_kind(parser);

    uint32_t site_counts[PK_VALUE_KINDS];
    for (int kind = 0; kind < PK_VALUE_KINDS; kind++)
        site_counts[kind] = (uint32_t)parser->sites[kind].count;
    struct pk_instr_extras *extras =
        pk_site_total(site_counts) || parser->bitmap.size
            ? pk_instr_extras_new(&parser->profile->stores->arena, site_counts, parser->bitmap.size)
            : NULL;
    if (!extras)
        return NULL;
    memcpy(extras->bitmap, pk_buffer_text(&parser->bitmap).start, parser->bitmap.size);
    struct pk_value_site *site = extras->sites;
    for (int kind = 0; kind < PK_VALUE_KINDS; kind++) {
        for (size_t i = 0; i < site_counts[kind]; i++)
            *site++ = parser->sites[kind].items[i];
        parser->sites[kind].count = 0;
    }
    return extras;
}

static void check_name(struct parser *parser)
{
    if (parser->item.length > PK_MAX_NAME_BYTES)
        fail(parser, PK_NAME_TOO_LONG);
    else if (is_at_flag(parser) && find_flag(parser->item))
        fail(parser, "a flag comes after the first record; give joined files to merge one by one");
}

static void read_record(struct parser *parser)
{
    struct pk_arena *arena = &parser->profile->stores->arena;
    check_name(parser);
    struct pk_text name = parser->item;
    struct pk_instr_record record = {.name = pk_arena_string(arena, name.start, name.length),
                                     .name_length = (uint32_t)name.length,
                                     .name_hash = pk_md5(name)};
    advance(parser);
    record.hash = read_number(parser, "the hash of the function");
    record.counter_count = (uint32_t)read_count(parser, 1, "the number of counters");
    if (!record.counter_count)
        return;
    record.counters = pk_arena_alloc(arena, record.counter_count * sizeof *record.counters);
    for (size_t i = 0; i < record.counter_count && !parser->error; i++)
        record.counters[i] = read_within(parser, parse_decimal, 0, UINT64_MAX, "a counter");
    record.extras = read_extras(parser);
    *pk_vector_add(&parser->profile->records) = record;
}

bool pk_starts_with_instr_record(struct pk_text head)
{
    struct parser parser = {.rest = head};
    return pk_text_next_field(&parser.rest, '\n', &parser.item) && is_marked_as_name(&parser);
}

int pk_instr_text_likeness(struct pk_text head)
{
    struct parser parser = {.rest = head};
    uint64_t number;
    advance(&parser);
    if (!parser.item.length || memchr(head.start, '\0', (size_t)(parser.rest.start - head.start)))
        return 0;
    if (find_flag(parser.item))
        return 3;
    if (parser.item.start[0] == ':')
        return 2;
    advance(&parser);
    if (!parse_any_base(parser.item, &number))
        return pk_text_find(head, PK_HASH_COMMENT) ? 2 : 1;
    advance(&parser);
    return pk_text_to_u64(parser.item, &number) ? 3 : 2;
}

/* Writers put a comment after each name. Without those, the file is one block. */
static const char *before_last_name(const char *start, const char *end)
{
    for (const char *at = end; (at = memrchr(start, '\n', (size_t)(at - start)));) {
        struct parser parser = {.rest = pk_text_between(at + 1, end)};
        if (pk_text_next_field(&parser.rest, '\n', &parser.item) && !pk_is_blank(at[1]) &&
            at[1] != '\n' && at[1] != '#' && at[1] != '\xef' && is_marked_as_name(&parser))
            return at + 1;
    }
    return NULL;
}

static struct pk_error *read_block(void *context, struct pk_text block, unsigned slot PK_UNUSED,
                                   size_t *line)
{
    struct parser *parser = context;
    parser->rest = parser->item = block;
    parser->needs_checks = pk_block_needs_checks(block);
    advance(parser);
    if (!parser->has_header)
        read_header(parser);
    parser->has_header = true;
    while (parser->item.length)
        read_record(parser);
    *line = parser->line;
    return parser->error;
}

struct pk_error *pk_read_instr_text(const struct pk_instr_reading *reading)
{
    struct parser parser = {.profile = reading->profile};
    struct pk_block_stages stages = {
        .visit = read_block, .slots = 1, .is_text = true, .find_cut = before_last_name};
    struct pk_error *error = pk_read_blocks(reading->input, 1, &stages, &parser);
    *reading->info = (struct pk_instr_file_info){.format = PK_INSTR_TEXT,
                                                 .flags = reading->profile->flags,
                                                 .stated_need = parser.need,
                                                 .size = reading->input->fetched,
                                                 .record_count = reading->profile->records.count};
    if (!(reading->profile->flags & PK_IR_LEVEL))
        reading->info->hash_sign = pk_hash_sign_of(&reading->profile->records);
    for (int kind = 0; kind < PK_VALUE_KINDS; kind++)
        pk_vector_fini(&parser.sites[kind]);
    pk_buffer_fini(&parser.bitmap);
    return error;
}
