#include "instrprof/show/show.h"

#include "base/parallel.h"
#include "base/text_sort.h"
#include "instrprof/show/view.h"

enum { BATCH = 4096, AHEAD = 16 };

/* By record. The names are listed apart, since sorting would else miss the cache in each record. */
struct rows {
    const struct pk_instr_record *records;
    struct pk_sort_key *keys;
    struct pk_text *names;
};

static void list_rows(void *context, size_t first, size_t end, unsigned worker PK_UNUSED)
{
    const struct rows *rows = context;
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end)
            __builtin_prefetch(rows->records[i + AHEAD].counters);
        rows->keys[i] =
            (struct pk_sort_key){~pk_counter_sum(&rows->records[i]), .index = (uint32_t)i};
        rows->names[i] = pk_instr_name(&rows->records[i]);
    }
}

static struct pk_text name_at(const void *names, size_t index)
{
    return ((const struct pk_text *)names)[index];
}

static void rank(struct pk_instr_view *view, enum pk_record_class class)
{
    const struct pk_instr_profile *profile = view->profile;
    size_t all = view->selected.classes[class].functions, count = all ? profile->records.count : 0,
           shown = PK_MIN(all, pk_report_rows(view->report, PK_SCREEN_ROWS));
    struct rows rows = {profile->records.items, pk_alloc(count, sizeof *rows.keys),
                        pk_alloc(count, sizeof *rows.names)};
    pk_parallel_ranges(profile->threads, count, BATCH, list_rows, &rows);
    for (size_t i = 0, kept = 0; all < count && kept < all; i++)
        if (pk_class_of(profile->flags, &rows.records[i]) == class)
            rows.keys[kept++] = rows.keys[i];
    pk_sort_keys_and_texts(rows.keys, all, shown, name_at, rows.names, profile->threads);
    free(rows.names);
    view->rankings[class] = (struct pk_ranking){rows.keys, shown};
}

static void show_records(struct pk_instr_view *view, const struct pk_instr_stats *whole)
{
    view->selected = pk_instr_stats_of(view->profile);
    view->whole = whole ? *whole : view->selected;
    if (view->report->detail || view->report->format != PK_REPORT_TEXT)
        view->directory = pk_name_directory_of(view->profile);
    for (enum pk_record_class class = 0; class < PK_RECORD_CLASSES; class ++)
        rank(view, class);
    (view->report->format == PK_REPORT_TEXT ? pk_instr_print : pk_instr_document)(view);
    for (int class = 0; class < PK_RECORD_CLASSES; class ++)
        free(view->rankings[class].items);
    pk_name_directory_fini(&view->directory);
}

void pk_instr_show(const struct pk_shown_instr_profile *shown, const struct pk_showing *showing)
{
    struct pk_instr_view view = {.profile = shown->profile,
                                 .info = shown->info,
                                 .report = showing->report,
                                 .output = showing->output,
                                 .path = pk_input_name(showing->path),
                                 .is_selection = shown->whole};
    if (!view.report->name_list) {
        show_records(&view, shown->whole);
        return;
    }
    pk_instr_sort(shown->profile);
    pk_instr_print_names(&view);
}
