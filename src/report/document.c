#include "report/document.h"

#include <resolv.h>
#include <stdio.h>
#include <yaml.h>

#include "report/tsv.h"

struct pk_document {
    struct pk_output *output;
    struct pk_tsv *tsv; /* NULL for the other formats */
    bool is_yaml;
    yaml_emitter_t emitter;
    PK_VECTOR(char) closers; /* '}' or ']' for each open map or list */
    bool is_empty;           /* the innermost one has no value yet */
};

static void put_json_escape(struct pk_buffer *buffer, unsigned code)
{
    if (code == '"' || code == '\\')
        pk_put_format(buffer, "\\%c", code);
    else if (code == '\t')
        pk_put_string(buffer, "\\t");
    else
        pk_put_format(buffer, "\\u%04x", code);
}

void pk_put_json_string(struct pk_buffer *buffer, struct pk_text text)
{
    const char *pending = text.start, *end = pk_text_end(text);
    pk_put_char(buffer, '"');
    for (const char *at = pk_skip_plain_blocks(pending, end); at < end;) {
        unsigned char first = (unsigned char)*at;
        size_t length = first < 0x80 ? 1 : pk_utf8_length(pk_text_between(at, end));
        struct pk_text character = {at, length};
        if (length && !pk_is_control(character) && first != '"' && first != '\\') {
            at += length;
            continue;
        }
        pk_put_text(buffer, pk_text_between(pending, at));
        /* The second byte of a C1 control is its code. A stray byte becomes a lone surrogate. */
        put_json_escape(buffer, length ? (unsigned char)at[length - 1] : 0xdc00U + first);
        pending = at += PK_MAX(length, 1);
    }
    pk_put_text(buffer, pk_text_between(pending, end));
    pk_put_char(buffer, '"');
}

static void json_new_line(struct pk_document *document)
{
    pk_output_drain(document->output);
    pk_put_char(&document->output->buffer, '\n');
    pk_put_repeated(&document->output->buffer, ' ', 2 * document->closers.count);
}

static int write_yaml(void *output, unsigned char *bytes, size_t size)
{
    pk_output_write(output, bytes, size);
    return 1;
}

/* Events are well formed and writing cannot fail, so only memory can. */
static void emit(struct pk_document *document, yaml_event_t *event, int initialised)
{
    if (!initialised || !yaml_emitter_emit(&document->emitter, event))
        pk_out_of_memory();
}

static void emit_scalar(struct pk_document *document, const char *tag, struct pk_text text,
                        yaml_scalar_style_t style)
{
    yaml_event_t event;
    emit(document, &event,
         yaml_scalar_event_initialize(&event, NULL, (const yaml_char_t *)tag,
                                      (const yaml_char_t *)text.start, (int)text.length, !tag, !tag,
                                      style));
}

static void emit_base64(struct pk_document *document, struct pk_text text)
{
    size_t size = (text.length + 2) / 3 * 4 + 1;
    char *encoded = pk_alloc(size, 1);
    b64_ntop((const unsigned char *)text.start, text.length, encoded, size);
    emit_scalar(document, "tag:yaml.org,2002:binary", pk_text_of(encoded), YAML_PLAIN_SCALAR_STYLE);
    free(encoded);
}

static void begin_value(struct pk_document *document, const char *key)
{
    struct pk_buffer *buffer = &document->output->buffer;
    if (document->is_yaml) {
        if (key)
            emit_scalar(document, NULL, pk_text_of(key), YAML_PLAIN_SCALAR_STYLE);
        return;
    }
    if (!document->is_empty)
        pk_put_char(buffer, ',');
    if (document->closers.count)
        json_new_line(document);
    if (key) {
        pk_put_char(buffer, '"');
        pk_put_string(buffer, key);
        pk_put_string(buffer, "\": ");
    }
    document->is_empty = false;
}

struct pk_document *pk_document_new(struct pk_output *output, enum pk_report_format format)
{
    struct pk_document *document = pk_alloc_zeroed(1, sizeof *document);
    document->output = output;
    document->is_empty = true;
    document->is_yaml = format == PK_REPORT_YAML;
    if (format == PK_REPORT_TSV) {
        document->tsv = pk_tsv_new(output);
    } else if (document->is_yaml) {
        yaml_event_t event;
        if (!yaml_emitter_initialize(&document->emitter))
            pk_out_of_memory();
        yaml_emitter_set_output(&document->emitter, write_yaml, output);
        yaml_emitter_set_width(&document->emitter, -1);
        yaml_emitter_set_unicode(&document->emitter, 1);
        emit(document, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
        emit(document, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1));
    }
    return document;
}

