#include "base/lines.h"

enum { BLOCK_BYTES = 256 << 10, MAX_LINE_BYTES = 4 << 20 };

const uint8_t pk_hex_digits[256] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

struct stream {
    pk_text_line_fn *visit;
    void *context;
    struct pk_line_of_text line;
};

static struct pk_error *check_start(struct pk_text head)
{
    static const struct {
        const char *magic, *tool;
    } packers[] = {{"\x1f\x8b", "zcat"},
                   {"\x28\xb5\x2f\xfd", "zstdcat"},
                   {"\xfd\x37\x7a\x58\x5a", "xzcat"},
                   {"BZh9", "bzcat"}};
    for (size_t i = 0; i < PK_COUNT(packers); i++)
        if (pk_text_starts_with(head, packers[i].magic))
            return pk_fail("the file is compressed; pass it as <(%s FILE)", packers[i].tool);
    return NULL;
}

static struct pk_error *check_line(struct pk_text text)
{
    if (memchr(text.start, '\0', text.length))
        return pk_fail("a NUL byte: the file is binary or UTF-16, and must be UTF-8 text");
    text = pk_text_trim(text);
    if (memchr(text.start, '\r', text.length))
        return pk_fail("lines end in a bare carriage return; convert with tr '\\r' '\\n'");
    return NULL;
}

/* Visits the whole lines of *REST, or all of it if it IS_LAST, and leaves what remains there. */
static struct pk_error *visit_lines(struct stream *stream, struct pk_text *rest, bool is_last)
{
    bool is_plain =
        !memchr(rest->start, '\0', rest->length) && !memchr(rest->start, '\r', rest->length);
    struct pk_line_of_text *line = &stream->line;
    for (struct pk_text next = *rest; pk_text_next_line(&next, &line->text); *rest = next) {
        line->has_newline = pk_text_end(line->text) != next.start;
        if (!is_plain) {
            PK_TRY(check_line(line->text));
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

struct pk_error *pk_stream_lines(struct pk_input *input, pk_text_line_fn *visit, void *context)
{
    struct stream stream = {.visit = visit, .context = context, .line.number = 1};
    struct pk_buffer held = {0};
    struct pk_error *error = NULL;
    for (size_t got = BLOCK_BYTES, blocks = 0; !error && got == BLOCK_BYTES; blocks++) {
        error = pk_input_read(input, pk_buffer_reserve(&held, BLOCK_BYTES), BLOCK_BYTES, &got);
        held.size += got;
        struct pk_text rest = pk_buffer_text(&held);
        if (!error && blocks == 0) {
            error = pk_error_at(check_start(rest), "%s", input->path);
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
