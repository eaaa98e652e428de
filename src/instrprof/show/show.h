/* profkit's own reports of an instrumentation profile. */
#ifndef PK_INSTRPROF_SHOW_SHOW_H
#define PK_INSTRPROF_SHOW_SHOW_H

#include "instrprof/formats/file.h"
#include "instrprof/show/stats.h"
#include "kind/kind.h"

struct pk_shown_instr_profile {
    struct pk_instr_profile *profile; /* settled */
    const struct pk_instr_file_info *info;
    const struct pk_instr_stats *whole; /* from before the patterns; NULL without any */
};

void pk_instr_show(const struct pk_shown_instr_profile *shown, const struct pk_showing *showing);

#endif
