/* The report for people: an overview, the hottest functions, and with --detail each counter. */
#include "base/saturate.h"
#include "instrprof/formats/lists.h"
#include "instrprof/show/view.h"
#include "names/fitting.h"
#include "report/hot_table.h"
#include "report/tsv.h"

enum { SCREEN_IDS = 2 };

static const struct {
    const char *noun, *row_label;
} KINDS[PK_VALUE_KINDS] = {
    [PK_CALL_TARGET_VALUES] = {"indirect call", "call "},
    [PK_MEMOP_SIZE_VALUES] = {"memory operation", "memop "},
    [PK_VTABLE_VALUES] = {"vtable load", "vtable "},
};

struct screen {
    const struct pk_instr_view *view;
    struct pk_buffer *out;
    struct pk_style style;
    struct pk_notes *notes;
    struct pk_hot_table table; /* of the current class */
    struct pk_ranking rows;    /* that it has admitted */
};

static void put_name(struct screen *screen, struct pk_text name, size_t room)
{
    pk_note_if(&screen->notes->short_names,
               pk_fit_lone_name(screen->out, name, screen->view->report->demangle, room));
}

static void put_fitted_name(struct screen *screen, struct pk_text name)
{
    put_name(screen, name, pk_room_in_row(screen->out, &screen->style, 0));
    pk_put_char(screen->out, '\n');
}

static void put_file(const struct screen *screen)
{
    const struct pk_instr_view *view = screen->view;
    struct pk_buffer *out = screen->out;
    pk_put_path(out, &screen->style, view->path);
    pk_put_label(out, &screen->style, "Format");
    pk_put_string(out, pk_instr_format_name(view->info->format));
    if (view->info->version)
        pk_put_format(out, ", version %" PRIu32, view->info->version);
    pk_put_counted(out, ", ", view->info->size, "byte");
    pk_put_label(out, &screen->style, "Kind");
    pk_put_format(out, "%s instrumentation",
                  view->profile->flags & PK_IR_LEVEL ? "IR" : "front-end");
    pk_put_label(out, &screen->style, "Flags");
    pk_strings flags = {0};
    pk_list_instr_flags(&flags, view->profile->flags);
    pk_put_words(out, &flags);
    pk_vector_fini(&flags);
}

static void put_lists(const struct screen *screen)
{
    const struct pk_instr_profile *profile = screen->view->profile;
    struct pk_buffer *out = screen->out;
    size_t ids = pk_names_count(&profile->binary_ids);
    bool lists_ids = ids <= SCREEN_IDS || screen->view->report->detail;
    for (pk_name id = 0; id < (lists_ids ? ids : 1); id++) {
        pk_put_label(out, &screen->style, id ? "" : "Binary ids");
        if (lists_ids)
            pk_spell_binary_id(out, pk_name_text(&profile->binary_ids, id));
        else
            pk_put_format(out, "%s; see --detail", pk_grouped(ids).text);
    }
    if (profile->traces.kept.count) {
        pk_put_label(out, &screen->style, "Traces");
        pk_put_format(out, "%s, of %s seen", pk_grouped(profile->traces.kept.count).text,
                      pk_grouped(profile->traces.seen).text);
    }
}

static void put_run_share(const struct screen *screen, const char *label, uint64_t run,
                          uint64_t all)
{
    pk_put_label(screen->out, &screen->style, label);
    if (pk_may_be_sparse(screen->view))
        pk_put_format(screen->out, "%s ran, of at least %s", pk_grouped(run).text,
                      pk_grouped(all).text);
    else
        pk_put_format(screen->out, "%s, of which %s ran (%.1f%%)", pk_grouped(all).text,
                      pk_grouped(run).text, pk_percent(run, all));
}

