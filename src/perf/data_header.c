/*
 *     header     magic, size, bytes per attribute, attributes, data, unused, 256 feature bits
 *     section    u64 offset, u64 size
 *     attribute  perf_event_attr, then the section of its u64 ids
 *
 * The data is followed by one section for each feature bit that is set.
 */
#include "perf/data_header.h"

#include <errno.h>
#include <unistd.h>

#include "base/cursor.h"

enum { FILE_HEADER_BYTES = 104, SECTION_BYTES = 16, BUILD_ID_PATH_AT = 36, UPDATE_NAME = 2 };

struct section {
    uint64_t offset, size;
};

static struct section load_section(const uint8_t *at)
{
    return (struct section){pk_load64(at), pk_load64(at + 8)};
}

static bool holds(const struct pk_input *input, struct section section)
{
    return section.offset <= input->size && section.size <= input->size - section.offset;
}

/* Replaces the contents of INTO. */
static struct pk_error *fetch(const struct pk_input *input, struct section section,
                              const char *what, struct pk_buffer *into)
{
    if (!holds(input, section))
        return pk_fail("%s: truncated or damaged: %s at offset %#" PRIx64 " (%" PRIu64
                       " bytes) would end past the file's %" PRIu64 " bytes",
                       input->path, what, section.offset, section.size, input->size);
    into->size = 0;
    char *data = pk_buffer_reserve(into, (size_t)section.size);
    if (input->fd < 0)
        pk_put_bytes(into, input->pending.start + section.offset, (size_t)section.size);
    while (into->size < section.size) {
        ssize_t got = pread(input->fd, data + into->size, (size_t)section.size - into->size,
                            (off_t)(section.offset + into->size));
        if (got <= 0)
            return got ? pk_error_system(input->path, errno)
                       : pk_fail("%s: truncated while being read", input->path);
        into->size += (size_t)got;
    }
    return NULL;
}

static const uint8_t *bytes_of(const struct pk_buffer *buffer)
{
    return (const uint8_t *)buffer->data;
}

static struct pk_text read_string(struct pk_cursor *in)
{
    uint32_t size = pk_read_u32(in);
    const uint8_t *bytes = pk_read_bytes(in, size);
    return bytes ? pk_padded_text(bytes, size) : pk_text_of("");
}

/* A record header, a pid, 20 bytes of id, its size, padding, and the path. */
static void add_build_id(struct pk_data_header *header, const uint8_t *record)
{
    uint32_t misc = pk_record_misc(record), mode = misc & PK_MISC_MODE_MASK;
    if (mode == PK_MISC_GUEST_KERNEL || mode == PK_MISC_GUEST_USER)
        return;
    struct pk_recorded_id id = {.size = PK_MAX_BUILD_ID};
    if (misc & PK_MISC_BUILD_ID_SIZE)
        id.size = PK_MIN(id.size, record[12 + PK_MAX_BUILD_ID]);
    memcpy(id.bytes, record + 12, id.size);
    struct pk_text path =
        pk_padded_text(record + BUILD_ID_PATH_AT, pk_record_size(record) - BUILD_ID_PATH_AT);
    if (mode == PK_MISC_KERNEL && pk_is_kernel_image(path))
        path = pk_text_of(PK_KERNEL_PATH);
    pk_maps_set_build_id(&header->dispatcher->maps, path, &id);
}

/* perf 6.12 pads each record with as many zero bytes as a record's fixed part has. */
static void read_build_ids(struct pk_data_header *header, struct pk_cursor *in)
{
    static const uint8_t padding[BUILD_ID_PATH_AT];
    while (!in->failed && pk_cursor_left(in) >= PK_RECORD_HEADER_BYTES) {
        if (pk_cursor_left(in) >= sizeof padding && memcmp(in->at, padding, sizeof padding) == 0) {
            in->at += sizeof padding;
            continue;
        }
        size_t size = pk_record_size(in->at);
        if (size < BUILD_ID_PATH_AT)
            pk_cursor_fail(in, "damaged: a build id record of %zu bytes", size);
        const uint8_t *record = pk_read_bytes(in, size);
        if (!in->failed)
            add_build_id(header, record);
    }
}

static void read_event_names(struct pk_attrs *attrs, struct pk_cursor *in)
{
    uint32_t count = pk_read_u32(in), attr_bytes = pk_read_u32(in);
    for (size_t i = 0; i < count && !in->failed; i++) {
        pk_read_bytes(in, attr_bytes);
        uint32_t id_count = pk_read_u32(in);
        struct pk_text name = read_string(in);
        const uint8_t *ids = pk_read_bytes(in, (uint64_t)id_count * 8);
        struct pk_attr *attr = ids && id_count ? pk_attrs_find(attrs, pk_load64(ids)) : NULL;
        pk_attr_set_name(!attr && i < attrs->list.count ? attrs->list.items[i] : attr, name);
    }
}

static void read_architecture(struct pk_recording_stats *stats, struct pk_cursor *in)
{
    struct pk_text name = read_string(in);
    free(stats->architecture);
    stats->architecture = pk_copy_string(name.start, name.length);
}

static void read_feature(struct pk_data_header *header, uint64_t feature, struct pk_cursor *in)
{
    if (feature == PK_FEATURE_BUILD_ID)
        read_build_ids(header, in);
    else if (feature == PK_FEATURE_EVENT_DESC && pk_cursor_left(in))
        read_event_names(&header->attrs, in);
    else if (feature == PK_FEATURE_ARCH && pk_cursor_left(in))
        read_architecture(&header->dispatcher->stats, in);
}

