/*
 * The source with its counts. A line that never ran has a mark, and so has what never ran in
 * another:
 *
 *       7    12  if (x < 0) return 0;
 *                           ^^^^^^^^
 *     > 0    13  abort();
 */
#include "coverage/views.h"
#include "report/source_text.h"

/* Columns of the source, in bytes and from 1. The end is exclusive. */
struct stretch {
    uint32_t first, end;
};

struct listing {
    struct pk_cov_view *view;
    struct pk_source_text text;
    size_t count_width, number_width;
    PK_VECTOR(struct stretch) missed; /* in the line at hand */
    struct pk_buffer scratch;
    bool *is_in_function; /* by line of the text; NULL unless patterns have chosen the functions */
};

static void add_missed(struct listing *listing, struct pk_text line,
                       const struct pk_cov_segment *segment, uint32_t first, uint32_t end)
{
    if (!segment || !segment->has_count || segment->count || segment->is_gap || !first ||
        first >= end || first > line.length)
        return;
    struct pk_text text = pk_text_trim(
        pk_text_between(line.start + first - 1, line.start + PK_MIN(end - 1, line.length)));
    first = (uint32_t)(text.start - line.start) + 1;
    if (text.length)
        *pk_vector_add(&listing->missed) = (struct stretch){first, first + (uint32_t)text.length};
}

static void find_missed(struct listing *listing, struct pk_text line,
                        const struct pk_cov_lines *lines)
{
    const struct pk_cov_segment *segment = lines->carried;
    uint32_t first = 1;
    for (const struct pk_cov_segment *own = lines->own; own < lines->next; segment = own++) {
        add_missed(listing, line, segment, first, pk_cov_column(own->start));
        first = pk_cov_column(own->start);
    }
    add_missed(listing, line, segment, first, UINT32_MAX);
}

/* The characters that LINE takes on the screen before its COLUMN. */
static size_t width_before(struct listing *listing, struct pk_text line, uint32_t column)
{
    listing->scratch.size = 0;
    pk_put_source_line(&listing->scratch, (struct pk_text){line.start, column - 1}, SIZE_MAX);
    size_t width = 0;
    for (size_t i = 0; i < listing->scratch.size; i++)
        width += (listing->scratch.data[i] & 0xc0) != 0x80;
    return width;
}

static void print_carets(struct listing *listing, struct pk_text line, size_t room)
{
    struct pk_buffer *out = &listing->view->output->buffer;
    pk_put_repeated(out, ' ',
                    strlen(">") + 2 + listing->count_width + 2 + listing->number_width + 2);
    pk_put_style(out, listing->view->style.hot);
    size_t done = 0;
    for (size_t i = 0; i < listing->missed.count; i++) {
        size_t first = width_before(listing, line, listing->missed.items[i].first),
               end = width_before(listing, line, listing->missed.items[i].end);
        first = PK_MAX(PK_MIN(first, room), done);
        end = PK_MAX(PK_MIN(end, room), first);
        pk_put_repeated(out, ' ', first - done);
        pk_put_repeated(out, '^', end - first);
        done = end;
    }
    pk_put_style(out, listing->view->style.reset);
    pk_put_char(out, '\n');
}

static void print_line(struct listing *listing, uint32_t number, const struct pk_cov_lines *lines)
{
    const struct pk_style *style = &listing->view->style;
    struct pk_buffer *out = &listing->view->output->buffer;
    struct pk_text line = pk_source_text_line(&listing->text, number);
    bool is_missed = lines && !lines->count;
    pk_put_style(out, is_missed ? style->hot : "");
    pk_put_char(out, is_missed ? '>' : ' ');
    if (lines)
        pk_put_count(out, lines->count, listing->count_width);
    else
        pk_put_column(out, "", listing->count_width);
    char digits[PK_MAX_DECIMAL + 1];
    *pk_encode_decimal(digits, number) = '\0';
    pk_put_column(out, digits, listing->number_width);
    pk_put_string(out, line.length ? "  " : "");
    size_t room = pk_room_in_row(out, style, 0);
    pk_put_source_line(out, line, room);
    pk_put_style(out, is_missed ? style->reset : "");
    pk_put_char(out, '\n');
    if (listing->missed.count)
        print_carets(listing, line, room);
    pk_output_drain(listing->view->output);
}

