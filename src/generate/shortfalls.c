#include "generate/shortfalls.h"

/* A smaller share is told only with --verbose. */
enum { NOTABLE_PERCENT = 1 };

void pk_report_unknown_offsets(const struct pk_symbolizer *symbolizer,
                               struct pk_accounting *account, struct pk_log *log)
{
    const struct pk_line_tally *tally = &symbolizer->tally;
    uint64_t used = account->samples[PK_USED], worst = 0, lost = 0;
    for (enum pk_producer producer = 0; producer < PK_PRODUCER_COUNT; producer++) {
        uint64_t count = tally->without_offset[producer];
        lost = pk_saturating_add(lost, count);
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
            (share >= NOTABLE_PERCENT ? pk_log_warning : pk_log_verbose)(
                log,
                "%s: left out %.1f%% of its samples, in functions whose first line the debug "
                "information does not give, so that no line offset is known; build with %s",
                symbolizer->program->binary->file.path, share, pk_first_line_option(producer));
    }
}

void pk_report_unusable_names(const struct pk_profile *profile, const struct pk_program *program,
                              struct pk_log *log)
{
    uint64_t unusable = 0;
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct pk_function *function = &profile->functions.items[i];
        if (!(function->body.attributes & PK_WAS_INLINED) &&
            pk_is_beyond_lookup(pk_name_text(&profile->names, function->body.name),
                                program->naming))
            unusable = pk_saturating_add(unusable, function->body.total);
    }
    double share = pk_percent(unusable, pk_profile_total(profile));
    if (unusable)
        (share >= NOTABLE_PERCENT ? pk_log_warning : pk_log_verbose)(
            log,
            "%s: rustc will ignore %.1f%% of the profile, since it cannot look up a name with a "
            "dot "
            "in it, as trait methods have; build with -C symbol-mangling-version=v0",
            program->binary->file.path, share);
}
