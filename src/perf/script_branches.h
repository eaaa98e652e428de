/*
 * The branch stack that ends a line of perf script, newest branch first. A branch is
 *
 *     0xFROM[(file)]/0xTO[(file)]/M|P|-/X|-/A|-/cycles/[type[/speculation]]
 */
#ifndef PK_PERF_SCRIPT_BRANCHES_H
#define PK_PERF_SCRIPT_BRANCHES_H

#include "base/lines.h"
#include "perf/branch_template.h"

/* The taken branches of many lines, at their run-time addresses. */
struct pk_script_branches {
    pk_branches list;
    PK_VECTOR(struct pk_text) paths; /* two for each branch, up to the last one that has any */
    struct pk_branch_templates templates;
};

/* One line's part of those. */
struct pk_script_stack {
    size_t first, count;
    bool has_newest;                        /* the line has a whole branch, taken or not */
    struct pk_script_address newest_target; /* of that one */
    bool is_cut_short;                      /* the file ends inside a branch */
    struct pk_text damage;                  /* the word that is no branch; else empty */
};

/* Adds the branches of LINE from AT on. */
struct pk_script_stack pk_script_scan_stack(struct pk_script_branches *branches, const char *at,
                                            const struct pk_text_line *line);

/* The file that perf printed for the source or the target of a branch; empty if none. */
static inline struct pk_text pk_script_branch_path(const struct pk_script_branches *branches,
                                                   size_t branch, bool is_target)
{
    size_t index = 2 * branch + is_target;
    return index < branches->paths.count ? branches->paths.items[index] : pk_text_of("");
}

#endif
