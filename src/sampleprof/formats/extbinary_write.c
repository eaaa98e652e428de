#include "base/parallel.h"
#include "base/zlib.h"
#include "names/canonical.h"
#include "sampleprof/formats/extbinary.h"
#include "sampleprof/formats/extbinary_metadata.h"

/* In the order in which they are started, the slowest first. */
enum part {
    BODIES,
    FLAT_BODIES,
    NAMES,
    CONTEXTS,
    SUMMARY,
    METADATA,
    SYMBOLS,
    OFFSETS,
    FLAT_OFFSETS,
    PART_COUNT
};

/* LLVM's two orders of sections. A compiler needs each offset table listed before its bodies. */
static const struct section_order {
    size_t count;
    enum part in_table[PART_COUNT], in_file[PART_COUNT];
} DEFAULT_ORDER = {7,
                   {SUMMARY, NAMES, CONTEXTS, OFFSETS, BODIES, SYMBOLS, METADATA},
                   {SUMMARY, NAMES, CONTEXTS, BODIES, SYMBOLS, OFFSETS, METADATA}},
  SPLIT_ORDER = {8,
                 {SUMMARY, NAMES, OFFSETS, BODIES, FLAT_OFFSETS, FLAT_BODIES, SYMBOLS, METADATA},
                 {SUMMARY, NAMES, BODIES, OFFSETS, FLAT_BODIES, FLAT_OFFSETS, SYMBOLS, METADATA}};

struct file {
    struct pk_encoder encoder;
    const struct pk_profile *profile;
    bool use_md5;
    bool streams_names;     /* they can be half of the file, and need no copy unless compressed */
    uint32_t *by_context;   /* a context profile's functions, in context order */
    size_t *entry_sizes[2]; /* by function, for BODIES and FLAT_BODIES */
    struct pk_section rows[PART_COUNT];
    struct pk_buffer contents[PART_COUNT];
};

static void index_contexts(struct file *file)
{
    const struct pk_profile *profile = file->profile;
    size_t count = profile->contexts.frames.count;
    uint32_t *index = memset(pk_alloc(count, sizeof *index), 0xff, count * sizeof *index);
    for (size_t i = 0; i < profile->functions.count; i++)
        index[profile->functions.items[i].context] = (uint32_t)i;
    file->by_context = pk_alloc(profile->functions.count, sizeof *file->by_context);
    for (uint32_t context = 0, rank = 0; context < count; context++) {
        if (index[context] != PK_NONE) {
            file->by_context[rank] = index[context];
            index[context] = rank++;
        }
    }
    file->encoder.context_index = index;
}

/* Appends a frame of a row, whose CALL is 0 if it is the last. */
static void encode_frame(const struct file *file, struct pk_buffer *out, pk_name name, pk_loc call)
{
    pk_put_uleb(out, file->encoder.table.index_of[name]);
    pk_put_uleb(out, pk_loc_offset(call));
    pk_put_uleb(out, pk_loc_discriminator(call));
}

struct open_frame {
    pk_context id;
    size_t callers_size;
};

/* The frames are in preorder, so a row starts with bytes that the walk has made for its parent. */
static void encode_contexts(const struct file *file, struct pk_buffer *out)
{
    const struct pk_contexts *contexts = &file->profile->contexts;
    pk_put_uleb(out, file->by_context ? file->profile->functions.count : 0);
    struct pk_buffer callers = {0};
    PK_VECTOR(struct open_frame) path = {0};
    for (pk_context id = 0; file->by_context && id < contexts->frames.count; id++) {
        const struct pk_frame *frame = pk_context_frame(contexts, id);
        while (path.count && pk_vector_last(&path)->id != frame->parent)
            path.count--;
        callers.size = path.count ? pk_vector_last(&path)->callers_size : 0;
        if (path.count)
            encode_frame(file, &callers, pk_context_frame(contexts, frame->parent)->name,
                         frame->site);
        *pk_vector_add(&path) = (struct open_frame){id, callers.size};
        if (file->encoder.context_index[id] == PK_NONE)
            continue;
        pk_put_uleb(out, path.count);
        pk_put_text(out, pk_buffer_text(&callers));
        encode_frame(file, out, frame->name, 0);
    }
    pk_vector_fini(&path);
    pk_buffer_fini(&callers);
}

