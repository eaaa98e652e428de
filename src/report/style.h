/* The look that every report for people shares: colour, bars, and rows that fit the terminal. */
#ifndef PK_REPORT_STYLE_H
#define PK_REPORT_STYLE_H

#include "base/output.h"

struct pk_style {
    /* Escape sequences; empty unless the output is a terminal and NO_COLOR is unset. */
    const char *bold, *dim, *hot, *cool, *reset;
    size_t columns; /* the terminal's width, or SIZE_MAX */
    bool unicode;
};

struct pk_style pk_style_for(const struct pk_output *output);

/* WIDTH columns, filled to PERCENT. */
void pk_put_bar(struct pk_buffer *buffer, const struct pk_style *style, double percent,
                size_t width);

/* Cuts the middle out of BUFFER from START on, if that would not fit after USED columns. */
void pk_fit_to_terminal(struct pk_buffer *buffer, const struct pk_style *style, size_t start,
                        size_t used);

#endif
