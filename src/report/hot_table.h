/*
 * The table of the hottest, which every kind of profile has in its report for people. A row has a
 * share, a bar that is full for the largest count, and the count. The caller ends it with a name.
 *
 *     pk_hot_table_begin(&table, "Total", "Function");
 *     for (size_t i = 0; i < table.rows && pk_hot_table_row(&table, counts[i]); i++)
 *         put_name_and_newline(i);
 *     pk_hot_table_end(&table, "function");
 */
#ifndef PK_REPORT_HOT_TABLE_H
#define PK_REPORT_HOT_TABLE_H

#include "report/columns.h"

struct pk_hot_table {
    struct pk_output *output;
    const struct pk_style *style;
    size_t rows;           /* that there are, shown or not */
    uint64_t largest, sum; /* of their counts */
    uint64_t whole;        /* that the shares are of */
    uint64_t limit;        /* of --topn */
    double min_percent;
    bool omits_bars;

    /* These start as 0. */
    size_t count_width, shown;
    uint64_t shown_sum;
};

/* A table without rows, or with a limit of 0, prints nothing at all. */
void pk_hot_table_begin(struct pk_hot_table *table, const char *count_heading,
                        const char *name_heading);
/* Starts a row. False, with nothing printed, if this row and all later ones are omitted. */
bool pk_hot_table_row(struct pk_hot_table *table, uint64_t count);
/* The two halves of that, for a caller that admits all rows and then writes them in pieces. */
bool pk_hot_table_admit(struct pk_hot_table *table, uint64_t count);
void pk_hot_table_put_figures(const struct pk_hot_table *table, struct pk_buffer *out,
                              uint64_t count);
/* Tells what was omitted. A row is one NOUN. */
void pk_hot_table_end(const struct pk_hot_table *table, const char *noun);

#endif
