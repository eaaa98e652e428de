/* The tables of reports for people. A figure is aligned to the right, after two blanks. */
#ifndef PK_REPORT_COLUMNS_H
#define PK_REPORT_COLUMNS_H

#include "base/vector.h"
#include "report/style.h"

enum { PK_SHARE_WIDTH = 7 };

void pk_put_column(struct pk_buffer *out, const char *text, size_t width);
void pk_put_share(struct pk_buffer *out, uint64_t part, uint64_t whole);
void pk_put_count(struct pk_buffer *out, uint64_t count, size_t width);
/* The width of a column whose largest count is LARGEST. */
size_t pk_count_width(uint64_t largest, const char *heading);

/* What a list leaves out: ROWS, each a NOUN, with PART of WHOLE together. */
struct pk_omission {
    size_t rows;
    const char *noun;
    uint64_t part, whole;
    bool by_percent; /* because of --min-percent, and not of --topn */
};

/* Appends nothing if there are no such rows. */
void pk_put_omission(struct pk_buffer *out, const struct pk_style *style,
                     struct pk_omission omitted);

/* Starts the overview at the top of a report. */
void pk_put_path(struct pk_buffer *out, const struct pk_style *style, const char *path);
/* Ends a line, and starts one of the overview. */
void pk_put_label(struct pk_buffer *out, const struct pk_style *style, const char *label);
/* SEPARATOR, and then "1 line" or "1,234 lines". */
void pk_put_counted(struct pk_buffer *out, const char *separator, uint64_t count, const char *noun);
/* "a, b, c", or "none". */
void pk_put_words(struct pk_buffer *out, const pk_strings *words);

#endif
