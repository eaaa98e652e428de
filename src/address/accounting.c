#include "address/accounting.h"

#include "base/buffer.h"

static const struct {
    const char *reason, *advice;
    const char *before_culprit; /* what leads up to it in the advice */
} outcomes[PK_OUTCOME_COUNT] = {
    [PK_USED] = {NULL, "record for longer, or sample more often", NULL},
    [PK_OTHER_EVENT] = {"of other events", "choose another --perf-event", NULL},
    [PK_OTHER_PROCESS] = {"of other processes", "choose another --pid", NULL},
    [PK_OTHER_CODE] = {"outside the binary",
                       "'profkit show RECORDING' lists the binaries that have samples",
                       "the file with the most samples is"},
    [PK_OTHER_BUILD] = {"in another build of the binary", "use the binary that was recorded", NULL},
    [PK_UNMAPPED] = {"at unmapped addresses",
                     "pass perf.data itself, or run perf script with --show-mmap-events", NULL},
    [PK_NO_BRANCH_STACK] = {"without a branch stack",
                            "record with perf record -b, or use --leading-ip-only", NULL},
    [PK_NO_CALL_CHAIN] = {"without a call chain",
                          "record with perf record -g, or use --ignore-stack-samples", NULL},
    [PK_BAD_CALL_CHAIN] = {"whose call chain does not fit their branch stack",
                           "build with -fno-omit-frame-pointer, or use --ignore-stack-samples",
                           NULL},
    [PK_IN_PROLOGUE] = {"in a prologue or epilogue", "use --keep-prologue-samples", NULL},
    [PK_NO_DEBUG_INFO] = {"in code without debug information",
                          "build with -g, or name the debug file with --debug-binary", NULL},
    [PK_NO_FIRST_LINE] = {"in functions whose first line is unknown", NULL, "build with"},
};

void pk_accounting_drop(struct pk_accounting *account, enum pk_outcome outcome, uint64_t count)
{
    count = PK_MIN(count, account->samples[PK_USED]);
    account->samples[PK_USED] -= count;
    pk_add_to(&account->samples[outcome], count);
}

void pk_accounting_add(struct pk_accounting *account, const struct pk_accounting *other)
{
    for (size_t outcome = 0; outcome < PK_OUTCOME_COUNT; outcome++)
        pk_add_to(&account->samples[outcome], other->samples[outcome]);
    pk_add_to(&account->lost, other->lost);
}

static uint64_t sum_from(const struct pk_accounting *account, enum pk_outcome first)
{
    uint64_t sum = 0;
    for (size_t outcome = first; outcome < PK_OUTCOME_COUNT; outcome++)
        pk_add_to(&sum, account->samples[outcome]);
    return sum;
}

uint64_t pk_accounting_total(const struct pk_accounting *account)
{
    return sum_from(account, PK_USED);
}

static void describe(struct pk_buffer *text, const struct pk_accounting *account)
{
    uint64_t read = sum_from(account, PK_USED), dropped = sum_from(account, PK_USED + 1);
    pk_put_format(text, "%s sample%s read, %s used, %s dropped", pk_grouped(read).text,
                  pk_plural(read), pk_grouped(account->samples[PK_USED]).text,
                  pk_grouped(dropped).text);
    const char *separator = ":";
    for (size_t outcome = PK_USED + 1; outcome < PK_OUTCOME_COUNT; outcome++) {
        uint64_t count = account->samples[outcome];
        if (!count)
            continue;
        pk_put_format(text, "%s %s (%.1f%%) %s", separator, pk_grouped(count).text,
                      pk_percent(count, read), outcomes[outcome].reason);
        separator = ",";
    }
}

/* The commonest outcome from FIRST on. A tie goes to the later, which came nearer to being used. */
static enum pk_outcome largest_from(const struct pk_accounting *account, enum pk_outcome first)
{
    enum pk_outcome largest = first;
    for (enum pk_outcome outcome = first + 1; outcome < PK_OUTCOME_COUNT; outcome++)
        if (account->samples[outcome] && account->samples[outcome] >= account->samples[largest])
            largest = outcome;
    return largest;
}

static void advise(struct pk_buffer *text, const struct pk_accounting *account,
                   enum pk_outcome largest)
{
    const char *culprit = account->culprits[largest], *advice = outcomes[largest].advice;
    if (culprit)
        pk_put_format(text, "%s %s%s", outcomes[largest].before_culprit, culprit,
                      advice ? "; " : "");
    pk_put_string(text, advice ? advice : "");
}

void pk_accounting_note_lost(const struct pk_accounting *account, struct pk_ledger *ledger)
{
    struct pk_loss loss = {
        PK_LOSS_RECORDING, .unit = "sample", .records = account->lost,
        .percent = pk_percent(account->lost,
                              pk_saturating_add(account->lost, sum_from(account, PK_USED)))};
    if (account->lost)
        pk_note_loss_of(
            ledger, loss,
            "%s sample%s (%.1f%%) lost while recording; a larger perf record -m loses fewer",
            pk_grouped(account->lost).text, pk_plural(account->lost), loss.percent);
}

/* Notes the unusable samples inside the binary: the outcomes from PK_NO_BRANCH_STACK on. */
static void note_unusable(const struct pk_accounting *account, const char *binary,
                          struct pk_ledger *ledger)
{
    uint64_t unusable = sum_from(account, PK_NO_BRANCH_STACK),
             inside = pk_saturating_add(unusable, account->samples[PK_USED]);
    if (!unusable)
        return;
    enum pk_outcome largest = largest_from(account, PK_NO_BRANCH_STACK);
    struct pk_buffer advice = {0};
    advise(&advice, account, largest);
    pk_note_loss(ledger,
                 (struct pk_loss){PK_LOSS_UNUSABLE_SAMPLES, .unit = "sample", .records = unusable,
                                  .all_records = inside, .percent = pk_percent(unusable, inside),
                                  .file = binary, .cause = outcomes[largest].reason,
                                  .remedy = pk_buffer_string(&advice)});
    pk_buffer_fini(&advice);
}

struct pk_error *pk_accounting_note(const struct pk_accounting *account, const char *binary,
                                    struct pk_ledger *ledger)
{
    pk_accounting_note_lost(account, ledger);
    struct pk_buffer text = {0};
    describe(&text, account);
    uint64_t used = account->samples[PK_USED], unasked = sum_from(account, PK_OTHER_CODE);
    struct pk_error *error = NULL;
    if (used) {
        pk_note_loss(ledger,
                     (struct pk_loss){
                         account->samples[PK_OTHER_BUILD] ? PK_LOSS_OTHER_BUILD : PK_LOSS_SAMPLES,
                         .is_asked = !unasked, .unit = "sample",
                         .records = sum_from(account, PK_USED + 1),
                         .percent = pk_percent(unasked, pk_saturating_add(used, unasked)),
                         .cause = pk_buffer_string(&text)});
        note_unusable(account, binary, ledger);
    } else {
        pk_put_string(&text, "; ");
        advise(&text, account, largest_from(account, PK_USED));
        error = pk_fail("%s: no usable sample: %s", binary, pk_buffer_string(&text));
    }
    pk_buffer_fini(&text);
    return error;
}

void pk_note_misfits(struct pk_ledger *ledger, const char *binary, uint64_t misfits, uint64_t all,
                     const char *unit)
{
    if (misfits)
        pk_note_loss(ledger, (struct pk_loss){PK_LOSS_MISFIT, .unit = unit, .records = misfits,
                                              .all_records = all,
                                              .percent = pk_percent(misfits, all), .file = binary});
}
