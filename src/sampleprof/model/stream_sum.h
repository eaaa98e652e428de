/*
 * The shortcut of pk_encode_function. Files list the items of a body in order, so the lists of
 * several packed bodies can be merged as they are read, without a tree.
 */
#ifndef PK_SAMPLEPROF_MODEL_STREAM_SUM_H
#define PK_SAMPLEPROF_MODEL_STREAM_SUM_H

#include "sampleprof/model/encode.h"

/*
 * Writes nothing and returns false if the sum needs a tree: items are out of order, a tail is not
 * empty, a count overflows, a weight is a fraction, inlining is too deep, or there are hundreds of
 * bodies.
 */
bool pk_stream_sum(struct pk_body_encoder *encoder, struct pk_buffer *out,
                   const struct pk_function *function);

#endif