void pk_document_free(struct pk_document *document)
{
    if (document->tsv) {
        pk_tsv_free(document->tsv);
    } else if (document->is_yaml) {
        yaml_event_t event;
        emit(document, &event, yaml_document_end_event_initialize(&event, 1));
        emit(document, &event, yaml_stream_end_event_initialize(&event));
        yaml_emitter_delete(&document->emitter);
    } else {
        pk_put_char(&document->output->buffer, '\n');
    }
    pk_vector_fini(&document->closers);
    free(document);
}

bool pk_document_is_unread(const struct pk_document *document)
{
    return document->output->failure;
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
    pk_tsv_start(document->tsv, lists, pk_buffer_string(&columns));
    pk_buffer_fini(&columns);
}

bool pk_document_is_table(const struct pk_document *document)
{
    return document->tsv;
}

static void open_collection(struct pk_document *document, const char *key, bool is_map)
{
    if (document->tsv) {
        pk_tsv_open(document->tsv, key, is_map);
        return;
    }
    yaml_event_t event;
    begin_value(document, key);
    if (!document->is_yaml)
        pk_put_char(&document->output->buffer, is_map ? '{' : '[');
    else if (is_map)
        emit(document, &event,
             yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, YAML_BLOCK_MAPPING_STYLE));
    else
        emit(
            document, &event,
            yaml_sequence_start_event_initialize(&event, NULL, NULL, 1, YAML_BLOCK_SEQUENCE_STYLE));
    *pk_vector_add(&document->closers) = is_map ? '}' : ']';
    document->is_empty = true;
}

void pk_document_map(struct pk_document *document, const char *key)
{
    open_collection(document, key, true);
}

void pk_document_list(struct pk_document *document, const char *key)
{
    open_collection(document, key, false);
}

void pk_document_end(struct pk_document *document)
{
    if (document->tsv) {
        pk_tsv_close(document->tsv);
        return;
    }
    char closer = document->closers.items[--document->closers.count];
    if (document->is_yaml) {
        yaml_event_t event;
        emit(document, &event,
             closer == '}' ? yaml_mapping_end_event_initialize(&event)
                           : yaml_sequence_end_event_initialize(&event));
        return;
    }
    if (!document->is_empty)
        json_new_line(document);
    pk_put_char(&document->output->buffer, closer);
    document->is_empty = false;
}

static bool is_utf8(struct pk_text text)
{
    for (size_t length; text.length; text.start += length, text.length -= length)
        if ((length = pk_utf8_length(text)) == 0)
            return false;
    return true;
}

/* Always quoted: a plain YAML scalar could be read as a number, a truth value or null. */
void pk_document_text(struct pk_document *document, const char *key, struct pk_text text)
{
    if (document->tsv) {
        pk_tsv_value(document->tsv, key, text, true);
        return;
    }
    begin_value(document, key);
    if (!document->is_yaml)
        pk_put_json_string(&document->output->buffer, text);
    else if (is_utf8(text))
        emit_scalar(document, NULL, text, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    else
        emit_base64(document, text);
}

void pk_document_string(struct pk_document *document, const char *key, const char *string)
{
    pk_document_text(document, key, pk_text_of(string));
}

void pk_document_strings(struct pk_document *document, const char *key, const pk_strings *list)
{
    pk_document_list(document, key);
    for (size_t i = 0; i < list->count; i++)
        pk_document_string(document, NULL, list->items[i]);
    pk_document_end(document);
}

static void put_literal(struct pk_document *document, const char *key, struct pk_text text)
{
    if (document->tsv) {
        pk_tsv_value(document->tsv, key, text, false);
        return;
    }
    begin_value(document, key);
    if (document->is_yaml)
        emit_scalar(document, NULL, text, YAML_PLAIN_SCALAR_STYLE);
    else
        pk_put_text(&document->output->buffer, text);
}

void pk_document_number(struct pk_document *document, const char *key, uint64_t value)
{
    char digits[PK_MAX_DECIMAL];
    put_literal(document, key, pk_text_between(digits, pk_encode_decimal(digits, value)));
}

void pk_document_real(struct pk_document *document, const char *key, double value)
{
    char digits[64];
    snprintf(digits, sizeof digits, "%.4f", value);
    put_literal(document, key, pk_text_of(digits));
}

void pk_document_bool(struct pk_document *document, const char *key, bool value)
{
    put_literal(document, key, pk_text_of(value ? "true" : "false"));
}
