/* profkit show: a settled profile, for people or for scripts. */
#ifndef PK_SAMPLEPROF_SHOW_SHOW_H
#define PK_SAMPLEPROF_SHOW_SHOW_H

#include "report/document.h"
#include "sampleprof/show/stats.h"

struct pk_show_options {
    size_t count; /* of functions to list; at most all */
    bool detail, demangle;
};

void pk_show_text(struct pk_output *output, const struct pk_profile *profile,
                  const struct pk_profile_stats *stats, const struct pk_show_options *options);
void pk_show_document(struct pk_document *document, const struct pk_profile *profile,
                      const struct pk_profile_stats *stats, const struct pk_show_options *options);

#endif
