/* Writes a tree, or the sum of a function's packed bodies, as one packed body. */
#ifndef PK_SAMPLEPROF_MODEL_ENCODE_H
#define PK_SAMPLEPROF_MODEL_ENCODE_H

#include "sampleprof/model/packed_write.h"
#include "sampleprof/model/unpack.h"

/* What one thread needs. It starts zeroed, but for the first field. */
struct pk_body_encoder {
    struct pk_packing packing;

    /* What pk_encode_function has seen in its last function. */
    PK_VECTOR(uint64_t) line_counts; /* at every depth, but not in duplicates */
    bool has_inlinees;
    const struct pk_body *tree; /* NULL if it needed none */

    bool has_written_rivals;

    PK_VECTOR(struct pk_addend) addends;
    pk_target_vector targets, hottest;
    struct pk_unpacker unpacker;
};

void pk_body_encoder_fini(struct pk_body_encoder *encoder);

/* Both write items in order, each key once, and call targets the hottest first. */
void pk_encode_body(struct pk_body_encoder *encoder, struct pk_buffer *out,
                    const struct pk_body *body);
void pk_encode_function(struct pk_body_encoder *encoder, struct pk_buffer *out,
                        const struct pk_function *function);

/*
 * The shortcut that pk_encode_function tries first. Writes nothing and returns false if items are
 * out of order, a tail is not empty, a count overflows, a weight is a fraction, inlining is too
 * deep, or there are hundreds of bodies.
 */
bool pk_stream_sum(struct pk_body_encoder *encoder, struct pk_buffer *out,
                   const struct pk_function *function);

#endif
