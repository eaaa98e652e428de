/*
 * Reads the sampled loads in the text of "perf report -D". Only the lines of mappings and of
 * samples with a data address matter:
 *
 *     TIME OFFSET [SIZE]: PERF_RECORD_SAMPLE(IP, 0x4002): PID/TID: 0xIP period: N addr: 0xDATA
 */
#ifndef PK_PERF_DATA_ACCESSES_H
#define PK_PERF_DATA_ACCESSES_H

#include "address/counts.h"
#include "perf/dispatch.h"

/*
 * Counts in ACCESSES each pair of an instruction of the only binary and the address that it read,
 * both as link-time addresses. DISPATCHER chooses the binary and the processes.
 */
PK_MUST_USE struct pk_error *pk_read_data_accesses(struct pk_dispatcher *dispatcher,
                                                   struct pk_input *input,
                                                   struct pk_counts *accesses);

#endif
