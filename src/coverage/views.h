/* The native reports, each for people or as a document. profkit-coverage(7) lists their keys. */
#ifndef PK_COVERAGE_VIEWS_H
#define PK_COVERAGE_VIEWS_H

#include "coverage/summary.h"
#include "kind/options.h"
#include "report/columns.h"

struct pk_cov_view {
    struct pk_output *output;
    const struct pk_report_options *report;
    const char *title; /* of the profiles */
    bool is_selection; /* patterns have chosen the functions */
    struct pk_log *log;

    struct pk_style style;
    struct pk_notes notes;
    struct pk_document *document; /* NULL for text */
};

/* VIEW has its first fields. A document is then open at its top map. */
void pk_cov_view_begin(struct pk_cov_view *view);
void pk_cov_view_end(struct pk_cov_view *view);

/* "1,200 of 2,000 (60.00%)". */
void pk_cov_put_share(struct pk_buffer *out, struct pk_cov_share share);
/* Ends a row of text with the name of FUNCTION, or gives it to the open map of the document. */
void pk_cov_view_name(struct pk_cov_view *view, const struct pk_cov_function *function);
/* Gives the open map of the document a share for each measure. */
void pk_cov_view_summary(const struct pk_cov_view *view, const struct pk_cov_summary *summary);
/* Ends a list of text from which --topn has cut this many ROWS, each a NOUN. */
void pk_cov_view_omission(const struct pk_cov_view *view, size_t rows, const char *noun);

/* The totals, and then each file or its source. This sorts the files, the least covered first. */
void pk_cov_show(struct pk_cov_view *view, struct pk_coverage *coverage);
/* For that: the source of one FILE, or the list "source" in its map. */
void pk_cov_show_source(struct pk_cov_view *view, const struct pk_coverage *coverage,
                        const struct pk_cov_file *file);

/* The lines that became covered or uncovered. Both are of one build, and the view's is NEW. */
void pk_cov_show_changes(struct pk_cov_view *view, const struct pk_coverage *old,
                         const char *old_title, const struct pk_coverage *new);

#endif
