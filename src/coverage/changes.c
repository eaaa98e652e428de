/* The lines that one of two profiles covers and the other does not. */
#include "base/escape.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "coverage/views.h"
#include "kind/side.h"

/* Lines that follow each other, and ran on one side only. */
struct change {
    uint32_t first, last;
    uint64_t counts[PK_SIDES];
};

typedef PK_VECTOR(struct change) change_vector;

struct changed_file {
    const struct pk_cov_file *sides[PK_SIDES]; /* one may be NULL */
    struct pk_text path;
    change_vector changes;
    uint64_t only_in[PK_SIDES]; /* lines */
};

struct comparison {
    const struct pk_coverage *sides[PK_SIDES];
    PK_VECTOR(struct changed_file) files;
    uint64_t only_in[PK_SIDES];
};

/* Moves LINES on until they ran and reach LINE. At the end, they start past every line. */
static void seek(struct pk_cov_lines *lines, uint32_t line)
{
    while (!lines->count || lines->last < line)
        if (!pk_cov_next_lines(lines))
            *lines = (struct pk_cov_lines){UINT32_MAX, UINT32_MAX, .count = 1};
    lines->first = PK_MAX(lines->first, line);
}

static void compare_file(void *context, size_t index, unsigned worker)
{
    const struct comparison *comparison = context;
    struct changed_file *file = &comparison->files.items[index];
    struct pk_cov_lines lines[PK_SIDES] = {{0}};
    for (int side = 0; side < PK_SIDES; side++) {
        struct pk_cov_layout *layout = &comparison->sides[side]->workers[worker].layout;
        if (file->sides[side]) {
            pk_cov_lay_out_file(layout, comparison->sides[side], file->sides[side]);
            lines[side] = pk_cov_lines_of(layout);
        }
    }
    for (uint32_t line = 0; line <= PK_COV_MAX_LINE; line++) {
        seek(&lines[PK_OLD], line);
        seek(&lines[PK_NEW], line);
        int side = lines[PK_NEW].first < lines[PK_OLD].first ? PK_NEW : PK_OLD;
        if (lines[PK_OLD].first == lines[PK_NEW].first) {
            line =
                PK_MIN(PK_MIN(lines[PK_OLD].last, lines[PK_NEW].last), (uint32_t)PK_COV_MAX_LINE);
            continue;
        }
        line = PK_MIN(lines[side].last, lines[!side].first - 1);
        struct change *change = pk_vector_add(&file->changes);
        *change = (struct change){lines[side].first, .last = line};
        change->counts[side] = lines[side].count;
        file->only_in[side] += line - change->first + 1;
    }
}

static void pair_files(struct comparison *comparison)
{
    const struct pk_names *paths = &comparison->sides[PK_NEW]->build->paths;
    for (pk_name path = 0; path < pk_names_count(paths); path++)
        *pk_vector_add(&comparison->files) =
            (struct changed_file){.path = pk_name_text(paths, path)};
    for (int side = 0; side < PK_SIDES; side++) {
        const struct pk_coverage *coverage = comparison->sides[side];
        for (size_t i = 0; i < coverage->files.count; i++)
            pk_vector_at(&comparison->files, coverage->files.items[i].path_id)->sides[side] =
                &coverage->files.items[i];
    }
}

PK_ORDER(most_lost_first, struct changed_file,
         PK_THEN(PK_FALLING(only_in[PK_OLD]),
                 PK_THEN(PK_FALLING(only_in[PK_NEW]), pk_text_compare(a->path, b->path))));

static const char *name_of(struct change change)
{
    return change.counts[PK_NEW] ? "covered" : "uncovered";
}

/* Changes that follow each other and go the same way share a row. */
static void print_file(const struct pk_cov_view *view, const struct changed_file *file)
{
    struct pk_buffer *out = &view->output->buffer;
    const struct change *end = file->changes.items + file->changes.count;
    for (const struct change *change = file->changes.items; change < end; change++) {
        uint32_t first = change->first;
        while (change + 1 < end && change[1].first == change->last + 1 &&
               !change[1].counts[PK_NEW] == !change->counts[PK_NEW])
            change++;
        pk_put_style(out, change->counts[PK_NEW] ? view->style.cool : view->style.hot);
        pk_put_column(out, name_of(*change), strlen("uncovered"));
        pk_put_style(out, view->style.reset);
        pk_put_string(out, "  ");
        pk_put_printable(out, file->path);
        pk_put_char(out, ':');
        pk_put_decimal(out, first);
        if (change->last > first) {
            pk_put_char(out, '-');
            pk_put_decimal(out, change->last);
        }
        pk_put_char(out, '\n');
        pk_output_drain(view->output);
    }
}

