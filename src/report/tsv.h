/*
 * A document as tab-separated values: the maps of some of its lists are the rows, and their keys
 * the columns. All else is left out. For the lists "files lines" and the columns "list ^file
 * count":
 *
 *     files:                    list    file   count
 *       - file: a.c             files   a.c
 *         lines:                lines   a.c    7
 *           - count: 7
 *
 * The column "list" has the key of the row's list. A column with a "^" keeps its value for the rows
 * inside the map that gave it. A row is written before those, so its later keys are left out.
 */
#ifndef PK_REPORT_TSV_H
#define PK_REPORT_TSV_H

#include "base/buffer.h"

struct pk_tsv;

struct pk_tsv *pk_tsv_new(void);
/* For writing further rows of the innermost list on another thread. TSV must outlive the copy. */
struct pk_tsv *pk_tsv_copy(const struct pk_tsv *tsv);
void pk_tsv_free(struct pk_tsv *tsv);

/* Writes the header. Both are words, with blanks between. Lists that open earlier have no rows. */
void pk_tsv_start(struct pk_tsv *tsv, struct pk_buffer *out, const char *lists,
                  const char *columns);

/* KEY is empty in a list, and must last until the map or list is closed. */
void pk_tsv_open(struct pk_tsv *tsv, struct pk_buffer *out, struct pk_text key, bool is_map);
void pk_tsv_close(struct pk_tsv *tsv, struct pk_buffer *out);
/* The values of a list share a cell, with commas between them. */
void pk_tsv_value(struct pk_tsv *tsv, struct pk_text key, struct pk_text value, bool is_text);

/* Escapes the start of the cell at START, if a spreadsheet could take that for a formula. */
void pk_guard_cell(struct pk_buffer *out, size_t start);

#endif
