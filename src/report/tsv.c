#include "report/tsv.h"

#include "base/escape.h"
#include "base/vector.h"

struct column {
    struct pk_text key;
    bool is_inherited;
    struct pk_buffer cell;
    size_t depth; /* of the map that filled the cell */
};

/* An open map or list. */
struct level {
    const char *key; /* its own, or else that of the list around it */
    bool is_map;
    bool is_unwritten_row;
};

struct pk_tsv {
    struct pk_output *output;
    struct pk_buffer lists, keys; /* the words of pk_tsv_start */
    PK_VECTOR(struct column) columns;
    PK_VECTOR(struct level) levels;
};

struct pk_tsv *pk_tsv_new(struct pk_output *output)
{
    struct pk_tsv *tsv = pk_alloc_zeroed(1, sizeof *tsv);
    tsv->output = output;
    return tsv;
}

void pk_tsv_free(struct pk_tsv *tsv)
{
    for (size_t i = 0; i < tsv->columns.count; i++)
        pk_buffer_fini(&tsv->columns.items[i].cell);
    pk_vector_fini(&tsv->columns);
    pk_vector_fini(&tsv->levels);
    pk_buffer_fini(&tsv->lists);
    pk_buffer_fini(&tsv->keys);
    free(tsv);
}

void pk_tsv_start(struct pk_tsv *tsv, const char *lists, const char *columns)
{
    struct pk_buffer *out = &tsv->output->buffer;
    pk_put_string(&tsv->lists, lists);
    pk_put_string(&tsv->keys, columns);
    for (struct pk_text rest = pk_buffer_text(&tsv->keys), word; pk_next_word(&rest, &word);) {
        bool is_inherited = word.start[0] == '^';
        word = pk_text_between(word.start + is_inherited, pk_text_end(word));
        pk_put_string(out, tsv->columns.count ? "\t" : "");
        pk_put_text(out, word);
        *pk_vector_add(&tsv->columns) = (struct column){.key = word, .is_inherited = is_inherited};
    }
    pk_put_char(out, '\n');
}

static bool has_rows(const struct pk_tsv *tsv, const char *list)
{
    struct pk_text key = pk_text_of(list);
    for (struct pk_text rest = pk_buffer_text(&tsv->lists), word; pk_next_word(&rest, &word);)
        if (pk_text_equal(word, key))
            return true;
    return false;
}

/* NULL if there is none. */
static struct column *column_of(const struct pk_tsv *tsv, const char *key)
{
    struct pk_text wanted = pk_text_of(key);
    for (size_t i = 0; i < tsv->columns.count; i++)
        if (pk_text_equal(tsv->columns.items[i].key, wanted))
            return &tsv->columns.items[i];
    return NULL;
}

static void write_row(struct pk_tsv *tsv, struct level *row)
{
    if (!row->is_unwritten_row)
        return;
    row->is_unwritten_row = false;
    struct pk_buffer *out = &tsv->output->buffer;
    for (size_t i = 0; i < tsv->columns.count; i++) {
        const struct column *column = &tsv->columns.items[i];
        if (pk_text_equal(column->key, pk_text_of("list")))
            pk_put_string(out, row->key);
        pk_put_text(out, pk_buffer_text(&column->cell));
        pk_put_char(out, i + 1 < tsv->columns.count ? '\t' : '\n');
    }
    pk_output_drain(tsv->output);
}

void pk_tsv_open(struct pk_tsv *tsv, const char *key, bool is_map)
{
    struct level level = {.key = key ? key : "", .is_map = is_map};
    if (!key && tsv->levels.count) {
        level.key = pk_vector_last(&tsv->levels)->key;
        level.is_unwritten_row = is_map && has_rows(tsv, level.key);
    }
    if (level.is_unwritten_row) {
        for (size_t i = tsv->levels.count; i-- > 0;)
            if (tsv->levels.items[i].is_map) {
                write_row(tsv, &tsv->levels.items[i]);
                break;
            }
        for (size_t i = 0; i < tsv->columns.count; i++)
            if (!tsv->columns.items[i].is_inherited)
                tsv->columns.items[i].cell.size = 0;
    }
    *pk_vector_add(&tsv->levels) = level;
}

void pk_tsv_close(struct pk_tsv *tsv)
{
    write_row(tsv, pk_vector_last(&tsv->levels));
    tsv->levels.count--;
    for (size_t i = 0; i < tsv->columns.count; i++)
        if (tsv->columns.items[i].depth > tsv->levels.count)
            tsv->columns.items[i].cell.size = 0;
}

void pk_guard_cell(struct pk_buffer *out, size_t start)
{
    if (start < out->size && pk_is_one_of(out->data[start], "=+-@"))
        pk_escape_byte(out, start);
}

void pk_tsv_value(struct pk_tsv *tsv, const char *key, struct pk_text value, bool is_text)
{
    struct column *column = column_of(tsv, key ? key : pk_vector_last(&tsv->levels)->key);
    if (!column)
        return;
    struct pk_buffer *cell = &column->cell;
    column->depth = tsv->levels.count - !key;
    if (key)
        cell->size = 0;
    else if (cell->size)
        pk_put_char(cell, ',');
    if (!is_text) {
        pk_put_text(cell, value);
        return;
    }
    pk_put_escaped(cell, value);
    pk_guard_literal(cell, 0);
    pk_guard_cell(cell, 0);
}
