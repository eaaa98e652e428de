#include "instrprof/show/show.h"

#include "base/text_sort.h"
#include "instrprof/show/view.h"

static struct pk_text name_at(const void *records, size_t index)
{
    return pk_instr_name((const struct pk_instr_record *)records + index);
}

static void rank(struct pk_instr_view *view, const uint64_t *totals, enum pk_record_class class)
{
    const struct pk_instr_profile *profile = view->profile;
    size_t all = view->selected.classes[class].functions,
           rows = PK_MIN(all, pk_report_rows(view->report, PK_SCREEN_ROWS));
    struct pk_sort_key *keys = pk_alloc(all, sizeof *keys);
    for (uint32_t i = 0, count = 0; count < all; i++)
        if (all == profile->records.count ||
            pk_class_of(profile->flags, &profile->records.items[i]) == class)
            keys[count++] = (struct pk_sort_key){~totals[i], .index = i};
    pk_sort_keys_and_texts(keys, all, rows, name_at, profile->records.items, profile->threads);
    view->rankings[class] = (struct pk_ranking){keys, rows};
}

static void show_records(struct pk_instr_view *view, const struct pk_instr_stats *whole)
{
    view->selected = pk_instr_stats_of(view->profile);
    view->whole = whole ? *whole : view->selected;
    if (view->report->detail || view->report->format != PK_REPORT_TEXT)
        view->directory = pk_name_directory_of(view->profile);
    uint64_t *totals = pk_instr_totals(view->profile);
    for (enum pk_record_class class = 0; class < PK_RECORD_CLASSES; class ++)
        rank(view, totals, class);
    free(totals);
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