static void encode_offsets(const struct file *file, struct pk_buffer *out, const size_t *sizes)
{
    size_t count = file->profile->functions.count, present = 0;
    size_t *offsets = pk_alloc(count, sizeof *offsets);
    for (size_t i = 0, offset = 0; i < count; offset += sizes[i++]) {
        offsets[i] = offset;
        present += sizes[i] > 0;
    }
    pk_put_uleb(out, present);
    for (size_t i = 0; i < count; i++) {
        size_t function = file->by_context ? file->by_context[i] : i;
        if (sizes[function]) {
            pk_put_uleb(out,
                        pk_key_index(&file->encoder, &file->profile->functions.items[function]));
            pk_put_uleb(out, offsets[function]);
        }
    }
    free(offsets);
}

static void join_metadata(const struct pk_encoder *encoder, struct pk_buffer *out)
{
    for (size_t piece = 0; encoder->metadata && piece < encoder->writing->pieces.count; piece++) {
        pk_put_text(out, pk_buffer_text(&encoder->metadata[piece]));
        pk_buffer_fini(&encoder->metadata[piece]);
    }
    free(encoder->metadata);
}

static void encode_symbols(const struct pk_names *symbols, struct pk_buffer *out)
{
    for (pk_name symbol = 0; symbol < pk_names_count(symbols); symbol++)
        pk_put_bytes(out, pk_name_text(symbols, symbol).start,
                     pk_name_text(symbols, symbol).length + 1);
}

static void encode_bodies(struct file *file, enum part part, enum pk_selection selection)
{
    file->entry_sizes[part] = pk_alloc(file->profile->functions.count, sizeof(size_t));
    file->contents[part] = pk_encode_entries(&file->encoder, selection, file->entry_sizes[part]);
}

static bool has_uniq_suffix(const struct file *file)
{
    const struct pk_name_table *table = &file->encoder.table;
    if (file->profile->flags & PK_HASHED_UNIQ)
        return true;
    for (size_t i = 0; i < table->names.count; i++)
        if (strstr(pk_name_text(&file->profile->names, table->names.items[i]).start,
                   PK_UNIQ_SUFFIX))
            return true;
    return false;
}

static struct pk_buffer encode_names(struct file *file)
{
    file->rows[NAMES].flags |= has_uniq_suffix(file) ? PK_NAMES_UNIQ : 0U;
    struct pk_output memory;
    pk_output_to_memory(&memory);
    if (!file->streams_names)
        pk_encode_names(&file->encoder, &memory, file->use_md5);
    return memory.buffer;
}

/* The bodies are encoded already. */
static void finish_part(void *context, size_t part, unsigned worker PK_UNUSED)
{
    struct file *file = context;
    struct pk_buffer out = file->contents[part];
    if (part == NAMES)
        out = encode_names(file);
    else if (part == CONTEXTS)
        encode_contexts(file, &out);
    else if (part == SUMMARY)
        pk_encode_summary(&file->encoder, &out);
    else if (part == METADATA)
        join_metadata(&file->encoder, &out);
    else if (part == SYMBOLS)
        encode_symbols(&file->profile->symbols, &out);
    else if (part >= OFFSETS && file->entry_sizes[part - OFFSETS])
        encode_offsets(file, &out, file->entry_sizes[part - OFFSETS]);
    if (file->rows[part].flags & PK_SECTION_COMPRESSED && out.size)
        pk_deflate_with_sizes(&out, file->profile->threads);
    file->contents[part] = out;
    file->rows[part].size =
        part == NAMES && file->streams_names ? pk_encoded_names_size(&file->encoder) : out.size;
}

static void describe_sections(struct file *file)
{
    const struct pk_writing *writing = file->encoder.writing;
    unsigned flags = file->profile->flags;
    bool has_attributes =
        flags & (PK_CONTEXTS | PK_PREINLINED) || writing->usage.features & PK_HAS_ATTRIBUTES;
    const struct pk_section rows[PART_COUNT] = {
        [SUMMARY] = {PK_SECTION_SUMMARY,
                     .flags = (flags & PK_PARTIAL ? PK_SUMMARY_PARTIAL : 0) |
                              (flags & PK_CONTEXTS ? PK_SUMMARY_CONTEXTS : 0) |
                              (flags & PK_FS_DISCRIMINATORS ? PK_SUMMARY_FS : 0) |
                              (flags & PK_PREINLINED ? PK_SUMMARY_PREINLINED : 0) |
                              (file->encoder.tail_kind == PK_VTABLE_TAIL ? PK_SUMMARY_VTABLES : 0)},
        [NAMES] = {PK_SECTION_NAMES,
                   .flags = file->use_md5 ? PK_NAMES_MD5 | PK_NAMES_FIXED_LENGTH : 0},
        [CONTEXTS] = {.type = PK_SECTION_CONTEXTS},
        [OFFSETS] = {PK_SECTION_OFFSETS, .flags = flags & PK_CONTEXTS ? PK_OFFSETS_ORDERED : 0},
        [BODIES] = {.type = PK_SECTION_BODIES},
        [FLAT_OFFSETS] = {PK_SECTION_OFFSETS, .flags = PK_SECTION_FLAT},
        [FLAT_BODIES] = {PK_SECTION_BODIES, .flags = PK_SECTION_FLAT},
        [SYMBOLS] = {.type = PK_SECTION_SYMBOLS},
        [METADATA] = {PK_SECTION_METADATA, .flags = (flags & PK_PROBES ? PK_METADATA_PROBES : 0) |
                                                    (has_attributes ? PK_METADATA_ATTRIBUTES : 0)},
    };
    for (size_t part = 0; part < PART_COUNT; part++) {
        file->rows[part] = rows[part];
        file->rows[part].flags |= writing->options.encoding.compressed ? PK_SECTION_COMPRESSED : 0U;
    }
}

