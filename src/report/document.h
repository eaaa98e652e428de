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

void pk_document_map(struct pk_document *document, const char *key);
void pk_document_list(struct pk_document *document, const char *key);
/* Closes the innermost map or list. */
void pk_document_end(struct pk_document *document);

/* Any bytes. Malformed UTF-8 is kept: as \udcNN escapes in JSON, as !!binary in YAML, and as \xNN
 * in TSV. */
void pk_document_text(struct pk_document *document, const char *key, struct pk_text text);
void pk_document_string(struct pk_document *document, const char *key, const char *string);
void pk_document_strings(struct pk_document *document, const char *key, const pk_strings *list);
void pk_document_number(struct pk_document *document, const char *key, uint64_t value);
/* With four decimals. */
void pk_document_real(struct pk_document *document, const char *key, double value);
void pk_document_bool(struct pk_document *document, const char *key, bool value);

/* TEXT as a JSON string, quotes included. */
void pk_put_json_string(struct pk_buffer *buffer, struct pk_text text);

#endif
