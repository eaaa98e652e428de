/*
 * Streams one tree of maps, lists and scalars as JSON, YAML or TSV. Every value takes a KEY: its
 * name in a map, which is a plain word, and NULL in a list or at the top.
 */
#ifndef PK_REPORT_DOCUMENT_H
#define PK_REPORT_DOCUMENT_H

#include "base/output.h"
#include "base/vector.h"

enum pk_report_format { PK_REPORT_TEXT, PK_REPORT_JSON, PK_REPORT_YAML, PK_REPORT_TSV };

struct pk_document;

/* FORMAT is not text. */
PK_NOT_NULL struct pk_document *pk_document_new(struct pk_output *output,
                                                enum pk_report_format format);
/* Ends the document, whose maps and lists must all be closed. */
void pk_document_free(struct pk_document *document);
/* Whether the output has failed, so that a producer may as well stop. */
bool pk_document_is_unread(const struct pk_document *document);

/* Says which of the lists to come have the rows of TSV, and its columns, as in tsv.h. */
void pk_document_table(struct pk_document *document, const char *lists, const char *columns_format,
                       ...) PK_PRINTF(3, 4);
/* Whether it is TSV, whose rows need keys that tell where in the tree they are. */
bool pk_document_is_table(const struct pk_document *document);

/* The functions that take a KEY are inline, so that the compiler counts its letters. */
PK_INLINE struct pk_text pk_document_key(const char *key)
{
    return key ? pk_text_of(key) : (struct pk_text){0};
}

void pk_document_open(struct pk_document *document, struct pk_text key, bool is_map);
void pk_document_put_text(struct pk_document *document, struct pk_text key, struct pk_text text);
void pk_document_put_number(struct pk_document *document, struct pk_text key, uint64_t value);
void pk_document_put_real(struct pk_document *document, struct pk_text key, double value);
void pk_document_put_bool(struct pk_document *document, struct pk_text key, bool value);

PK_INLINE void pk_document_map(struct pk_document *document, const char *key)
{
    pk_document_open(document, pk_document_key(key), true);
}

PK_INLINE void pk_document_list(struct pk_document *document, const char *key)
{
    pk_document_open(document, pk_document_key(key), false);
}

/* Closes the innermost map or list. */
void pk_document_end(struct pk_document *document);

/*
 * Any bytes. Malformed UTF-8 is kept: as \udcNN escapes in JSON, as !!binary in YAML, and as \xNN
 * in TSV.
 */
PK_INLINE void pk_document_text(struct pk_document *document, const char *key, struct pk_text text)
{
    pk_document_put_text(document, pk_document_key(key), text);
}

PK_INLINE void pk_document_string(struct pk_document *document, const char *key, const char *string)
{
    pk_document_text(document, key, pk_text_of(string));
}

void pk_document_strings(struct pk_document *document, const char *key, const pk_strings *list);

PK_INLINE void pk_document_number(struct pk_document *document, const char *key, uint64_t value)
{
    pk_document_put_number(document, pk_document_key(key), value);
}

/* With four decimals. */
PK_INLINE void pk_document_real(struct pk_document *document, const char *key, double value)
{
    pk_document_put_real(document, pk_document_key(key), value);
}

PK_INLINE void pk_document_bool(struct pk_document *document, const char *key, bool value)
{
    pk_document_put_bool(document, pk_document_key(key), value);
}

/*
 * Fills the innermost list in COUNT pieces, on THREADS threads. Each piece adds at least one whole
 * value to a document of its own. In TSV, the list must not be inside a row.
 */
typedef void pk_document_piece_fn(void *context, size_t piece, unsigned worker,
                                  struct pk_document *into);
void pk_document_pieces(struct pk_document *document, unsigned threads, size_t count,
                        pk_document_piece_fn *put, void *context);

#endif
