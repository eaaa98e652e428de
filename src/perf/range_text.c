#include "perf/range_text.h"

#include "base/hex.h"
#include "base/lines.h"

enum list { RANGES, ADDRESSES, BRANCHES, LIST_COUNT };

struct item {
    uint64_t first, second, count;
    enum list list;
};

/* The binary is named last, so its items wait until then. */
struct reader {
    struct pk_dispatcher *dispatcher;
    PK_VECTOR(struct item) items;
    size_t lists;  /* how many have begun */
    uint64_t left; /* of the items of the last one */
    struct pk_recorded_id build_id;
};

static bool parse_item(struct pk_text line, struct item *item)
{
    const char *at = line.start, *end = pk_text_end(line);
    if (!pk_scan_hex(&at, end, &item->first))
        return false;
    item->list = pk_scan_literal(&at, end, "->")  ? BRANCHES
                 : pk_scan_literal(&at, end, "-") ? RANGES
                                                  : ADDRESSES;
    return (item->list == ADDRESSES || pk_scan_hex(&at, end, &item->second)) &&
           pk_scan_literal(&at, end, ":") && pk_text_to_u64(pk_text_between(at, end), &item->count);
}

bool pk_is_range_text(struct pk_text head)
{
    struct pk_text line;
    struct item item;
    uint64_t length;
    size_t lists = 0;
    while (pk_next_significant_line(&head, &line) && lists <= LIST_COUNT) {
        if (!pk_text_to_u64(pk_text_trim(line), &length))
            return lists && parse_item(pk_text_trim(line), &item);
        lists++;
    }
    return false;
}

/* Where the numbers of one binary's lists count from. */
struct placement {
    pk_binary_id binary; /* PK_NONE if it is not profiled */
    bool has_file_offsets;
};

static uint64_t place(struct pk_binaries binaries, struct placement placement, uint64_t number)
{
    if (placement.binary == PK_NONE || !number)
        return PK_EXTERNAL;
    const struct pk_profiled_binary *binary = &binaries.items[placement.binary];
    if (!placement.has_file_offsets)
        return pk_joint_address(binaries, placement.binary, binary->load_address + number);
    for (size_t i = 0; i < binary->segment_count; i++)
        if (number - binary->segments[i].offset < binary->segments[i].size)
            return pk_segment_origin(binaries, placement.binary, i) + number -
                   binary->segments[i].offset;
    return PK_EXTERNAL;
}

/* A range is delivered as the run from a branch of unknown source up to the sampled address. */
static void deliver(struct pk_dispatcher *dispatcher, struct item item, pk_file_id file,
                    struct placement placement)
{
    uint64_t count = pk_saturating_multiply(item.count, dispatcher->weight);
    uint64_t first = place(dispatcher->options->binaries, placement, item.first);
    uint64_t last = item.list == ADDRESSES
                        ? first
                        : place(dispatcher->options->binaries, placement, item.second);
    struct pk_branch branch = item.list == RANGES
                                  ? (struct pk_branch){.from = PK_NO_ADDRESS, .to = first}
                                  : (struct pk_branch){.from = first, .to = last};
    struct pk_sample sample = {.count = count,
                               .ip = last,
                               .branches = &branch,
                               .branch_count = item.list != ADDRESSES,
                               .ends_at_ip = item.list == RANGES};
    pk_event_id event = pk_dispatch_event(dispatcher, pk_text_of(""));
    if (count && pk_dispatch_admit(dispatcher, event, PK_ANY_PID, file, count))
        pk_dispatch_deliver(dispatcher, 0, &sample, pk_outside(dispatcher, file));
}

/* PATH is empty if the text does not name the binary. */
static struct pk_error *end_binary(struct reader *reader, struct pk_text path)
{
    struct pk_mapped_files *files = &reader->dispatcher->maps.files;
    if (reader->left || reader->lists < LIST_COUNT)
        return pk_fail(
            "cut short: a binary has three whole lists, of ranges, addresses and branches");
    if (!path.length && files->binaries.count > 1)
        return pk_fail("the text does not name its binary, so it serves only one --binary");
    pk_file_id file = PK_NONE;
    struct placement placement = {files->binaries.count ? 0 : PK_NONE, !path.length};
    if (path.length) {
        file = pk_files_intern(files, path, &reader->build_id, NULL);
        const struct pk_mapped_file *mapped = &files->list.items[file];
        placement.binary = pk_file_is_profiled(mapped) ? mapped->binary : PK_NONE;
    }
    /* Beside ranges, the addresses are those of the same samples once more. */
    bool has_ranges = reader->items.count && reader->items.items->list == RANGES;
    for (size_t i = 0; i < reader->items.count; i++)
        if (!has_ranges || reader->items.items[i].list != ADDRESSES)
            deliver(reader->dispatcher, reader->items.items[i], file, placement);
    reader->items.count = reader->lists = 0;
    reader->build_id = (struct pk_recorded_id){0};
    return NULL;
}

static struct pk_error *add_comment(struct reader *reader, struct pk_text text)
{
    static const struct pk_recorded_id zeros;
    const char *at = text.start, *end = pk_text_end(text);
    if (!pk_scan_literal(&at, end, "build_id: 0x"))
        return reader->lists ? end_binary(reader, text) : NULL;
    reader->build_id = pk_parse_recorded_id(pk_text_between(at, end));
    if (memcmp(reader->build_id.bytes, zeros.bytes, sizeof zeros.bytes) == 0)
        reader->build_id = zeros;
    return NULL;
}

static struct pk_error *add_line(void *context, const struct pk_text_line *line)
{
    static const char *const expected[] = {"a range such as 1910-191b:31",
                                           "an address such as 1944:4",
                                           "a branch such as 194d->1940:353"};
    struct reader *reader = context;
    struct pk_text text = pk_text_trim(line->text);
    const char *at = text.start, *end = pk_text_end(text);
    if (at == end || *at == '#')
        return NULL;
    if (pk_scan_literal(&at, end, "//"))
        return add_comment(reader, pk_text_trim(pk_text_between(at, end)));
    if (!reader->left) {
        if (reader->lists++ == LIST_COUNT || !pk_text_to_u64(text, &reader->left))
            return pk_fail("expected %s, found '%.*s'",
                           reader->lists > LIST_COUNT ? "the binary's path"
                                                      : "the length of a list",
                           PK_TEXT_ARGS(text));
        return NULL;
    }
    struct item item;
    if (!parse_item(text, &item) || item.list != reader->lists - 1)
        return pk_fail("expected %s, found '%.*s'", expected[reader->lists - 1],
                       PK_TEXT_ARGS(text));
    *pk_vector_add(&reader->items) = item;
    reader->left--;
    return NULL;
}

struct pk_error *pk_read_range_text(struct pk_dispatcher *dispatcher, struct pk_input *input)
{
    struct reader reader = {.dispatcher = dispatcher};
    dispatcher->stats.format = "AutoFDO text";
    struct pk_error *error = pk_read_lines(input, add_line, &reader);
    if (!error && reader.lists)
        error = pk_error_at(end_binary(&reader, pk_text_of("")), "%s", input->path);
    pk_vector_fini(&reader.items);
    return error;
}
