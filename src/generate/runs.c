#include "generate/runs.h"

#include "base/buffer.h"
#include "samples/sample.h"

enum { NOTABLE_PERCENT = 5 };

bool pk_find_run(struct pk_program *program, uint64_t start, uint64_t end, uint64_t count,
                 struct pk_run_account *account, struct pk_run *run)
{
    if (!pk_is_internal(start) || !pk_is_internal(end))
        return false;
    *run = (struct pk_run){pk_step_at(program, start), pk_step_at(program, end)};
    uint64_t *verdict = &account->impossible;
    if (run->first != PK_NONE && run->first <= run->last &&
        run->last <= program->steps.items[run->first].run_end)
        verdict = &account->used;
    else if (pk_part_at(program, start) == PK_NONE && pk_part_at(program, end) == PK_NONE)
        verdict = &account->without_source;
    /* A run of one instruction outside every function is a PLT stub, which has no source to miss.
     */
    if (verdict != &account->without_source || start != end)
        *verdict = pk_add_samples(*verdict, count);
    return verdict == &account->used;
}

void pk_run_account_report(const struct pk_run_account *account, struct pk_log *log)
{
    uint64_t dropped = pk_add_samples(account->without_source, account->impossible);
    uint64_t all = pk_add_samples(account->used, dropped);
    if (!all)
        return;
    (pk_percent(dropped, all) >= NOTABLE_PERCENT ? pk_warn : pk_note)(
        log,
        "%s run%s between branches, %s used, %s (%.1f%%) in code without debug information, "
        "%s (%.1f%%) impossible in this binary",
        pk_grouped(all).text, pk_plural(all), pk_grouped(account->used).text,
        pk_grouped(account->without_source).text, pk_percent(account->without_source, all),
        pk_grouped(account->impossible).text, pk_percent(account->impossible, all));
}
