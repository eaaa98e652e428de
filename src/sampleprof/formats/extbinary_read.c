#include "base/parallel.h"
#include "base/zlib.h"
#include "sampleprof/formats/extbinary.h"
#include "sampleprof/formats/extbinary_metadata.h"

enum { USUAL_HEADER_BYTES = 512 };

struct kind {
    enum pk_section_type type;
    const char *name, *inflated_name;
    uint64_t newer_flag;
    const char *newer_variant;
};

#define KIND(type, name) type, name, name " (inflated)"
static const struct kind KINDS[] = {
    {KIND(PK_SECTION_SUMMARY, "summary"), 0, NULL},
    {KIND(PK_SECTION_NAMES, "name table"), PK_NAMES_EYTZINGER, "an Eytzinger MD5 name table"},
    {KIND(PK_SECTION_CONTEXTS, "context table"), 0, NULL},
    {KIND(PK_SECTION_OFFSETS, "offset table"), PK_OFFSETS_EYTZINGER, "an Eytzinger offset table"},
    {KIND(PK_SECTION_BODIES, "function bodies"), 0, NULL},
    {KIND(PK_SECTION_SYMBOLS, "symbol list"), PK_SYMBOLS_MD5, "an MD5 symbol list"},
    {KIND(PK_SECTION_METADATA, "function metadata"), 0, NULL},
};

/* One of a known kind. */
struct section {
    const struct kind *kind;
    struct pk_section row;
    struct pk_buffer bytes;
    struct pk_cursor in;       /* over those */
    uint64_t claimed;          /* the size of a compressed one, once inflated */
    struct pk_entries entries; /* of a section of bodies */
};

struct file {
    struct pk_decoder decoder;
    struct pk_input *input; /* that can be read at any offset */
    PK_VECTOR(struct section) sections;
    size_t name_count; /* as the name table claims */
};

static const struct kind *kind_of(uint64_t type)
{
    for (size_t i = 0; i < PK_COUNT(KINDS); i++)
        if (KINDS[i].type == type)
            return &KINDS[i];
    return NULL;
}

static void add_section(struct file *file, struct pk_cursor *in, struct pk_section row)
{
    struct pk_file_info *info = file->decoder.reading->info;
    const struct kind *kind = kind_of(row.type);
    *pk_vector_add(&info->sections) = row;
    if (!kind)
        return;
    if (row.flags & kind->newer_flag)
        pk_cursor_fail(in,
                       "%s is newer than LLVM 23 and not supported; convert it to text with the "
                       "llvm-profdata that wrote it",
                       kind->newer_variant);
    info->encoding.compressed |= row.flags & PK_SECTION_COMPRESSED;
    info->encoding.split |= (row.flags & PK_SECTION_FLAT) != 0;
    /* Empty sections do not count, but an offset table must still agree with empty bodies. */
    if (in->failed || (row.size == 0 && row.type != PK_SECTION_BODIES))
        return;
    if (row.size == 0)
        row = (struct pk_section){0};
    *pk_vector_add(&file->sections) = (struct section){.kind = kind, .row = row};
}

/* Each section gets a buffer of its own, so that the profile can keep just those that it needs. */
static struct pk_error *fetch(const struct file *file, uint64_t offset, uint64_t size,
                              const char *part, struct pk_buffer *bytes, struct pk_cursor *in)
{
    bytes->size = 0;
    PK_TRY(pk_input_read_at(file->input, offset, pk_buffer_reserve(bytes, (size_t)size),
                            (size_t)size));
    bytes->size = (size_t)size;
    pk_buffer_pad(bytes, PK_GUARD_PADDING);
    *in = pk_cursor_over(bytes->data, bytes->size, file->input->path, part);
    in->origin_offset = offset;
    return NULL;
}

