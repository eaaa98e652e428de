#include "cli/llvm/stand_in.h"

#include "cli/loss_rules.h"

void pk_stand_in_prepare(struct pk_invocation *invocation)
{
    struct pk_options *options = &invocation->job.options;
    options->format = PK_EXTBINARY;
    options->checksum_policy = PK_FIRST_CHECKSUM;
    options->omits_comments = true;
    options->never_compresses = true;
    options->sums_own_output = true;
    invocation->require_match = PK_SWITCHED_OFF;
}

void pk_stand_in_relax(pk_given_options *given)
{
    for (size_t i = 0; i < given->count; i++)
        given->items[i].applies_to.is_request = false;
}

/* Scripts search for LLVM's phrases, in its form "FILE: FUNCTION: cause". */
struct pk_loss_rule pk_stand_in_loss_rule(enum pk_loss_kind kind)
{
    struct pk_loss_rule rule = pk_native_loss_rule(kind);
    /* Only conflicts of checksums or shapes keep profkit's advice on how to avoid the loss. */
    if (kind != PK_LOSS_CHECKSUMS && kind != PK_LOSS_SHAPES)
        rule.way_out = NULL;
    switch (kind) {
    case PK_LOSS_BAD_INPUT:
    case PK_LOSS_OTHER_SORT:
        rule.wording = "$c";
        break;
    case PK_LOSS_SHAPES:
        rule.wording = "$f: $e: $c, whose shape was kept";
        rule.is_summed = false;
        rule.is_always_told = true;
        break;
    case PK_LOSS_SATURATION:
        rule.wording = "{$f: }{$e: }Counter overflow";
        rule.is_summed = false;
        break;
    case PK_LOSS_PATTERNS:
        rule.wording = "$r of $a functions in the original profile are filtered.";
        rule.is_always_told = true;
        break;
    case PK_LOSS_MISMATCH:
        rule.wording = "$r functions have mismatched data, such as '$e' of $f, whose record has $c";
        break;
    case PK_LOSS_UNUSABLE_SAMPLES:
        rule.told_from = rule.refused_from;
        break;
    case PK_LOSS_EMPTY_INPUT:
    case PK_LOSS_CALLERS:
    case PK_LOSS_SPELLINGS:
    case PK_LOSS_BINARY_IDS:
        rule.told_from = PK_NEVER;
        break;
    default:
        break;
    }
    return rule;
}
