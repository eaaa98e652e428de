#include "report/quoting.h"

#include <resolv.h>
#include <yaml.h>

#include "base/escape.h"
#include "base/memory.h"

/* False, with nothing written, if TEXT may need an escape. */
PK_INLINE bool put_if_plain(struct pk_buffer *out, struct pk_text text)
{
    pk_put_char(out, '"');
    if (!pk_put_if_plain(out, text, '"')) {
        out->size--;
        return false;
    }
    pk_put_char(out, '"');
    return true;
}

static void put_json_escape(struct pk_buffer *out, unsigned code)
{
    if (code == '"' || code == '\\')
        pk_put_bytes(out, (char[]){'\\', (char)code}, 2);
    else if (code == '\t')
        pk_put_string(out, "\\t");
    else
        pk_put_format(out, "\\u%04x", code);
}

void pk_put_json_string(struct pk_buffer *out, struct pk_text text)
{
    if (put_if_plain(out, text))
        return;
    const char *pending = text.start, *end = pk_text_end(text);
    pk_put_char(out, '"');
    for (const char *at = pending; at < end;) {
        unsigned char first = (unsigned char)*at;
        size_t length = first < 0x80 ? 1 : pk_utf8_length(pk_text_between(at, end));
        struct pk_text character = {at, length};
        if (length && !pk_is_control(character) && first != '"' && first != '\\') {
            at += length;
            continue;
        }
        pk_put_text(out, pk_text_between(pending, at));
        /* The second byte of a C1 control is its code. A stray byte becomes a lone surrogate. */
        put_json_escape(out, length ? (unsigned char)at[length - 1] : 0xdc00U + first);
        pending = at += PK_MAX(length, 1);
    }
    pk_put_text(out, pk_text_between(pending, end));
    pk_put_char(out, '"');
}

static bool is_utf8(struct pk_text text)
{
    for (size_t length; text.length; text.start += length, text.length -= length)
        if ((length = pk_utf8_length(text)) == 0)
            return false;
    return true;
}

static void put_base64(struct pk_buffer *out, struct pk_text text)
{
    size_t room = (text.length + 2) / 3 * 4 + 1;
    out->size += (size_t)b64_ntop((const unsigned char *)text.start, text.length,
                                  pk_buffer_reserve(out, room), room);
}

static int collect(void *out, unsigned char *bytes, size_t size)
{
    pk_put_bytes(out, bytes, size);
    return 1;
}

/* Events are well formed and writing cannot fail, so only memory can. */
static void emit(yaml_emitter_t *emitter, yaml_event_t *event, int initialised)
{
    if (!initialised || !yaml_emitter_emit(emitter, event))
        pk_out_of_memory();
}

/* libyaml knows which characters need an escape. It gets a document that is just this scalar. */
static void put_yaml_escaped(struct pk_buffer *out, struct pk_text text)
{
    yaml_emitter_t emitter;
    yaml_event_t event;
    if (!yaml_emitter_initialize(&emitter))
        pk_out_of_memory();
    yaml_emitter_set_output(&emitter, collect, out);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_set_unicode(&emitter, 1);
    emit(&emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(&emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1));
    emit(&emitter, &event,
         yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text.start,
                                      (int)text.length, 1, 1, YAML_DOUBLE_QUOTED_SCALAR_STYLE));
    yaml_emitter_flush(&emitter);
    yaml_emitter_delete(&emitter);
}

void pk_put_yaml_string(struct pk_buffer *out, struct pk_text text)
{
    if (put_if_plain(out, text))
        return;
    if (is_utf8(text)) {
        put_yaml_escaped(out, text);
        return;
    }
    pk_put_string(out, "!!binary ");
    put_base64(out, text);
}
