#include "instrprof/raw/sections.h"

#include "base/saturate.h"
#include "instrprof/formats/file.h"

#define WIDE_MAGIC UINT64_C(0xff6c70726f667281)
#define NARROW_MAGIC UINT64_C(0xff6c70726f665281)

enum header_word {
    IDS_SIZE,
    RECORD_COUNT,
    PADDING_BEFORE_COUNTERS,
    COUNTER_COUNT,
    PADDING_AFTER_COUNTERS,
    BITMAP_SIZE,
    PADDING_AFTER_BITMAP,
    UNIFORM_COUNT,
    PADDING_AFTER_UNIFORM,
    UNIFORM_BASE,
    NAMES_SIZE,
    COUNTERS_BASE,
    BITMAP_BASE,
    NAMES_BASE,
    VTABLE_COUNT,
    VTABLE_NAMES_SIZE,
    LAST_VALUE_KIND, /* which LLVM ignores, and some runtimes get wrong */
    HEADER_WORDS
};

/* The versions that brought words to the header. */
static const uint8_t SINCE[HEADER_WORDS] = {[IDS_SIZE] = 7,
                                            [BITMAP_SIZE] = 9,
                                            [PADDING_AFTER_BITMAP] = 9,
                                            [BITMAP_BASE] = 9,
                                            [VTABLE_COUNT] = 10,
                                            [VTABLE_NAMES_SIZE] = 10,
                                            [UNIFORM_COUNT] = 11,
                                            [PADDING_AFTER_UNIFORM] = 11,
                                            [UNIFORM_BASE] = 11};

bool pk_is_raw_magic(struct pk_text bytes, struct pk_raw_encoding *encoding)
{
    if (bytes.length < PK_RAW_MAGIC_BYTES)
        return false;
    enum pk_byte_order order = bytes.start[0] == '\xff' ? PK_BIG_ENDIAN : PK_LITTLE_ENDIAN;
    uint64_t magic = pk_load_u64(bytes.start, order);
    *encoding =
        (struct pk_raw_encoding){.order = order, .pointer_size = magic == WIDE_MAGIC ? 8 : 4};
    return magic == WIDE_MAGIC || magic == NARROW_MAGIC;
}

static uint64_t read_word(struct pk_cursor *in, enum pk_byte_order order)
{
    const uint8_t *word = pk_read_bytes(in, sizeof(uint64_t));
    return word ? pk_load_u64(word, order) : 0;
}

static void read_version(struct pk_cursor *in, struct pk_raw_sections *sections)
{
    if (!pk_is_raw_magic((struct pk_text){(const char *)in->at, pk_cursor_left(in)},
                         &sections->encoding))
        pk_cursor_fail(in, "damaged: what follows a raw profile is not another one");
    pk_read_bytes(in, PK_RAW_MAGIC_BYTES);
    uint64_t word = read_word(in, sections->encoding.order);
    uint32_t version = sections->encoding.version = (uint32_t)word;
    sections->flags = (uint32_t)(word >> 32);
    if (in->failed)
        return;
    in->at -= sizeof word;
    if (version < 5 || version == 6 || version > PK_RAW_NEWEST)
        pk_cursor_fail(in,
                       "raw version %" PRIu32
                       " is not supported: profkit reads 5 and 7 to %d, so use "
                       "a newer profkit or that compiler's llvm-profdata",
                       version, PK_RAW_NEWEST);
    else if (sections->flags & PK_HAS_MEMPROF)
        pk_cursor_fail(in, PK_NO_MEMPROF);
    else if (sections->flags % PK_LOOP_ENTRIES)
        pk_cursor_fail(in, "the version word has flags that profkit does not know");
    pk_read_bytes(in, sizeof word);
}

/* The last padding may be missing, as nothing follows it. */
static struct pk_cursor read_padded(struct pk_cursor *in, uint64_t size, const char *part)
{
    struct pk_cursor section = pk_read_part(in, size, part);
    pk_read_bytes(in, PK_MIN(pk_padding(size), pk_cursor_left(in)));
    return section;
}

struct pk_error *pk_read_raw_sections(struct pk_cursor *in, struct pk_raw_sections *sections)
{
    in->part = "header";
    read_version(in, sections);
    PK_TRY(pk_cursor_error(in));
    struct pk_raw_encoding encoding = sections->encoding;
    uint64_t header[HEADER_WORDS];
    for (int word = 0; word < HEADER_WORDS; word++)
        header[word] = encoding.version >= SINCE[word] ? read_word(in, encoding.order) : 0;

    /* Some unreleased LLVMs wrote relative pointers, and so a negative base, under version 7. */
    bool is_backwards =
        header[COUNTERS_BASE] >> 63 && encoding.version == 7 && encoding.pointer_size == 8;
    struct pk_raw_table *table = &sections->table;
    *table = (struct pk_raw_table){.encoding = encoding,
                                   .record_count = (size_t)header[RECORD_COUNT],
                                   .counters_base = header[COUNTERS_BASE],
                                   .bitmap_base = header[BITMAP_BASE],
                                   .uniform_base = header[UNIFORM_BASE],
                                   .is_relative = encoding.version >= 8 || is_backwards};
    size_t counter_size = pk_raw_counter_size(sections->flags);
    sections->binary_ids = pk_read_part(in, header[IDS_SIZE], "binary ids");
    table->records = pk_read_part(
        in, pk_saturating_multiply(header[RECORD_COUNT], pk_raw_record_size(encoding)), "records");
    pk_read_bytes(in, header[PADDING_BEFORE_COUNTERS]);
    sections->counters =
        pk_read_part(in, pk_saturating_multiply(header[COUNTER_COUNT], counter_size), "counters");
    pk_read_bytes(in, header[PADDING_AFTER_COUNTERS]);
    sections->bitmap = pk_read_part(in, header[BITMAP_SIZE], "bitmap");
    pk_read_bytes(in, header[PADDING_AFTER_BITMAP]);
    sections->uniform = pk_read_part(
        in, pk_saturating_multiply(header[UNIFORM_COUNT], sizeof(uint64_t)), "uniform counters");
    pk_read_bytes(in, header[PADDING_AFTER_UNIFORM]);
    table->names = read_padded(in, header[NAMES_SIZE], "names");
    sections->vtables = read_padded(
        in, pk_saturating_multiply(header[VTABLE_COUNT], pk_raw_vtable_size(encoding)), "vtables");
    sections->vtable_names = read_padded(in, header[VTABLE_NAMES_SIZE], "vtable names");
    PK_TRY(pk_cursor_error(in));
    /* For a GPU, the offload runtime puts the names of the functions where those of vtables go. */
    if (table->record_count && !header[NAMES_SIZE] && !header[VTABLE_COUNT]) {
        table->names = sections->vtable_names;
        sections->vtable_names.at = sections->vtable_names.end;
    }
    in->part = "values";
    sections->values_size = pk_cursor_left(in);
    return NULL;
}

struct pk_error *pk_raw_record_damage(const struct pk_raw_table *table, size_t index,
                                      const char *cause)
{
    struct pk_cursor in = table->records;
    in.at += index * pk_raw_record_size(table->encoding);
    pk_cursor_fail(&in, "%s", cause);
    return pk_cursor_error(&in);
}
