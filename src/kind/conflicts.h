/* Records of one function that are of different code cannot be added up, so one of them wins. */
#ifndef PK_KIND_CONFLICTS_H
#define PK_KIND_CONFLICTS_H

#include "base/compiler.h"

enum pk_checksum_policy {
    PK_UNCHOSEN_CHECKSUM, /* the heaviest wins, but as a loss that nobody asked for */
    PK_HEAVIEST_CHECKSUM,
    PK_FIRST_CHECKSUM,
    PK_LAST_CHECKSUM,
};

static inline bool pk_goes_by_order(enum pk_checksum_policy policy)
{
    return policy == PK_FIRST_CHECKSUM || policy == PK_LAST_CHECKSUM;
}

/* Ranks an input by its POSITION, the strongest lowest. */
static inline uint32_t pk_precedence_of(uint32_t position, enum pk_checksum_policy policy)
{
    return policy == PK_LAST_CHECKSUM ? ~position : position;
}

/* The reverse, under any policy: positions are below 2^31. */
static inline uint32_t pk_position_of(uint32_t precedence)
{
    return PK_MIN(precedence, ~precedence);
}

/* What speaks for one version of a function, in the order of importance. */
struct pk_rival {
    bool is_preferred;
    uint32_t precedence; /* the lowest of the inputs that have it; counts only if order does */
    uint64_t weight;
    uint64_t identity; /* its checksum or its size; the lower breaks a tie */
};

static inline bool pk_rival_beats(struct pk_rival a, struct pk_rival b,
                                  enum pk_checksum_policy policy)
{
    if (a.is_preferred != b.is_preferred)
        return a.is_preferred;
    if (pk_goes_by_order(policy) && a.precedence != b.precedence)
        return a.precedence < b.precedence;
    return a.weight != b.weight ? a.weight > b.weight : a.identity < b.identity;
}

#endif