static void put_figures(const struct screen *screen, enum pk_record_class class)
{
    const struct pk_class_stats *whole = &screen->view->whole.classes[class],
                                *selected = &screen->view->selected.classes[class];
    struct pk_buffer *out = screen->out;
    put_run_share(screen, "Functions", whole->functions_run, whole->functions);
    if (pk_may_be_sparse(screen->view))
        pk_put_string(out, ": a sparse profile omits the rest");
    if (whole->pseudo_functions)
        pk_put_format(out, "; %s with pseudo counts", pk_grouped(whole->pseudo_functions).text);
    put_run_share(screen, "Counters", whole->counters_run, whole->counters);
    for (int kind = 0, listed = 0; kind < PK_VALUE_KINDS; kind++) {
        if (whole->sites[kind] && !listed)
            pk_put_label(out, &screen->style, "Value sites");
        if (whole->sites[kind])
            pk_put_counted(out, listed++ ? ", " : "", whole->sites[kind], KINDS[kind].noun);
    }
    if (whole->bitmap_bytes) {
        pk_put_label(out, &screen->style, "MC/DC");
        pk_put_counted(out, "", whole->bitmap_bytes, "bitmap byte");
    }
    pk_put_label(out, &screen->style, "Total");
    pk_put_string(out, pk_grouped(whole->total).text);
    pk_put_label(out, &screen->style, "Thresholds");
    pk_put_format(out, "a count is hot from %s, and cold up to %s",
                  pk_grouped(whole->hot_threshold).text, pk_grouped(whole->cold_threshold).text);
    if (screen->view->is_selection) {
        pk_put_label(out, &screen->style, "Selected");
        pk_put_counted(out, "", selected->functions, "function");
        pk_put_format(out, ", with %.2f%% of the total", pk_percent(selected->total, whole->total));
    }
    pk_put_char(out, '\n');
}

/* A value is counted apart from the counters, so it has no share of their total. */
static void begin_row(const struct screen *screen, uint64_t count, bool has_share)
{
    if (has_share)
        pk_put_share(screen->out, count, screen->table.whole);
    else
        pk_put_column(screen->out, "", PK_SHARE_WIDTH);
    pk_put_count(screen->out, count, screen->table.count_width);
    pk_put_string(screen->out, "    ");
}

static void put_counters(const struct screen *screen, const struct pk_instr_record *record)
{
    uint32_t flags = screen->view->profile->flags;
    struct pk_omission omitted = {
        .noun = "counter", .whole = screen->table.whole, .by_percent = true};
    for (size_t i = 0; i < record->counter_count; i++) {
        if (pk_report_omits(screen->view->report, record->counters[i], screen->table.whole)) {
            omitted.rows++;
            pk_add_to(&omitted.part, record->counters[i]);
            continue;
        }
        begin_row(screen, record->counters[i], true);
        pk_put_string(screen->out, "counter ");
        pk_put_decimal(screen->out, i);
        if (i == 0 && (flags & PK_ENTRY_FIRST || !(flags & PK_IR_LEVEL)))
            pk_put_string(screen->out, " (entry)");
        pk_put_char(screen->out, '\n');
    }
    pk_put_omission(screen->out, &screen->style, omitted);
}

static void put_values(struct screen *screen, const struct pk_instr_record *record,
                       enum pk_value_kind kind)
{
    struct pk_value_sites sites = pk_sites_of(record, kind);
    for (size_t site = 0; site < sites.count; site++) {
        for (size_t i = 0; i < sites.items[site].count; i++) {
            struct pk_value value = sites.items[site].values[i];
            begin_row(screen, value.count, false);
            pk_put_string(screen->out, KINDS[kind].row_label);
            pk_put_decimal(screen->out, site);
            pk_put_string(screen->out, kind == PK_CALL_TARGET_VALUES ? PK_TARGET_SEPARATOR : ": ");
            if (kind == PK_MEMOP_SIZE_VALUES) {
                pk_put_counted(screen->out, "", value.value, "byte");
                pk_put_char(screen->out, '\n');
                continue;
            }
            struct pk_text name = pk_directory_name(&screen->view->directory, value.value);
            put_fitted_name(screen, name.length ? name : pk_text_of(PK_EXTERNAL_SYMBOL));
        }
    }
}

static void put_details(struct screen *screen, const struct pk_instr_record *record)
{
    struct pk_buffer *out = screen->out;
    pk_put_column(out, "", PK_SHARE_WIDTH + 2 + screen->table.count_width);
    pk_put_string(out, "    ");
    pk_put_style(out, screen->style.dim);
    pk_put_string(out, "hash ");
    pk_put_decimal(out, record->hash);
    if (pk_is_pseudo(record))
        pk_put_format(out, ", pseudo count: %s",
                      record->counters[0] == PK_PSEUDO_HOT ? "hot" : "warm");
    for (size_t i = 0; i < pk_bitmap_size(record); i++)
        pk_put_format(out, "%s %02x", i ? "" : ", MC/DC bitmap", record->extras->bitmap[i]);
    pk_put_style(out, screen->style.reset);
    pk_put_char(out, '\n');
    if (!pk_is_pseudo(record))
        put_counters(screen, record);
    for (enum pk_value_kind kind = 0; record->extras && kind < PK_VALUE_KINDS; kind++)
        put_values(screen, record, kind);
}

