/* What is in a recording, for people or as a document. */
#ifndef PK_PERF_SHOW_H
#define PK_PERF_SHOW_H

#include "perf/recording.h"
#include "report/document.h"

/* Lists at most LIMIT binaries, those with the most samples. */
void pk_report_recording(struct pk_output *output, enum pk_report_format format, const char *path,
                         const struct pk_recording_stats *stats, uint64_t limit);

#endif
