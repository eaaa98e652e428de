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
    struct pk_text key; /* its own, or else that of the list around it */
    bool is_map;
    bool has_rows; /* the maps in a list with that key are rows */
    bool is_unwritten_row;
};

struct pk_tsv {
    struct pk_buffer words; /* those of pk_tsv_start; empty in a copy */
    PK_VECTOR(struct pk_text) lists;
    PK_VECTOR(struct column) columns;
    PK_VECTOR(struct level) levels;
};

struct pk_tsv *pk_tsv_new(void)
{
    return pk_alloc_zeroed(1, sizeof(struct pk_tsv));
}

struct pk_tsv *pk_tsv_copy(const struct pk_tsv *tsv)
{
    struct pk_tsv *copy = pk_tsv_new();
    pk_vector_append(&copy->lists, tsv->lists.items, tsv->lists.count);
    pk_vector_append(&copy->levels, tsv->levels.items, tsv->levels.count);
    for (size_t i = 0; i < tsv->columns.count; i++) {
        struct column column = tsv->columns.items[i];
        column.cell = (struct pk_buffer){0};
        pk_put_text(&column.cell, pk_buffer_text(&tsv->columns.items[i].cell));
        *pk_vector_add(&copy->columns) = column;
    }
    return copy;
}

void pk_tsv_free(struct pk_tsv *tsv)
{
    if (!tsv)
        return;
    for (size_t i = 0; i < tsv->columns.count; i++)
        pk_buffer_fini(&tsv->columns.items[i].cell);
    pk_vector_fini(&tsv->lists);
    pk_vector_fini(&tsv->columns);
    pk_vector_fini(&tsv->levels);
    pk_buffer_fini(&tsv->words);
    free(tsv);
}

void pk_tsv_start(struct pk_tsv *tsv, struct pk_buffer *out, const char *lists, const char *columns)
{
    pk_put_format(&tsv->words, "%s%s", lists, columns);
    struct pk_text word, rest = {tsv->words.data, strlen(lists)};
    while (pk_next_word(&rest, &word))
        *pk_vector_add(&tsv->lists) = word;
    for (rest.length = strlen(columns); pk_next_word(&rest, &word);) {
        bool is_inherited = word.start[0] == '^';
        word = pk_text_between(word.start + is_inherited, pk_text_end(word));
        pk_put_string(out, tsv->columns.count ? "\t" : "");
        pk_put_text(out, word);
        *pk_vector_add(&tsv->columns) = (struct column){.key = word, .is_inherited = is_inherited};
    }
    pk_put_char(out, '\n');
}

/* Few keys share their length and their first letter, so this spares most calls of memcmp. */
PK_INLINE bool is_key(struct pk_text known, struct pk_text key)
{
    return known.length == key.length && known.start[0] == key.start[0] &&
           pk_text_equal(known, key);
}

static bool has_rows(const struct pk_tsv *tsv, struct pk_text list)
{
    for (size_t i = 0; i < tsv->lists.count; i++)
        if (is_key(tsv->lists.items[i], list))
            return true;
    return false;
}

/* NULL if there is none. */
static struct column *column_of(const struct pk_tsv *tsv, struct pk_text key)
{
    for (size_t i = 0; i < tsv->columns.count; i++)
        if (is_key(tsv->columns.items[i].key, key))
            return &tsv->columns.items[i];
    return NULL;
}

static void write_row(struct pk_tsv *tsv, struct pk_buffer *out, struct level *row)
{
    if (!row->is_unwritten_row)
        return;
    row->is_unwritten_row = false;
    for (size_t i = 0; i < tsv->columns.count; i++) {
        const struct column *column = &tsv->columns.items[i];
        struct pk_text cell =
            is_key(column->key, pk_text_of("list")) ? row->key : pk_buffer_text(&column->cell);
        char *at = pk_encode_short_text(pk_buffer_reserve(out, cell.length + 1), cell);
        *at = i + 1 < tsv->columns.count ? '\t' : '\n';
        pk_buffer_commit(out, at + 1);
    }
}

void pk_tsv_open(struct pk_tsv *tsv, struct pk_buffer *out, struct pk_text key, bool is_map)
{
    struct level level = {key, is_map, .has_rows = has_rows(tsv, key)};
    if (!key.length && tsv->levels.count) {
        const struct level *list = pk_vector_last(&tsv->levels);
        level = (struct level){list->key, is_map, list->has_rows, is_map && list->has_rows};
    }
    if (level.is_unwritten_row) {
        for (size_t i = tsv->levels.count; i-- > 0;)
            if (tsv->levels.items[i].is_map) {
                write_row(tsv, out, &tsv->levels.items[i]);
                break;
            }
        for (size_t i = 0; i < tsv->columns.count; i++)
            if (!tsv->columns.items[i].is_inherited)
                tsv->columns.items[i].cell.size = 0;
    }
    *pk_vector_add(&tsv->levels) = level;
}

void pk_tsv_close(struct pk_tsv *tsv, struct pk_buffer *out)
{
    write_row(tsv, out, pk_vector_last(&tsv->levels));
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

void pk_tsv_value(struct pk_tsv *tsv, struct pk_text key, struct pk_text value, bool is_text)
{
    struct column *column = column_of(tsv, key.length ? key : pk_vector_last(&tsv->levels)->key);
    if (!column)
        return;
    struct pk_buffer *cell = &column->cell;
    column->depth = tsv->levels.count - !key.length;
    if (key.length)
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
