/*
 * Ranges and branches that are summed already, in the text that AutoFDO reads and that
 * "simpleperf inject" makes of Android's traces. Each binary has three lists, each after its
 * length:
 *
 *     2
 *     1910-191b:31        a range, up to and including the instruction at 191b, ran 31 times
 *     1940-194d:341
 *     1
 *     1944:4              an address was sampled 4 times
 *     1
 *     194d->1940:353      a branch was taken 353 times
 *     // build_id: 0x0c9a20bf
 *     // /system/bin/app
 *
 * simpleperf ends a binary with those two comments, and counts addresses from the binary's first
 * segment. Without the comments they are offsets in the file. 0 is outside the binary.
 */
#ifndef PK_PERF_RANGE_TEXT_H
#define PK_PERF_RANGE_TEXT_H

#include "perf/dispatch.h"

bool pk_is_range_text(struct pk_text head);
PK_MUST_USE struct pk_error *pk_read_range_text(struct pk_dispatcher *dispatcher,
                                                struct pk_input *input);

#endif
