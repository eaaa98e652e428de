/* What the forms of a report share. */
#ifndef PK_INSTRPROF_SHOW_VIEW_H
#define PK_INSTRPROF_SHOW_VIEW_H

#include "base/sort.h"
#include "instrprof/formats/file.h"
#include "instrprof/model/directory.h"
#include "instrprof/show/stats.h"
#include "kind/options.h"

/* The records of a class that --topn leaves, the largest total first. A major is that, inverted. */
struct pk_ranking {
    struct pk_sort_key *items;
    size_t count;
};

struct pk_instr_view {
    const struct pk_instr_profile *profile;
    const struct pk_instr_file_info *info;
    const struct pk_report_options *report;
    struct pk_output *output;
    const char *path;
    bool is_selection;
    struct pk_instr_stats whole, selected;
    struct pk_name_directory directory;
    struct pk_ranking rankings[PK_RECORD_CLASSES];
};

/* The threads take so many records of a report at a time. */
enum { PK_PIECE_RECORDS = 512 };

static inline size_t pk_piece_count(size_t records)
{
    return (records + PK_PIECE_RECORDS - 1) / PK_PIECE_RECORDS;
}

/* The rows of a PIECE. Their records, and the names that those mention, are then in the cache. */
struct pk_ranking pk_fetch_piece(const struct pk_instr_view *view, struct pk_ranking rows,
                                 size_t piece);

static inline const struct pk_instr_record *pk_ranked_record(const struct pk_instr_view *view,
                                                             struct pk_sort_key row)
{
    return &view->profile->records.items[row.index];
}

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
/* The profile is sorted. */
void pk_instr_print_names(const struct pk_instr_view *view);
/* Holds all of the profile, unless --topn or --min-percent cut the list of functions. */
void pk_instr_document(const struct pk_instr_view *view);

#endif