static void put_piece(void *context, size_t piece, unsigned worker PK_UNUSED, struct pk_buffer *out)
{
    struct screen screen = *(const struct screen *)context;
    screen.out = out;
    struct pk_ranking rows = pk_fetch_piece(screen.view, screen.rows, piece);
    for (size_t i = 0; i < rows.count; i++) {
        const struct pk_instr_record *record = pk_ranked_record(screen.view, rows.items[i]);
        pk_hot_table_put_figures(&screen.table, out, ~rows.items[i].major);
        put_fitted_name(&screen, pk_instr_name(record));
        if (screen.view->report->detail)
            put_details(&screen, record);
    }
}

static void put_functions(struct screen *screen, enum pk_record_class class, uint64_t rows)
{
    const struct pk_instr_view *view = screen->view;
    struct pk_ranking ranking = view->rankings[class];
    struct pk_hot_table *table = &screen->table;
    *table = (struct pk_hot_table){view->output,
                                   &screen->style,
                                   view->selected.classes[class].functions,
                                   .largest = ranking.count ? ~ranking.items->major : 0,
                                   .sum = view->selected.classes[class].total,
                                   .whole = view->whole.classes[class].total,
                                   .limit = rows,
                                   .min_percent = view->report->min_percent,
                                   .omits_bars = view->report->detail};
    pk_hot_table_begin(table, "Total", "Function");
    while (table->shown < ranking.count &&
           pk_hot_table_admit(table, ~ranking.items[table->shown].major))
        continue;
    screen->rows = (struct pk_ranking){ranking.items, table->shown};
    pk_output_pieces(view->output, view->profile->threads, pk_piece_count(table->shown), put_piece,
                     screen);
    pk_hot_table_end(table, "function");
}

void pk_instr_print(const struct pk_instr_view *view)
{
    struct screen screen = {.view = view,
                            .out = &view->output->buffer,
                            .style = pk_style_for(view->output),
                            .notes = &(struct pk_notes){0}};
    bool has_cs = view->whole.classes[PK_CS_RECORDS].functions;
    bool has_plain = view->whole.classes[PK_PLAIN_RECORDS].functions || !has_cs;
    uint64_t rows =
        pk_report_rows(view->report, has_cs && has_plain ? PK_SCREEN_ROWS / 3 : PK_SCREEN_ROWS);
    put_file(&screen);
    put_lists(&screen);
    if (has_plain) {
        put_figures(&screen, PK_PLAIN_RECORDS);
        put_functions(&screen, PK_PLAIN_RECORDS, rows);
    }
    if (has_cs) {
        pk_put_format(screen.out, "%s\n%sContext-sensitive records%s", has_plain ? "" : "\n",
                      screen.style.bold, screen.style.reset);
        put_figures(&screen, PK_CS_RECORDS);
        put_functions(&screen, PK_CS_RECORDS, rows);
    }
    pk_put_notes(screen.out, &screen.style, screen.notes);
}

static void list_name(struct screen *screen, struct pk_text name)
{
    size_t start = screen->out->size;
    put_name(screen, name, SIZE_MAX);
    if (screen->view->report->format == PK_REPORT_TSV)
        pk_guard_cell(screen->out, start);
    pk_put_char(screen->out, '\n');
    pk_output_drain(screen->view->output);
}

void pk_instr_print_names(const struct pk_instr_view *view)
{
    const struct pk_instr_profile *profile = view->profile;
    struct screen screen = {
        .view = view, .out = &view->output->buffer, .notes = &(struct pk_notes){0}};
    for (size_t i = 0; i < profile->records.count; i = pk_end_of_name(profile, i))
        list_name(&screen, pk_instr_name(&profile->records.items[i]));
    for (size_t i = 0;
         view->report->name_list == PK_LIST_ALL_NAMES && i < profile->spare_names.count; i++)
        if (pk_instr_find_name(profile, profile->spare_names.items[i].text) == PK_NONE)
            list_name(&screen, profile->spare_names.items[i].text);
}