/* Leaves IN at the rows of the section table, and sets *COUNT to their number. */
static struct pk_error *fetch_table(const struct file *file, struct pk_buffer *bytes,
                                    struct pk_cursor *in, size_t *count)
{
    uint64_t file_size = file->input->size, claimed;
    for (uint64_t size = USUAL_HEADER_BYTES;; size *= 2) {
        PK_TRY(fetch(file, 0, PK_MIN(size, file_size), "header", bytes, in));
        pk_decode_header(in);
        claimed = pk_read_u64(in);
        if (size >= file_size || claimed <= pk_cursor_left(in) / PK_SECTION_ROW_BYTES)
            break;
    }
    *count = pk_cursor_bound(in, claimed, PK_SECTION_ROW_BYTES);
    return NULL;
}

static struct pk_error *read_table(struct file *file, struct pk_buffer *bytes)
{
    struct pk_cursor in;
    size_t count, file_size = (size_t)file->input->size;
    PK_TRY(fetch_table(file, bytes, &in, &count));
    size_t end = (size_t)(in.at - in.origin) + count * PK_SECTION_ROW_BYTES, used = end;
    bool has_bodies = false;
    for (size_t i = 0; i < count && !in.failed; i++) {
        struct pk_section row;
        row.type = pk_read_u64(&in);
        row.flags = pk_read_u64(&in);
        row.offset = pk_read_u64(&in);
        row.size = pk_read_u64(&in);
        if (row.size && (row.offset > file_size || row.size > file_size - row.offset))
            pk_cursor_fail(&in, "truncated or damaged: section %zu ends past the file's %zu bytes",
                           i + 1, file_size);
        used += (size_t)row.size;
        end = PK_MAX(end, row.size ? (size_t)(row.offset + row.size) : 0);
        has_bodies |= row.type == PK_SECTION_BODIES;
        add_section(file, &in, row);
    }
    if (used > file_size)
        pk_cursor_fail(&in, "sections overlap");
    if (!has_bodies)
        pk_cursor_fail(&in, "no section holds function bodies: the file is damaged, or has a "
                            "layout newer than LLVM 23");
    if (!in.failed && end < file_size) {
        in.origin = in.at;
        in.origin_offset = end;
        pk_cursor_fail(&in, "more data follows the last section; profiles cannot be joined with "
                            "cat, only merged");
    }
    return pk_cursor_error(&in);
}

static struct pk_error *load_section(void *context, size_t index, unsigned worker PK_UNUSED)
{
    const struct file *file = context;
    struct section *section = &file->sections.items[index];
    struct pk_cursor *in = &section->in;
    PK_TRY(fetch(file, section->row.offset, section->row.size, section->kind->name, &section->bytes,
                 in));
    if (!(section->row.flags & PK_SECTION_COMPRESSED))
        return NULL;
    section->claimed = pk_read_uleb(in);
    uint64_t stored = pk_read_uleb(in);
    if (stored != pk_cursor_left(in))
        pk_cursor_fail(in, "the compressed size disagrees with the section table");
    return pk_cursor_error(in);
}

static struct pk_error *check_inflation(const struct file *file)
{
    uint64_t claimed = 0;
    for (size_t i = 0; i < file->sections.count; i++) {
        struct section *section = &file->sections.items[i];
        pk_add_to(&claimed, section->claimed);
        pk_check_inflation(&section->in, claimed,
                           pk_input_stored_size(file->decoder.reading->input));
        PK_TRY(pk_cursor_error(&section->in));
    }
    return NULL;
}

static struct pk_error *inflate_section(void *context, size_t index, unsigned worker PK_UNUSED)
{
    const struct file *file = context;
    struct section *section = &file->sections.items[index];
    struct pk_cursor *in = &section->in;
    if (!(section->row.flags & PK_SECTION_COMPRESSED))
        return NULL;
    struct pk_buffer inflated = {0};
    pk_read_inflated(in, pk_cursor_left(in), section->claimed, &inflated);
    pk_buffer_pad(&inflated, PK_GUARD_PADDING);
    pk_buffer_fini(&section->bytes);
    section->bytes = inflated;
    if (!in->failed)
        *in = pk_cursor_over(inflated.data, inflated.size, in->path, section->kind->inflated_name);
    return pk_cursor_error(in);
}