static struct pk_error *read_features(struct pk_data_header *header, const struct pk_input *input,
                                      uint64_t present, struct pk_buffer *scratch)
{
    static const struct {
        enum pk_header_feature bit;
        const char *name;
    } wanted[] = {{PK_FEATURE_BUILD_ID, "build ids"},
                  {PK_FEATURE_ARCH, "architecture"},
                  {PK_FEATURE_EVENT_DESC, "event names"}};
    for (size_t i = 0; i < PK_COUNT(wanted); i++) {
        uint64_t bit = (uint64_t)1 << wanted[i].bit;
        if (!(present & bit))
            continue;
        uint64_t earlier = (uint64_t)__builtin_popcountll(present & (bit - 1));
        struct section section = {header->data_end + earlier * SECTION_BYTES, SECTION_BYTES};
        if (holds(input, section)) {
            PK_TRY(fetch(input, section, wanted[i].name, scratch));
            section = load_section(bytes_of(scratch));
        }
        if (!holds(input, section)) {
            header->is_cut_short = true;
            continue;
        }
        PK_TRY(fetch(input, section, wanted[i].name, scratch));
        struct pk_cursor in =
            pk_cursor_over(scratch->data, scratch->size, input->path, wanted[i].name);
        read_feature(header, wanted[i].bit, &in);
        PK_TRY(pk_cursor_error(&in));
    }
    return NULL;
}

static struct pk_error *read_attrs(struct pk_data_header *header, const struct pk_input *input,
                                   const struct pk_buffer *table, uint64_t stride,
                                   struct pk_buffer *ids)
{
    if (stride < PK_MIN_ATTR_BYTES + SECTION_BYTES || stride > table->size)
        return pk_fail("%s: damaged header: %zu bytes of events, of %" PRIu64 " bytes each",
                       input->path, table->size, stride);
    size_t size = (size_t)stride - SECTION_BYTES;
    uint64_t id_bytes = 0;
    for (size_t at = 0; table->size - at >= stride; at += (size_t)stride) {
        const uint8_t *attr = bytes_of(table) + at;
        PK_TRY(fetch(input, load_section(attr + size), "an event's ids", ids));
        if ((id_bytes += ids->size) > input->size)
            return pk_fail("%s: damaged header: the ids of its events overlap", input->path);
        PK_TRY(pk_error_at(pk_attrs_add(&header->attrs, attr, size, bytes_of(ids), ids->size / 8),
                           "%s", input->path));
    }
    return NULL;
}

static struct pk_error *read_sections(struct pk_data_header *header, const struct pk_input *input,
                                      struct pk_buffer *table, struct pk_buffer *scratch)
{
    PK_TRY(fetch(input, (struct section){0, FILE_HEADER_BYTES}, "the header", scratch));
    const uint8_t *fields = bytes_of(scratch);
    uint64_t stride = pk_load64(fields + 16), features = pk_load64(fields + 72);
    struct section attrs = load_section(fields + 24), data = load_section(fields + 40);
    header->has_parts = features >> PK_FEATURE_DIR_FORMAT & 1;
    if (data.offset > input->size)
        return pk_fail("%s: truncated or damaged: it ends before its records start at %#" PRIx64,
                       input->path, data.offset);
    PK_TRY(fetch(input, attrs, "the events", table));
    PK_TRY(read_attrs(header, input, table, stride, scratch));

    /* perf record fills in the size of the data last of all. */
    header->is_cut_short = data.size == 0 || !holds(input, data);
    header->data_start = data.offset;
    header->data_end = header->is_cut_short ? UINT64_MAX : data.offset + data.size;
    return header->is_cut_short ? NULL : read_features(header, input, features, scratch);
}

struct pk_error *pk_data_header_read(struct pk_data_header *header, const struct pk_input *input)
{
    struct pk_buffer table = {0}, scratch = {0};
    struct pk_error *error = read_sections(header, input, &table, &scratch);
    pk_buffer_fini(&table);
    pk_buffer_fini(&scratch);
    return error;
}

/* The attribute, whose second field is its size, then its ids. */
static struct pk_error *add_attr(struct pk_attrs *attrs, const uint8_t *body, size_t size)
{
    size_t attr_bytes = size < PK_MIN_ATTR_BYTES ? 0 : pk_load32(body + 4);
    attr_bytes = PK_MAX(attr_bytes, (size_t)PK_MIN_ATTR_BYTES);
    if (attr_bytes > size)
        return pk_fail("damaged: an event of %zu bytes in a record of %zu", attr_bytes, size);
    return pk_attrs_add(attrs, body, attr_bytes, body + attr_bytes, (size - attr_bytes) / 8);
}

struct pk_error *pk_data_header_add_record(struct pk_data_header *header, const uint8_t *record)
{
    const uint8_t *body = record + PK_RECORD_HEADER_BYTES;
    size_t size = pk_record_size(record) - PK_RECORD_HEADER_BYTES;
    struct pk_cursor in = pk_cursor_over(body, size, "", "");
    switch (pk_record_type(record)) {
    case PK_RECORD_ATTR:
        return add_attr(&header->attrs, body, size);
    case PK_RECORD_BUILD_ID:
        in = pk_cursor_over(record, pk_record_size(record), "", "");
        read_build_ids(header, &in);
        break;
    case PK_RECORD_FEATURE:
        read_feature(header, pk_read_u64(&in), &in);
        break;
    case PK_RECORD_EVENT_UPDATE:
        if (size > 16 && pk_load64(body) == UPDATE_NAME)
            pk_attr_set_name(pk_attrs_find(&header->attrs, pk_load64(body + 8)),
                             pk_padded_text(body + 16, size - 16));
        break;
    default:
        break;
    }
    return in.failed ? pk_fail("%s", in.cause) : NULL;
}
