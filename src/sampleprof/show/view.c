#include "sampleprof/show/view.h"

#include "base/escape.h"
#include "names/fitting.h"

void pk_put_title(struct pk_view *view, const char *title, const char *measure, uint64_t whole)
{
    struct pk_buffer *out = &view->output->buffer;
    pk_put_string(out, view->style.bold);
    pk_put_printable(out, pk_text_of(view->path));
    pk_put_format(out, ": %s%s\n%sShares are of the whole input's %s, %s.%s\n", title,
                  view->style.reset, view->style.dim, measure, pk_grouped(whole).text,
                  view->style.reset);
}

void pk_put_offset(struct pk_buffer *out, struct pk_view *view, pk_loc loc)
{
    pk_put_loc(out, loc);
    pk_note_if(&view->notes.negative_offsets,
               !(view->profile->flags & PK_PROBES) && pk_put_negative_offset(out, loc));
}

void pk_put_source_place(struct pk_buffer *out, const struct pk_view *view, pk_name function,
                         pk_loc loc)
{
    struct pk_source_place place = pk_source_place_of(view->sources, function, loc);
    if (!place.file || !place.line)
        return;
    pk_put_printable(out, pk_text_of(basename(place.file)));
    pk_put_char(out, ':');
    pk_put_decimal(out, place.line);
}

void pk_put_fitted_name(struct pk_buffer *out, struct pk_view *view, pk_name name, size_t reserved)
{
    pk_note_if(&view->notes.short_names,
               pk_fit_name(out, &view->speller, name, pk_room_in_row(out, &view->style, reserved)));
}

void pk_put_fitted_key(struct pk_buffer *out, struct pk_view *view, pk_context function)
{
    pk_note_if(&view->notes.short_names,
               pk_fit_context(out, &view->speller, &view->profile->contexts, function,
                              view->profile->flags & PK_CONTEXTS,
                              pk_room_in_row(out, &view->style, 0)));
}

void pk_put_omitted_rows(struct pk_view *view, uint64_t part, uint64_t whole, size_t rows,
                         const char *noun)
{
    pk_put_omission(&view->output->buffer, &view->style,
                    (struct pk_omission){rows, noun, part, whole, view->report->min_percent > 0});
}

void pk_document_name(const struct pk_view *view, const char *key, pk_name name)
{
    pk_document_text(view->document, key, pk_name_text(&view->profile->names, name));
    if (view->report->demangle)
        pk_document_text(view->document, "demangled", pk_spelling(&view->speller, name));
}

void pk_document_location(const struct pk_view *view, pk_loc loc)
{
    pk_document_number(view->document, "line", pk_loc_offset(loc));
    pk_document_number(view->document, "discriminator", pk_loc_discriminator(loc));
}

void pk_document_source_place(const struct pk_view *view, struct pk_source_place place,
                              const char *line_key)
{
    if (place.file)
        pk_document_string(view->document, "file", place.file);
    if (place.line)
        pk_document_number(view->document, line_key, place.line);
}
