#include "instrprof/formats/text.h"

#include "instrprof/formats/lists.h"

enum { PIECE_RECORDS = 2048, AHEAD = 8 };

static const char *const KIND_HEADINGS[PK_VALUE_KINDS] = {
    [PK_CALL_TARGET_VALUES] = "# ValueKind = IPVK_IndirectCallTarget:\n0\n# NumValueSites:\n",
    [PK_MEMOP_SIZE_VALUES] = "# ValueKind = IPVK_MemOPSize:\n1\n# NumValueSites:\n",
    [PK_VTABLE_VALUES] = "# ValueKind = IPVK_VTableTarget:\n2\n# NumValueSites:\n",
};

/* False only if TEXT has no byte up to the carriage return, as hardly any name does. */
static bool may_have_control_byte(struct pk_text text)
{
    typedef uint8_t block __attribute__((vector_size(16)));
    if (text.length < sizeof(block))
        return true;
    block found = {0}, bytes;
    for (size_t at = 0; at < text.length; at += sizeof bytes) {
        memcpy(&bytes, text.start + PK_MIN(at, text.length - sizeof bytes), sizeof bytes);
        found |= (block)(bytes <= '\r');
    }
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    return halves[0] | halves[1];
}

static bool can_spell(struct pk_text name)
{
    if (!name.length || name.start[0] == '#' || pk_is_blank(name.start[0]) ||
        pk_is_blank(name.start[name.length - 1]) ||
        (name.start[0] == '\xef' && pk_text_skip_bom(name).length != name.length))
        return false;
    return !may_have_control_byte(name) ||
           strcspn(name.start, "\n\r") == name.length; /* which also stops at a NUL */
}

static void put_name(struct pk_buffer *out, struct pk_text name, pk_unspelt_name *unspelt)
{
    if (PK_UNLIKELY(!can_spell(name)))
        *unspelt = name.start;
    pk_put_text(out, name);
}

PK_INLINE void put_line(struct pk_buffer *out, uint64_t number)
{
    char *end = pk_buffer_reserve(out, PK_MAX_DECIMAL + 1);
    if (number < 10)
        *end++ = (char)('0' + number);
    else
        end = pk_encode_decimal(end, number);
    *end++ = '\n';
    pk_buffer_commit(out, end);
}

static void put_site(struct pk_buffer *out, const struct pk_value_site *site,
                     enum pk_value_kind kind, const struct pk_name_directory *directory,
                     pk_unspelt_name *unspelt)
{
    put_line(out, site->count);
    for (size_t i = 0; i < site->count; i++) {
        struct pk_value value = site->values[i];
        struct pk_text name = {0};
        if (kind == PK_MEMOP_SIZE_VALUES) {
            pk_put_decimal(out, value.value);
        } else if ((name = pk_directory_name(directory, value.value)).length) {
            put_name(out, name, unspelt);
        } else {
            pk_put_string(out, PK_EXTERNAL_SYMBOL);
        }
        pk_put_char(out, ':');
        put_line(out, value.count);
    }
}

static void put_extras(struct pk_buffer *out, const struct pk_instr_record *record,
                       const struct pk_name_directory *directory, pk_unspelt_name *unspelt)
{
    const struct pk_instr_extras *extras = record->extras;
    if (extras->bitmap_size) {
        pk_put_format(out, "# Num Bitmap Bytes:\n$%" PRIu32 "\n# Bitmap Byte Values:\n",
                      extras->bitmap_size);
        for (size_t i = 0; i < extras->bitmap_size; i++)
            pk_put_format(out, "0x%x\n", extras->bitmap[i]);
        pk_put_char(out, '\n');
    }
    unsigned kinds = 0;
    for (int kind = 0; kind < PK_VALUE_KINDS; kind++)
        kinds += extras->site_counts[kind] > 0;
    if (!kinds)
        return;
    pk_put_string(out, "# Num Value Kinds:\n");
    put_line(out, kinds);
    for (enum pk_value_kind kind = 0; kind < PK_VALUE_KINDS; kind++) {
        struct pk_value_sites sites = pk_sites_of(record, kind);
        if (!sites.count)
            continue;
        pk_put_string(out, KIND_HEADINGS[kind]);
        put_line(out, sites.count);
        for (size_t i = 0; i < sites.count; i++)
            put_site(out, &sites.items[i], kind, directory, unspelt);
    }
}