static void read_summary(struct file *file, struct section *section)
{
    uint64_t flags = section->row.flags;
    file->decoder.reading->profile->flags |= (flags & PK_SUMMARY_PARTIAL ? PK_PARTIAL : 0U) |
                                             (flags & PK_SUMMARY_CONTEXTS ? PK_CONTEXTS : 0U) |
                                             (flags & PK_SUMMARY_FS ? PK_FS_DISCRIMINATORS : 0U) |
                                             (flags & PK_SUMMARY_PREINLINED ? PK_PREINLINED : 0U);
    file->decoder.tail_kind = flags & PK_SUMMARY_VTABLES ? PK_VTABLE_TAIL : PK_NO_TAIL;
    pk_decode_summary(&file->decoder, &section->in);
}

static void read_names(struct file *file, struct section *section)
{
    uint64_t flags = section->row.flags;
    if (flags & PK_NAMES_UNIQ)
        file->decoder.reading->profile->flags |= PK_HASHED_UNIQ;
    pk_decode_names(&file->decoder, &section->in,
                    flags & PK_NAMES_FIXED_LENGTH ? PK_NAMES_AS_FIXED_MD5
                    : flags & PK_NAMES_MD5        ? PK_NAMES_AS_ULEB_MD5
                                                  : PK_NAMES_AS_LASTING_STRINGS);
    file->decoder.reading->profile->names.storage = section->bytes.data;
    section->bytes = (struct pk_buffer){0};
}

static void read_contexts(struct file *file, struct section *section)
{
    enum { FRAME_BYTES = 3 };
    struct pk_cursor *in = &section->in;
    struct pk_contexts *contexts = &file->decoder.reading->profile->contexts;
    /* While the table is in context order, a frame is that of the row before, or else new. */
    bool is_in_order = true;
    PK_VECTOR(pk_context) path = {0};
    size_t count = pk_read_count(in, 1 + FRAME_BYTES);
    pk_vector_reserve(&contexts->frames, count + count / 4);
    pk_vector_reserve(&file->decoder.contexts, count);
    for (size_t left = count; left && !in->failed; left--) {
        size_t depth = pk_read_count(in, FRAME_BYTES);
        if (depth == 0 || depth > PK_MAX_DEPTH)
            pk_cursor_fail(in, "%s", depth ? PK_TOO_MANY_FRAMES : "a context has no frames");
        pk_context context = PK_NONE;
        pk_loc site = 0;
        for (size_t i = 0; i < depth && !in->failed; i++) {
            pk_name name = pk_decode_name(&file->decoder, in);
            const struct pk_frame *before =
                i < path.count ? pk_context_frame(contexts, path.items[i]) : NULL;
            if (!before || before->name != name || before->site != site) {
                is_in_order &= !before || pk_compare_siblings(
                                              before, &(struct pk_frame){site, .name = name}) < 0;
                path.count = i;
                *pk_vector_add(&path) = (is_in_order ? pk_contexts_add : pk_contexts_intern)(
                    contexts, context, site, name);
            }
            context = path.items[i];
            site = pk_decode_loc(in, PK_MAX_LINE_OFFSET);
        }
        *pk_vector_add(&file->decoder.contexts) = context;
    }
    pk_vector_fini(&path);
}

static void read_symbols(struct file *file, struct section *section)
{
    while (pk_cursor_left(&section->in)) {
        struct pk_text symbol = pk_read_string(&section->in);
        if (symbol.length > PK_MAX_NAME_BYTES)
            pk_cursor_fail(&section->in, PK_NAME_TOO_LONG);
        pk_names_intern_verbatim(&file->decoder.reading->profile->symbols, symbol);
    }
}

static void read_metadata(struct file *file, struct section *section)
{
    pk_decode_metadata(&file->decoder, &section->in, section->row.flags);
}

static struct pk_error *finish_section(struct section *section)
{
    if (pk_cursor_left(&section->in))
        pk_cursor_fail(&section->in, "the section is longer than its contents");
    return pk_cursor_error(&section->in);
}

