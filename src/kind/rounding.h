/* What multiplying by a fraction does to the smallest counts. */
#ifndef PK_KIND_ROUNDING_H
#define PK_KIND_ROUNDING_H

#include "base/ratio.h"
#include "loss/ledger.h"

struct pk_rounding {
    uint64_t least_kept; /* a smaller count becomes 0 */
    uint64_t zeroed;     /* how many counts become 0 that were not 0 before */
    bool keeps_any;
    pk_u128 lost, all; /* the sums of the zeroed counts and of all, among those that are weighed */
};

/* The numerator is not 0. */
static inline struct pk_rounding pk_rounding_for(struct pk_ratio ratio)
{
    uint64_t half = ratio.denominator - ratio.denominator / 2;
    return (struct pk_rounding){.least_kept =
                                    half / ratio.numerator + (half % ratio.numerator != 0)};
}

/* Takes a count before it is rounded. */
static inline void pk_rounding_see(struct pk_rounding *rounding, uint64_t count)
{
    rounding->keeps_any |= count >= rounding->least_kept;
    rounding->zeroed += count && count < rounding->least_kept;
}

/* The same for a count that is part of the profile's measure, unlike a call target's. */
static inline void pk_rounding_weigh(struct pk_rounding *rounding, uint64_t count)
{
    pk_rounding_see(rounding, count);
    rounding->all += count;
    rounding->lost += count < rounding->least_kept ? count : 0;
}

static inline void pk_note_rounding(struct pk_ledger *ledger, const struct pk_rounding *rounding,
                                    const char *cause)
{
    if (rounding->zeroed)
        pk_note_loss(
            ledger,
            (struct pk_loss){
                PK_LOSS_ROUNDING, .is_asked = true, .unit = "count", .records = rounding->zeroed,
                .percent = rounding->all ? 100 * (double)rounding->lost / (double)rounding->all : 0,
                .cause = cause});
}

#endif
