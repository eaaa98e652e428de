/* Reads the text that perf script prints, of perf 4 to 6. */
#ifndef PK_PERF_SCRIPT_H
#define PK_PERF_SCRIPT_H

#include "perf/dispatch.h"

/* Only a guess: whatever is not perf.data is read as such text. */
bool pk_is_perf_script(struct pk_text head);
PK_MUST_USE struct pk_error *pk_read_perf_script(struct pk_dispatcher *dispatcher,
                                                 struct pk_input *input);

#endif
