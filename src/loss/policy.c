#include "loss/policy.h"

_Static_assert(PK_LOSS_KINDS <= 64, "a set of kinds is one word");

/* Whether LOSS would change what a compiler does, without the user's having chosen that. */
static bool is_harmful(const struct pk_loss_rule *rule, const struct pk_loss *loss)
{
    return rule->way_out && !loss->is_asked && !loss->is_expected &&
           loss->percent >= rule->refused_from;
}

bool pk_is_notable(const struct pk_loss_policy *policy, const struct pk_loss *loss)
{
    struct pk_loss_rule rule = policy->rule_of(loss->kind);
    return rule.is_always_told || (!loss->is_expected && loss->percent >= rule.told_from);
}

enum pk_loss_verdict pk_verdict_on(const struct pk_loss_policy *policy, const struct pk_loss *loss)
{
    struct pk_loss_rule rule = policy->rule_of(loss->kind);
    bool spoils_stages = policy->is_partial && !rule.is_same_in_stages;
    if (!spoils_stages && !is_harmful(&rule, loss))
        return pk_is_notable(policy, loss) ? PK_TOLD : PK_PASSED;
    if (policy->allowed & PK_LOSS_BIT(loss->kind))
        return PK_ALLOWED;
    return spoils_stages ? PK_REFUSED_IN_STAGES : PK_REFUSED;
}

static bool put_string(struct pk_buffer *out, const char *string)
{
    pk_put_string(out, string ? string : "");
    return string;
}

/* Returns whether the field has a value. */
static bool put_field(struct pk_buffer *out, char letter, const struct pk_loss *loss)
{
    switch (letter) {
    case 'f':
        return put_string(out, loss->file);
    case 'c':
        return put_string(out, loss->cause);
    case 'e':
        if (loss->example.length)
            pk_put_format(out, "%.*s", PK_TEXT_ARGS(loss->example));
        return loss->example.length;
    case 'r':
        pk_put_decimal(out, loss->records);
        return loss->records;
    case 'a':
        pk_put_decimal(out, loss->all_records);
        return loss->all_records;
    case 't':
        pk_put_string(out, pk_grouped(loss->total).text);
        return loss->total;
    case 'p':
        pk_put_format(out, loss->percent > 0 && loss->percent < 0.1 ? "%.2g%%" : "%.1f%%",
                      loss->percent);
        return loss->percent > 0;
    default:
        assert(letter == 'n' || letter == 'N');
        bool has_all = letter == 'N' && loss->all_records;
        if (has_all)
            pk_put_format(out, "%s of ", pk_grouped(loss->records).text);
        uint64_t count = has_all ? loss->all_records : loss->records;
        pk_put_format(out, "%s %s%s", pk_grouped(count).text, loss->unit ? loss->unit : "record",
                      pk_plural(count));
        return loss->records;
    }
}

void pk_put_loss(struct pk_buffer *out, const char *wording, const struct pk_loss *loss)
{
    size_t brace = 0;
    bool is_complete = true;
    for (const char *at = wording; *at; at++) {
        if (*at == '{') {
            brace = out->size;
            is_complete = true;
        } else if (*at == '}') {
            out->size = is_complete ? out->size : brace;
        } else if (*at == '$') {
            is_complete &= put_field(out, *++at, loss);
        } else {
            pk_put_char(out, *at);
        }
    }
}
