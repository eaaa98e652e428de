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

struct pk_style pk_style_for(struct pk_output *output);

/*
 * The columns that are left in the row that BUFFER ends with, if RESERVED more are needed at its
 * end. A narrow terminal still gets a few, and any other output SIZE_MAX.
 */
size_t pk_room_in_row(const struct pk_buffer *buffer, const struct pk_style *style,
                      size_t reserved);

/* What the notes at the end of a report must explain. Any thread may set these. */
struct pk_notes {
    _Atomic bool short_names, negative_offsets;
};

/* Reading first keeps the cache line shared among threads. */
static inline void pk_note_if(_Atomic bool *note, bool is_needed)
{
    if (is_needed && !*note)
        *note = true;
}

void pk_put_notes(struct pk_buffer *buffer, const struct pk_style *style,
                  const struct pk_notes *notes);

/* Appends an escape sequence of the style, at little cost where there is none. */
static inline void pk_put_style(struct pk_buffer *buffer, const char *sequence)
{
    if (*sequence)
        pk_put_string(buffer, sequence);
}

#endif
