/* Turns a function's packed bodies into one tree. */
#ifndef PK_SAMPLEPROF_MODEL_UNPACK_H
#define PK_SAMPLEPROF_MODEL_UNPACK_H

#include "sampleprof/model/profile.h"

/* One thread's scratch memory for trees. It starts zeroed. */
struct pk_unpacker {
    struct pk_body body;
    PK_VECTOR(struct pk_body) addends;
    pk_target_vector targets;
    struct pk_store store; /* holds the trees */
};

void pk_unpacker_fini(struct pk_unpacker *unpacker);

/* The sealed body of FUNCTION, with its name, total and metadata. Frees the earlier trees. */
struct pk_body *pk_unpack(struct pk_unpacker *unpacker, const struct pk_function *function);
/* The same, for a caller that will spell every inlinee. */
struct pk_body *pk_unpack_to_spell(struct pk_unpacker *unpacker, const struct pk_function *function,
                                   const struct pk_speller *speller);
/* As pk_unpack, but the earlier trees stay. */
struct pk_body pk_unpack_another(struct pk_unpacker *unpacker, const struct pk_function *function);

#endif
