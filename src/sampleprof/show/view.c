#include "sampleprof/show/view.h"

#include "names/fitting.h"

uint64_t pk_view_rows(const struct pk_view *view, uint64_t by_default)
{
    return pk_report_rows(view->report, view->options->min_percent > 0 ? PK_UNSET : by_default);
}

void pk_put_title(struct pk_view *view, const char *title, const char *measure, uint64_t whole)
{
    struct pk_buffer *out = &view->output->buffer;
    pk_put_string(out, view->style.bold);
    pk_put_printable(out, pk_text_of(view->path));
    pk_put_format(out, ": %s%s\n%sShares are of the whole input's %s, %s.%s\n", title,
                  view->style.reset, view->style.dim, measure, pk_grouped(whole).text,
                  view->style.reset);
}

static void put_aligned(struct pk_buffer *out, struct pk_text text, size_t width)
{
    pk_put_repeated(out, ' ', 2 + width - PK_MIN(width, text.length));
    pk_put_text(out, text);
}

void pk_put_column(struct pk_buffer *out, const char *text, size_t width)
{
    put_aligned(out, pk_text_of(text), width);
}

/* "%.2f%%", which printf would make the larger part of --detail's time. */
void pk_put_share(struct pk_buffer *out, uint64_t part, uint64_t whole)
{
    if (part == 0) { /* as in most rows of most trees */
        pk_put_string(out, "    0.00%");
        return;
    }
    double percent = pk_percent(part, whole);
    uint64_t hundredths = (uint64_t)(PK_MIN(percent, 1e15) * 100 + 0.5);
    char text[PK_MAX_DECIMAL + 4], *end = pk_encode_decimal(text, hundredths / 100);
    *end++ = '.';
    *end++ = (char)('0' + hundredths / 10 % 10);
    *end++ = (char)('0' + hundredths % 10);
    *end++ = '%';
    put_aligned(out, pk_text_between(text, end), PK_SHARE_WIDTH);
}

void pk_put_count(struct pk_buffer *out, uint64_t count, size_t width)
{
    if (count == 0)
        put_aligned(out, pk_text_of("0"), width);
    else
        pk_put_column(out, pk_grouped(count).text, width);
}

size_t pk_count_width(uint64_t largest, const char *heading)
{
    size_t width = strlen(pk_grouped(largest).text);
    return PK_MAX(width, strlen(heading));
}

void pk_put_offset(struct pk_buffer *out, struct pk_view *view, pk_loc loc)
{
    pk_put_loc(out, loc);
    if (!(view->profile->flags & PK_PROBES) && pk_put_negative_offset(out, loc))
        view->notes.negative_offsets = true;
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
    if (pk_fit_name(out, &view->speller, name, pk_room_in_row(out, &view->style, reserved)))
        view->notes.short_names = true;
}

void pk_put_fitted_key(struct pk_buffer *out, struct pk_view *view, pk_context function)
{
    if (pk_fit_context(out, &view->speller, &view->profile->contexts, function,
                       view->profile->flags & PK_CONTEXTS, pk_room_in_row(out, &view->style, 0)))
        view->notes.short_names = true;
}

void pk_put_folded_rows(struct pk_view *view, uint64_t part, uint64_t whole, size_t rows,
                        const char *noun)
{
    struct pk_buffer *out = &view->output->buffer;
    if (!rows)
        return;
    pk_put_string(out, view->style.dim);
    pk_put_share(out, part, whole);
    pk_put_format(out, " in %s more %s%s; see %s%s\n", pk_grouped(rows).text, noun, pk_plural(rows),
                  view->options->min_percent > 0 ? "--min-percent" : "--topn", view->style.reset);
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
