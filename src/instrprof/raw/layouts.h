/*
 * The layouts that are open, each with the sum of its runs. Closing a layout adds that sum to the
 * profile. The oldest are closed when the open ones take too much memory, and far sooner if their
 * program has run only once. When a layout is closed does not change the result.
 */
#ifndef PK_INSTRPROF_RAW_LAYOUTS_H
#define PK_INSTRPROF_RAW_LAYOUTS_H

#include "instrprof/raw/run.h"

struct pk_known_layout {
    struct pk_layout_key key;
    struct pk_raw_layout *layout; /* NULL once it is closed */
};

struct pk_layouts {
    struct pk_name_cache names;
    pthread_mutex_t lock; /* over the rest */
    PK_TABLE(struct pk_known_layout) known;
    PK_VECTOR(struct pk_raw_layout *) open; /* the oldest first */
};

void pk_layouts_init(struct pk_layouts *layouts);
/* Names in the sum may point into LAYOUTS, so this comes last. */
void pk_layouts_fini(struct pk_layouts *layouts);

/* Finds or makes the layout of SECTIONS. It stays open until it is released. Any thread may call
 * this. */
PK_MUST_USE struct pk_error *pk_layouts_acquire(struct pk_layouts *layouts,
                                                const struct pk_raw_sections *sections,
                                                unsigned threads, struct pk_raw_layout **layout);

void pk_layout_release(struct pk_raw_layout *layout);

/* One thread at a time adds to SUM. With APPENDS, the records of RUN go straight to the end of SUM,
 * each on its own. */
void pk_layouts_add_run(struct pk_layouts *layouts, struct pk_instr_profile *sum,
                        const struct pk_run *run, const struct pk_instr_input *input, bool appends);
/* After the last reader. */
void pk_layouts_close_all(struct pk_layouts *layouts, struct pk_instr_profile *sum);

#endif
