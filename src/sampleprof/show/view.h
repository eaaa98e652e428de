/* What the views of "profkit show" have in common. */
#ifndef PK_SAMPLEPROF_SHOW_VIEW_H
#define PK_SAMPLEPROF_SHOW_VIEW_H

#include "object/source_map.h"
#include "report/columns.h"
#include "sampleprof/formats/file.h"
#include "sampleprof/show/options.h"
#include "sampleprof/show/stats.h"

struct pk_shown_profile {
    struct pk_profile *profile; /* what the patterns have selected */
    const struct pk_file_info *info;
    const struct pk_profile_stats *whole; /* from before the patterns; NULL without any */
};

/* Threads may share a view, as long as each writes to a buffer of its own. */
struct pk_view {
    const struct pk_profile *profile;
    const struct pk_file_info *info;
    const char *path;
    bool is_selection;
    struct pk_profile_stats selected, whole;
    const struct pk_source_map *sources; /* NULL without a binary */

    const struct pk_report_options *report;
    const struct pk_show_options *options;
    struct pk_log *log;
    struct pk_output *output;
    struct pk_document *document; /* inside its outermost map; NULL for people */
    struct pk_style style;
    struct pk_speller speller; /* printable */
    struct pk_notes notes;
};

/* For people. */

/* "PATH: TITLE", and what the shares are of, such as "line counts". */
void pk_put_title(struct pk_view *view, const char *title, const char *measure, uint64_t whole);
/* "3.1", or "65533 (-3)" for a negative offset. */
void pk_put_offset(struct pk_buffer *out, struct pk_view *view, pk_loc loc);
/* "hot.c:8". Appends nothing where that is not known. */
void pk_put_source_place(struct pk_buffer *out, const struct pk_view *view, pk_name function,
                         pk_loc loc);
/* These end the row that OUT ends with, but for RESERVED more columns. */
void pk_put_fitted_name(struct pk_buffer *out, struct pk_view *view, pk_name name, size_t reserved);
void pk_put_fitted_key(struct pk_buffer *out, struct pk_view *view, pk_context function);
/* The row that stands for the ROWS, each a NOUN, that a list leaves out. None if there are none. */
void pk_put_omitted_rows(struct pk_view *view, uint64_t part, uint64_t whole, size_t rows,
                         const char *noun);

/* For documents. */

/* The name under KEY, and with --demangle also under "demangled". */
void pk_document_name(const struct pk_view *view, const char *key, pk_name name);
/* The columns of TSV that only --demangle and --binary give, or "". */
static inline const char *pk_demangled_column(const struct pk_view *view)
{
    return view->report->demangle ? "demangled" : "";
}

static inline const char *pk_source_columns(const struct pk_view *view)
{
    return view->sources ? "file source_line" : "";
}

void pk_document_location(const struct pk_view *view, pk_loc loc);
/* "file", and the line under LINE_KEY, where they are known. */
void pk_document_source_place(const struct pk_view *view, struct pk_source_place place,
                              const char *line_key);

#endif
