#include "coverage/views.h"

#include "names/demangle.h"
#include "names/fitting.h"
#include "names/local_name.h"

void pk_cov_view_begin(struct pk_cov_view *view)
{
    if (view->report->format == PK_REPORT_TEXT) {
        view->style = pk_style_for(view->output);
        return;
    }
    view->document = pk_document_new(view->output, view->report->format);
    pk_document_map(view->document, NULL);
}

void pk_cov_view_end(struct pk_cov_view *view)
{
    if (!view->document) {
        pk_put_notes(&view->output->buffer, &view->style, &view->notes);
        return;
    }
    pk_document_end(view->document);
    pk_document_free(view->document);
}

void pk_cov_put_share(struct pk_buffer *out, struct pk_cov_share share)
{
    pk_put_format(out, "%s of %s", pk_grouped(share.covered).text, pk_grouped(share.count).text);
    if (share.count)
        pk_put_format(out, " (%.2f%%)", pk_cov_percent(share));
}

void pk_cov_view_name(struct pk_cov_view *view, const struct pk_cov_function *function)
{
    struct pk_buffer *out = &view->output->buffer;
    if (!view->document) {
        pk_note_if(&view->notes.short_names,
                   pk_fit_lone_name(out, function->name, view->report->demangle,
                                    pk_room_in_row(out, &view->style, 0)));
        pk_put_char(out, '\n');
        pk_output_drain(view->output);
        return;
    }
    pk_document_text(view->document, "name", function->name);
    if (!view->report->demangle)
        return;
    char *demangled = pk_demangle(pk_name_without_file(function->name).start);
    pk_document_text(view->document, "demangled",
                     demangled ? pk_text_of(demangled) : function->name);
    free(demangled);
}

/* A row of TSV has no maps inside it. */
void pk_cov_view_summary(const struct pk_cov_view *view, const struct pk_cov_summary *summary)
{
    static const char *const covered_keys[] = {"lines_covered",          "functions_covered",
                                               "instantiations_covered", "regions_covered",
                                               "branches_covered",       "mcdc_covered"};
    struct pk_document *document = view->document;
    for (enum pk_cov_measure measure = 0; measure < PK_COV_MEASURES; measure++) {
        struct pk_cov_share share = summary->of[measure];
        if (pk_document_is_table(document)) {
            pk_document_number(document, pk_cov_measure_key(measure), share.count);
            pk_document_number(document, covered_keys[measure], share.covered);
            continue;
        }
        pk_document_map(document, pk_cov_measure_key(measure));
        pk_document_number(document, "count", share.count);
        pk_document_number(document, "covered", share.covered);
        pk_document_real(document, "percent", pk_cov_percent(share));
        pk_document_end(document);
    }
}

void pk_cov_view_omission(const struct pk_cov_view *view, size_t rows, const char *noun)
{
    if (rows && !view->document)
        pk_put_format(&view->output->buffer, "  %sand %s more %s%s; see --topn%s\n",
                      view->style.dim, pk_grouped(rows).text, noun, pk_plural(rows),
                      view->style.reset);
}
