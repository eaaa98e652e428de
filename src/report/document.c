#include "report/document.h"

#include "report/quoting.h"
#include "report/tsv.h"

/* An open map or list of JSON or YAML. */
struct level {
    size_t indent; /* of its values */
    bool is_map;
    bool starts_inline; /* in YAML: its first value needs no new line, since it has no key */
};

struct pk_document {
    enum pk_report_format format;
    struct pk_buffer *out;
    struct pk_output *output; /* that has OUT; NULL for a piece */
    struct pk_tsv *tsv;       /* NULL for the other formats */
    PK_VECTOR(struct level) levels;
    bool is_empty; /* the innermost one has no value yet */
};

/* Beside its indentation and its key, a line needs this for punctuation and a number. */
enum { LINE_BYTES = PK_BLANK_BLOCK + PK_MAX_FIXED };

PK_INLINE char *encode_new_line(char *at, size_t indent)
{
    *at = '\n';
    return pk_encode_blanks(at + 1, indent);
}

/* Writes all that comes before a value. Returns its place, where there is room for a number. */
PK_INLINE char *begin_value(struct pk_document *document, struct pk_text key)
{
    bool is_first = document->is_empty;
    document->is_empty = false;
    if (PK_UNLIKELY(!document->levels.count))
        return pk_buffer_reserve(document->out, LINE_BYTES);
    struct level level = *pk_vector_last(&document->levels);
    char *at = pk_buffer_reserve(document->out, level.indent + key.length + LINE_BYTES);
    if (document->format == PK_REPORT_JSON) {
        *at = ',';
        at = encode_new_line(at + !is_first, level.indent);
        if (!level.is_map)
            return at;
        *at = '"';
        return pk_encode_string(pk_encode_short_text(at + 1, key), "\": ");
    }
    if (!is_first || !level.starts_inline)
        at = encode_new_line(at, level.indent);
    return level.is_map ? pk_encode_string(pk_encode_short_text(at, key), ": ")
                        : pk_encode_string(at, "- ");
}

struct pk_document *pk_document_new(struct pk_output *output, enum pk_report_format format)
{
    struct pk_document *document = pk_alloc(1, sizeof *document);
    *document = (struct pk_document){format, &output->buffer, output,
                                     .tsv = format == PK_REPORT_TSV ? pk_tsv_new() : NULL};
    return document;
}

static void release(struct pk_document *document)
{
    pk_tsv_free(document->tsv);
    pk_vector_fini(&document->levels);
}

void pk_document_free(struct pk_document *document)
{
    if (!document->tsv)
        pk_put_char(document->out, '\n');
    release(document);
    free(document);
}

bool pk_document_is_unread(const struct pk_document *document)
{
    return document->output && document->output->failure;
}

void pk_document_table(struct pk_document *document, const char *lists, const char *columns_format,
                       ...)
{
    if (!document->tsv)
        return;
    struct pk_buffer columns = {0};
    va_list args;
    va_start(args, columns_format);
    pk_put_formatv(&columns, columns_format, args);
    va_end(args);
    pk_tsv_start(document->tsv, document->out, lists, pk_buffer_string(&columns));
    pk_buffer_fini(&columns);
}

bool pk_document_is_table(const struct pk_document *document)
{
    return document->tsv;
}

/* As libyaml does, YAML does not indent the list under a key. */
void pk_document_open(struct pk_document *document, struct pk_text key, bool is_map)
{
    if (document->tsv) {
        pk_tsv_open(document->tsv, document->out, key, is_map);
        return;
    }
    char *at = begin_value(document, key);
    const struct level *outer = document->levels.count ? pk_vector_last(&document->levels) : NULL;
    struct level level = {outer ? outer->indent + 2 : 0, is_map, !outer || !outer->is_map};
    if (document->format == PK_REPORT_JSON) {
        *at++ = is_map ? '{' : '[';
        level.indent += outer ? 0 : 2;
    } else if (!level.starts_inline) {
        at--; /* no blank ends the line of the key */
        level.indent -= is_map ? 0 : 2;
    }
    pk_buffer_commit(document->out, at);
    *pk_vector_add(&document->levels) = level;
    document->is_empty = true;
}