void pk_put_instr_record(struct pk_buffer *out, const struct pk_instr_record *record,
                         const struct pk_name_directory *directory, pk_unspelt_name *unspelt)
{
    put_name(out, pk_instr_name(record), unspelt);
    pk_put_string(out, "\n" PK_HASH_COMMENT "\n");
    put_line(out, record->hash);
    pk_put_string(out, "# Num Counters:\n");
    put_line(out, record->counter_count);
    pk_put_string(out, "# Counter Values:\n");
    for (size_t i = 0; i < record->counter_count; i++)
        put_line(out, record->counters[i]);
    if (record->extras)
        put_extras(out, record, directory, unspelt);
    pk_put_char(out, '\n');
}

struct printer {
    const struct pk_instr_writing *writing;
    pk_unspelt_name unspelt;
};

static void put_traces(struct pk_buffer *out, struct printer *printer)
{
    const struct pk_instr_writing *writing = printer->writing;
    const struct pk_temporal_traces *traces = &writing->profile->traces;
    pk_put_format(
        out,
        "# Num Temporal Profile Traces:\n%zu\n# Temporal Profile Trace Stream Size:\n%" PRIu64 "\n",
        traces->kept.count, traces->seen);
    for (size_t i = 0; i < traces->kept.count; i++) {
        const struct pk_temporal_trace *trace = &traces->kept.items[i];
        pk_put_format(out, "# Weight:\n%" PRIu64 "\n", trace->weight);
        for (size_t step = 0; step < trace->functions.count; step++) {
            struct pk_text name =
                pk_directory_name(&writing->directory, trace->functions.items[step]);
            if (memchr(name.start, ',', name.length))
                printer->unspelt = name.start;
            if (name.length)
                put_name(out, name, &printer->unspelt);
            pk_put_char(out, ',');
        }
        pk_put_char(out, '\n');
    }
    pk_put_char(out, '\n');
}

static void put_header(struct pk_buffer *out, struct printer *printer)
{
    const struct pk_instr_writing *writing = printer->writing;
    uint32_t flags = writing->profile->flags;
    if (writing->options.has_comments)
        pk_put_flags_comment(out, pk_commented_instr_flags, flags);
    for (const struct pk_text_flag *flag = pk_text_flags; flag->comment; flag++) {
        if ((flags & flag->sets) != flag->sets)
            continue;
        flags &= ~flag->sets;
        pk_put_format(out, "%s%s\n", flag->comment, flag->word);
        if (flag->sets & PK_TEMPORAL)
            put_traces(out, printer);
    }
}

static void encode_records(void *context, size_t first, size_t end, unsigned worker PK_UNUSED,
                           struct pk_buffer *out)
{
    struct printer *printer = context;
    const struct pk_instr_writing *writing = printer->writing;
    const pk_instr_records *records = &writing->profile->records;
    for (size_t i = first; i < end; i++) {
        if (i + 2 * (size_t)AHEAD < end) {
            pk_instr_prefetch_fields(&records->items[writing->order[i + 2 * (size_t)AHEAD]]);
            pk_instr_prefetch(&records->items[writing->order[i + AHEAD]]);
        }
        pk_put_instr_record(out, &records->items[writing->order[i]], &writing->directory,
                            &printer->unspelt);
    }
}

static void put_comments_for_later(struct pk_buffer *out, const struct pk_instr_writing *writing)
{
    const struct pk_names *ids = &writing->profile->binary_ids;
    struct pk_version_need need = writing->options.need;
    pk_put_number_comment(out, "indexed-version", need.least);
    if (need.likely != need.least)
        pk_put_number_comment(out, "likely-version", need.likely);
    struct pk_buffer digits = {0};
    for (pk_name id = 0; id < pk_names_count(ids); id++) {
        digits.size = 0;
        pk_spell_binary_id(&digits, pk_name_text(ids, id));
        pk_put_comment(out, "binary-id", pk_buffer_text(&digits));
    }
    pk_buffer_fini(&digits);
}

struct pk_error *pk_write_instr_text(const struct pk_instr_writing *writing,
                                     struct pk_output *output)
{
    const struct pk_instr_profile *profile = writing->profile;
    struct printer printer = {.writing = writing};
    put_header(&output->buffer, &printer);
    pk_output_ranges(output, profile->threads, profile->records.count, PIECE_RECORDS,
                     encode_records, &printer);
    if (writing->options.has_comments && writing->options.need.least)
        put_comments_for_later(&output->buffer, writing);
    const char *unspelt = printer.unspelt;
    if (!unspelt)
        return NULL;
    return pk_fail("the text format cannot spell the name '%.*s'; write the indexed format",
                   PK_TEXT_ARGS(pk_text_of(unspelt)));
}
