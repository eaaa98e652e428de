/* The views. Each writes text for people, or else adds keys to the view's document. */
#ifndef PK_SAMPLEPROF_SHOW_VIEWS_H
#define PK_SAMPLEPROF_SHOW_VIEWS_H

#include "sampleprof/query/calls.h"
#include "sampleprof/show/view.h"

/* The parts of the default view. A document starts with the overview in every view. */
void pk_show_overview(struct pk_view *view);
void pk_show_hottest_records(struct pk_view *view);
void pk_show_trees(struct pk_view *view);
void pk_document_records(struct pk_view *view);

void pk_show_calls(struct pk_view *view, const pk_call_nodes *nodes);
void pk_show_lines(struct pk_view *view);
void pk_show_functions(struct pk_view *view);
void pk_show_source(struct pk_view *view);
void pk_show_name_list(struct pk_view *view);

#endif
