/*
 * A survey is one walk over packed bodies. It finds which names they use, and what else they have
 * that some format cannot hold. For the bytes of a file, it is also the check for damage.
 */
#ifndef PK_SAMPLEPROF_MODEL_SURVEY_H
#define PK_SAMPLEPROF_MODEL_SURVEY_H

#include "base/cursor.h"
#include "sampleprof/model/body.h"
#include "sampleprof/model/packed.h"

/* Where a name is used. */
enum pk_role {
    PK_AS_FUNCTION = 1 << 0, /* the last frame, in a context profile */
    PK_AS_CALLER = 1 << 1,
    PK_AS_INLINEE = 1 << 2,
    PK_AS_TARGET = 1 << 3,
    PK_AS_VTABLE = 1 << 4,
};

/* What some formats cannot hold. */
enum pk_profile_feature {
    PK_HAS_VTABLES = 1 << 0,
    PK_HAS_ATTRIBUTES = 1 << 1,
    PK_HAS_INLINEE_METADATA = 1 << 2,
    PK_HAS_HASHES = 1 << 3,
    PK_HAS_WIDE_SITES = 1 << 4,          /* an inlinee's offset is past 16 bits */
    PK_HAS_WIDE_DISCRIMINATORS = 1 << 5, /* past 16 bits */
    /* No format holds these two, but nesting and flattening can bring them about. */
    PK_HAS_EXCESS_DEPTH = 1 << 6,
    PK_HAS_WIDE_LINES = 1 << 7,
    /* From these, a reader of text infers a flag. */
    PK_HAS_CHECKSUMS = 1 << 8,
    PK_HAS_INLINING_MARKS = 1 << 9,
};

static inline unsigned pk_features_of_metadata(uint64_t checksum, uint32_t attributes)
{
    return (checksum ? PK_HAS_CHECKSUMS : 0U) | (attributes ? PK_HAS_ATTRIBUTES : 0U) |
           (attributes & PK_SHOULD_INLINE ? PK_HAS_INLINING_MARKS : 0U);
}

/* A survey adds up only the counts from this up, and so need not decode the others. */
enum { PK_LONG_COUNT = 1 << 28 };

/* Forgets what was found in PACK, whose table has NAME_COUNT names. */
void pk_survey_begin(struct pk_pack *pack, size_t name_count);

/* Threads may survey bodies of one pack at once. */
void pk_survey(const struct pk_packed *packed);
/* The same for the body at IN, which a file claims to have. Moves past it and returns its total. */
uint64_t pk_survey_untrusted(struct pk_pack *pack, size_t name_count, struct pk_cursor *in);

#endif
