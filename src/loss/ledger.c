#include "loss/ledger.h"

#include "base/saturate.h"

void pk_ledger_init(struct pk_ledger *ledger, struct pk_loss_policy policy, struct pk_log *log)
{
    *ledger = (struct pk_ledger){.policy = policy, .log = log};
    pthread_mutex_init(&ledger->lock, NULL);
}

void pk_ledger_fini(struct pk_ledger *ledger)
{
    pthread_mutex_destroy(&ledger->lock);
    pk_vector_fini(&ledger->inputs);
    pk_vector_fini(&ledger->losses);
    pk_arena_fini(&ledger->texts);
}

static bool is_verbose(const struct pk_ledger *ledger)
{
    return ledger->log && ledger->log->verbose;
}

static const char *keep(struct pk_ledger *ledger, const char *string)
{
    return string ? pk_arena_string(&ledger->texts, string, strlen(string)) : NULL;
}

void pk_note_input(struct pk_ledger *ledger, struct pk_input_entry input)
{
    if (!ledger)
        return;
    pthread_mutex_lock(&ledger->lock);
    input.file = keep(ledger, input.file);
    input.cause = keep(ledger, input.cause);
    *pk_vector_add(&ledger->inputs) = input;
    pthread_mutex_unlock(&ledger->lock);
}

/* The entry that LOSS is to be added to, or NULL. Such losses are noted in a row. */
static struct pk_loss *find_alike(const struct pk_ledger *ledger, const struct pk_loss *loss)
{
    if (!ledger->policy.rule_of(loss->kind).is_summed)
        return NULL;
    for (size_t i = ledger->losses.count; i-- > ledger->judged;) {
        struct pk_loss *earlier = &ledger->losses.items[i].loss;
        if (earlier->kind != loss->kind)
            break;
        if (earlier->is_asked == loss->is_asked && earlier->is_expected == loss->is_expected &&
            earlier->unit == loss->unit)
            return earlier;
    }
    return NULL;
}

void pk_note_loss(struct pk_ledger *ledger, struct pk_loss loss)
{
    if (!ledger)
        return;
    pthread_mutex_lock(&ledger->lock);
    struct pk_loss *alike = find_alike(ledger, &loss);
    if (alike) {
        alike->records += loss.records;
        pk_add_to(&alike->total, loss.total);
        alike->percent += loss.percent;
    } else {
        loss.file = keep(ledger, loss.file);
        loss.cause = keep(ledger, loss.cause);
        loss.remedy = keep(ledger, loss.remedy);
        if (loss.example.length)
            loss.example.start =
                pk_arena_string(&ledger->texts, loss.example.start, loss.example.length);
        *pk_vector_add(&ledger->losses) = (struct pk_loss_entry){.loss = loss};
    }
    pthread_mutex_unlock(&ledger->lock);
}

void pk_note_loss_of(struct pk_ledger *ledger, struct pk_loss loss, const char *cause_format, ...)
{
    struct pk_buffer cause = {0};
    va_list args;
    va_start(args, cause_format);
    pk_put_formatv(&cause, cause_format, args);
    va_end(args);
    loss.cause = pk_buffer_string(&cause);
    pk_note_loss(ledger, loss);
    pk_buffer_fini(&cause);
}

struct pk_loss pk_loss_between(struct pk_loss loss, uint64_t before, uint64_t after)
{
    loss.total = pk_saturating_subtract(before, after);
    loss.added = pk_saturating_subtract(after, before);
    loss.percent = pk_percent(loss.total, before);
    return loss;
}

/* Refused losses are told alone, so that the cause of the failure stands out. */
static void tell(struct pk_ledger *ledger, const struct pk_loss_entry *entry, bool fails)
{
    if (fails ? !pk_is_refusal(entry->verdict) : entry->verdict == PK_PASSED && !is_verbose(ledger))
        return;
    struct pk_loss_rule rule = ledger->policy.rule_of(entry->loss.kind);
    struct pk_buffer message = {0};
    pk_put_loss(&message, rule.wording, &entry->loss);
    bool warns =
        !fails && entry->verdict != PK_PASSED && (rule.always_warns || !entry->loss.is_asked);
    (warns ? pk_log_warning : pk_log_info)(ledger->log, "%s", pk_buffer_string(&message));
    pk_buffer_fini(&message);
}

/* Tells of the losses that have just got their verdicts. */
static void tell_all(struct pk_ledger *ledger, bool fails)
{
    size_t skipped = 0;
    for (; ledger->judged < ledger->losses.count; ledger->judged++) {
        const struct pk_loss_entry *entry = &ledger->losses.items[ledger->judged];
        tell(ledger, entry, fails);
        skipped += entry->loss.kind == PK_LOSS_BAD_INPUT || entry->loss.kind == PK_LOSS_OTHER_SORT;
    }
    if (skipped && !fails)
        pk_log_warning(ledger->log, "skipped %zu of %zu inputs", skipped, ledger->inputs.count);
}

/* Gives the ways out of the refused losses among those from FIRST on. */
static struct pk_error *refusal(const struct pk_ledger *ledger, size_t first)
{
    struct pk_buffer ways = {0}, kinds = {0};
    uint64_t listed = 0;
    for (size_t i = first; i < ledger->losses.count; i++) {
        const struct pk_loss_entry *entry = &ledger->losses.items[i];
        if (!pk_is_refusal(entry->verdict))
            continue;
        struct pk_loss_rule rule = ledger->policy.rule_of(entry->loss.kind);
        const char *way = entry->verdict == PK_REFUSED_IN_STAGES
                              ? "a later merge could not make up for that, so give all the inputs "
                                "to one merge without --partial-merge"
                          : entry->loss.remedy ? entry->loss.remedy
                                               : rule.way_out;
        if (!strstr(pk_buffer_string(&ways), way))
            pk_put_format(&ways, "%s; ", way);
        if (!(listed & PK_LOSS_BIT(entry->loss.kind)))
            pk_put_format(&kinds, "%s%s", listed ? "," : "", rule.name);
        listed |= PK_LOSS_BIT(entry->loss.kind);
    }
    struct pk_error *error =
        pk_fail("nothing was written: %sor accept the loss with --allow-loss=%s",
                pk_buffer_string(&ways), pk_buffer_string(&kinds));
    pk_buffer_fini(&ways);
    pk_buffer_fini(&kinds);
    return error;
}

struct pk_error *pk_ledger_judge(struct pk_ledger *ledger)
{
    if (!ledger)
        return NULL;
    size_t first = ledger->judged;
    bool fails = false;
    for (size_t i = first; i < ledger->losses.count; i++) {
        struct pk_loss_entry *entry = &ledger->losses.items[i];
        entry->verdict = pk_verdict_on(&ledger->policy, &entry->loss);
        fails |= pk_is_refusal(entry->verdict);
    }
    tell_all(ledger, fails);
    return fails ? refusal(ledger, first) : NULL;
}

void pk_ledger_tell(struct pk_ledger *ledger)
{
    if (!ledger)
        return;
    for (size_t i = ledger->judged; i < ledger->losses.count; i++) {
        struct pk_loss_entry *entry = &ledger->losses.items[i];
        entry->verdict = pk_is_notable(&ledger->policy, &entry->loss) ? PK_TOLD : PK_PASSED;
    }
    tell_all(ledger, false);
}
