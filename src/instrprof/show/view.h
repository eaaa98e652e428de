/* What the forms of a report share. */
#ifndef PK_INSTRPROF_SHOW_VIEW_H
#define PK_INSTRPROF_SHOW_VIEW_H

#include "base/sort.h"
#include "instrprof/formats/file.h"
#include "instrprof/model/directory.h"
#include "instrprof/show/stats.h"
#include "kind/options.h"

struct pk_instr_view {
    const struct pk_instr_profile *profile;
    const struct pk_instr_file_info *info;
    const struct pk_report_options *report;
    struct pk_output *output;
    const char *path;
    bool is_selection;
    struct pk_instr_stats whole, selected;
    struct pk_name_directory directory;
    /* The records of each class, the largest total first. A key's major is its inverted total. */
    PK_VECTOR(struct pk_sort_key) rankings[PK_RECORD_CLASSES];
};

static inline const char *pk_instr_format_name(enum pk_instr_format format)
{
    return format == PK_INSTR_RAW ? "raw" : format == PK_INSTR_INDEXED ? "indexed" : "text";
}

/* No file says that it is sparse, so one in which every function ran may have lost the others. */
static inline bool pk_may_be_sparse(const struct pk_instr_view *view)
{
    return view->info->format != PK_INSTR_RAW && !view->whole.has_idle_name;
}

void pk_instr_print(const struct pk_instr_view *view);
void pk_instr_print_names(const struct pk_instr_view *view);
/* Holds all of the profile, unless --topn or --min-percent cut the list of functions. */
void pk_instr_document(const struct pk_instr_view *view);

#endif