static void write_sections(struct file *file, const struct section_order *order,
                           struct pk_output *output)
{
    struct pk_buffer *out = &output->buffer;
    uint64_t offset = PK_MAGIC_BYTES + 1 + sizeof(uint64_t) + order->count * PK_SECTION_ROW_BYTES;
    for (size_t i = 0; i < order->count; i++) {
        file->rows[order->in_file[i]].offset = offset;
        offset += file->rows[order->in_file[i]].size;
    }
    pk_encode_header(out, PK_EXT_MAGIC);
    pk_put_u64(out, order->count);
    for (size_t i = 0; i < order->count; i++) {
        enum part part = order->in_table[i];
        pk_put_u64(out, file->rows[part].type);
        pk_put_u64(out, file->rows[part].flags);
        pk_put_u64(out, file->rows[part].offset);
        pk_put_u64(out, file->rows[part].size);
    }
    for (size_t i = 0; i < order->count; i++) {
        enum part part = order->in_file[i];
        if (part == NAMES && file->streams_names)
            pk_encode_names(&file->encoder, output, false);
        else
            pk_output_write(output, file->contents[part].data, file->contents[part].size);
    }
}

struct pk_error *pk_write_extbinary(const struct pk_writing *writing)
{
    struct pk_profile *profile = writing->profile;
    const struct pk_write_options *options = &writing->options;
    if (options->encoding.split && profile->flags & PK_CONTEXTS)
        return pk_fail("the split layout cannot hold calling contexts; leave out --split-layout, "
                       "or add --convert-sample-profile-layout=nest");
    struct file file = {.encoder = pk_encoder_for(writing, ~0U), .profile = profile};
    file.use_md5 =
        options->use_md5 || profile->flags & PK_MD5 || writing->usage.features & PK_HAS_HASHES;
    file.streams_names = !file.use_md5 && !options->encoding.compressed;
    if (options->vtable_flag || writing->usage.features & PK_HAS_VTABLES)
        file.encoder.tail_kind = PK_VTABLE_TAIL;
    if (profile->flags & PK_CONTEXTS)
        index_contexts(&file);
    describe_sections(&file);
    file.encoder.metadata_flags = file.rows[METADATA].flags;
    if (file.encoder.metadata_flags & (PK_METADATA_PROBES | PK_METADATA_ATTRIBUTES))
        file.encoder.metadata = pk_alloc_zeroed(writing->pieces.count, sizeof(struct pk_buffer));

    if (file.use_md5)
        pk_names_compute_md5(&profile->names, profile->threads);
    encode_bodies(&file, BODIES,
                  options->encoding.split ? PK_FUNCTIONS_WITH_INLINEES : PK_ALL_FUNCTIONS);
    if (options->encoding.split)
        encode_bodies(&file, FLAT_BODIES, PK_FLAT_FUNCTIONS);
    pk_parallel_each(profile->threads, PART_COUNT, finish_part, &file);
    write_sections(&file, options->encoding.split ? &SPLIT_ORDER : &DEFAULT_ORDER, writing->output);

    for (size_t part = 0; part < PART_COUNT; part++)
        pk_buffer_fini(&file.contents[part]);
    free(file.entry_sizes[BODIES]);
    free(file.entry_sizes[FLAT_BODIES]);
    free(file.by_context);
    free(file.encoder.context_index);
    pk_name_table_fini(&file.encoder.table);
    return NULL;
}
