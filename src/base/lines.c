#include "base/lines.h"

#include "base/compression.h"
#include "base/memory.h"
#include "base/parallel.h"

enum { BLOCK_BYTES = 256 << 10 };
enum { USUAL_HEAD_BYTES = 4096, MAX_HEAD_BYTES = 64 << 20, TELLING_LINES = 3 };

#define COMPRESSED(format, tool)                                                                   \
    "compressed with " format "; unpack it first, or pass it as <(" tool " FILE)"

static const char UTF_16[] = "UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8";
static const char UTF_32[] = "UTF-32 text; convert it with iconv -f UTF-32 -t UTF-8";

static const struct {
    struct pk_text magic;
    const char *fault;
} ENCODINGS[] = {
    {PK_LITERAL("\x04\x22\x4d\x18"), COMPRESSED("lz4", "lz4cat")},
    {PK_LITERAL("PK\3\4"), COMPRESSED("zip", "unzip -p")},
    {PK_LITERAL("\xff\xfe\0\0"), UTF_32},
    {PK_LITERAL("\0\0\xfe\xff"), UTF_32},
    {PK_LITERAL("\xff\xfe"), UTF_16},
    {PK_LITERAL("\xfe\xff"), UTF_16},
};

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
    if (pk_compression_of_head(head))
        return "compressed twice; unpack it once first";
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

struct pk_error *pk_visit_lines(struct pk_text lines, size_t *number, pk_text_line_fn *visit,
                                void *context)
{
    bool needs_checks = pk_block_needs_checks(lines);
    for (struct pk_text_line line; pk_text_next_field(&lines, '\n', &line.text); ++*number) {
        line.number = *number;
        line.has_newline = pk_text_end(line.text) != lines.start;
        if (needs_checks) {
            const char *fault = pk_line_fault(pk_text_trim(line.text));
            if (fault)
                return pk_fail("%s", fault);
            line.text.length -= pk_text_ends_with(line.text, "\r");
        }
        if (line.text.length > PK_MAX_LINE_BYTES)
            return pk_fail("the line is longer than the limit of %d MiB", PK_MAX_LINE_BYTES >> 20);
        PK_TRY(visit(context, &line));
    }
    return NULL;
}

struct stream {
    struct pk_input *input;
    const struct pk_block_stages *stages;
    void *context;
    struct pk_buffer *blocks; /* by slot */

    struct pk_buffer carry; /* the start of the line that the last block ended in */
    bool is_text, has_ended;
    struct pk_error *read_error;

    size_t line;
    struct pk_error *error;
    _Atomic bool has_failed;
};

static const char *after_last_line(const char *start, const char *end)
{
    const char *newline = memrchr(start, '\n', (size_t)(end - start));
    return newline ? newline + 1 : NULL;
}

/* Reads on to where a block can end, or until a line is sure to be refused. */
static struct pk_error *read_block(struct stream *stream, struct pk_buffer *bytes)
{
    bytes->size = 0;
    pk_put_text(bytes, pk_buffer_text(&stream->carry));
    for (;;) {
        char *fresh = pk_buffer_reserve(bytes, BLOCK_BYTES + PK_BLOCK_SLACK);
        size_t got;
        PK_TRY(pk_input_read(stream->input, fresh, BLOCK_BYTES, &got));
        bytes->size += got;
        const char *fault = stream->is_text ? NULL : pk_encoding_fault(pk_buffer_text(bytes));
        if (fault)
            return pk_fail("%s: %s", stream->input->path, fault);
        stream->is_text = true;
        const char *(*find_cut)(const char *, const char *) = stream->stages->find_cut;
        const char *cut = (find_cut ? find_cut : after_last_line)(fresh, fresh + got);
        /* What is not text may be endless, so the reader must get to see it. */
        if (!cut && memchr(fresh, '\0', got))
            cut = fresh + got;
        bool is_too_long = !find_cut && !cut && bytes->size > PK_MAX_LINE_BYTES + BLOCK_BYTES;
        stream->has_ended = got < BLOCK_BYTES || is_too_long;
        if (stream->has_ended)
            return NULL;
        if (cut) {
            stream->carry.size = 0;
            pk_put_text(&stream->carry, pk_text_between(cut, fresh + got));
            pk_buffer_commit(bytes, cut);
            return NULL;
        }
    }
}

static bool take_block(void *context, unsigned slot)
{
    struct stream *stream = context;
    if (stream->has_ended || stream->has_failed)
        return false;
    stream->read_error = read_block(stream, &stream->blocks[slot]);
    return !stream->read_error;
}

static struct pk_text text_of_block(const struct stream *stream, size_t number, unsigned slot)
{
    struct pk_text text = pk_buffer_text(&stream->blocks[slot]);
    return number ? text : pk_text_skip_bom(text);
}

static void prepare_block(void *context, size_t number, unsigned slot, unsigned worker)
{
    const struct stream *stream = context;
    pk_buffer_pad(&stream->blocks[slot], PK_BLOCK_SLACK);
    if (stream->stages->prepare)
        stream->stages->prepare(stream->context, text_of_block(stream, number, slot), slot, worker);
}

static void visit_block(void *context, size_t number, unsigned slot)
{
    struct stream *stream = context;
    if (stream->error)
        return;
    size_t line = stream->line;
    struct pk_error *error =
        stream->stages->visit(stream->context, text_of_block(stream, number, slot), slot, &line);
    stream->line = line;
    stream->error = pk_error_at(error, "%s:%zu", stream->input->path, line);
    stream->has_failed = error != NULL;
}

struct pk_error *pk_read_blocks(struct pk_input *input, unsigned threads,
                                const struct pk_block_stages *stages, void *context)
{
    struct stream stream = {.input = input,
                            .stages = stages,
                            .context = context,
                            .blocks = pk_alloc_zeroed(stages->slots, sizeof *stream.blocks),
                            .is_text = stages->is_text,
                            .line = 1};
    if (input->size)
        threads = (unsigned)PK_MIN(threads, input->size / BLOCK_BYTES + 1);
    struct pk_pipeline pipeline = {.take = take_block,
                                   .produce = prepare_block,
                                   .consume = visit_block,
                                   .slots = stages->slots};
    pk_parallel_in_order(threads, PK_UNCOUNTED, &pipeline, &stream);
    for (unsigned slot = 0; slot < stages->slots; slot++)
        pk_buffer_fini(&stream.blocks[slot]);
    free(stream.blocks);
    pk_buffer_fini(&stream.carry);
    return pk_first_error(stream.error, stream.read_error);
}

struct visitor {
    pk_text_line_fn *visit;
    void *context;
};

static struct pk_error *visit_each_line(void *context, struct pk_text block,
                                        unsigned slot PK_UNUSED, size_t *line)
{
    const struct visitor *visitor = context;
    return pk_visit_lines(block, line, visitor->visit, visitor->context);
}

struct pk_error *pk_read_lines(struct pk_input *input, pk_text_line_fn *visit, void *context)
{
    return pk_read_blocks(input, 1, &(struct pk_block_stages){.visit = visit_each_line, .slots = 1},
                          &(struct visitor){visit, context});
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
    while (pk_text_next_field(rest, '\n', line)) {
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