static void document_line(const struct listing *listing, uint32_t number, uint64_t count)
{
    struct pk_document *document = listing->view->document;
    pk_document_map(document, NULL);
    pk_document_number(document, "source_line", number);
    pk_document_number(document, "count", count);
    if (number <= listing->text.lines.count)
        pk_document_text(document, "text", pk_source_text_line(&listing->text, number));
    if (listing->missed.count) {
        pk_document_list(document, "missed");
        for (size_t i = 0; i < listing->missed.count; i++) {
            pk_document_map(document, NULL);
            pk_document_number(document, "column", listing->missed.items[i].first);
            pk_document_number(document, "end_column", listing->missed.items[i].end);
            pk_document_end(document);
        }
        pk_document_end(document);
    }
    pk_document_end(document);
}

static void show_counted(struct listing *listing, const struct pk_cov_lines *lines)
{
    for (uint32_t number = lines->first; number <= lines->last; number++) {
        if (lines->count)
            find_missed(listing, pk_source_text_line(&listing->text, number), lines);
        if (listing->view->document)
            document_line(listing, number, lines->count);
        else
            print_line(listing, number, lines);
        listing->missed.count = 0;
    }
}

/* The lines from FIRST to before END have no count. Between chosen functions they are left out. */
static void show_uncounted(struct listing *listing, uint32_t first, size_t end)
{
    struct pk_cov_view *view = listing->view;
    end = PK_MIN(end, listing->text.lines.count + 1);
    if (view->document || first >= end)
        return;
    if (listing->is_in_function && !listing->is_in_function[first]) {
        pk_put_column(&view->output->buffer, "...\n",
                      strlen(">") + listing->count_width + 2 + listing->number_width +
                          strlen("\n"));
        return;
    }
    for (; first < end; first++)
        print_line(listing, first, NULL);
}

static void measure(struct listing *listing, const struct pk_cov_layout *layout, const char *path)
{
    uint64_t largest = 0;
    uint32_t last = 0;
    for (struct pk_cov_lines lines = pk_cov_lines_of(layout); pk_cov_next_lines(&lines);) {
        largest = PK_MAX(largest, lines.count);
        last = lines.last;
    }
    listing->count_width = pk_count_width(largest, "");
    listing->number_width = pk_count_width(PK_MAX(last, listing->text.lines.count), "");
    pk_source_text_check(&listing->text, path, last, listing->view->log);
}

/* rustc's regions leave gaps, so a function reaches from the first of them to the last. */
static bool *find_functions(const struct pk_coverage *coverage, const struct pk_cov_file *file,
                            size_t line_count)
{
    bool *is_in_function = pk_alloc_zeroed(line_count + 1, sizeof *is_in_function);
    for (const struct pk_cov_use *use = file->uses; use < file->uses + file->use_count; use++) {
        const struct pk_cov_mapping *mapping = pk_cov_mapping_of(coverage, *use);
        size_t first = SIZE_MAX, last = 0;
        PK_COV_EACH_REGION (region, mapping, &mapping->parts[use->file_id]) {
            first = PK_MIN(first, pk_cov_line(region->start));
            last = PK_MAX(last, pk_cov_line(region->end));
        }
        for (; first <= PK_MIN(last, line_count); first++)
            is_in_function[first] = true;
    }
    return is_in_function;
}

void pk_cov_show_source(struct pk_cov_view *view, const struct pk_coverage *coverage,
                        const struct pk_cov_file *file)
{
    struct pk_cov_layout *layout = &coverage->workers->layout;
    pk_cov_lay_out_file(layout, coverage, file);
    struct listing listing = {
        view, .text = pk_source_text_read(file->path.start, &view->report->source_dirs, view->log)};
    measure(&listing, layout, file->path.start);
    if (view->is_selection)
        listing.is_in_function = find_functions(coverage, file, listing.text.lines.count);
    if (view->document)
        pk_document_list(view->document, "source");
    else
        pk_put_char(&view->output->buffer, '\n');
    uint32_t next = 1;
    for (struct pk_cov_lines lines = pk_cov_lines_of(layout); pk_cov_next_lines(&lines);) {
        show_uncounted(&listing, next, lines.first);
        show_counted(&listing, &lines);
        next = lines.last + 1;
    }
    show_uncounted(&listing, next, SIZE_MAX);
    if (view->document)
        pk_document_end(view->document);
    pk_source_text_fini(&listing.text);
    pk_vector_fini(&listing.missed);
    pk_buffer_fini(&listing.scratch);
    free(listing.is_in_function);
}
