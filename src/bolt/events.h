/*
 * The events that a profile sampled, as a list of words. perf2bolt lists those that have samples,
 * in any order, and ends a name with a colon if it has read the name from perf. A processor with
 * several kinds of core has each event once for each kind, as in "cpu_atom/cycles/
 * cpu_core/cycles/".
 */
#ifndef PK_BOLT_EVENTS_H
#define PK_BOLT_EVENTS_H

#include "base/buffer.h"

/* Whether every event of PART is in LIST, on some kind of core. */
bool pk_events_include(struct pk_text list, struct pk_text part);

/* What all the events of LIST are, whatever their cores. Empty if they are of several. */
struct pk_text pk_only_event(struct pk_text list);

/* Adds MORE to *LIST, which is NULL or to be freed. The result is the same in any order. */
void pk_join_events(char **list, struct pk_text more);

#endif