static void print(const struct pk_cov_view *view, const struct comparison *comparison,
                  const char *const *titles, size_t shown)
{
    struct pk_buffer *out = &view->output->buffer;
    for (int side = 0; side < PK_SIDES; side++) {
        pk_put_string(out, side == PK_OLD ? "Old: " : "\nNew: ");
        pk_put_path(out, &view->style, titles[side]);
        pk_put_label(out, &view->style, "Lines");
        pk_cov_put_share(out, comparison->sides[side]->totals.of[PK_COV_LINES]);
    }
    pk_put_counted(out, "\n\n", comparison->only_in[PK_NEW], "line");
    pk_put_format(out, " became covered, and %s uncovered.\n%s",
                  pk_grouped(comparison->only_in[PK_OLD]).text, shown ? "\n" : "");
    for (size_t i = 0; i < shown; i++)
        print_file(view, &comparison->files.items[i]);
    pk_cov_view_omission(view, comparison->files.count - shown, "file");
}

static void document_sums(struct pk_document *document, const uint64_t *only_in)
{
    pk_document_number(document, "covered", only_in[PK_NEW]);
    pk_document_number(document, "uncovered", only_in[PK_OLD]);
}

static void document_file(struct pk_document *document, const struct changed_file *file)
{
    pk_document_map(document, NULL);
    pk_document_text(document, "file", file->path);
    document_sums(document, file->only_in);
    pk_document_list(document, "changes");
    for (size_t i = 0; i < file->changes.count; i++) {
        struct change change = file->changes.items[i];
        for (uint32_t line = change.first; line <= change.last; line++) {
            pk_document_map(document, NULL);
            pk_document_number(document, "source_line", line);
            pk_document_string(document, "became", name_of(change));
            pk_document_number(document, "old", change.counts[PK_OLD]);
            pk_document_number(document, "new", change.counts[PK_NEW]);
            pk_document_end(document);
        }
    }
    pk_document_end(document);
    pk_document_end(document);
}

static void document(const struct pk_cov_view *view, const struct comparison *comparison,
                     size_t shown)
{
    struct pk_document *document = view->document;
    pk_document_map(document, "coverage");
    for (int side = 0; side < PK_SIDES; side++) {
        pk_document_map(document, side == PK_OLD ? "old" : "new");
        pk_cov_view_summary(view, &comparison->sides[side]->totals);
        pk_document_end(document);
    }
    document_sums(document, comparison->only_in);
    pk_document_table(document, "changes", "^file source_line became old new");
    pk_document_list(document, "files");
    for (size_t i = 0; i < shown; i++)
        document_file(document, &comparison->files.items[i]);
    pk_document_end(document);
    pk_document_end(document);
}

void pk_cov_show_changes(struct pk_cov_view *view, const struct pk_coverage *old,
                         const char *old_title, const struct pk_coverage *new)
{
    struct comparison comparison = {.sides = {old, new}};
    pair_files(&comparison);
    pk_parallel_each(new->threads, comparison.files.count, compare_file, &comparison);
    struct changed_file *files = comparison.files.items;
    pk_sort(files, comparison.files.count, sizeof *files, most_lost_first);
    while (comparison.files.count && !pk_vector_last(&comparison.files)->changes.count)
        comparison.files.count--;
    for (size_t i = 0; i < comparison.files.count; i++)
        for (int side = 0; side < PK_SIDES; side++)
            comparison.only_in[side] += files[i].only_in[side];

    size_t shown = (size_t)PK_MIN(view->report->topn, comparison.files.count);
    pk_cov_view_begin(view);
    if (view->document)
        document(view, &comparison, shown);
    else
        print(view, &comparison, (const char *[]){old_title, view->title}, shown);
    pk_cov_view_end(view);
    for (size_t i = 0; i < comparison.files.count; i++)
        pk_vector_fini(&files[i].changes);
    pk_vector_fini(&comparison.files);
}
