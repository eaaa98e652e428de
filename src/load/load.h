/*
 * The one loader: many inputs of one kind to their weighted sum, in memory that follows the size of
 * the sum and not the number of inputs.
 *
 * Inputs are taken in waves of a few megabytes. The inputs of a wave are read side by side, each
 * into a part of its own, and the parts are then added to the sum in the order of the inputs. So a
 * bad input can be skipped whole, and messages do not depend on the threads. With two threads, and
 * a, b, d and e of 1 MB, the inputs "a b huge d e" make three waves: (a b), (huge), (d e). The
 * reader of "huge" then has both threads to itself.
 *
 * If a kind can add while it reads, its small inputs form one long wave, a stream. Each thread then
 * adds the part that it has read as soon as that part's turn has come.
 */
#ifndef PK_LOAD_LOAD_H
#define PK_LOAD_LOAD_H

#include "load/identify.h"

/* Sets *SUM to a profile of IDENTITY's kind, not yet edited. It needs destroying in any case. */
PK_MUST_USE struct pk_error *pk_load(pk_sources *sources, const struct pk_identity *identity,
                                     const struct pk_options *options, void **sum);

#endif