static struct pk_error *read_only(struct file *file, enum pk_section_type type,
                                  void (*read)(struct file *file, struct section *section))
{
    bool seen = false;
    for (size_t i = 0; i < file->sections.count; i++) {
        struct section *section = &file->sections.items[i];
        if (section->kind->type != type)
            continue;
        if (seen)
            pk_cursor_fail(&section->in, "the file has this section twice");
        else
            read(file, section);
        seen = true;
        PK_TRY(finish_section(section));
    }
    return NULL;
}

/* An offset table belongs to the next section of bodies in the table. */
static struct pk_error *check_bodies(struct file *file)
{
    struct pk_entries next = {0};
    struct pk_error *error = NULL;
    for (size_t i = 0; i < file->sections.count && !error; i++) {
        struct section *section = &file->sections.items[i];
        if (section->kind->type == PK_SECTION_OFFSETS) {
            pk_decode_offset_table(&section->in, &next);
            error = finish_section(section);
        } else if (section->kind->type == PK_SECTION_BODIES) {
            section->entries = next;
            section->entries.in = section->in;
            next = (struct pk_entries){0};
            error = pk_check_entries(&file->decoder, &section->entries, &section->bytes,
                                     file->name_count);
        }
    }
    pk_vector_fini(&next.list);
    return error;
}

/* One thread must read the tables of keys, so the others meanwhile check the bodies. */
static struct pk_error *read_keys_or_bodies(void *file, size_t task, unsigned worker PK_UNUSED)
{
    if (task == 1)
        return check_bodies(file);
    PK_TRY(read_only(file, PK_SECTION_NAMES, read_names));
    return read_only(file, PK_SECTION_CONTEXTS, read_contexts);
}

static struct pk_error *read_functions(struct file *file)
{
    struct section *sections = file->sections.items;
    for (size_t i = 0; i < file->sections.count; i++) {
        struct pk_cursor in = sections[i].in;
        if (sections[i].kind->type == PK_SECTION_NAMES)
            file->name_count = pk_read_count(&in, 1);
    }
    PK_TRY(pk_parallel_for(file->decoder.reading->profile->threads, 2, read_keys_or_bodies, file));
    for (size_t i = 0; i < file->sections.count; i++)
        if (sections[i].kind->type == PK_SECTION_BODIES)
            PK_TRY(pk_add_entries(&file->decoder, &sections[i].entries));
    return NULL;
}

static struct pk_error *read_sections(struct file *file)
{
    const struct pk_reading *reading = file->decoder.reading;
    struct pk_buffer table = {0};
    struct pk_error *error = read_table(file, &table);
    pk_buffer_fini(&table);
    PK_TRY(error);
    PK_TRY(pk_parallel_for(reading->profile->threads, file->sections.count, load_section, file));
    PK_TRY(check_inflation(file));
    if (reading->info->encoding.compressed)
        PK_TRY(pk_parallel_for(reading->profile->threads, file->sections.count, inflate_section,
                               file));
    PK_TRY(read_only(file, PK_SECTION_SUMMARY, read_summary));
    PK_TRY(read_functions(file));
    pk_profile_deduplicate(reading->profile);
    PK_TRY(read_only(file, PK_SECTION_METADATA, read_metadata));
    return read_only(file, PK_SECTION_SYMBOLS, read_symbols);
}

struct pk_error *pk_read_extbinary(const struct pk_reading *reading)
{
    struct pk_input copy;
    struct pk_buffer piped = {0};
    struct file file = {.decoder.reading = reading, .input = reading->input};
    struct pk_error *error = NULL;
    if (!file.input->is_regular) {
        error = pk_input_read_all(file.input, &piped);
        pk_input_from_memory(&copy, file.input->path, piped.data, piped.size);
        file.input = &copy;
    }
    if (!error)
        error = read_sections(&file);
    pk_buffer_fini(&piped);
    for (size_t i = 0; i < file.sections.count; i++) {
        pk_buffer_fini(&file.sections.items[i].bytes);
        pk_vector_fini(&file.sections.items[i].entries.list);
    }
    pk_vector_fini(&file.sections);
    pk_decoder_fini(&file.decoder);
    return error;
}
