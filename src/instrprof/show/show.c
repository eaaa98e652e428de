#include "instrprof/show/show.h"

#include "instrprof/show/view.h"

void pk_instr_show(const struct pk_shown_instr_profile *shown, const struct pk_showing *showing)
{
    const struct pk_instr_profile *profile = shown->profile;
    struct pk_instr_view view = {.profile = profile,
                                 .info = shown->info,
                                 .report = showing->report,
                                 .output = showing->output,
                                 .path = pk_input_name(showing->path),
                                 .is_selection = shown->whole,
                                 .selected = pk_instr_stats_of(profile),
                                 .directory = pk_name_directory_of(profile)};
    view.whole = shown->whole ? *shown->whole : view.selected;
    for (size_t i = 0; i < profile->records.count; i++) {
        const struct pk_instr_record *record = &profile->records.items[i];
        enum pk_record_class class = pk_class_of(profile->flags, record);
        *pk_vector_add(&view.rankings[class]) =
            (struct pk_sort_key){~pk_counter_sum(record), .index = (uint32_t)i};
    }
    for (int class = 0; class < PK_RECORD_CLASSES; class ++)
        pk_sort_keys(view.rankings[class].items, view.rankings[class].count);

    if (view.report->name_list)
        pk_instr_print_names(&view);
    else if (view.report->format == PK_REPORT_TEXT)
        pk_instr_print(&view);
    else
        pk_instr_document(&view);
    for (int class = 0; class < PK_RECORD_CLASSES; class ++)
        pk_vector_fini(&view.rankings[class]);
    pk_name_directory_fini(&view.directory);
}
