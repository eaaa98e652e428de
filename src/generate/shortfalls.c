#include "generate/shortfalls.h"

void pk_note_unknown_offsets(const struct pk_symbolizer *symbolizer, struct pk_accounting *account,
                             struct pk_ledger *ledger)
{
    const struct pk_line_tally *tally = &symbolizer->tally;
    uint64_t used = account->samples[PK_USED], worst = 0, lost = 0;
    for (enum pk_producer producer = 0; producer < PK_PRODUCER_COUNT; producer++) {
        uint64_t count = tally->without_offset[producer];
        pk_add_to(&lost, count);
        if (count > worst) {
            worst = count;
            account->culprits[PK_NO_FIRST_LINE] = pk_first_line_option(producer);
        }
    }
    if (!lost)
        return;
    /* With branch stacks the tally is of instructions, whose shares are those of the samples. */
    pk_accounting_drop(account, PK_NO_FIRST_LINE, (uint64_t)((pk_u128)used * lost / tally->all));
    for (enum pk_producer producer = 0; producer < PK_PRODUCER_COUNT; producer++) {
        double share = pk_percent(tally->without_offset[producer], tally->all);
        if (share > 0 && lost < tally->all)
            pk_note_loss_of(
                ledger, (struct pk_loss){PK_LOSS_FIRST_LINES, .percent = share},
                "%s: left out %.1f%% of its samples, in functions whose first line the debug "
                "information does not give, so that no line offset is known; build with %s",
                symbolizer->program->binary->file.path, share, pk_first_line_option(producer));
    }
}

void pk_note_unusable_names(const struct pk_profile *profile, const struct pk_program *program,
                            struct pk_ledger *ledger)
{
    uint64_t unusable = 0;
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct pk_function *function = &profile->functions.items[i];
        if (!(function->attributes & PK_WAS_INLINED) &&
            pk_is_beyond_lookup(pk_name_text(&profile->names, function->name), program->naming))
            pk_add_to(&unusable, function->total);
    }
    double share = pk_percent(unusable, pk_profile_total(profile));
    if (unusable)
        pk_note_loss(ledger, (struct pk_loss){PK_LOSS_RUST_NAMES, .percent = share,
                                              .file = program->binary->file.path});
}
