/* The tables of "llvm-cov report": of files, or of the functions in each. */
#include "base/escape.h"
#include "coverage/formats.h"
#include "coverage/paths.h"

enum { LEAST_NAME_WIDTH = 25, YELLOW_FROM_PERCENT = 80 };

/* Three columns: the count, what is missed, and the share. */
struct columns {
    enum pk_cov_measure measure;
    int widths[3];
    const char *titles[3];
};

static const struct columns FILE_COLUMNS[] = {
    {PK_COV_REGIONS, {12, 18, 10}, {"Regions", "Missed Regions", "Cover"}},
    {PK_COV_FUNCTIONS, {12, 18, 10}, {"Functions", "Missed Functions", "Executed"}},
    {PK_COV_INSTANTIATIONS, {16, 16, 10}, {"Instantiations", "Missed Insts.", "Executed"}},
    {PK_COV_LINES, {12, 18, 10}, {"Lines", "Missed Lines", "Cover"}},
    {PK_COV_BRANCHES, {12, 18, 10}, {"Branches", "Missed Branches", "Cover"}},
    {PK_COV_MCDC, {20, 21, 10}, {"MC/DC Conditions", "Missed Conditions", "Cover"}},
};

static const struct columns FUNCTION_COLUMNS[] = {
    {PK_COV_REGIONS, {10, 8, 8}, {"Regions", "Miss", "Cover"}},
    {PK_COV_LINES, {10, 8, 8}, {"Lines", "Miss", "Cover"}},
    {PK_COV_BRANCHES, {10, 8, 8}, {"Branches", "Miss", "Cover"}},
    {PK_COV_MCDC, {20, 8, 8}, {"MC/DC Conditions", "Miss", "Cover"}},
};

struct table {
    struct pk_output *output;
    struct columns columns[PK_COV_MEASURES];
    size_t column_count, name_width;
    bool has_colours, is_of_functions;
};

static struct table table_of(struct pk_output *output, bool is_of_functions,
                             const struct pk_cov_llvm_report_options *options)
{
    struct table table = {output, .name_width = LEAST_NAME_WIDTH,
                          .has_colours = options->has_colours, .is_of_functions = is_of_functions};
    const struct columns *all = is_of_functions ? FUNCTION_COLUMNS : FILE_COLUMNS;
    for (size_t i = 0; i < (is_of_functions ? PK_COUNT(FUNCTION_COLUMNS) : PK_COUNT(FILE_COLUMNS));
         i++)
        if (options->shows[all[i].measure] || (is_of_functions && all[i].measure == PK_COV_REGIONS))
            table.columns[table.column_count++] = all[i];
    output->is_styled = true;
    return table;
}

static void put_text(const struct table *table, struct pk_text text)
{
    if (table->output->is_terminal)
        pk_put_printable(&table->output->buffer, text);
    else
        pk_put_text(&table->output->buffer, text);
}

static void put_name(const struct table *table, struct pk_text name)
{
    put_text(table, name);
    pk_put_repeated(&table->output->buffer, ' ', table->name_width - name.length);
}

static void put_dashes(const struct table *table)
{
    size_t width = table->name_width;
    for (size_t i = 0; i < table->column_count; i++)
        for (int column = 0; column < 3; column++)
            width += (size_t)table->columns[i].widths[column];
    pk_put_repeated(&table->output->buffer, '-', width);
    pk_put_char(&table->output->buffer, '\n');
}

static void put_titles(const struct table *table, const char *first)
{
    put_name(table, pk_text_of(first));
    for (size_t i = 0; i < table->column_count; i++)
        for (int column = 0; column < 3; column++)
            pk_put_format(&table->output->buffer, "%*s", table->columns[i].widths[column],
                          table->columns[i].titles[column]);
    pk_put_char(&table->output->buffer, '\n');
    put_dashes(table);
}

static const char *colour_of(const struct table *table, struct pk_cov_share share)
{
    return !table->has_colours                            ? ""
           : share.covered == share.count                 ? "\033[0;32m"
           : pk_cov_percent(share) >= YELLOW_FROM_PERCENT ? "\033[0;33m"
                                                          : "\033[0;31m";
}

/*
 * As in llvm-cov, branches and conditions have the colour of the lines, but for a function's share.
 */
