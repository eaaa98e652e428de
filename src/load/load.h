/*
 * The one loader: many inputs of one kind to their weighted sum, in memory that follows the size of
 * the sum and not the number of inputs.
 *
 * A few inputs at a time are read side by side, each into a part of its own, while the parts before
 * them are added to the sum in the order of the inputs. So a bad input can be skipped whole, and
 * messages do not depend on the threads. A large input is read alone, which divides the inputs into
 * waves: "a b huge d e" make (a b), (huge) and (d e). A reader may use any thread that is idle.
 *
 * Two things are guessed, so that one pass over the inputs is enough: which sort wins (sorts.h),
 * and that the unit of the sum leaves room for its counts (weights.h). After a wrong guess the
 * loader starts again, so it keeps pipes in memory where it must.
 */
#ifndef PK_LOAD_LOAD_H
#define PK_LOAD_LOAD_H

#include "load/identify.h"

/*
 * Sets *SUM to a profile of IDENTITY's kind, not yet edited, and notes what became of each input.
 * Unless it is NULL, the sum needs destroying even after a failure.
 */
PK_MUST_USE struct pk_error *pk_load(pk_sources *sources, const struct pk_identity *identity,
                                     const struct pk_options *options, void **sum);
/*
 * Reads the inputs, but adds nothing up. Sets the WEIGHTS that pk_load would give them, and which
 * of them it would have SKIPPED.
 */
PK_MUST_USE struct pk_error *pk_weigh(pk_sources *sources, const struct pk_identity *identity,
                                      const struct pk_options *options, struct pk_ratio *weights,
                                      bool *skipped);

#endif
