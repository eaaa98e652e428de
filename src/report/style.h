/* The look that every report for people shares: colour, bars and names. */
#ifndef PK_REPORT_STYLE_H
#define PK_REPORT_STYLE_H

#include "base/output.h"
#include "sampleprof/model/profile.h"

struct pk_style {
    /* Escape sequences; empty unless the output is a terminal and NO_COLOR is unset. */
    const char *bold, *dim, *hot, *cool, *reset;
    size_t columns; /* the terminal's width, or SIZE_MAX */
    bool unicode, demangle;
};

struct pk_style pk_style_for(const struct pk_output *output, bool demangle);

/* WIDTH columns, filled to PERCENT. */
void pk_put_bar(struct pk_buffer *buffer, const struct pk_style *style, double percent,
                size_t width);

/* Safe for a terminal, and demangled if the style says so. */
void pk_put_styled_name(struct pk_buffer *buffer, const struct pk_style *style,
                        const struct pk_names *names, pk_name name);
/* The same for a function's key: "foo", or "[main:2 @ foo]" in a context profile. */
void pk_put_styled_key(struct pk_buffer *buffer, const struct pk_style *style,
                       const struct pk_profile *profile, pk_context context);

/* Cuts the middle out of what BUFFER holds from START on, if it would not fit after USED columns.
 */
void pk_fit_to_terminal(struct pk_buffer *buffer, const struct pk_style *style, size_t start,
                        size_t used);

#endif
