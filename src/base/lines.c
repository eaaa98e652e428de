#include "base/lines.h"

enum { BLOCK_BYTES = 256 << 10, MAX_LINE_BYTES = 4 << 20 };
enum { USUAL_HEAD_BYTES = 4096, MAX_HEAD_BYTES = 64 << 20, TELLING_LINES = 3 };

#define COMPRESSED(format, tool)                                                                   \
    "compressed with " format "; unpack it first, or pass it as <(" tool " FILE)"

static const char UTF_16[] = "UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8";
static const char UTF_32[] = "UTF-32 text; convert it with iconv -f UTF-32 -t UTF-8";

static const struct {
    struct pk_text magic;
    const char *fault;
} ENCODINGS[] = {
    {PK_LITERAL("\x1f\x8b"), COMPRESSED("gzip", "zcat")},
    {PK_LITERAL("\xfd\x37zXZ"), COMPRESSED("xz", "xzcat")},
    {PK_LITERAL("\x28\xb5\x2f\xfd"), COMPRESSED("zstd", "zstdcat")},
    {PK_LITERAL("\x04\x22\x4d\x18"), COMPRESSED("lz4", "lz4cat")},
    {PK_LITERAL("PK\3\4"), COMPRESSED("zip", "unzip -p")},
    {PK_LITERAL("\xff\xfe\0\0"), UTF_32},
    {PK_LITERAL("\0\0\xfe\xff"), UTF_32},
    {PK_LITERAL("\xff\xfe"), UTF_16},
    {PK_LITERAL("\xfe\xff"), UTF_16},
};

/* "BZh" could start a function's name, so the magic number of the first block is checked too. */
static bool is_bzip2(struct pk_text head)
{
    return head.length >= 10 && pk_text_starts_with(head, "BZh") &&
           memcmp(head.start + 4, "1AY&SY", 6) == 0;
}

/* Without a byte order mark, ASCII in UTF-16 shows as a NUL in every other byte. */
static bool is_unmarked_utf_16(struct pk_text head)
{
    const char *bytes = head.start;
    return head.length >= 4 && !bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] &&
           !bytes[1] == !bytes[3];
}

const char *pk_encoding_fault(struct pk_text head)
{
    for (size_t i = 0; i < PK_COUNT(ENCODINGS); i++)
        if (pk_text_has_prefix(head, ENCODINGS[i].magic))
            return ENCODINGS[i].fault;
    if (is_bzip2(head))
        return COMPRESSED("bzip2", "bzcat");
    return is_unmarked_utf_16(head) ? UTF_16 : NULL;
}

const char *pk_line_fault(struct pk_text line)
{
    if (memchr(line.start, '\0', line.length))
        return "a NUL byte: the file is binary, UTF-16 or damaged, and must be UTF-8 text";
    if (memchr(line.start, '\r', line.length))
        return "lines end in a bare carriage return; convert with tr '\\r' '\\n'";
    return NULL;
}

bool pk_block_needs_checks(struct pk_text block)
{
    return memchr(block.start, '\0', block.length) || memchr(block.start, '\r', block.length);
}

struct stream {
    pk_text_line_fn *visit;
    void *context;
    struct pk_text_line line;
};

/* Visits the complete lines of *REST and cuts them off. In the last block, every line counts. */
static struct pk_error *visit_lines(struct stream *stream, struct pk_text *rest, bool is_last)
{
    bool needs_checks = pk_block_needs_checks(*rest);
    struct pk_text_line *line = &stream->line;
    for (struct pk_text next = *rest; pk_text_next_line(&next, &line->text); *rest = next) {
        line->has_newline = pk_text_end(line->text) != next.start;
        if (needs_checks) {
            const char *fault = pk_line_fault(pk_text_trim(line->text));
            if (fault)
                return pk_fail("%s", fault);
            line->text.length -= pk_text_ends_with(line->text, "\r");
        }
        if (line->text.length > MAX_LINE_BYTES)
            return pk_fail("the line is longer than the limit of %d MiB", MAX_LINE_BYTES >> 20);
        if (!line->has_newline && !is_last)
            break;
        PK_TRY(stream->visit(stream->context, line));
        line->number++;
    }
    return NULL;
}

struct pk_error *pk_read_lines(struct pk_input *input, pk_text_line_fn *visit, void *context)
{
    struct stream stream = {.visit = visit, .context = context, .line.number = 1};
    struct pk_buffer held = {0};
    struct pk_error *error = NULL;
    for (size_t got = BLOCK_BYTES, blocks = 0; !error && got == BLOCK_BYTES; blocks++) {
        error = pk_input_read(input, pk_buffer_reserve(&held, BLOCK_BYTES), BLOCK_BYTES, &got);
        held.size += got;
        struct pk_text rest = pk_buffer_text(&held);
        if (!error && blocks == 0) {
            const char *fault = pk_encoding_fault(rest);
            error = fault ? pk_fail("%s: %s", input->path, fault) : NULL;
            rest = pk_text_skip_bom(rest);
        }
        if (!error) {
            error = visit_lines(&stream, &rest, got < BLOCK_BYTES);
            error = pk_error_at(error, "%s:%zu", input->path, stream.line.number);
        }
        memmove(held.data, rest.start, rest.length);
        held.size = rest.length;
    }
    pk_buffer_fini(&held);
    return error;
}

static bool is_significant(struct pk_text line)
{
    line = pk_text_trim(line);
    return line.length && line.start[0] != '#';
}

struct list {
    pk_list_entry_fn *visit;
    void *context;
    struct pk_buffer entry;
};

static struct pk_error *visit_entry(void *context, const struct pk_text_line *line)
{
    struct list *list = context;
    if (!is_significant(line->text))
        return NULL;
    list->entry.size = 0;
    pk_put_text(&list->entry, pk_text_trim(line->text));
    return list->visit(list->context,
                       (struct pk_text){pk_buffer_string(&list->entry), list->entry.size});
}

struct pk_error *pk_read_list(struct pk_input *input, pk_list_entry_fn *visit, void *context)
{
    struct list list = {.visit = visit, .context = context};
    struct pk_error *error = pk_read_lines(input, visit_entry, &list);
    pk_buffer_fini(&list.entry);
    return error;
}

struct pk_error *pk_read_list_file(const char *path, pk_list_entry_fn *visit, void *context)
{
    struct pk_input input;
    PK_TRY(pk_input_open(&input, path));
    struct pk_error *error = pk_read_list(&input, visit, context);
    pk_input_close(&input);
    return error;
}

/* Files that were saved with a byte order mark and then joined have a mark on any line. */
bool pk_next_significant_line(struct pk_text *rest, struct pk_text *line)
{
    while (pk_text_next_line(rest, line)) {
        *line = pk_text_skip_bom(*line);
        if (is_significant(*line))
            return true;
    }
    return false;
}

static bool is_enough_to_tell(struct pk_text head)
{
    struct pk_text rest = head, line;
    if (memchr(head.start, '\0', head.length))
        return true;
    for (int i = 0; i < TELLING_LINES; i++)
        if (!pk_next_significant_line(&rest, &line))
            return false;
    return pk_text_end(line) < pk_text_end(head);
}

struct pk_error *pk_peek_head(struct pk_input *input, struct pk_text *head)
{
    for (size_t size = USUAL_HEAD_BYTES;; size *= 4) {
        PK_TRY(pk_input_peek(input, size, head));
        head->length = PK_MIN(head->length, size);
        if (head->length < size || size >= MAX_HEAD_BYTES || is_enough_to_tell(*head))
            return NULL;
    }
}