static void put_row(const struct table *table, struct pk_text name,
                    const struct pk_cov_summary *summary)
{
    struct pk_buffer *out = &table->output->buffer;
    const char *reset = table->has_colours ? "\033[0m" : "";
    put_name(table, name);
    for (size_t i = 0; i < table->column_count; i++) {
        enum pk_cov_measure measure = table->columns[i].measure;
        const int *widths = table->columns[i].widths;
        struct pk_cov_share share = summary->of[measure];
        bool is_plain = measure == PK_COV_FUNCTIONS || measure == PK_COV_INSTANTIATIONS;
        const char *colour =
            colour_of(table, measure == PK_COV_REGIONS ? share : summary->of[PK_COV_LINES]);
        pk_put_format(out, "%*" PRIu64 "%s%*" PRIu64 "%s", widths[0], share.count,
                      is_plain ? "" : colour, widths[1], pk_cov_missed(share),
                      is_plain ? "" : reset);
        if (is_plain || table->is_of_functions)
            colour = colour_of(table, share);
        if (share.count || table->is_of_functions)
            pk_put_format(out, "%s%*.2f%%%s", colour, widths[2] - 1, pk_cov_percent(share), reset);
        else
            pk_put_format(out, "%*s", widths[2], "-");
    }
    pk_put_char(out, '\n');
    pk_output_drain(table->output);
}

/* Replaces NAME by the path of FILE after its first SKIPPED bytes. */
static struct pk_text shorten(struct pk_buffer *name, const struct pk_cov_file *file,
                              size_t skipped)
{
    struct pk_buffer path = {0};
    pk_put_text(&path, pk_text_between(file->path.start + skipped, pk_text_end(file->path)));
    for (size_t i = 0; i < path.size; i++)
        if (path.data[i] == '\\')
            path.data[i] = '/';
    pk_cov_resolve_path(name, pk_text_of(""), pk_buffer_text(&path));
    pk_buffer_fini(&path);
    return pk_buffer_text(name);
}

static bool lacks_functions(const struct pk_cov_file *file)
{
    return !file->summary.of[PK_COV_FUNCTIONS].count;
}

void pk_cov_report_files(struct pk_output *output, const struct pk_coverage *coverage,
                         const struct pk_cov_llvm_report_options *options)
{
    struct table table = table_of(output, false, options);
    const struct pk_cov_file *files = coverage->files.items;
    size_t skipped = coverage->files.count > 1 ? pk_cov_common_folder(coverage).length : 0,
           bare_files = 0;
    struct pk_buffer name = {0};
    for (size_t i = 0; i < coverage->files.count; i++) {
        size_t width = shorten(&name, &files[i], skipped).length;
        table.name_width = PK_MAX(table.name_width, width);
        bare_files += lacks_functions(&files[i]);
    }
    put_titles(&table, "Filename");
    for (int is_bare = 0; is_bare <= (bare_files > 0); is_bare++) {
        pk_put_string(&output->buffer, is_bare ? "\nFiles which contain no functions:\n" : "");
        for (size_t i = 0; i < coverage->files.count; i++)
            if (lacks_functions(&files[i]) == is_bare)
                put_row(&table, shorten(&name, &files[i], skipped), &files[i].summary);
    }
    put_dashes(&table);
    put_row(&table, pk_text_of("TOTAL"), &coverage->totals);
    pk_buffer_fini(&name);
}

static void report_functions_of(struct table *table, const struct pk_coverage *coverage,
                                const struct pk_cov_file *file, const struct pk_text *names)
{
    for (size_t i = 0; i < file->use_count; i++)
        if (pk_cov_is_definition(coverage, file->uses[i]))
            table->name_width = PK_MAX(table->name_width, names[file->uses[i].function].length);
    pk_put_string(&table->output->buffer, "File '");
    put_text(table, file->path);
    pk_put_string(&table->output->buffer, "':\n");
    put_titles(table, "Name");
    struct pk_cov_summary sum = {0};
    for (size_t i = 0; i < file->use_count; i++) {
        if (!pk_cov_is_definition(coverage, file->uses[i]))
            continue;
        const struct pk_cov_summary *summary = &pk_cov_counted_of(coverage, file->uses[i])->summary;
        put_row(table, names[file->uses[i].function], summary);
        pk_cov_add_summary(&sum, summary);
    }
    if (sum.of[PK_COV_FUNCTIONS].count) {
        put_dashes(table);
        put_row(table, pk_text_of("TOTAL"), &sum);
    }
}

void pk_cov_report_functions(struct pk_output *output, const struct pk_coverage *coverage,
                             const struct pk_text *names,
                             const struct pk_cov_llvm_report_options *options)
{
    struct table table = table_of(output, true, options);
    for (size_t i = 0; i < coverage->files.count; i++) {
        pk_put_string(&output->buffer, i ? "\n" : "");
        report_functions_of(&table, coverage, &coverage->files.items[i], names);
    }
}
