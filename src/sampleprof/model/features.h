/* What a profile makes use of, as far as that matters to the formats that could store it. */
#ifndef PK_SAMPLEPROF_MODEL_FEATURES_H
#define PK_SAMPLEPROF_MODEL_FEATURES_H

#include <stdatomic.h>

#include "names/location.h"

/* Where a name is used. */
enum pk_role {
    PK_AS_FUNCTION = 1 << 0, /* the last frame, in a context profile */
    PK_AS_CALLER = 1 << 1,
    PK_AS_INLINEE = 1 << 2,
    PK_AS_TARGET = 1 << 3,
    PK_AS_VTABLE = 1 << 4,
};

/* Threads may mark one name at once. */
PK_INLINE void pk_mark_role(atomic_uchar *roles, unsigned char role)
{
    if (role & ~atomic_load_explicit(roles, memory_order_relaxed))
        atomic_fetch_or_explicit(roles, role, memory_order_relaxed);
}

/* What some formats cannot hold. */
enum pk_profile_feature {
    PK_HAS_VTABLES = 1 << 0,
    PK_HAS_ATTRIBUTES = 1 << 1,
    PK_HAS_INLINEE_METADATA = 1 << 2,
    PK_HAS_HASHES = 1 << 3,
    PK_HAS_WIDE_SITES = 1 << 4,          /* an inlinee's offset is past 16 bits */
    PK_HAS_WIDE_DISCRIMINATORS = 1 << 5, /* past 16 bits */
    /* These no format holds; converting the layout can bring them about. */
    PK_HAS_EXCESS_DEPTH = 1 << 6,
    PK_HAS_WIDE_LINES = 1 << 7,
    /* From these, a reader of text infers a flag. */
    PK_HAS_CHECKSUMS = 1 << 8,
    PK_HAS_INLINING_MARKS = 1 << 9,
};

/* What a walk over bodies has seen. Starts zeroed. */
struct pk_findings {
    unsigned features;           /* but for those that the locations tell */
    pk_loc line_bits, site_bits; /* all locations, ORed */
};

static inline unsigned pk_features_found(const struct pk_findings *found)
{
    bool has_wide_discriminators =
        pk_loc_discriminator(found->line_bits | found->site_bits) > UINT16_MAX;
    return found->features | (has_wide_discriminators ? PK_HAS_WIDE_DISCRIMINATORS : 0U) |
           (pk_loc_offset(found->line_bits) > PK_MAX_LINE_OFFSET ? PK_HAS_WIDE_LINES : 0U) |
           (pk_loc_offset(found->site_bits) > PK_MAX_LINE_OFFSET ? PK_HAS_WIDE_SITES : 0U);
}

/* Threads may add to one set of FEATURES at once. */
static inline void pk_mark_features(atomic_uint *features, const struct pk_findings *found)
{
    unsigned more = pk_features_found(found);
    if (more & ~*features)
        *features |= more;
}

#endif
