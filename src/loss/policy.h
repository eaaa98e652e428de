/* Whether a loss passes, is told or is refused. Each tool has its own rules, and its own words. */
#ifndef PK_LOSS_POLICY_H
#define PK_LOSS_POLICY_H

#include "base/buffer.h"
#include "loss/loss.h"

#define PK_LOSS_BIT(kind) (UINT64_C(1) << (kind))

/* A percentage that no loss reaches. */
#define PK_NEVER 1000.0

struct pk_loss_rule {
    const char *name;    /* for --allow-loss and --report */
    const char *wording; /* see pk_put_loss */
    double told_from;    /* in percent; a smaller loss is told only with --verbose */

    const char *way_out; /* NULL unless the loss is refused where it was not asked for */
    double refused_from; /* in percent */

    bool is_same_in_stages; /* so that a partial merge may have it */
    bool is_summed;         /* into one entry, which keeps the first example */
    bool always_warns;      /* even if the loss was asked for */
    bool is_always_told;    /* even if the loss is expected */
};

struct pk_loss_policy {
    struct pk_loss_rule (*rule_of)(enum pk_loss_kind kind);
    uint64_t allowed; /* the kinds that are never refused */
    bool is_partial;  /* the output must merge further as its inputs would */
};

enum pk_loss_verdict {
    PK_PASSED,
    PK_TOLD,
    PK_ALLOWED, /* told, and refused but for --allow-loss */
    PK_REFUSED,
    PK_REFUSED_IN_STAGES, /* only because the merge is partial */
};

static inline bool pk_is_refusal(enum pk_loss_verdict verdict)
{
    return verdict >= PK_REFUSED;
}

/* Whether a user should hear of LOSS without --verbose. */
bool pk_is_notable(const struct pk_loss_policy *policy, const struct pk_loss *loss);
enum pk_loss_verdict pk_verdict_on(const struct pk_loss_policy *policy, const struct pk_loss *loss);

/*
 * Appends WORDING with the fields of LOSS in the place of these:
 *
 *     $f  file       $r  records, bare            $n  records: "1,200 functions"
 *     $e  example    $a  all_records, bare        $N  both: "1,200 of 5,000 functions"
 *     $c  cause      $t  total                    $p  percent: "24.0%"
 *
 * Text in braces is left out if a field in it is 0 or NULL.
 */
void pk_put_loss(struct pk_buffer *out, const char *wording, const struct pk_loss *loss);

#endif
