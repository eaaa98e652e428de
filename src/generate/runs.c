#include "generate/runs.h"

#include "address/sample.h"
#include "base/buffer.h"

enum { NOTABLE_PERCENT = 5 };

enum pk_run_verdict pk_find_run(struct pk_program *program, uint64_t start, uint64_t end,
                                struct pk_run *run)
{
    if (!pk_is_internal(start) || !pk_is_internal(end))
        return PK_RUN_ELSEWHERE;
    *run = (struct pk_run){pk_step_at(program, start), pk_step_at(program, end)};
    if (run->first != PK_NONE && run->first <= run->last &&
        run->last <= program->steps.items[run->first].run_end)
        return PK_RUN_USED;
    if (pk_part_at(program, start) != PK_NONE || pk_part_at(program, end) != PK_NONE)
        return PK_RUN_IMPOSSIBLE;
    const struct pk_code *code = pk_binary_code_at(program->binary, start);
    return code && code->is_stubs ? PK_RUN_ELSEWHERE : PK_RUN_WITHOUT_SOURCE;
}

void pk_run_account_add(struct pk_run_account *account, enum pk_run_verdict verdict, uint64_t count)
{
    account->runs[verdict] = pk_saturating_add(account->runs[verdict], count);
}

void pk_run_account_report(const struct pk_run_account *account, struct pk_log *log)
{
    uint64_t used = account->runs[PK_RUN_USED], bare = account->runs[PK_RUN_WITHOUT_SOURCE];
    uint64_t impossible = account->runs[PK_RUN_IMPOSSIBLE];
    uint64_t dropped = pk_saturating_add(bare, impossible), all = pk_saturating_add(used, dropped);
    if (!all)
        return;
    (pk_percent(dropped, all) >= NOTABLE_PERCENT ? pk_log_warning : pk_log_verbose)(
        log,
        "%s run%s between branches, %s used, %s (%.1f%%) in code without debug information, "
        "%s (%.1f%%) impossible in this binary",
        pk_grouped(all).text, pk_plural(all), pk_grouped(used).text, pk_grouped(bare).text,
        pk_percent(bare, all), pk_grouped(impossible).text, pk_percent(impossible, all));
}
