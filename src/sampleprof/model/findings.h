/*
 * What packed bodies use: which names, and what else that some format cannot hold. Whoever writes a
 * pack or checks it notes this on the way, so that no other pass is needed for it.
 */
#ifndef PK_SAMPLEPROF_MODEL_FINDINGS_H
#define PK_SAMPLEPROF_MODEL_FINDINGS_H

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

/* Only the counts from this up are added. The bytes of the others bound their sum well enough. */
enum { PK_LONG_COUNT = 1 << 28 };

/* The bits of an offset or a discriminator past the sixteenth. */
#define PK_WIDE_LOC_BITS UINT64_C(0xffff0000ffff0000)

/* One thread's findings so far. */
struct pk_findings {
    atomic_uchar *roles;         /* a row of the pack's, or NULL */
    bool owns_row;               /* no other thread writes to it */
    unsigned features;           /* but for those that the locations tell */
    pk_loc line_bits, site_bits; /* the locations, ORed; narrow ones may be left out */
    uint64_t long_counts;        /* their sum */
};

PK_INLINE void pk_see_count(struct pk_findings *found, uint64_t count)
{
    if (PK_UNLIKELY(count >= PK_LONG_COUNT))
        pk_add_to(&found->long_counts, count);
}

/* A row of one's own takes no test. In a shared one, reading first keeps the cache line shared. */
PK_INLINE void pk_see_name(const struct pk_findings *found, uint32_t index, unsigned char role)
{
    if (!found->roles)
        return;
    unsigned char known = atomic_load_explicit(&found->roles[index], memory_order_relaxed);
    if (found->owns_row)
        atomic_store_explicit(&found->roles[index], known | role, memory_order_relaxed);
    else if (role & ~known)
        atomic_fetch_or_explicit(&found->roles[index], role, memory_order_relaxed);
}

static inline void pk_see_metadata(struct pk_findings *found, struct pk_metadata metadata)
{
    found->features |=
        PK_HAS_INLINEE_METADATA | pk_features_of_metadata(metadata.checksum, metadata.attributes);
}

enum { PK_MAX_ROLE_ROWS = 8 };

/* Forgets what was found in PACK, whose table has NAME_COUNT names. */
static inline void pk_pack_start_findings(struct pk_pack *pack, size_t name_count, unsigned threads)
{
    free(pack->roles);
    pack->rows = PK_MIN(threads, (unsigned)PK_MAX_ROLE_ROWS);
    pack->row_length = name_count;
    pack->roles = pk_alloc_zeroed(pack->rows * name_count, sizeof *pack->roles);
    pack->features = 0;
    pack->long_counts = 0;
}

static inline struct pk_findings pk_findings_for(const struct pk_pack *pack, unsigned worker)
{
    return (struct pk_findings){.roles = pack->roles + worker % pack->rows * pack->row_length,
                                .owns_row = pack->rows < PK_MAX_ROLE_ROWS};
}

/* Threads may add to one pack at once. */
static inline void pk_pack_add_findings(struct pk_pack *pack, const struct pk_findings *found)
{
    bool has_wide_discriminators =
        pk_loc_discriminator(found->line_bits | found->site_bits) > UINT16_MAX;
    unsigned features =
        found->features | (has_wide_discriminators ? PK_HAS_WIDE_DISCRIMINATORS : 0U) |
        (pk_loc_offset(found->line_bits) > PK_MAX_LINE_OFFSET ? PK_HAS_WIDE_LINES : 0U) |
        (pk_loc_offset(found->site_bits) > PK_MAX_LINE_OFFSET ? PK_HAS_WIDE_SITES : 0U);
    if (features & ~pack->features)
        pack->features |= features;
    if (found->long_counts)
        pack->long_counts += found->long_counts / PK_LONG_COUNT + 1;
}

#endif