static void close_level(struct pk_document *document)
{
    struct level level = document->levels.items[--document->levels.count];
    char *at = pk_buffer_reserve(document->out, level.indent + LINE_BYTES);
    if (document->format == PK_REPORT_JSON) {
        at = document->is_empty ? at : encode_new_line(at, level.indent - 2);
        *at++ = level.is_map ? '}' : ']';
    } else if (document->is_empty) {
        *at = ' ';
        at = pk_encode_string(at + !level.starts_inline, level.is_map ? "{}" : "[]");
    }
    pk_buffer_commit(document->out, at);
    document->is_empty = false;
}

void pk_document_end(struct pk_document *document)
{
    if (document->tsv)
        pk_tsv_close(document->tsv, document->out);
    else
        close_level(document);
    if (document->output)
        pk_output_drain(document->output);
}

struct pieces {
    const struct pk_document *whole;
    pk_document_piece_fn *put;
    void *context;
};

static void put_piece(void *context, size_t index, unsigned worker, struct pk_buffer *out)
{
    const struct pieces *pieces = context;
    const struct pk_document *whole = pieces->whole;
    struct pk_document piece = {whole->format, out,
                                .tsv = whole->tsv ? pk_tsv_copy(whole->tsv) : NULL,
                                .is_empty = whole->is_empty && index == 0};
    pk_vector_append(&piece.levels, whole->levels.items, whole->levels.count);
    pieces->put(pieces->context, index, worker, &piece);
    assert(piece.tsv || !piece.is_empty);
    release(&piece);
}

void pk_document_pieces(struct pk_document *document, unsigned threads, size_t count,
                        pk_document_piece_fn *put, void *context)
{
    pk_output_pieces(document->output, threads, count, put_piece,
                     &(struct pieces){document, put, context});
    document->is_empty &= count == 0;
}

void pk_document_put_text(struct pk_document *document, struct pk_text key, struct pk_text text)
{
    if (document->tsv) {
        pk_tsv_value(document->tsv, key, text, true);
        return;
    }
    pk_buffer_commit(document->out, begin_value(document, key));
    (document->format == PK_REPORT_JSON ? pk_put_json_string : pk_put_yaml_string)(document->out,
                                                                                   text);
    if (document->output)
        pk_output_drain(document->output);
}

void pk_document_strings(struct pk_document *document, const char *key, const pk_strings *list)
{
    pk_document_list(document, key);
    for (size_t i = 0; i < list->count; i++)
        pk_document_string(document, NULL, list->items[i]);
    pk_document_end(document);
}

/* Returns the room for a value that needs no quotes. For TSV, that is SPARE. */
PK_INLINE char *begin_literal(struct pk_document *document, struct pk_text key, char *spare)
{
    return document->tsv ? spare : begin_value(document, key);
}

PK_INLINE void end_literal(struct pk_document *document, struct pk_text key, const char *spare,
                           const char *end)
{
    if (document->tsv)
        pk_tsv_value(document->tsv, key, pk_text_between(spare, end), false);
    else
        pk_buffer_commit(document->out, end);
}

void pk_document_put_number(struct pk_document *document, struct pk_text key, uint64_t value)
{
    char spare[PK_MAX_DECIMAL];
    end_literal(document, key, spare,
                pk_encode_decimal(begin_literal(document, key, spare), value));
}

void pk_document_put_real(struct pk_document *document, struct pk_text key, double value)
{
    char spare[PK_MAX_FIXED];
    end_literal(document, key, spare,
                pk_encode_fixed(begin_literal(document, key, spare), value, 4));
}

void pk_document_put_bool(struct pk_document *document, struct pk_text key, bool value)
{
    char spare[sizeof "false"];
    end_literal(document, key, spare,
                pk_encode_string(begin_literal(document, key, spare), value ? "true" : "false"));
}
